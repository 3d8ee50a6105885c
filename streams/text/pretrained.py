"""Pretrained models: fetched from the Hugging Face hub or a folder, and converted once into the user's cache."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from streams.errors import DownloadError, ModelError

Encode = Callable[[str], list[int]]
"""A text's token ids, with those that mark its start and end."""

CACHE_VARIABLE = "PLANNER_CACHE"
# Weights are safetensors only, and no code is fetched.
_FILES = [
    "config.json",
    "generation_config.json",
    "model*.safetensors*",
    "*token*.json",
    "*.model",
    "vocab.*",
    "merges.txt",
]


@cache
def fetch(name: str) -> Path:
    """The folder that holds a model, downloaded if need be. Raises `DownloadError`."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

    if not sys.stderr.isatty():
        disable_progress_bars()
    try:
        folder = Path(snapshot_download(name, allow_patterns=_FILES, etag_timeout=10))
    except Exception as error:  # The hub's client raises its own errors, its HTTP library's, and the system's.
        cause = str(error).strip().splitlines()[0].split(". ")[0].rstrip(".:")
        raise DownloadError(f"Cannot download {name} from the Hugging Face hub ({cause}).") from None
    if not any(folder.glob("*.safetensors")):
        raise DownloadError(f"{name} has no safetensors weights, or they could not be downloaded.")
    return folder


def load_tokenizer(name: str | Path) -> Encode:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(fetch(str(name)) / "tokenizer.json"))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return lambda text: tokenizer.encode(text).ids


def quiet_transformers() -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


def load_encoder(name: str, **config: Any) -> Any:
    """A BERT-like encoder in PyTorch, without its pooler."""
    folder = fetch(name)
    encoder = quiet_transformers().AutoModel.from_pretrained(
        folder, use_safetensors=True, trust_remote_code=False, **config
    )
    encoder.pooler = None
    return encoder


def load_generator(name: str) -> Any:
    """A sequence-to-sequence model in PyTorch, in full precision."""
    loader = quiet_transformers().AutoModelForSeq2SeqLM
    try:
        return loader.from_pretrained(fetch(name), use_safetensors=True, trust_remote_code=False, dtype="float32")
    except (ValueError, OSError) as error:
        cause = str(error).splitlines()[0].rstrip(".")
        raise ModelError(f"{name} is not a sequence-to-sequence model in safetensors ({cause}).") from None


def portable_name(name: str) -> str:
    """A hub name as it is, and a folder by a path that holds from anywhere."""
    return str(Path(name).resolve()) if Path(name).is_dir() else name


_passing: ContextVar[str | None] = ContextVar("passing cache", default=None)


@contextmanager
def passing_cache() -> Iterator[None]:
    """Conversions inside the block are deleted after it. For models that are measured once and thrown away."""
    with TemporaryDirectory(prefix="commentary-planner-", ignore_cleanup_errors=True) as folder:
        token = _passing.set(folder)
        try:
            yield
        finally:
            _passing.reset(token)


def cache_folder() -> Path:
    return Path(
        _passing.get() or os.environ.get(CACHE_VARIABLE) or user_cache_path("commentary-planner", appauthor=False)
    )


def converted(module: str, version: int, base: str, lora: bytes, note: str = "") -> Path:
    """The cached conversion of a base and its adapter. If there is none, `python -m module BASE FOLDER` makes it.

    That has a process of its own, so that PyTorch never enters the one that serves, and the adapter as its input.
    """
    base = portable_name(base)
    changed = [file.stat().st_mtime_ns for file in sorted(Path(base).glob("*"))] if Path(base).is_dir() else []
    key = f"{module}-{blake2b(repr((version, base, changed)).encode() + lora, digest_size=10).hexdigest()}"
    folder = cache_folder() / key
    if folder.is_dir():
        return folder
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(folder.with_name(f"{key}.lock")):
        if not folder.is_dir():
            if not _passing.get():
                print(f"Preparing {base} for its first use… {note}".rstrip(), file=sys.stderr, flush=True)
            draft = folder.with_name(f"{key}.draft")
            shutil.rmtree(draft, ignore_errors=True)
            command = [sys.executable, "-P", "-m", module, str(fetch(base)), str(draft)]
            done = subprocess.run(command, input=lora, capture_output=True)
            if done.returncode:
                last_words = done.stderr.decode(errors="replace").strip().splitlines()[-1:]
                raise ModelError(f"Cannot convert {base}: {''.join(last_words) or f'status {done.returncode}'}")
            draft.rename(folder)
    return folder
