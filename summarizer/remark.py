"""An utterance in its place in a meeting."""

from dataclasses import dataclass

from summarizer.reading import Reading, read


@dataclass(slots=True)
class Remark:
    """From `number` on, its fields are what the meeting knew when it was said, which no later speech can change."""

    id: int
    text: str
    t: float | None
    end: float | None
    speaker: str | None
    tags: tuple[str, ...]
    """Its topic and further tags, in lower case."""

    number: int
    """Its place in the meeting, from 1."""

    follows_question: bool
    same_speaker: bool
    pause: float | None
    """Seconds since anybody last spoke."""

    has_frequent_word: bool = False
    new_terms: int = 0
    rarity: float = 0.0
    """The sum, over its terms, of one over how often each had been said."""

    @property
    def reading(self) -> Reading:
        return read(self.text)
