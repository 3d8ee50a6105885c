"""Text on a grid of cells, where a Japanese character takes two."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells
from rich.text import Text

_WIDE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
_OPENING = "(（「『【〈《［｛"
_CLOSING = (
    "、。，．・：；？！）」』】〉》］｝ー〜…々ぁぃぅぇぉっゃゅょゎァィゥェォッャュョヮ),.!?/+"
    "\u3099\u309a\uff9e\uff9f\ufe00-\ufe0f\U000e0100-\U000e01ef"
)
_UNBREAKABLE = re.compile(f"[{_OPENING}]*(?:[^\\s{_WIDE}]+|.)[{_CLOSING}]* *")
_EIGHTHS = " ▏▎▍▌▋▊▉"


def _breaks(text: str, width: int) -> Iterator[int]:
    used = offset = 0
    for unit in _UNBREAKABLE.findall(text):
        for piece in chop_cells(unit, width) if cell_len(unit.rstrip(" ")) > width else [unit]:
            if used and used + cell_len(piece.rstrip(" ")) > width:
                yield offset
                used = 0
            used += cell_len(piece)
            offset += len(piece)


def wrap(text: Text, width: int) -> list[Text]:
    """Breaks English between words, and Japanese anywhere but before closing marks or after opening ones.

    Rich breaks only at spaces while it can, which leaves mixed text ragged and starts lines with 。
    """
    lines = list(text.divide(list(_breaks(text.plain, max(width, 2)))))
    for line in lines:
        line.rstrip()
    return lines


def flow(items: Iterable[Text], separator: str, width: int) -> list[Text]:
    """Items in lines, none of them broken."""
    lines: list[Text] = []
    for item in items:
        if lines and lines[-1].cell_len + cell_len(separator) + item.cell_len <= width:
            lines[-1] = Text.assemble(lines[-1], separator, item)
        else:
            lines.append(item if item.cell_len <= width else fit(item, width))
    return lines


def fit(text: Text, width: int) -> Text:
    """The text cut or padded to exactly `width` cells."""
    fitted = text.copy()
    fitted.truncate(max(width, 1), overflow="ellipsis", pad=True)
    return fitted


def ends(left: Text, right: Text, width: int) -> Text:
    """One line with a text at each end. The left one gives way."""
    return Text.assemble(fit(left, width - right.cell_len - 1), " ", right)


def hanging(head: Text, body: Text, width: int) -> list[Text]:
    """`body` wrapped beside `head`."""
    lines = wrap(body, width - head.cell_len)
    return [Text.assemble(" " * head.cell_len if index else head, line) for index, line in enumerate(lines)]


def at_most(lines: list[Text], count: int, width: int) -> list[Text]:
    """The first lines, with a mark if there were more."""
    count = max(count, 1)
    if len(lines) <= count:
        return lines
    return [*lines[: count - 1], fit(Text.assemble(lines[count - 1], "…"), width)]


def side_by_side(columns: Sequence[Sequence[Text]], width: int, rule: Text) -> list[Text]:
    """Columns that are each `width` cells wide."""
    return [rule.join(fit(cell, width) for cell in cells) for cells in zip_longest(*columns, fillvalue=Text())]


def bar(share: float, width: int, style: str) -> Text:
    whole, eighths = divmod(round(8 * max(width, 0) * min(max(share, 0), 1)), 8)
    return Text.styled(("█" * whole + _EIGHTHS[eighths].strip()).ljust(width), style)


def gauge(share: float, width: int, style: str) -> Text:
    """Progress along a track."""
    done = round(width * min(max(share, 0), 1))
    return Text.assemble(("━" * done, style), ("┄" * (width - done), "dim"))
