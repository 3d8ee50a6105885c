"""Merging an adapter into its checkpoint, and converting that to CTranslate2 int8. Runs as a process of its own."""

import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from ctranslate2.converters import TransformersConverter
from safetensors.numpy import load

from streams.text.lora import merged
from streams.text.pretrained import load_generator
from streams.text.tokenizer import tokenize
from streams.weights import Arrays
from summarizer.abstractive.checkpoint import Prompter
from summarizer.abstractive.grounding import unsupported

_WHOLE_WORD = re.compile(r"[▁Ġ]([A-Za-z]{3,})")


class _Converter(TransformersConverter):  # type: ignore[misc]
    def __init__(self, base: Path, model: Any, tokenizer: Any) -> None:
        super().__init__(str(base))
        self._model, self._tokenizer = model, tokenizer

    def load_model(self, *_: Any, **__: Any) -> Any:
        return self._model

    def load_tokenizer(self, *_: Any, **__: Any) -> Any:
        return self._tokenizer


def vocabulary_map(vocabulary: list[str]) -> str:
    """What the decoder may write, in CTranslate2's format: a whole English content word only if the source has it, in
    any case or inflection. Anything else is always allowed, and left to the check that follows.
    """
    stems: dict[str, list[str]] = defaultdict(list)
    free = []
    for token in (token for token in vocabulary if token.split() == [token]):
        if (word := _WHOLE_WORD.fullmatch(token)) and unsupported(word[1].lower(), [""]):
            stems[tokenize(word[1])[0].lemma].append(token)
        else:
            free.append(token)
    lines = [f"{token}\t{' '.join(family)}" for family in stems.values() for token in family]
    return "\n".join([f"\t{' '.join(free)}", *lines, ""])


def write_converted(base: Path, model: Any, tokenizer: Any, folder: Path, quantization: str = "int8") -> None:
    # The converter reads three settings that transformers no longer writes.
    is_mbart = model.config.model_type == "mbart"
    model.config.normalize_before = getattr(model.config, "normalize_before", is_mbart)
    model.config.tokenizer_class = type(tokenizer).__name__.removesuffix("Fast")
    if is_mbart:
        tokenizer.bos_token = "<s>"
    _Converter(base, model, tokenizer).convert(str(folder), quantization=quantization)


def convert(base: Path, lora: Arrays, folder: Path, quantization: str = "int8") -> None:
    tokenizer = Prompter(base).tokenizer
    write_converted(base, merged(load_generator(str(base)), lora), tokenizer, folder, quantization)
    (folder / "vmap.txt").write_text(vocabulary_map(sorted(tokenizer.get_vocab())), encoding="utf-8")
    tokenizer.save_pretrained(folder / "tokenizer")


if __name__ == "__main__":
    convert(Path(sys.argv[1]), load(sys.stdin.buffer.read()), Path(sys.argv[2]))
