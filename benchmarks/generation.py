"""CTranslate2 int8 against `transformers` `generate`, on the same checkpoint and beam."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import ctranslate2
import torch

from benchmarks.figures import faster, heading, seconds
from benchmarks.load import RACES
from streams.corpus import read_corpus
from streams.text.lora import merged
from streams.text.pretrained import fetch, load_generator, quiet_transformers
from summarizer.abstractive.checkpoint import DEFAULTS, Checkpoint, Prompter
from summarizer.abstractive.convert import write_converted
from summarizer.abstractive.generators import BEAM, MOST_TOKENS, THREADS, LocalGenerator

LENGTH = 30


def _compare(title: str, ours: Callable[[str], object], theirs: Callable[[str], object], texts: list[str]) -> None:
    def each(generate: Callable[[str], object]) -> float:
        generate(texts[0])
        return seconds(lambda: list(map(generate, texts))) / len(texts)

    faster(title, each(ours), each(theirs), "s a brief")


def measure() -> None:
    heading("Generating, against the same checkpoint under transformers")
    torch.set_num_threads(THREADS)
    said = [utterance.text for utterance in read_corpus(RACES / "english.jsonl")[0].utterances().values()]
    texts = [" ".join(said[start : start + 5]) for start in range(0, 40, 5)]
    checkpoint = Checkpoint.named(DEFAULTS["en"])
    prompter = Prompter(fetch(checkpoint.base))
    options = {"num_beams": BEAM, "no_repeat_ngram_size": 3, "max_new_tokens": MOST_TOKENS}

    def theirs(text: str) -> object:
        return model.generate(torch.tensor([prompter.source(text, "en")]), **options)

    model, generator = merged(load_generator(checkpoint.base), checkpoint.lora), LocalGenerator.of(DEFAULTS["en"])
    _compare("English, unconstrained", lambda text: generator.generate([text], "en", False), theirs, texts)
    _compare("English, as served", lambda text: generator.generate([text], "en", True), theirs, texts)

    transformers = quiet_transformers()
    model = transformers.MBartForConditionalGeneration(
        transformers.MBartConfig(vocab_size=250_054, decoder_start_token_id=2)
    ).eval()
    options |= {"max_new_tokens": LENGTH, "min_new_tokens": LENGTH}
    tokenizer = prompter.tokenizer
    tokenizer.add_tokens([f"<{number}>" for number in range(model.config.vocab_size - len(tokenizer))])
    with TemporaryDirectory() as folder:
        model.config.save_pretrained(folder)
        write_converted(Path(folder), model, tokenizer, Path(folder) / "converted")
        translator = ctranslate2.Translator(f"{folder}/converted", intra_threads=THREADS)
    lengths = {"min_decoding_length": LENGTH, "max_decoding_length": LENGTH}

    def ours(text: str) -> object:
        return translator.translate_batch([tokenizer.tokenize(text)], beam_size=BEAM, no_repeat_ngram_size=3, **lengths)

    _compare(f"mBART-50's shape, random weights, {LENGTH} tokens", ours, theirs, texts[:2])
