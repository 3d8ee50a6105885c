"""Results as lines that a person can follow."""

import sys
from collections import defaultdict, deque
from collections.abc import Sequence

import click

from streams.corpus import Recording
from streams.messages import Error, Label, Plan, Result, Segment, Summary, Utterance
from streams.text.display import clock, printable


class Printer:
    """Gathers lines and writes them in bursts, so that a fast replay is not held up by the terminal."""

    def __init__(self, recordings: Sequence[Recording]) -> None:
        self._utterances = {recording.name: recording.utterances() for recording in recordings}
        self._named = len(recordings) > 1
        self._unnumbered: defaultdict[str, deque[Utterance]] = defaultdict(deque)
        self._lines: list[str] = []

    def expect(self, session: str, utterance: Utterance) -> None:
        """Notes a live utterance, for its label to be shown beside."""
        known = self._utterances.setdefault(session, {})
        self._named = len(self._utterances) > 1
        if utterance.id is None:
            self._unnumbered[session].append(utterance)
        else:
            known[utterance.id] = utterance

    def add(self, result: Result) -> None:
        if line := self._describe(result):
            name = click.style(printable(result.session), dim=True) + " " if self._named else ""
            self._lines.append(name + line)

    def take(self) -> str:
        """The lines since the last call."""
        lines, self._lines = self._lines, []
        text = "".join(f"{line}\n" for line in lines)
        return text if sys.stdout.isatty() else click.unstyle(text)

    def _utterance(self, label: Label) -> Utterance | None:
        known, waiting = self._utterances.setdefault(label.session, {}), self._unnumbered[label.session]
        if label.id not in known and waiting:  # The service numbers them in the order sent.
            known[label.id] = waiting.popleft()
        return known.get(label.id)

    def _describe(self, result: Result) -> str | None:
        match result:
            case Label():
                utterance = self._utterance(result)
                when, text = (clock(utterance.t), utterance.text) if utterance else ("", "")
                return _line(when or f"#{result.id}", text, f"[{', '.join(result.labels)}]", "cyan")
            case Plan():
                due = "" if result.speak_in is None else f" in {result.speak_in:.1f} s"
                return _line("", "", f"→ {', '.join(result.labels)}{due} ({'; '.join(result.because)})", "green")
            case Segment():
                span = f"utterances {result.first} to {result.last}"
                heading = f"Segment {result.segment}: {result.topic or 'no topic'} ({span})"
                return _line("", "", heading, "yellow")
            case Summary() if result.final:
                method = result.method + " (unsupported, so polished)" * result.fallback
                return _line("", f"{method}: {result.text or '(nothing to note)'}", "", "")
            case Error():
                return _line("", "", f"Error: {result.text}", "red")
        return None


def _line(when: str, plain: str, marked: str, colour: str) -> str:
    parts = f"{when:>6}", printable(plain), marked and click.style(printable(marked), fg=colour)
    return "  ".join(filter(None, parts))
