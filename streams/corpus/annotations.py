"""Labels, tags, viewpoints and marks as people type them into a sheet."""

import re
from collections.abc import Iterable

from streams.corpus.numerals import folded

VIEWPOINTS = {"空撮視点": "aerial", "空撮": "aerial", "ドライバー視点": "driver", "ドライバー": "driver"}
_TARGETS = {
    "プレイヤーの車": "player",
    "プレーヤーの車": "player",
    "他の車": "other",
    "すべての車": "all",
    "全ての車": "all",
    "サーキット": "circuit",
}
_CONTENTS = {
    "相対位置": "relative_position",
    "絶対位置": "location",
    "タイム": "time",
    "直前のイベント": "previous_event",
    "過去のプレー": "previous_event",
    "将来のイベント": "future_event",
    "未来のプレー": "future_event",
    "動き": "movement",
    "安定したレース": "stable_race",
    "特徴": "feature",
    "挨拶": "greeting",
    "反応": "reaction",
}
_MARKS = {
    **dict.fromkeys("1 true yes y ○ ◯ 〇 ● ◎ ✓ ✔ * はい 重要 wahr vrai".split(), True),
    **dict.fromkeys("0 false no n × ✕ - いいえ falsch faux".split(), False),
}
_SEPARATOR = re.compile(r"[,;|\n、，；]")
_QUOTED = re.compile(r"\"([^\"]*)\"|'([^']*)'")


def split_list(cell: str) -> list[str]:
    """Items between commas, semicolons or line breaks, or a list as Python and JSON print one."""
    if cell == "[]" or (cell[:2] in ("['", '["') and cell.endswith("]")):
        return [double or single for double, single in _QUOTED.findall(cell)]
    return [item for part in _SEPARATOR.split(cell) if (item := part.strip())]


def read_labels(cell: str) -> list[str]:
    """The racing scheme's Japanese names become its English ones. Other labels stay as they are."""
    labels = []
    for item in split_list(cell):
        pairs = item.replace("／", "/").split()
        spaced = all("/" in pair.strip("/") for pair in pairs)
        labels += [_translated(label) for label in (pairs if spaced else [item])]
    return labels


def _translated(label: str) -> str:
    target, slash, content = (part.strip() for part in folded(label).partition("/"))
    if not slash or (target not in _TARGETS and content not in _CONTENTS):
        return label
    for half, names in ((target, _TARGETS), (content, _CONTENTS)):
        if half not in names and half not in names.values():
            raise ValueError(f"has {half!r}, which is none of {'、'.join(names)}")
    return f"{_TARGETS.get(target, target)}/{_CONTENTS.get(content, content)}"


def read_mark(cell: str) -> bool:
    if (mark := _MARKS.get(folded(cell).removesuffix(".0"))) is None:
        raise ValueError("is neither yes nor no: write 1 or 0, TRUE or FALSE, or ○ or ×")
    return mark


def viewpoint_in(titles: Iterable[str]) -> str | None:
    """The viewpoint that the lines above a header name, if they name just one."""
    text = " ".join(titles)
    named = {viewpoint for name, viewpoint in VIEWPOINTS.items() if name.endswith("視点") and name in text}
    return named.pop() if len(named) == 1 else None
