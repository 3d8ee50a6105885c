"""The transcript marks of the Kyutech corpus (Nakayama et al.).

`(F …)` is a filler, `(D …)` a broken-off word, `(L …)` speech while laughing, `(Q)` a question and `(?)` something
inaudible. A final `+` means that the utterance goes on in a later line, and a final `/` that it ends.
"""

import re
import unicodedata
from typing import NamedTuple

from streams.text.language import language_of

# F, D and L count only with contents, so that "option (D)" and "(Figure 2)" stay as they are.
_BRACKET = re.compile(r"[(（](?:([FDLＦＤＬ])(?:\s+|(?=[^\x00-\x7f）]))|([QＱ?？])(?:\s+|(?=[)）])))?|[)）]")
_FINAL = re.compile(r"(?<![+＋])[+＋]$|[/／]$")


class Unmarked(NamedTuple):
    text: str
    marks: frozenset[str]
    final_mark: str
    """`+`, `/` or nothing."""


def unmark(text: str, keep: str = "") -> Unmarked:
    """The text without its marks. A mark's contents go with it, unless its letter is in `keep`."""
    text = text.strip()
    final = _FINAL.search(text[-2:])
    if final and final[0] == "+" and text[-2:-1].isdigit() and language_of(text) == "en":
        final = None  # "aged 50+"
    if final:
        text = text[:-1]
    parts: list[str] = []
    marks: set[str] = set()
    opened: list[tuple[str, int]] = []
    position = 0
    for bracket in _BRACKET.finditer(text):
        parts.append(text[position : bracket.start()])
        position = bracket.end()
        if bracket[0][0] in "(（":
            opened.append((unicodedata.normalize("NFKC", bracket[1] or bracket[2] or ""), len(parts)))
            parts.append(bracket[0])
        elif opened and opened[-1][0]:
            mark, start = opened.pop()
            marks.add(mark)
            if mark in keep:
                parts[start] = ""
            else:
                del parts[start:]
        else:
            del opened[-1:]
            parts.append(bracket[0])
    parts.append(text[position:])
    return Unmarked(
        " ".join("".join(parts).split()), frozenset(marks), unicodedata.normalize("NFKC", final[0]) if final else ""
    )
