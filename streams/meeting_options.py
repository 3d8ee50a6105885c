"""How meetings are summarised, as it passes from `planner serve` or `replay` to the summarizer's process."""

from dataclasses import dataclass


@dataclass(frozen=True)
class MeetingOptions:
    model: str | None = None
    granularity: float = 1.0
    no_abstractive: bool = False
    abstractive_model: str | None = None
    abstractive_url: str | None = None

    def arguments(self) -> list[str]:
        """As options of `summarizer serve`."""
        given = {f"--{name.replace('_', '-')}": value for name, value in vars(self).items() if value}
        return [name if value is True else f"{name}={value}" for name, value in given.items()]
