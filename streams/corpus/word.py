"""Word documents, such as Teams' transcripts.

Read here because python-docx leaves out tracked insertions and content controls, which a corrected transcript has.
"""

import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import ParseError, iterparse

from streams.corpus.source import MAX_DEPTH, open_archive
from streams.corpus.table import Sheet
from streams.errors import CorpusError

_CHARACTERS = {"br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
_UNSEEN = frozenset({"del", "moveFrom", "Fallback", "pPr", "rt"})


def read_document(path: Path) -> tuple[str, list[Sheet]]:
    """The text, with a line for each paragraph, and the tables, whose text is in both."""
    text: list[str] = []
    tables: list[Sheet] = []
    cells: list[str] = []
    cell_start = nesting = 0
    for event, tag, content in _elements(path):
        if tag == "tbl":
            nesting += 1 if event == "start" else -1
            if event == "start" and nesting == 1:
                tables.append(Sheet(f"table {len(tables) + 1}", []))
        elif event == "start":
            cell_start = len(text) if tag == "tc" and nesting == 1 else cell_start
        elif tag in ("t", "p", *_CHARACTERS):
            text.append(content if tag == "t" else _CHARACTERS.get(tag, "\n"))
        elif tag == "tc" and nesting == 1:
            cells.append("".join(text[cell_start:]).strip())
        elif tag == "tr" and nesting == 1:
            tables[-1].rows.append((len(tables[-1].rows) + 1, cells))
            cells = []
    return "".join(text), tables


def _elements(path: Path) -> Iterator[tuple[str, str, str]]:
    """The start and end of each element that a reader would see."""
    depth = unseen = 0
    try:
        with open_archive(path).open("word/document.xml") as part:
            for event, element in iterparse(part, ("start", "end")):
                tag, step = element.tag.rpartition("}")[2], 1 if event == "start" else -1
                depth += step
                if depth > MAX_DEPTH:
                    raise CorpusError(f"{path} is nested past the limit of {MAX_DEPTH} levels.")
                unseen += step * (tag in _UNSEEN)
                if not unseen:
                    yield event, tag, element.text or ""
                if event == "end":
                    element.clear()
    except (KeyError, ParseError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise CorpusError(f"{path} is damaged, or is not a Word document: save it again.") from None
