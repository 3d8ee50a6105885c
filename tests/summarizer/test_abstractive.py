import asyncio
import json
import os
import signal
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import summarizer
from streams import End, Utterance, open_client, read_corpus
from streams.messages import Generated, Passage
from summarizer.abstractive import generators
from summarizer.abstractive.checkpoint import Prompter
from summarizer.abstractive.convert import convert
from summarizer.abstractive.generators import LocalGenerator
from summarizer.abstractive.grounding import support
from summarizer.abstractive.writer import Writer, windows
from summarizer.training import finetune as finetuning
from tests.programs import SAMPLES, run

SAID = [
    "We will not sell the red kettle in Spain.",
    "The blue kettle costs twenty Euros and ships in five days.",
    "駅前の店は家賃が高いので借りない。",
    "郊外の倉庫は三百万円で購入できる。",
]
POINT = "The marketing budget for the spring campaign was approved by the board."


@pytest.mark.parametrize(
    ("sentence", "sources"),
    [
        ("The group will not sell the red kettle.", [0]),
        ("The speaker said that the blue kettle costs twenty Euros.", [1]),
        ("The group will sell the red kettle in Spain.", []),
        ("The blue kettle does not ship in five days.", []),
        ("The group will not sell the red kettle in France.", []),
        ("The blue kettle costs twenty five Euros.", []),
        ("The blue kettle costs 20 Euros.", []),
        ("The group decided that the blue kettle costs twenty Euros.", []),
        ("The blue kettle costs under twenty Euros.", []),
        ("The red kettle costs twenty Euros.", []),
        ("The blue kettle, the blue kettle costs twenty Euros.", []),
        ("郊外の倉庫は三百万円で購入できる。", []),
    ],
)
def test_english_grounding(sentence, sources):
    assert support(sentence, SAID[:2]) == sources


@pytest.mark.parametrize(
    ("sentence", "sources"),
    [
        ("家賃が高いので、駅前の店は借りない。", [0]),
        ("郊外の倉庫の購入について議論した。", [1]),
        ("駅前の店は借りる。", []),
        ("郊外の倉庫は購入できない。", []),
        ("郊外の倉庫は三万円で購入できる。", []),
        ("大阪の倉庫は三百万円で購入できる。", []),
        ("駅前の倉庫は家賃が高い。", []),
    ],
)
def test_japanese_grounding(sentence, sources):
    assert support(sentence, SAID[2:]) == sources


@pytest.mark.parametrize(
    ("sentence", "source", "holds"),
    [
        ("The kettle will have a touch screen.", "You could give the kettle a touch screen.", False),
        ("The kettle has a touch screen.", "Does the kettle have a touch screen?", False),
        ("The kettle has a touch screen.", "I don't think that we agree the kettle has a touch screen.", False),
        ("The speaker will order the parts.", "You will order the parts.", False),
        ("The production price is ten Euros.", "The sales price is ten Euros, with a production price of six.", False),
        ("The production price is six.", "The sales price is ten Euros, with a production price of six.", True),
        ("駅前の店を借りる。", "駅前の店を借りるかもしれない。", False),
        ("The speaker will order the parts.", "I'll order the parts.", True),
        ("The speaker suggested a touch screen.", "You could give the kettle a touch screen.", True),
    ],
)
def test_claim_is_no_surer_than_its_source_and_keeps_its_own_number(sentence, source, holds):
    assert bool(support(sentence, [source])) == holds


def test_done_waits_for_the_job_and_a_revision_overtakes_it():
    session = summarizer.open_session(abstractive=True)
    assert "done" not in [result.type for result in session.run([Utterance(text=POINT), End()])]
    [stale] = session.jobs()
    session.handle(Utterance(id=1, text=POINT.replace("spring", "autumn")))
    [job] = session.jobs()
    assert session.handle(Generated(segment=1, serial=stale.serial, summary=stale.polished)) == []
    summary, done = session.handle(Generated(segment=1, serial=job.serial, summary=Passage(text="a", sources=(1,))))
    assert (summary.method, summary.text, done.type, session.jobs()) == ("abstractive", "a", "done", [])


def test_segment_that_says_nothing_owes_nothing():
    session = summarizer.open_session(abstractive=True)
    assert session.run([Utterance(text="うん"), End()])[-1].type == "done"


@pytest.fixture
def server():
    """Speaks the chat completions API. It answers with its `replies` in turn, and holds them while `open` is unset."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            made.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            made.asked.set()
            made.open.wait(30)
            reply = made.replies.pop(0) if len(made.replies) > 1 else made.replies[0]
            self.send_response(reply if isinstance(reply, int) else 200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": reply}}]}).encode())

        def log_message(self, *_):
            pass

    made = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    made.handle_error = lambda *_: None
    made.requests, made.replies, made.open, made.asked = [], [POINT], threading.Event(), threading.Event()
    made.url = f"http://127.0.0.1:{made.server_port}/v1"
    made.open.set()
    threading.Thread(target=made.serve_forever, args=(0.01,), daemon=True).start()
    yield made
    made.open.set()
    made.shutdown()


def job_of(*texts):
    session = summarizer.open_session(abstractive=True)
    session.run([*(Utterance(text=text, topic="a") for text in texts), End()])
    return session.jobs()[0]


def test_server_is_retried_and_its_unsupported_sentences_are_dropped(server):
    server.replies = [503, "The board approved the marketing budget. It is worth a million."]
    written = Writer("small", server.url).write(job_of(POINT))
    assert (written.summary, written.fallback) == (
        Passage(text="The board approved the marketing budget.", sources=(1,)),
        False,
    )
    assert server.requests[1]["model"] == "small" and POINT in server.requests[1]["messages"][0]["content"]


def test_nothing_supported_falls_back_to_the_polished_text(server):
    server.replies = ["Elephants enjoyed the picnic."]
    written = Writer(url=server.url).write(job_of(POINT))
    assert (written.summary.text, written.fallback) == (POINT, True)


def test_failing_server_gives_a_notice_until_it_works_again(server):
    writer, server.replies = Writer(url=server.url), [404, POINT]
    assert writer.write(job_of(POINT)).summary is None
    assert "status 404" in writer.notices["en"]
    assert writer.write(job_of(POINT)).summary and not writer.notices


def test_long_text_is_read_whole_in_windows(server):
    texts = [f"{POINT} {number}" for number in range(200)] + ["x" * 9000]
    generator = Writer(url=server.url).generator("en")
    parts = windows(texts, generator, "en")
    assert all(generator.fits(part, "en") for part in parts)
    assert "".join(parts).replace(" ", "") == "".join(texts).replace(" ", "")


@pytest.mark.parametrize("restart_with", ["--abstractive-url", "--no-abstractive"])
async def test_pending_job_delays_nothing_and_survives_a_kill(server, start_broker, start_service, restart_with):
    url = start_broker("mosquitto").url
    server.open.clear()
    service = start_service("--broker", url, "--abstractive-url", server.url)
    async with open_client(url) as client, client.open("meeting", "s") as channel:
        await channel.send(Utterance(text=POINT))
        await channel.end()
        await asyncio.to_thread(server.asked.wait, 30)
        assert [getattr(result, "method", "") for result in await channel.results()] == ["", "extractive", "polished"]
        os.kill(service.family()["summarizer"], signal.SIGKILL)
        await asyncio.to_thread(service.stop, signal.SIGKILL)
        server.open.set()
        await asyncio.to_thread(start_service, "--broker", url, restart_with, *[server.url] * ("url" in restart_with))
        rest = [getattr(result, "method", result.type) async for result in channel]
    assert rest == ["abstractive"] * ("url" in restart_with) + ["done"]


def test_model_that_cannot_be_had_gives_one_message_and_the_rest_carries_on(tmp_path):
    nowhere = {"HF_HOME": str(tmp_path), "PLANNER_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    done = run(
        "replay", SAMPLES / "meeting.jsonl", "--model", "racing-fast", "--speed", "max", env=os.environ | nowhere
    )
    assert done.returncode == 0 and "polished:" in done.stdout and "abstractive:" not in done.stdout
    assert done.stderr.count("No abstractive summaries in Japanese") == 1 and "non-commercial" in done.stderr


TOPICS = {
    "駅前の店は家賃が高いので、候補から外します": "駅前の店は家賃が高い。",
    "Kim fixed our old van on Monday": "Kim fixed our van.",
}


@pytest.fixture(scope="module")
def tiny_mbart(tmp_path_factory):
    """A real mBART-50 with random weights, and a SentencePiece tokenizer of its own."""
    import sentencepiece
    import torch
    from transformers import MBart50Tokenizer, MBartConfig, MBartForConditionalGeneration

    folder = tmp_path_factory.mktemp("mbart")
    with (folder / "sentencepiece.bpe.model").open("wb") as file:
        lines = iter([*TOPICS, *TOPICS.values()])
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=lines,
            model_writer=file,
            vocab_size=90,
            hard_vocab_limit=False,
            character_coverage=1,
            minloglevel=2,
        )
    tokenizer = MBart50Tokenizer.from_pretrained(folder)
    tokenizer.save_pretrained(folder)
    sizes = {
        f"{side}_{name}": size
        for side in ("encoder", "decoder")
        for name, size in (("layers", 2), ("attention_heads", 2), ("ffn_dim", 128))
    }
    config = MBartConfig(
        vocab_size=len(tokenizer), d_model=128, scale_embedding=True, decoder_start_token_id=2, init_std=0.1, **sizes
    )
    torch.manual_seed(0)
    MBartForConditionalGeneration(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def tuned(tiny_mbart, tmp_path_factory):
    folder = tmp_path_factory.mktemp("meetings")
    rows = [{"text": text, "topic": text} for text in TOPICS]
    (folder / "m.jsonl").write_text("\n".join(map(json.dumps, rows)))
    segments = [{"first": id, "last": id, "summary": text} for id, text in enumerate(TOPICS.values(), 1)]
    (folder / "m.summaries.json").write_text(json.dumps({"segments": segments}))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(finetuning, "FEWEST", 1)
        patch.setattr(finetuning, "RATE", 5e-3)
        checkpoint = finetuning.finetune(read_corpus(folder), str(tiny_mbart), epochs=300)
    checkpoint.save(folder / "adapter")
    return checkpoint, folder


def test_mbart_is_fine_tuned_converted_guarded_and_published_in_each_language(tuned, tmp_path):
    _, folder = tuned
    options = (
        "--model",
        "racing-fast",
        "--speed",
        "max",
        "--abstractive-model",
        folder / "adapter",
        "--out",
        tmp_path / "r",
    )
    done = run("replay", folder / "m.jsonl", *options, env=os.environ | {"PLANNER_CACHE": str(tmp_path)})
    results = [json.loads(line) for line in (tmp_path / "r").read_text().splitlines()]
    written = [(r["text"], r["sources"], r["fallback"]) for r in results if r.get("method") == "abstractive"]
    assert written == [(text, [id], False) for id, text in enumerate(TOPICS.values(), 1)], done.stderr
    assert results[-1]["type"] == "done"


@pytest.mark.parametrize(("language", "code"), [("ja", "ja_XX"), ("en", "en_XX")])
def test_converted_mbart_gives_the_tokens_of_generate(tiny_mbart, tuned, tmp_path, language, code):
    import torch

    from streams.text.lora import merged
    from streams.text.pretrained import load_generator

    convert(tiny_mbart, tuned[0].lora, tmp_path / "converted", quantization="float32")
    model, prompter = merged(load_generator(str(tiny_mbart)), tuned[0].lora), Prompter(tiny_mbart)
    text = next(text for text in TOPICS if text.isascii() == (language == "en"))
    source, first = prompter.source(text, language), prompter.tokenizer.convert_tokens_to_ids(code)
    options = {"forced_bos_token_id": first, "max_new_tokens": generators.MOST_TOKENS, "no_repeat_ngram_size": 3}
    expected = prompter.tokenizer.convert_ids_to_tokens(model.generate(torch.tensor([source]), **options)[0])
    assert source[0] == first and len(expected) > 6
    assert LocalGenerator(tmp_path / "converted").tokens([text], language, beam=1) == [[expected[1:-1]]]
