"""A meeting's minutes, in Markdown or self-contained HTML."""

from summarizer.minutes.pages import write_minutes
from summarizer.minutes.source import find_meeting

__all__ = ["find_meeting", "write_minutes"]
