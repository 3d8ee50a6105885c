"""The panels around a race's transcript: its state, the plan, and what has been covered."""

from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from planner.dashboard.names import ACCENT, BAD, FAINT, GOOD, WARNING, Names, colour, letter
from planner.dashboard.race import RaceRecord
from planner.dashboard.transcript import Row
from planner.dashboard.typesetting import at_most, bar, ends, fit, flow, gauge, hanging
from planner.scheme import content_of
from streams.messages import Plan
from streams.text.display import clock

RECENT_EVENT = 15.0
_HEAD = 10
_SHADES = "▂▄▆█"


def state_line(record: RaceRecord, width: int) -> Text:
    race, values = record.race, record.race.values
    facts = [Text.styled(f"P{values['position']}", "bold")] if "position" in values else []
    if "lap" in values:
        facts.append(Text(f"Lap {values['lap']}" + (f"/{values['laps']}" if "laps" in values else "")))
    facts += (
        Text.assemble((f"{side} ", FAINT), f"{values[f'gap_{side}']:.1f}s")
        for side in ("ahead", "behind")
        if f"gap_{side}" in values
    )
    if race.event and (race.now is None or race.event_t is None or race.now - race.event_t <= RECENT_EVENT):
        facts.append(Text.styled(race.event.replace("_", " ").upper(), f"bold {WARNING}"))
    if "viewpoint" in values:
        facts.append(Text.styled(values["viewpoint"], FAINT))
    progress = Text(clock(race.now))
    if "elapsed" in values:
        progress = Text.assemble(
            progress, " ", gauge(values["elapsed"], width // 7, ACCENT), f"{values['elapsed']:5.0%}"
        )
    return ends(Text("  ").join(facts) or Text.styled("No race state", FAINT), progress, width)


def countdown(record: RaceRecord, plan: Plan, now: float) -> Text:
    if record.status != "open":
        return Text.styled(f"session {record.status}", FAINT)
    if plan.speak_in is None:
        return Text()
    waited, due = now - record.planned_at, plan.speak_in / record.pace
    if waited < due:
        return Text.assemble((f"in {due - waited:.1f} s ", "bold"), gauge(1 - waited / due, 8, GOOD))
    if plan.expires_in is None or waited < plan.expires_in / record.pace:
        return Text.styled(" NOW ", f"bold reverse {GOOD}")
    return Text.styled(f"overdue {clock(waited - due)}", f"bold {BAD}")


def plan_lines(record: RaceRecord, plan: Plan, names: Names, now: float, width: int, height: int) -> list[Text]:
    """The ranking with its chosen labels first and marked, then the reason."""
    why = Text("; ".join(map(names.within, plan.because)) or "the usual run of commentary")
    reason = at_most(hanging(Text.styled("Why  ", FAINT), why, width), 2 if height > 5 else 1, width)
    headline = Text(" ").join(Text.styled(f" {names.plain(x)} ", f"bold reverse {colour(x)}") for x in plan.labels)
    lines = [ends(headline, countdown(record, plan, now), width), *[Text()] * (height > 7)]
    ranked = plan.ranked[: max(height - len(lines) - len(reason), 0)]
    room = min(max(width // 2 - 2, 8), 30)
    for label, p in ranked:
        name = fit(names.coloured(label), room)
        name.stylize("bold" if label in plan.labels else "")
        mark = "» " if label in plan.labels else "  "
        lines.append(Text.assemble(mark, name, f"{p:4.0%} ", bar(p, width - room - 7, colour(label))))
    return lines + reason


def coverage_lines(record: RaceRecord, scheme: Sequence[str], names: Names, width: int, height: int) -> list[Text]:
    """The timeline, with a row for each content if there is room, then what is neglected and the hit rate."""
    contents = list(dict.fromkeys(map(content_of, scheme)))
    timeline = _lanes(record, contents, names, width, height - 2) if height > 5 else [_band(record, width)]
    return [*timeline, _neglected(record, contents, names, width), _hit_rate(record, width)]


def _headed(head: str, body: Text, width: int) -> Text:
    return fit(Text.assemble((head.ljust(_HEAD), FAINT), body), width)


def _columns(record: RaceRecord, width: int) -> list[Counter[str]]:
    """The part of the width that the race has used, so that the rest stands for what is to come."""
    elapsed = record.race.values.get("elapsed")
    used = min(record.spoken, width) if elapsed is None else round(elapsed * width)
    return record.timeline.columns(max(used, 1))


def _band(record: RaceRecord, width: int) -> Text:
    band = Text()
    for column in _columns(record, width - _HEAD):
        content = max(column, key=column.__getitem__, default=None)
        band.append(*((letter(content), colour(content)) if content else (" ", "")))
    return _headed("Timeline", band.append("┄" * (width - _HEAD - len(band)), "dim"), width)


def _lanes(record: RaceRecord, contents: Sequence[str], names: Names, width: int, height: int) -> list[Text]:
    totals: Counter[str] = Counter()
    for label, count in record.counts.items():
        totals[content_of(label)] += count
    shown = set(sorted(contents, key=lambda content: -totals[content])[:height])
    room = max(width - 25, 1)
    columns = _columns(record, room)
    lanes = []
    for content in filter(shown.__contains__, contents):
        lane = Text.assemble((f"{letter(content)} ", FAINT), fit(names.coloured(content), 18))
        shares = (column[content] / column.total() if column[content] else 0 for column in columns)
        cells = "".join(_SHADES[min(int(share * 4), 3)] if share else " " for share in shares)
        lane.append(cells, colour(content)).append("┄" * (room - len(cells)), "dim")
        lanes.append(lane.append(f"{totals[content] / max(totals.total(), 1):5.0%}", FAINT))
        lanes += [Text()] * (height >= 2 * len(shown))
    return lanes


def _neglected(record: RaceRecord, contents: Sequence[str], names: Names, width: int) -> Text:
    def since(row: Row | None) -> str:
        if row is None:
            return "long ago" if record.numbers.start else "never"
        if row.t is None or record.race.now is None:
            return f"{record.spoken - row.number - 1} back"
        return clock(record.race.now - row.t)

    owed = (
        Text.assemble(names.coloured(name), (f" ({since(row)})", FAINT)) for name, row in record.neglected(contents)
    )
    return _headed("Neglected", next(iter(flow(owed, ", ", width - _HEAD)), Text("nothing")), width)


def _hit_rate(record: RaceRecord, width: int) -> Text:
    if not record.judged:
        return _headed("Hit rate", Text("no forecast judged yet"), width)
    rates = Text.assemble(
        "forecast ",
        (f"{record.forecast_hits / record.judged:.0%}", "bold"),
        ", frequency baseline ",
        (f"{record.baseline_hits / record.judged:.0%}", "bold"),
        (f" of {record.judged:,}", FAINT),
    )
    return _headed("Hit rate", rates, width)
