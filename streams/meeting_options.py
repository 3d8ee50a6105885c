"""How meetings are summarised, as it passes from `planner serve` or `replay` to the summarizer's process."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MeetingOptions:
    model: str | None = None
    granularity: float = 1.0
    no_abstractive: bool = False
    abstractive_model: str | None = None
    abstractive_url: str | None = None
