"""Likely decisions and action items: sentences that are worded like one, and that the meeting's model finds important."""

import re
from collections.abc import Iterable
from typing import Literal

from summarizer.digest import Digest
from summarizer.polish import Sentence
from summarizer.selection import distinct, in_order

Kind = Literal["decisions", "actions"]

_TASK = (
    r"work(?:ing)? (?:on|together)|send|e-?mail|write|prepare|check|look(?:ing)? (?:into|at|up)|find out|contact|call|ask|book|"
    r"put (?:\w+ ){1,5}(?:folder|documents?|drive|web)|draft|finish|update|review|fix|follow up|take care|set up|arrange|order|"
    r"circulate|share|schedule|submit|be (?:doing|thinking|focus\w+)|focus on|come up with|do (?:the|some)|get back|talk to"
)
_WORDED: dict[Kind, re.Pattern[str]] = {
    "decisions": re.compile(
        r"\b(?:we|they)(?:'ve| have)? (?:\w+ )?(?:decided|agreed|settled on|chose|opted)\b|\b(?:the|our) (?:final )?decision is\b|"
        r"\b(?:it's|that's|it is|it was) (?:decided|agreed|settled)\b|"
        r"\b(?:we(?:'ll| will|'re| are|'re gonna|'re going to| are going to)|let's|so we) (?:just |definitely |not )?"
        r"(?:go(?:ing)? (?:for|with)|stick(?:ing)? (?:to|with)|use|using|keep|drop|skip|scrap|get rid of|have (?:an?|the|no)|choose)\b|"
        r"(?:(?<!ことを)決め(?:ましょう|ました|た)|[にで]決めます|決定(?:し(?:ます|ました|た|ましょう)|です|と)|決まり(?:です|ました|だ|$)|"
        r"(?<!ここまで)(?<!終わり)(?<!休憩)に(?:し(?:ましょう|よう))|ことに(?:し(?:ます|ました|た)|なりました)|"
        r"[で](?:い|行)き(?:ましょう|ます)|で進め(?:ましょう|ます)|採用し(?:ます|ましょう)|合意し|見送り(?:ます|ましょう)|(?:担当|中止|延期)しましょう)",
        re.I,
    ),
    "actions": re.compile(
        rf"(?:\b(?:i|you|you two|designer|expert|manager|marketing|(?-i:(?!We|It|Th)[A-Z][a-z]+))(?:'ll| will|(?:'m|'re| am| is| are) (?:gonna|going to))|"
        rf"\b(?:can|could) you(?: please)?|\bplease) (?:\w+ )?(?:be )?(?:{_TASK})\b|\baction items? (?:is|for)\b|"
        r"(?:私|僕|わたし|自分|こちら|さん)(?:が|から|のほうで|の方で|で)(?!.*(?:思い|考え|存じ|伺い|申し上げ)ます).*(?<!あり)(?<!い)(?<!なり)(?<!でき)ます|"
        r"てお(?:きます|いてください)|(?:までに|来週|今週中|明日|次回).*(?:ください|お願いします|[しり]ます)|"
        r"さん(?:に|は|、).*(?:お願いします|てください|てもらいます)",
        re.I,
    ),
}
_UNSURE = re.compile(
    r"\b(?:if|maybe|perhaps|whether|might|suppose|unless|say)\b|かも|もし|[かど]どうか|でしょうか|たぶん|多分|恐らく|かな",
    re.I,
)
_LEAST: dict[Kind, float] = {"decisions": 0.0, "actions": 0.0}
_CLEAR_IN_JAPANESE = -2.0


def find(kind: Kind, digests: Iterable[Digest]) -> list[Sentence]:
    found = []
    for digest in digests:
        for sentence, _ in () if digest.is_small_talk else digest.points:
            last = sentence.remarks[-1].reading
            # Japanese marks a decision or a promise in its grammar, so there the wording is nearly enough.
            least = _CLEAR_IN_JAPANESE if last.language == "ja" else _LEAST[kind]
            asks = last.is_question and (kind == "decisions" or last.language == "ja")
            if asks or len(sentence.terms) < 2 or max(digest.importance[id] for id in sentence.sources) < least:
                continue
            if _WORDED[kind].search(sentence.text) and not _UNSURE.search(sentence.text):
                found.append(sentence)
    return in_order(distinct(found))
