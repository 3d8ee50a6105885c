"""How long the commands take to start, and the service's memory."""

import asyncio
import os
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.figures import against_importing_torch, apart, command_seconds, compared, heading
from benchmarks.load import HOUR, LANGUAGES, RACES, Sample, speech
from benchmarks.rig import BIN, Service, peak_megabytes
from benchmarks.wire import flood, said_in
from planner.adapter import BASE
from streams.corpus import read_corpus
from streams.text.pretrained import fetch, load_encoder, quiet_transformers

MODELS = ("racing-fast", "racing")


def _until_ready(model: str) -> float:
    with TemporaryDirectory() as folder:
        start = time.perf_counter()
        service = Service(Path(folder) / "state", "--port", 0, "--model", model)
        ready = time.perf_counter() - start
        service.stop()
    return ready


def starting() -> None:
    heading('Starting with a warm cache, against python -c "import torch"')
    measures = {
        f"{name} --help": partial(command_seconds, BIN / name, "--help") for name in ("planner", "summarizer", "replay")
    } | {f"planner serve ready, {model}": partial(_until_ready, model) for model in MODELS}
    against_importing_torch(measures, rounds=5)


def _peak_under_transformers(texts: list[str]) -> float:
    import torch

    encoder, tokenizer = load_encoder(BASE), quiet_transformers().AutoTokenizer.from_pretrained(fetch(BASE))
    with torch.inference_mode():
        for text in texts:
            encoder(**tokenizer(text, return_tensors="pt"))
    return peak_megabytes(os.getpid())


def memory() -> None:
    heading("Peak memory of all planner serve processes, against one with the encoder under transformers")
    races = Sample("", read_corpus(RACES))
    said = said_in(races, races.size)
    baseline = apart(_peak_under_transformers, [utterance.text for utterance in said])
    for model in MODELS:
        with TemporaryDirectory() as folder:
            service = Service(Path(folder) / "state", "--port", 0, "--model", model)
            try:
                asyncio.run(flood(service.url, "commentary", 1, said))
                for language in LANGUAGES:
                    asyncio.run(flood(service.url, "meeting", 1, speech("memory", HOUR, language)))
                ours = sum(map(peak_megabytes, service.family().values()))
            finally:
                service.stop()
        compared(f"{model}, after races and meetings in both languages", ours, baseline, "MB")
