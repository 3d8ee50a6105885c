"""Likely decisions and action items: sentences that are worded like one, and that the model finds important."""

import re
from collections.abc import Iterable
from typing import Literal

from summarizer.digest import Digest
from summarizer.polish import Sentence
from summarizer.selection import distinct, in_order

Kind = Literal["decisions", "actions"]

_TASK = (
    r"work(?:ing)? (?:on|together)|send|e-?mail|write|prepare|check|look(?:ing)? (?:into|at|up)|find out|contact|call|"
    r"ask|book|put (?:\w+ ){1,5}(?:folder|documents?|drive|web)|draft|finish|update|review|fix|follow up|take care|"
    r"set up|arrange|order|circulate|share|schedule|submit|be (?:doing|thinking|focus\w+)|focus on|come up with|"
    r"do (?:the|some)|get back|talk to"
)
_DECISION = (
    r"\b(?:we|they)(?:'ve| have)? (?!not|never)(?:\w+ )?(?:decided|agreed|settled on|chose|opted)\b",
    r"\b(?:the|our) (?:final )?decision is\b|\b(?:it's|that's|it is|it was) (?:decided|agreed|settled)\b",
    r"\b(?:we(?:'ll| will|'re| are|'re going to| are going to)|let's|^we) (?:just |definitely |not )?"
    r"(?:go(?:ing)? (?:for|with)|stick(?:ing)? (?:to|with)|drop|scrap|get rid of|choose)\b",
    r"\bwe(?:'ll| will|'re going to| are going to) (?:just |definitely |not )?(?:use|keep|have (?:an?|no))\b",
    r"[にで]決め(?:ましょう|ました|ます|た)|決定(?:し(?:ます|ました|た|ましょう)|です|と)|[にで]決まり(?:です|ました|だ|。)",
    r"(?<!ここまで)(?<!終わり)(?<!休憩)にし(?:ましょう|よう)|ことに(?:し(?:ます|ました|た)|なりました)",
    r"で(?:いき|行き|進め)(?:ましょう|ます)|(?:採用し|見送り)(?:ます|ましょう)|合意しました|(?:担当|中止|延期)しましょう",
)
_ACTION = (
    r"\b(?:i|you|you two|designer|expert|manager|marketing|(?-i:(?!We|It|Th|Wh)[A-Z][a-z]+))"
    rf"(?:'ll| will|(?:'m|'re| am| is| are) going to) (?!not|never)(?:\w+ )?(?:be )?(?:{_TASK})\b",
    rf"\b(?:(?:can|could) you(?: please)?|please) (?:{_TASK})\b|\baction items? (?:is|for)\b",
    r"(?:私|僕|わたし|自分|こちら|さん)(?:が|から|のほうで|の方で)(?!思|考え|言)[^。]{0,80}"
    r"(?<!あり)(?<!い)(?<!なり)(?<!でき)(?<!考え)(?<!かり)(?<!上げ)(?<!存じ)ます",
    r"てお(?:きます|いてください)|(?:までに|来週|今週中|明日|次回)[^。]{0,80}(?:ください|(?<!あ)(?<!な)[しり]ます)",
    r"さん[には、][^。]{0,80}(?:お願いします|てください|てもらいます)",
)
_WORDED = {"decisions": re.compile("|".join(_DECISION), re.I), "actions": re.compile("|".join(_ACTION), re.I)}
_UNSURE = re.compile(
    r"\b(?:if|once|until|when|maybe|perhaps|whether|might|suppose|unless|say|do we|don't)\b|"
    r"かも|もし|仮に|かどうか|たぶん|多分|恐らく|かな。|か。|よね|とは限",
    re.I,
)
# Japanese marks a decision or a promise in its grammar, so there the wording is nearly enough.
_LEAST_IMPORTANCE = {"en": 0.0, "ja": -2.0}


def find(kind: Kind, digests: Iterable[Digest]) -> list[Sentence]:
    found = []
    for digest in digests:
        for sentence, _ in () if digest.is_small_talk else digest.points:
            last = sentence.remarks[-1].reading
            least = _LEAST_IMPORTANCE[last.language]
            asks = last.is_question and (kind == "decisions" or last.language == "ja")
            if asks or len(sentence.terms) < 2 or max(digest.importance[id] for id in sentence.sources) < least:
                continue
            if _WORDED[kind].search(sentence.text) and not _UNSURE.search(sentence.text):
                found.append(sentence)
    return in_order(distinct(found))
