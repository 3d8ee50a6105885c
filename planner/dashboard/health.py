"""The service's health: a line that is always shown, and a page."""

import time

from rich.text import Text

from planner.dashboard.board import Board
from planner.dashboard.names import BAD, FAINT, GOOD, WARNING, session_title
from planner.dashboard.transcript import clipped
from planner.dashboard.typesetting import ends, fit, hanging
from streams.messages import KINDS

_COLUMNS = "{:<9}{:>9}{:>8}{:>10}{:>9}{:>8}"


def time_of_day(seconds: float) -> str:
    return time.strftime("%H:%M:%S", time.localtime(seconds))


def _connection(board: Board) -> Text:
    if not board.browser.link.connected:
        return Text.styled("✗ reconnecting", f"bold {BAD}")
    away = [kind for kind in KINDS if not board.answering(kind)]
    if away:
        return Text.styled(f"○ no {away[0] + ' ' if len(away) == 1 else ''}service", f"bold {WARNING}")
    return Text.styled("● connected", GOOD)


def status_line(board: Board, width: int) -> Text:
    workers = board.browser.workers() if board.browser.link.connected else []
    errors = max(sum(health.errors for health in workers), len(board.browser.errors))
    figures = {
        "sessions": f"{sum(health.sessions for health in workers)}",
        "rate": f"{sum(health.rate for health in workers):,.0f}/s",
        "latency": f"{max((health.latency_ms for health in workers), default=0):,.0f} ms",
        "backlog": f"{sum(health.backlog + health.jobs for health in board.browser.workers('meeting')):,}",
    }
    parts = [Text.assemble((f"{name} ", FAINT), figure) for name, figure in figures.items() if workers]
    parts.append(Text.styled(f"errors {errors:,}", f"bold {BAD}" if errors else FAINT))
    line = Text("  ").join([_connection(board), *parts])
    address = Text.styled(clipped(str(board.browser.link.address)), FAINT)
    return ends(line, address, width) if line.cell_len + address.cell_len < width else fit(line, width)


def health_lines(board: Board, width: int) -> list[Text]:
    browser, link = board.browser, board.browser.link
    place = clipped(f"  {link.address}, prefix {browser.topics.prefix}, reconnects {link.connections - 1}")
    heading = "Worker".ljust(12) + _COLUMNS.format("", "sessions", "rate/s", "latency", "backlog", "errors")
    lines = [_connection(board).append(place), Text(), Text.styled(heading, "bold")]
    for _, health in sorted(browser.health.items()):
        figures = (
            health.sessions,
            f"{health.rate:,.1f}",
            f"{health.latency_ms:,.0f} ms",
            health.backlog + health.jobs,
            health.errors,
        )
        row = _COLUMNS.format("online", *figures) if health.online else "offline"
        lines.append(Text.assemble(health.kind.ljust(12), (row, "" if health.online else BAD)))
    lines += [Text.styled(clipped(notice), WARNING) for health in board.browser.workers() for notice in health.notices]
    lines += [Text.styled("The meeting worker's backlog is what waits to be summarised.", FAINT), Text()]
    if board.unconfirmed:
        lines += [Text.styled(f"Corrections not yet stored: {len(board.unconfirmed)}", WARNING), Text()]
    problems = [
        (heard, f"{session_title(error.session)}: {error.code}: {clipped(error.text)}")
        for heard, error in browser.errors
    ]
    lines.append(Text.styled("Errors and warnings, newest first", "bold"))
    for heard, text in sorted([*problems, *board.notes], reverse=True):
        lines += hanging(Text.styled(f"{time_of_day(heard)} ", FAINT), Text(text), width)
    return lines if problems or board.notes else [*lines, Text("None since the dashboard started.")]
