"""The meeting that a user means."""

from pathlib import Path

from streams.archive import stored_sessions
from streams.corpus import Recording, read_corpus
from streams.errors import CorpusError
from streams.export import as_recording


def find_meeting(file: Path | None, session: str | None, state: Path) -> Recording:
    """The one in a file or, with no file, the named one in the journal."""
    if file is None:
        with stored_sessions(state, [session or ""], "meeting") as [(kind, head, journal)]:
            return as_recording(head.name, kind, journal.entries(head))
    recordings = read_corpus(file, kind="meeting")
    chosen = [recording for recording in recordings if session in (None, recording.name)]
    if len(chosen) != 1:
        names = ", ".join(recording.name for recording in recordings[:8]) + ", …" * (len(recordings) > 8)
        raise CorpusError(f"Choose one meeting of {file} with --session: it holds {names}.")
    return chosen[0]
