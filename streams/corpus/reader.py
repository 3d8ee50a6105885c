"""Files and folders to recordings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from streams.codec import BadInput, explain, parse_input
from streams.corpus import jsonl
from streams.corpus.recording import Line, Recording
from streams.errors import CorpusError
from streams.messages import Correction, Kind, Name, RaceState, Request, Seconds, State, Utterance

SUFFIXES = (".jsonl", ".ndjson")
_RACE_FIELDS = RaceState.model_fields.keys() - {"type", "seq", "t"}


class _Extras(BaseModel, allow_inf_nan=False, defer_build=True):
    """What a corpus line has that a message does not."""

    session: Name | None = None
    kind: Kind | None = None
    labels: tuple[Name, ...] | None = None
    important: bool | None = None
    arrived: Seconds | None = None


@dataclass
class _Draft:
    lines: list[Line] = field(default_factory=list)
    highest: int | None = None

    def add(self, fields: dict[str, Any], extras: _Extras) -> None:
        message = parse_input(fields)
        if isinstance(message, Request):
            raise BadInput(
                "bad_message", f"A `{message.type}` is a request to the service, and has no place in a corpus."
            )
        if isinstance(message, Correction):
            return self._correct(message)
        if isinstance(message, Utterance):
            id = message.id
            if id is None:
                id = (self.highest or 0) + 1
                message = message.model_copy(update={"id": id})
            self.highest = id if self.highest is None else max(id, self.highest)
        if message.seq is not None:
            message = message.model_copy(update={"seq": None})
        self.lines.append(Line(message, extras.labels, extras.important, extras.arrived))

    def _correct(self, correction: Correction) -> None:
        """A person's correction is a right answer, so it joins its utterance and is never played."""
        for index in reversed(range(len(self.lines))):
            if getattr(self.lines[index].message, "id", None) == correction.id:
                self.lines[index] = replace(self.lines[index], labels=correction.labels)
                return
        raise BadInput("bad_message", f"There is no utterance {correction.id} to correct.")

    def guess_kind(self) -> Kind:
        messages = (line.message for line in self.lines)
        racing = any(isinstance(message, State) or message.model_fields_set & _RACE_FIELDS for message in messages)
        return "commentary" if racing else "meeting"


def read_corpus(*paths: str | Path, kind: Kind | None = None) -> list[Recording]:
    """Every session in the files and folders, in order. Raises `CorpusError`, with the file and line.

    A line with no `session` belongs to one named after its file. `kind` overrides the lines' own; where neither
    says, a session with race state is a commentary and any other is a meeting.
    """
    files = {file.resolve(): file for path in paths for file in _files(Path(path))}
    return [recording for file in files.values() for recording in _recordings(file, jsonl.read_rows(file), kind)]


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise CorpusError(f"There is no file or folder at {path}.")
    if not path.is_dir():
        return [path]
    found = sorted(
        file
        for file in path.rglob("*")
        if file.suffix.lower() in SUFFIXES and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )
    if not found:
        raise CorpusError(f"The folder {path} holds no {SUFFIXES[0]} files.")
    return found


def _recordings(path: Path, rows: Iterable[tuple[int, Any]], kind: Kind | None) -> Iterator[Recording]:
    drafts: dict[tuple[str, Kind | None], _Draft] = {}
    kinds: dict[str, Kind | None] = {}
    for number, fields in rows:
        try:
            extras = _Extras.model_validate(fields) if isinstance(fields, dict) else _Extras()
            name = extras.session or path.stem
            # A line that names no kind follows the line before it; the first to name one speaks for those before.
            if extras.kind and name in kinds and kinds[name] is None:
                drafts[name, extras.kind] = drafts.pop((name, None))
            kinds[name] = extras.kind or kinds.get(name)
            drafts.setdefault((name, kinds[name]), _Draft()).add(fields, extras)
        except ValidationError as error:
            raise CorpusError(f"{path}:{number}: {explain(error)}") from None
        except BadInput as error:
            raise CorpusError(f"{path}:{number}: {error}") from None
    if not any(isinstance(line.message, RaceState) for draft in drafts.values() for line in draft.lines):
        raise CorpusError(f"{path} holds no utterances.")
    for (name, stated), draft in drafts.items():
        yield Recording(name, kind or stated or draft.guess_kind(), path, tuple(draft.lines))
