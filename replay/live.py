"""`replay -`: a recogniser's lines, sent as they arrive."""

import asyncio
import re
import secrets
import sys
from pathlib import Path

from replay.output import Output, announce
from replay.pipe import MAX_LINE, arriving_lines
from replay.run import connected
from streams.channel import WINDOW, Channel
from streams.client import Client
from streams.corpus.jsonl import parse_line
from streams.corpus.plain import read_line
from streams.corpus.reader import Extras, guess_kind, parse_row
from streams.corpus.turns import uncoloured
from streams.errors import CorpusError
from streams.meeting_options import MeetingOptions
from streams.messages import Correction, End, Input, Kind, Utterance
from streams.tasks import task_group
from streams.text.display import printable

UNNAMED = "stdin"
LAST_RESULTS = 10.0
"""Seconds to wait for the sessions' last results after Ctrl-C."""

_ERASE_LINE = "\x1b[2K"
_JSON = re.compile(r'(?:\[\s*)?\{\s*(?:["}]|$)')


def read_message(line: bytes) -> tuple[Input, Extras] | None:
    """What a plain or JSON line says, or None if it says nothing. Raises `ValueError`."""
    if len(line) > MAX_LINE:
        raise ValueError(f"The line is past the limit of {MAX_LINE >> 20} MiB.")
    try:
        # Recognisers redraw a line as they hear more of it.
        text = uncoloured(line.decode("utf-8-sig").rpartition(_ERASE_LINE)[2]).strip()
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise ValueError("The line is not UTF-8 text.")
    if not _JSON.match(text):
        return parse_row(said) if (said := read_line(text.replace("\r", "\n"))) else None
    fields = parse_line(text)
    if isinstance(fields, dict) and fields.keys() & {"partial", "text"} == {"partial"}:  # Vosk's guess so far.
        return None
    message, extras = parse_row(fields)
    if isinstance(message, Correction):  # A right answer, which is never played.
        return None
    silent = isinstance(message, Utterance) and not message.text.strip() and message.id is None
    return None if silent and guess_kind([message]) == "meeting" else (message, extras)


class _Sessions:
    """Opens a session for each name that the lines use."""

    def __init__(
        self, client: Client, group: asyncio.TaskGroup, output: Output, kind: Kind | None, joined: str | None
    ) -> None:
        self.tasks: list[asyncio.Task[None]] = []
        self._client, self._group, self._output = client, group, output
        self._kind, self._joined = kind, joined
        self._run = secrets.token_hex(4)
        self._kinds: dict[str, Kind] = {}
        self._queues: dict[tuple[str, Kind], asyncio.Queue[Input | None]] = {}
        self._room = asyncio.Semaphore(WINDOW)

    async def send(self, message: Input, extras: Extras) -> None:
        name = self._joined or extras.session or UNNAMED
        kind = self._kind or extras.kind or self._kinds.get(name)
        if kind is None:
            kind = guess_kind([message])
            announce([name], kind)
        self._kinds[name] = kind
        if (name, kind) not in self._queues:
            self._queues[name, kind] = asyncio.Queue()
            self.tasks.append(self._group.create_task(self._play(name, kind), name=f"play {name}"))
        if self._output.printer and kind == "commentary" and isinstance(message, Utterance):
            self._output.printer.expect(name, message)
        await self._room.acquire()
        self._queues[name, kind].put_nowait(message)

    def close(self) -> None:
        for queue in self._queues.values():
            queue.put_nowait(None)

    async def _play(self, name: str, kind: Kind) -> None:
        queue = self._queues[name, kind]
        while message := await queue.get():  # Input after an `end` reopens the session.
            async with self._client.open(kind, self._joined or f"{name}~{self._run}") as channel, task_group() as group:
                group.create_task(self._collect(channel, name), name=f"results {name}")
                while message:
                    self._room.release()
                    if isinstance(message, End):
                        break
                    await channel.send(message)
                    message = await queue.get()
                await channel.end()
            if message is None:
                return

    async def _collect(self, channel: Channel, name: str) -> None:
        async for result in channel:
            self._output.add(result.model_copy(update={"session": name}))


async def run_live(
    descriptor: int,
    *,
    broker: str | None,
    prefix: str,
    kind: Kind | None = None,
    session: str | None = None,
    out: Path | None = None,
    model: str | None = None,
    meetings: MeetingOptions | None = None,
    quiet: bool = False,
) -> None:
    """Sends lines until they end or it is cancelled, then ends their sessions.

    A bad line is reported and passed over, so that it does not stop a broadcast; at the end it is a `CorpusError`.
    """
    output = Output([], out, quiet)
    number = bad = spoken = 0
    async with connected(broker, prefix, model, meetings) as client, output.showing(), task_group() as group:
        sessions = _Sessions(client, group, output, kind, session)
        try:
            async for line in arriving_lines(descriptor):
                number += 1
                try:
                    read = read_message(line)
                except ValueError as error:
                    bad += 1
                    print(printable(f"{UNNAMED}:{number}: {error}"), file=sys.stderr)
                    continue
                if read:
                    spoken += isinstance(read[0], Utterance)
                    await sessions.send(*read)
        except asyncio.CancelledError:
            # Ctrl-C is how a microphone's pipeline usually ends, and a meeting's last segment is still open.
            sessions.close()
            if sessions.tasks:
                await asyncio.wait(sessions.tasks, timeout=LAST_RESULTS)
            raise
        sessions.close()
    if not spoken:
        raise CorpusError("Standard input held no utterances.")
    print(f"\n{output.totals(len(sessions.tasks))}")
    if bad:
        raise CorpusError(f"{bad:,} of the {number:,} lines of standard input could not be sent.")
