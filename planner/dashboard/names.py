"""How labels and sessions are named and coloured."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from zlib import crc32

from rich.text import Text

from planner.dashboard.transcript import clipped
from planner.scheme import content_of

GOOD, WARNING, BAD, ACCENT, FAINT = "#7ee787", "#f2cc60", "#ff7b72", "#79c0ff", "#8b949e"

TARGETS = {"player": "プレイヤーの車", "other": "他の車", "all": "すべての車", "circuit": "サーキット"}
CONTENTS = {
    "relative_position": ("相対位置", "P", ACCENT),
    "location": ("絶対位置", "L", "#56d4dd"),
    "time": ("タイム", "T", WARNING),
    "previous_event": ("直前のイベント", "E", "#ffa657"),
    "future_event": ("将来のイベント", "F", "#d2a8ff"),
    "movement": ("動き", "M", GOOD),
    "stable_race": ("安定したレース", "S", "#a5b4fc"),
    "feature": ("特徴", "C", "#f778ba"),
    "greeting": ("挨拶", "G", "#c9d1d9"),
    "reaction": ("反応", "R", BAD),
}
"""Each content's Japanese name, its letter on the timeline, and its colour."""
RACING = tuple(f"{target}/{content}" for target in TARGETS for content in CONTENTS)
_RACING_LABEL = re.compile("|".join(RACING))
_JAPANESE = TARGETS | {content: japanese for content, (japanese, *_) in CONTENTS.items()}


def scheme(known: Iterable[str]) -> tuple[str, ...]:
    """The labels to offer: all the racing ones if the model's are among them, or else the model's own."""
    labels = set(known)
    return RACING if labels <= set(RACING) else tuple(sorted(labels))


def colour(label: str) -> str:
    content = content_of(label)
    return (CONTENTS.get(content) or list(CONTENTS.values())[crc32(content.encode(errors="replace")) % 10])[2]


def letter(content: str) -> str:
    if content in CONTENTS:
        return CONTENTS[content][1]
    return content[0].upper() if re.match("[A-Za-z0-9]", content) else "#"


def session_title(name: str) -> str:
    """A session's name without the suffix that `replay` gives it."""
    return clipped(re.sub(r"(?<=.)~[0-9a-f]{9,}$", "", name), 80)


def _locale_is_japanese() -> bool:
    return next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "").startswith("ja")


@dataclass
class Names:
    japanese: bool = field(default_factory=_locale_is_japanese)

    def plain(self, label: str) -> str:
        """The name of a label, or of either half of one."""
        parts = clipped(label, 60).split("/")
        if self.japanese:
            return "/".join(_JAPANESE.get(part, part) for part in parts)
        return "/".join(parts).replace("_", " ")

    def coloured(self, label: str) -> Text:
        return Text.styled(self.plain(label), colour(label))

    def within(self, sentence: str) -> str:
        return _RACING_LABEL.sub(lambda found: self.plain(found[0]), clipped(sentence))
