"""Sequence-to-sequence checkpoints, their adapters, and their prompts."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from streams.text.language import Language
from streams.weights import Arrays, read_model, write_model

DEFAULTS: dict[Language, str] = {
    "ja": "mskayacioglu/mbart50-xlsum",
    "en": str(Path(__file__).parent.parent / "models" / "abstractive-en.safetensors"),
}
LICENCE_NOTES = {
    DEFAULTS["ja"]: "Its licence is non-commercial. For a model of your own, see `summarizer finetune`, "
    "which starts from facebook/mbart-large-50 (MIT)."
}
WINDOW = 480
"""The most tokens that a generator is given at once. Longer text is summarised window by window."""
_MAKER = "summarizer finetune"
_MBART_CODES: dict[Language, str] = {"ja": "ja_XX", "en": "en_XX"}


@dataclass(frozen=True)
class Checkpoint:
    """A base on the hub or in a folder, and perhaps a LoRA adapter for it."""

    base: str
    lora: Arrays = field(default_factory=dict)

    @classmethod
    def named(cls, name: str) -> Self:
        """A file is an adapter from `summarizer finetune`. Anything else is a base."""
        if not Path(name).is_file():
            return cls(name)
        with read_model(Path(name), _MAKER) as (description, arrays):
            return cls(description["base"], arrays)

    def save(self, path: Path) -> None:
        write_model(path, _MAKER, {"base": self.base}, self.lora)


class Prompter:
    """Text to the tokens that a checkpoint expects: T5's instruction, or mBART's language codes."""

    def __init__(self, folder: Path) -> None:
        from streams.text.pretrained import quiet_transformers

        transformers = quiet_transformers()
        self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        self._has_codes = _MBART_CODES["ja"] in self.tokenizer.get_vocab()
        self._instruction = "summarize: " if "T5" in type(self.tokenizer).__name__ else ""

    def source(self, text: str, language: Language) -> list[int]:
        if self._has_codes:
            self.tokenizer.src_lang = _MBART_CODES[language]
        return list(self.tokenizer(self._instruction + text, split_special_tokens=True).input_ids)

    def target(self, text: str, language: Language) -> list[int]:
        if self._has_codes:
            self.tokenizer.tgt_lang = _MBART_CODES[language]
        return list(self.tokenizer(text_target=text).input_ids)

    def opening(self, language: Language) -> list[str]:
        """The tokens that a summary must start with, which are what put mBART's in the right language."""
        return [_MBART_CODES[language]] if self._has_codes else []
