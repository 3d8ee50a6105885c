"""Checking that a generated sentence is no surer than its sources: a question or an idea must not become a fact."""

import re
from collections.abc import Sequence

# What a sentence says, and what every source that it rests on must then say.
_COMMITMENTS = [
    (re.compile(said, re.I), re.compile(needed, re.I))
    for said, needed in (
        (r"\bspeaker (?:will|is going to)\b", r"\bI(?:'ll| will|'m going to| am going to)\b"),
        (r"\b(?:group|team) (?:will|is going to)\b", r"\bwe(?:'ll| will|'re going to| are going to)\b"),
        (r"\bwill\b|\bgoing to\b", r"\bwill\b|'ll\b|\bgoing to\b|\bwon't\b"),
        (r"\b(?:should|must|ha(?:ve|s|d) to)\b", r"\b(?:should\w*|must|ha(?:ve|s|d) to|got to|need\w*|ought)\b"),
        (r"べき|なければ", r"べき|なければ|なくては|ないと|必要"),
    )
]
_UNSURE = re.compile(
    r"[?？]|\b(?:could|might|may|maybe|perhaps|probably|possibl[ey]|if|whether|suppose|guess|assume|wonder|hope)\b|"
    r"かも|だろう|でしょう|たら|なら|れば|もし|たぶん|多分|恐らく|おそらく|か。|かな",
    re.I,
)
_DOUBTING = re.compile(r"(?:\bnot|n't) (?:think|believe|know|sure)\b|とは思(?:わ|い|え)|わけでは", re.I)
_ABOUT = re.compile(r"\b(?:discuss\w*|talked about|asked)\b|議論|検討|話し合|話題|質問", re.I)
_PUT_FORWARD = re.compile(r"\b(?:suggest|propos)\w*|提案", re.I)


def only_names_subjects(sentence: str) -> bool:
    return _ABOUT.search(sentence) is not None


def keeps_stance(sentence: str, sources: Sequence[str]) -> bool:
    sources = [source.replace("’", "'") for source in sources]
    for said, needed in _COMMITMENTS:
        if said.search(sentence) and not all(map(needed.search, sources)):
            return False
    if only_names_subjects(sentence):
        return True
    if any(map(_DOUBTING.search, sources)) and not _DOUBTING.search(sentence):
        return False
    return bool(_UNSURE.search(sentence) or _PUT_FORWARD.search(sentence)) or not any(map(_UNSURE.search, sources))
