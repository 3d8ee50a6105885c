"""Which files are recordings, and which reader each one takes."""

import logging
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from streams.corpus import jsonl
from streams.corpus.headers import Headers
from streams.corpus.json_document import read_json
from streams.corpus.plain import read_plain
from streams.corpus.sheets import read_sheets
from streams.corpus.source import Row, read_text
from streams.corpus.subtitles import TIMING, read_subtitles
from streams.corpus.table import WORKBOOKS, read_delimited, top_rows
from streams.errors import CorpusError

_NOT_RECORDINGS = re.compile(
    r"~\$.*|.*\.summaries\.json|(?:readme|licen[cs]e|notice|copying|changelog)(?:[-_.]\w+)?\.txt", re.IGNORECASE
)
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*["}]|\s*\[\s*[\[\]]')
_TEXT = ("", ".txt", ".text", ".log", ".md")

log = logging.getLogger(__name__)


def _lines(path: Path, headers: Headers) -> Iterable[Row]:
    text = read_text(path)
    return read_json(path, text) if text.startswith("[") else jsonl.read_lines(path, text)


def _ass(path: Path, headers: Headers) -> Iterable[Row]:
    from streams.corpus.ass import read_ass

    return read_ass(path, read_text(path))


def _workbook(path: Path, headers: Headers) -> Iterable[Row]:
    from streams.corpus.workbook import read_workbook

    return read_sheets(path, read_workbook(path), headers)


def _delimited(path: Path, headers: Headers, text: str | None = None) -> Iterable[Row]:
    return read_sheets(path, [read_delimited(path, text or read_text(path), headers.rate)], headers)


def _word(path: Path, headers: Headers) -> Iterable[Row]:
    from streams.corpus.word import read_document

    text, tables = read_document(path)
    if any(_heads_a_table(table.top, headers) for table in tables):
        return read_sheets(path, tables, headers)
    return read_subtitles(path, text, speaker_first=True) if _has_cues(text) else read_plain(path, text)


def _by_content(path: Path, headers: Headers) -> Iterable[Row]:
    text = read_text(path)
    if _JSON_START.match(text):
        return read_json(path, text)
    if _has_cues(text):
        return read_subtitles(path, text)
    # Excel saves "Unicode text" as a table with tabs.
    if headers.optional or _heads_a_table(top_rows(text, "\t") + top_rows(text, ",")[:1], headers):
        return _delimited(path, headers, text)
    if path.suffix.lower() not in _TEXT:
        raise _unknown(path)
    return read_plain(path, text)


def _heads_a_table(rows: Sequence[Sequence[str]], headers: Headers) -> bool:
    """In a file that need not be a table, one known word is not enough, unless it heads the first row."""
    ratings = [headers.rate(cells) for cells in rows]
    return any(fields > 1 for fields, _ in ratings) or any(width > 1 for _, width in ratings[:1])


def _has_cues(text: str) -> bool:
    return any(TIMING.match(line.strip()) or line.startswith("WEBVTT") for line in text.split("\n", 30)[:30])


def _unknown(path: Path) -> CorpusError:
    return CorpusError(f"{path} is in no format that can be read: save it as one of {', '.join(READERS)}.")


READERS: dict[str, Callable[[Path, Headers], Iterable[Row]]] = {
    **dict.fromkeys((".jsonl", ".ndjson"), _lines),
    **dict.fromkeys(WORKBOOKS, _workbook),
    ".json": lambda path, _: read_json(path, read_text(path)),
    **dict.fromkeys((".csv", ".tsv"), _delimited),
    **dict.fromkeys((".vtt", ".srt"), lambda path, _: read_subtitles(path, read_text(path))),
    **dict.fromkeys((".ass", ".ssa"), _ass),
    ".docx": _word,
    ".txt": _by_content,
}
"""By suffix, the formats that keep the most coming first."""


def read_rows(path: Path, headers: Headers) -> Iterable[Row]:
    if path.suffix.lower() in (".xls", ".ods", ".numbers", ".doc", ".pdf"):
        raise _unknown(path)
    return READERS.get(path.suffix.lower(), _by_content)(path, headers)


def files_in(path: Path) -> list[Path]:
    """A file itself, or the recordings in a folder and below it."""
    if not path.exists():
        raise CorpusError(f"There is no file or folder at {path}.")
    if not path.is_dir():
        return [path]
    found = [
        file
        for file in path.rglob("*")
        if file.suffix.lower() in READERS
        and not _NOT_RECORDINGS.fullmatch(file.name)
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
        and file.is_file()
    ]
    if not found:
        raise CorpusError(f"The folder {path} holds no recordings: files that end in {', '.join(READERS)}.")
    # Whisper saves each recording in five formats.
    chosen: dict[Path, Path] = {}
    for file in sorted(found, key=lambda file: (list(READERS).index(file.suffix.lower()), file)):
        if (first := chosen.setdefault(file.with_suffix(""), file)) != file:
            log.warning("Leaving out %r, as another format of %r.", str(file), first.name)
    return sorted(chosen.values())
