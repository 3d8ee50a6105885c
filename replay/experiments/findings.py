"""Decisions and action items, against the utterances that people linked to theirs."""

from collections.abc import Sequence
from typing import get_args

from replay.experiments.report import Figure, Figures, Report
from replay.experiments.splits import having
from streams.corpus import Recording
from streams.progress import track
from summarizer.baselines import with_keyword
from summarizer.findings import Kind, find
from summarizer.meeting import digest_all
from summarizer.metrics import tally_ids
from summarizer.model import load_model
from summarizer.references import references_of


def findings_experiment(recordings: Sequence[Recording], model: str | None = None) -> Report:
    recordings = having(recordings, "decisions", lambda r: references_of(r).decisions or references_of(r).actions)
    digests = [digest_all(recording, load_model(model)) for recording in track(recordings, "Meetings")]
    tables = []
    for kind in get_args(Kind):
        linked = [{id for item in getattr(references_of(r), kind) for id in item.sources} for r in recordings]
        answers = [{id: id in ids for id in r.utterances()} for r, ids in zip(recordings, linked, strict=True)]
        chosen = {
            "Keywords": [with_keyword(kind, recording) for recording in recordings],
            "Minutes": [[id for sentence in find(kind, meeting) for id in sentence.sources] for meeting in digests],
        }
        rows: dict[str, dict[str, Figure]] = {}
        for name, ids in chosen.items():
            tally = tally_ids(zip(ids, answers, strict=True))
            rows[name] = {
                "Chosen": tally.predicted,
                "Linked": tally.true,
                "P": tally.precision,
                "R": tally.recall,
                "F1": tally.f1,
            }
        tables.append(Figures(kind, kind.capitalize(), rows, ["P", "R"]))
    return Report(f"Utterances of {len(recordings)} meetings, with the true topic tags given.", tables)
