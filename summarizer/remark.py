"""An utterance in its place in a meeting."""

from dataclasses import dataclass

from summarizer.reading import Reading, read


@dataclass(slots=True)
class Remark:
    """The last three fields are what the meeting knew when it was said, which no later speech can change."""

    id: int
    text: str
    speaker: str | None
    tags: tuple[str, ...]
    """Its topic and further tags, in lower case."""

    has_frequent_word: bool
    follows_question: bool
    same_speaker: bool

    @property
    def reading(self) -> Reading:
        return read(self.text)
