"""Files and folders to recordings."""

import gc
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from streams.codec import BadInput, explain, parse_input
from streams.corpus.elapsed import with_elapsed
from streams.corpus.recording import RACE_FIELDS, Line, Recording
from streams.corpus.source import Row, fault
from streams.errors import CorpusError
from streams.messages import Correction, End, Idle, Input, Kind, Name, Request, Seconds, State, Utterance


class Extras(BaseModel, allow_inf_nan=False, defer_build=True):
    """What a corpus line has that a message does not."""

    session: Name | None = None
    kind: Kind | None = None
    labels: tuple[Name, ...] | None = None
    important: bool | None = None
    arrived: Seconds | None = None


def parse_row(fields: Any) -> tuple[Utterance | State | End | Idle | Correction, Extras]:
    """A corpus line's message, and what stands beside it. Raises `BadInput`."""
    message = parse_input(fields)
    if isinstance(message, Request):
        raise BadInput("bad_message", f"A `{message.type}` is a request to the service, and has no place in a corpus.")
    try:
        extras = Extras.model_validate(fields)
    except ValidationError as error:
        raise BadInput("bad_message", explain(error)) from None
    return message if message.seq is None else message.model_copy(update={"seq": None}), extras


def guess_kind(messages: Iterable[Input]) -> Kind:
    """A session with race state is a commentary, and any other is a meeting."""
    for message in messages:
        reported = message.model_fields_set & RACE_FIELDS
        if isinstance(message, State) or any(getattr(message, name) is not None for name in reported):
            return "commentary"
    return "meeting"


@dataclass
class _Draft:
    lines: list[Line] = field(default_factory=list)
    highest: int | None = None
    latest: dict[int, int] = field(default_factory=dict)
    """The index of each utterance's last line, by id."""

    live: bool = False
    """Whether the service has heard these lines, and they were saved from it."""

    def add(self, message: Utterance | State | End | Idle | Correction, extras: Extras) -> None:
        self.live = self.live or extras.arrived is not None
        if isinstance(message, Correction):
            self._correct(message)
            return
        if isinstance(message, Utterance):
            id = message.id
            if id is None:
                id = (self.highest or 0) + 1
                message = message.model_copy(update={"id": id})
            self.highest = id if self.highest is None else max(id, self.highest)
            self.latest[id] = len(self.lines)
        self.lines.append(Line(message, extras.labels, extras.important, extras.arrived))

    def _correct(self, correction: Correction) -> None:
        """A person's correction is a right answer, so it joins its utterance and is never played."""
        if (index := self.latest.get(correction.id)) is None:
            raise BadInput("bad_message", f"There is no utterance {correction.id} to correct.")
        self.lines[index] = replace(self.lines[index], labels=correction.labels)


def read_corpus(
    *paths: str | Path, kind: Kind | None = None, columns: Mapping[str, str] | None = None
) -> list[Recording]:
    """Every session in the files and folders, in order. Raises `CorpusError`, with the file and line.

    A line with no `session` belongs to one named after its file. `kind` overrides the lines' own; where neither
    says, a session with race state is a commentary and any other is a meeting. `columns` gives fields their
    headings in tables, as in `{"text": "Remark"}`. `docs/commands.md` describes the formats.
    """
    from streams.corpus.formats import files_in, read_rows
    from streams.corpus.headers import Headers

    headers = Headers(columns or {})
    files = {file.resolve(): file for path in paths for file in files_in(Path(path))}
    with _without_collections():
        return [each for file in files.values() for each in _recordings(file, read_rows(file, headers), kind)]


@contextmanager
def _without_collections() -> Iterator[None]:
    """The collector would search all that has been read for cycles, again and again: a third of a large file's time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _recordings(path: Path, rows: Iterable[Row], kind: Kind | None) -> Iterator[Recording]:
    drafts: dict[tuple[str, Kind | None], _Draft] = {}
    kinds: dict[str, Kind | None] = {}
    stem = path.stem.encode(errors="replace").decode()
    for place, fields in rows:
        try:
            message, extras = parse_row(fields)
            name = extras.session or stem
            # A line that names no kind follows the line before it; the first to name one speaks for those before.
            if extras.kind and name in kinds and kinds[name] is None:
                drafts[name, extras.kind] = drafts.pop((name, None))
            kinds[name] = extras.kind or kinds.get(name)
            drafts.setdefault((name, kinds[name]), _Draft()).add(message, extras)
        except BadInput as error:
            raise fault(path, place, error) from None
    if not any(draft.latest for draft in drafts.values()):
        raise CorpusError(f"{path} holds no utterances.")
    for (name, stated), draft in drafts.items():
        chosen = kind or stated or guess_kind(line.message for line in draft.lines)
        lines = tuple(draft.lines)
        if chosen == "commentary" and not draft.live:  # A live session must replay to the results that it had.
            # A finished corpus with no times, such as one of dialogues, has no length that a live session would know.
            lines = with_elapsed(lines, by_count=not stated)
        yield Recording(name, chosen, path, lines, guessed=not (kind or stated))
