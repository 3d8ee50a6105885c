"""The generators: a checkpoint on CTranslate2, or an OpenAI-compatible server."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from streams.cores import usable_cores
from streams.errors import ModelError
from streams.text.language import Language
from summarizer.abstractive.checkpoint import LICENCE_NOTES, WINDOW, Checkpoint, Prompter

CONVERSION = 1
BEAM, MOST_TOKENS = 4, 100
THREADS = max(usable_cores() // 2, 1)
TIMEOUT, RETRIES = 120.0, 3
_INSTRUCTIONS: dict[Language, str] = {
    "en": "Summarise this part of a meeting in one English sentence. Use only its own words, and add nothing.",
    "ja": "次の会議の発言を、日本語の一文に要約してください。発言にある言葉だけを使い、何も付け加えないでください。",
}


class Generator(Protocol):
    def fits(self, text: str, language: Language) -> bool:
        """Whether it can read the text at once."""

    def generate(self, texts: Sequence[str], language: Language, constrained: bool, start: str = "") -> list[list[str]]:
        """Summaries of each text, best first. If `constrained`, it keeps to the texts' words as far as it can.

        Each begins with `start`. A generator that cannot be made to gives none.
        """


class LocalGenerator:
    """On a GPU if there is one."""

    def __init__(self, folder: Path) -> None:
        import ctranslate2

        try:
            self._translator = ctranslate2.Translator(str(folder), device="auto", intra_threads=THREADS)
        except RuntimeError as error:
            raise ModelError(f"Cannot load the converted model in {folder} ({error}).") from None
        self._prompter = Prompter(folder / "tokenizer")

    @classmethod
    def of(cls, name: str) -> "LocalGenerator":
        """Downloads and converts on first use. Raises `ModelError`."""
        from safetensors.numpy import save

        from streams.text.pretrained import converted

        checkpoint, note = Checkpoint.named(name), LICENCE_NOTES.get(name, "")
        return cls(
            converted("summarizer.abstractive.convert", CONVERSION, checkpoint.base, save(checkpoint.lora), note)
        )

    def fits(self, text: str, language: Language) -> bool:
        return len(self._prompter.source(text, language)) <= WINDOW

    def tokens(
        self, texts: Sequence[str], language: Language, constrained: bool = False, beam: int = BEAM, start: str = ""
    ) -> list[list[list[str]]]:
        prompter = self._prompter
        prefix = prompter.opening(language) + prompter.tokenizer.tokenize(start)
        results = self._translator.translate_batch(
            [prompter.tokenizer.convert_ids_to_tokens(prompter.source(text, language)) for text in texts],
            [prefix] * len(texts),
            max_batch_size=16,
            beam_size=beam,
            num_hypotheses=beam,
            no_repeat_ngram_size=3,
            max_input_length=0,
            max_decoding_length=MOST_TOKENS,
            disable_unk=True,
            use_vmap=constrained and not prefix,  # Under a vocabulary map, CTranslate2 garbles a prefix.
        )
        return [result.hypotheses for result in results]

    def generate(self, texts: Sequence[str], language: Language, constrained: bool, start: str = "") -> list[list[str]]:
        tokenizer = self._prompter.tokenizer
        return [
            [
                tokenizer.decode(tokenizer.convert_tokens_to_ids(tokens), skip_special_tokens=True).strip()
                for tokens in beam
            ]
            for beam in self.tokens(texts, language, constrained, start=start)
        ]


class RemoteGenerator:
    """`url` is the server's base, such as `http://127.0.0.1:11434/v1`. A key comes from `PLANNER_API_KEY`."""

    def __init__(self, url: str, model: str | None) -> None:
        import urllib3

        self._url = url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self._model = {"model": model} if model else {}
        key = os.environ.get("PLANNER_API_KEY")
        # Redirects are refused, since they would send the speech to a host that nobody named.
        retries = urllib3.Retry(
            RETRIES,
            redirect=False,
            backoff_factor=0.5,
            allowed_methods=None,
            status_forcelist=(429, 500, 502, 503, 504),
            respect_retry_after_header=False,
        )
        timeout = urllib3.Timeout(connect=5, read=TIMEOUT)
        self._pool = urllib3.PoolManager(
            retries=retries, timeout=timeout, headers={"Authorization": f"Bearer {key}"} if key else {}
        )

    def fits(self, text: str, language: Language) -> bool:
        return len(text.encode()) <= 4 * WINDOW

    def generate(self, texts: Sequence[str], language: Language, constrained: bool, start: str = "") -> list[list[str]]:
        return [[] if start else [self._ask(f"{_INSTRUCTIONS[language]}\n\n{text}")] for text in texts]

    def _ask(self, prompt: str) -> str:
        from urllib3.exceptions import HTTPError

        request = {
            **self._model,
            "messages": [{"role": "user", "content": prompt}],
            "temperature": 0,
            "max_tokens": MOST_TOKENS,
        }
        try:
            response = self._pool.request("POST", self._url, json=request, redirect=False)
            if response.status == 200:
                return str(response.json()["choices"][0]["message"]["content"] or "").strip()
            cause = f"status {response.status}"
        except HTTPError as error:
            cause = type(getattr(error, "reason", error)).__name__
        except (ValueError, LookupError, TypeError):
            cause = "its answer is not a chat completion"
        raise ModelError(f"The server at {self._url.rpartition('@')[2]} gave no summary ({cause}).")
