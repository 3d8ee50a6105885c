"""An outline as a page. What people said is escaped, so it can never become markup."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from streams.corpus import Recording
from streams.messages import MinutesFormat
from streams.text.display import clock, printable
from summarizer.meeting import Model
from summarizer.minutes.outline import outline, span_of
from summarizer.model import load_model

_WORDS = {
    "minutes": ("Minutes", "議事録"),
    "overview": ("Overview", "概要"),
    "time": ("Time", "時間"),
    "present": ("Speakers", "発言者"),
    "topics": ("Topics", "議題"),
    "untitled": ("Other", "その他"),
    "decisions": ("Likely decisions", "決定事項(候補)"),
    "actions": ("Likely action items", "アクションアイテム(候補)"),
    "speakers": ("Main points by speaker", "発言者ごとの要点"),
    "transcript": ("Transcript", "発言記録"),
    "none": ("None found.", "該当する発言は見つかりませんでした。"),
    "comma": (", ", "、"),
    "to": ("–", "〜"),
    "about": (
        "Each line is a speaker's own words, chosen and tidied automatically. Its numbers lead to the transcript.",
        "各行は発言を自動で抜き出して整えたものです。番号から元の発言を確認できます。",
    ),
}
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~&$#!]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]|:(?=//)|(?<=www)\.")


def _markdown(text: object) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", printable(str(text)))


@cache
def _environment(format: MinutesFormat) -> Environment:
    """Every value that a template prints passes through its format's escaping."""
    return Environment(
        loader=PackageLoader("summarizer.minutes", "."),
        autoescape=format == "html",
        finalize=_markdown if format == "markdown" else lambda value: printable(str(value)),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def write_minutes(
    recording: Recording, format: MinutesFormat = "markdown", model: Model | None = None, granularity: float = 1.0
) -> str:
    """The minutes of a recorded meeting, with headings in its language and the transcript at the end."""
    meeting = outline(recording, model or load_model(), granularity)
    words = {key: pair[meeting.language == "ja"] for key, pair in _WORDS.items()}

    def times(span: tuple[float, float] | None) -> str:
        return words["to"].join(map(clock, span)) if span else ""

    template = _environment(format).get_template(f"{format}.jinja")
    return template.render(meeting=meeting, words=words, clock=clock, times=times, span_of=span_of)
