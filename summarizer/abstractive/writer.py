"""Jobs to summaries: generate, keep what the speech supports, and otherwise fall back."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from streams.errors import ModelError
from streams.messages import Generated, Job, Passage
from streams.text.language import Language, language_of
from streams.text.sentences import split
from summarizer.abstractive.checkpoint import DEFAULTS, Checkpoint
from summarizer.abstractive.generators import Generator, LocalGenerator, RemoteGenerator
from summarizer.abstractive.grounding import support
from summarizer.polish import join_sentences
from summarizer.reading import read
from summarizer.selection import is_new

_STARTS: dict[Language, Sequence[str]] = {"ja": [""], "en": ["", "The speaker discussed"]}
"""Where a free sentence claims too much, one that only names the subject may still hold."""
_WHOLE = re.compile(r"(?!(?:Whether|How|What|Which|Where) ).*[.。!！]|.*[?？]")
"""Not cut short, nor a heading such as "Whether to have a screen."."""
_NAMES: dict[Language, str] = {"ja": "Japanese", "en": "English"}


def windows(texts: Sequence[str], generator: Generator, language: Language) -> list[str]:
    """All of the texts, in as few halvings as make each part fit."""
    whole = join_sentences(texts)
    if generator.fits(whole, language) or len(whole) < 2:
        return [whole]
    if len(texts) == 1:
        texts = [whole[: len(whole) // 2], whole[len(whole) // 2 :]]
    middle = len(texts) // 2
    return windows(texts[:middle], generator, language) + windows(texts[middle:], generator, language)


def supported(candidates: Sequence[str], brief: Sequence[Passage]) -> Iterator[Passage]:
    """The whole sentences that pass, from the best candidate that has any."""
    for candidate in candidates:
        checked = ((text, support(text, [passage.text for passage in brief])) for text in split(candidate))
        if kept := [(text, used) for text, used in checked if used and _WHOLE.fullmatch(text)]:
            yield from (
                Passage(text=text, sources=tuple(id for i in used for id in brief[i].sources)) for text, used in kept
            )
            return


class Writer:
    """With neither `model` nor `url`, each language has its default. Generators are loaded when first needed."""

    def __init__(self, model: str | None = None, url: str | None = None) -> None:
        self.notices: dict[Language, str] = {}
        """Why a language has no summaries at present."""
        self._model, self._url = model, url
        self._generators: dict[str, Generator | ModelError] = {}

    def stock(self) -> "Writer":
        """The same English generator without its adapter, to compare with."""
        return self if self._url else Writer(Checkpoint.named(self._model or DEFAULTS["en"]).base)

    def generator(self, language: Language) -> Generator:
        """Raises `ModelError`, and the same again without another try."""
        name = self._url or self._model or DEFAULTS[language]
        if name not in self._generators:
            try:
                self._generators[name] = RemoteGenerator(name, self._model) if self._url else LocalGenerator.of(name)
            except ModelError as error:
                self._generators[name] = error
        if isinstance(found := self._generators[name], ModelError):
            raise found.with_traceback(None)
        return found

    def sentences(self, job: Job) -> list[Passage]:
        """The generated sentences that the job's speech supports, each once. Raises `ModelError`."""
        if not job.briefs:
            return []
        language = language_of(job.polished.text)
        generator = self.generator(language)
        parts = [
            (brief, part) for brief in job.briefs for part in windows([p.text for p in brief], generator, language)
        ]
        found: list[list[Passage]] = [[] for _ in parts]
        for start in _STARTS[language]:
            if failed := [index for index, sentences in enumerate(found) if not sentences]:
                generated = generator.generate([parts[index][1] for index in failed], language, True, start)
                for index, candidates in zip(failed, generated, strict=True):
                    found[index] = list(supported(candidates, parts[index][0]))
        kept: list[Passage] = []
        for sentence in chain.from_iterable(found):
            if is_new(read(sentence.text).terms, (read(other.text).terms for other in kept)):
                kept.append(sentence)
        return kept

    def write(self, job: Job) -> Generated:
        language = language_of(job.polished.text)
        try:
            kept = self.sentences(job)
        except ModelError as error:
            self.notices[language] = f"No abstractive summaries in {_NAMES[language]}. {error}"
            return job.outcome()
        if job.briefs:
            self.notices.pop(language, None)
        sources = tuple(dict.fromkeys(id for sentence in kept for id in sentence.sources))
        summary = Passage(text=join_sentences(sentence.text for sentence in kept), sources=sources)
        return job.outcome(summary if kept else job.polished, fallback=not kept)
