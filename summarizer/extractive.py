"""The extractive summary of Nakayama et al.: the important utterances, without their marks, joined."""

from collections.abc import Sequence
from itertools import pairwise

from streams.text.language import language_of
from summarizer.remark import Remark


def extract(important: Sequence[Remark]) -> str:
    """A space stands between utterances, except after Japanese that has its full stop or that its speaker continues."""
    parts = [remark.reading.text for remark in important[:1]]
    for before, remark in pairwise(important):
        last = before.reading
        runs_on = last.final_mark == "+" and before.speaker == remark.speaker and language_of(last.text) == "ja"
        parts += ["" if runs_on or last.text.endswith(("。", "！", "？")) else " ", remark.reading.text]
    return "".join(parts)
