"""A file's bytes and text, within the limits that every format shares."""

import io
import zipfile
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from streams.errors import CorpusError

MAX_BYTES = 64 * 2**20
MAX_LINES = 1_000_000
MAX_DEPTH = 200

Row = tuple[int | str, Any]
"""Where in its file a message stands, usually a line number, and its fields."""


def fault(path: Path, place: int | str, cause: object) -> CorpusError:
    return CorpusError(f"{path}:{place}: {cause}")


def past_limit(path: Path, limit: str) -> CorpusError:
    return CorpusError(f"{path} is past the limit of {limit}: split it into smaller files.")


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)  # A pipe has no size to ask for.
    except OSError as error:
        raise CorpusError(f"{path}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise past_limit(path, f"{MAX_BYTES >> 20} MiB")
    return data


def read_text(path: Path) -> str:
    """A text file as editors and spreadsheets save them, in Japan and the West. Its lines end in `\\n`."""
    matches = from_bytes(read_bytes(path), cp_isolation=["utf_8", "utf_16", "cp932", "cp1252"], threshold=1.0)
    # The library ranks UTF-8 with many accents below the half-width katakana that the same bytes make.
    match = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    if match is None:
        raise CorpusError(f"{path} is not text in UTF-8, UTF-16, Shift_JIS or Windows-1252.")
    text = str(match)
    if (nul := text.find("\0")) >= 0:
        raise fault(path, text.count("\n", 0, nul) + 1, "The file is not text, for it has a NUL: save it as UTF-8.")
    # Files that were joined end to end have a byte-order mark at each seam, and DOS tools add a final Ctrl-Z.
    text = (
        text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n").lstrip("\ufeff").removesuffix("\x1a")
    )
    if text.count("\n") > MAX_LINES:
        raise past_limit(path, f"{MAX_LINES:,} lines")
    return text


def open_archive(path: Path) -> zipfile.ZipFile:
    """An Office file, whose text is not too large once unpacked."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(read_bytes(path)))
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise CorpusError(
            f"{path} is damaged, has a password, or is not a {path.suffix} file: save it again."
        ) from None
    if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
        raise past_limit(path, f"{MAX_BYTES >> 20} MiB unpacked")
    return archive
