import asyncio
import os
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import planner
from planner.bilstm import EVERYTHING, NEXT, Case, Network
from planner.encoder import Runtime
from planner.features import Cues
from planner.in_context import InContext, text_labeller
from planner.memory import Turn
from planner.training.finetune import Student
from streams import State, Utterance, open_client, read_corpus
from streams.messages import Correction
from tests.planner.encoders import sentencepiece_encoder
from tests.planner.test_training import PHRASES, chatter
from tests.programs import ROOT, SAMPLES, run
from tests.strategies import sessions


def test_bilstm_has_the_papers_sizes():
    network = Network(EVERYTHING, ["a"], [str(n) for n in range(24)])
    shapes = {name: tuple(weights.shape) for name, weights in network.named_parameters()}
    assert shapes["embedding.weight"][1] == 300
    assert [shapes[f"readers.1.{name}"] for name in ("lstm.weight_hh_l0_reverse", "w1.weight", "w2.weight")] == [
        (256, 64),
        (16, 128),
        (3, 16),
    ]
    assert [shapes[f"context.{n}.weight"] for n in range(3)] == [(2, 2), (2, 4), (4, 24)]
    assert shapes["output.weight"] == (24, 384 + 384 + 8)
    assert Network(NEXT, ["a"], ["x"]).output.in_features == 384 + 8


def test_bilstm_output_ignores_padding():
    torch.manual_seed(0)
    network = Network(EVERYTHING, ["a", "b"], ["x", "y"]).eval()
    short, long = Case("a", "", "driver", 0.5, ["x"]), Case("a b a b", "b b", None, None, [])
    assert network.probabilities([short, long])[0] == pytest.approx(network.probabilities([short])[0], abs=1e-6)


async def test_bilstm_trains_and_is_served(write_corpus, tmp_path, start_service, monkeypatch):
    monkeypatch.setattr("planner.training.bilstm.MOST_EPOCHS", 25)
    planner.save_model(planner.train(read_corpus(write_corpus(chatter())), "bilstm").model, tmp_path / "model")
    service = start_service("--port", 0, "--model", tmp_path / "model")
    async with open_client(service.url) as client, client.open("commentary", "s") as channel:
        await channel.send(Utterance(text="rain is coming 3"))
        await channel.end()
        label, plan, _ = [result async for result in channel]
    assert (next(iter(label.scores)), plan.ranked[0][0]) == ("weather", "food")


def test_encoder_trains_converts_and_continues(write_corpus, tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("PLANNER_CACHE", str(tmp_path / "cache"))
    recordings = read_corpus(write_corpus(chatter()))
    planner.save_model(planner.train(recordings, encoder=tiny_encoder).model, tmp_path / "model")
    model = planner.load_model(tmp_path / "model")
    labeller = text_labeller(model.labeller)

    turns = [Turn(1, phrases[0]) for phrases in PHRASES.values()] + [Turn(1, "a tasty pie and " * 30)]
    student = Student.continuing(
        labeller.adapter, labeller.decision.labels, labeller.adapter.cues, np.eye(3, dtype=bool)
    )
    served = np.array([labeller.runtime.logits(turn) for turn in turns])
    assert served == pytest.approx(student.logits(turns), abs=0.15)
    assert [labeller.decision.labels[row.argmax()] for row in served[:3]] == list(PHRASES)

    rows = [row | {"labels": ["rain"]} if "rain" in row["text"] else row for row in chatter()]
    continued = planner.train(read_corpus(write_corpus(rows)), base=model).model
    assert list(continued.labeller.decision.labels) == ["food", "money", "weather", "rain"]


@pytest.mark.parametrize("family", ["XLMRoberta", "MPNet"])
def test_other_encoders_convert_with_their_own_sentencepiece_numbering(family, tmp_path, monkeypatch):
    monkeypatch.setenv("PLANNER_CACHE", str(tmp_path / "cache"))
    texts = [text for phrases in PHRASES.values() for text in phrases]
    base = sentencepiece_encoder(family, texts, tmp_path / "base")
    turns, labels = [Turn(1, text) for text in texts], list(PHRASES)
    truth = np.array([[text in PHRASES[label] for label in labels] for text in texts])
    student = Student(base, labels, Cues([]), truth)
    student.learn(turns, truth, 1, 0, "")
    served = Runtime(student.adapter())
    expected = student.logits(turns)
    assert np.ptp(expected, axis=0).min() > 0.5
    assert np.array([served.logits(turn) for turn in turns]) == pytest.approx(expected, abs=0.1)


def test_shipped_encoder_labels_unseen_and_noisy_speech_without_torch():
    code = """
import sys, planner, streams
from planner.metrics import score
model = planner.load_model("racing", fall_back=False)
[race] = streams.read_corpus(sys.argv[1])
assert score([(race, planner.open_session(model=model).run(race.messages()))]).labels.f1 > 0.75
for text in ("いまのしゅうは１ふん３２びょう５でした", "the lap time there was one thirty two five " * 300):
    assert "player/time" in planner.open_session(model=model).handle(streams.Utterance(text=text))[0].labels
assert not {"torch", "transformers", "sklearn"} & set(sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", code, SAMPLES / "race.jsonl"], capture_output=True, text=True)
    if "DownloadError" in done.stderr:
        pytest.skip("the Hugging Face hub cannot be reached")
    assert done.returncode == 0, done.stderr


def test_racing_falls_back_when_its_base_cannot_be_had(tmp_path):
    nowhere = {"HF_HOME": str(tmp_path), "PLANNER_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    done = run("replay", SAMPLES / "race.jsonl", "--speed", "max", env=os.environ | nowhere)
    assert done.returncode == 0 and "45 labels" in done.stdout
    assert "Cannot download" in done.stderr and "Using racing-fast" in done.stderr


def test_context_is_used_where_speakers_keep_to_a_subject(write_corpus):
    rows = [
        {
            "session": n // 40,
            "speaker": "AB"[n % 2],
            "text": text if n % 40 < 6 or n % 3 else "indeed",
            "labels": [label],
        }
        for n in range(400)
        for label, text in [[("weather", "rain is coming"), ("food", "a tasty pie")][(n + n // 40) % 2]]
    ]
    model = planner.train(read_corpus(write_corpus(rows)), "fast").model
    said = [
        Utterance(speaker=speaker, text=text) for speaker, text in [("A", "rain is coming"), ("B", "a tasty pie")] * 4
    ]
    for speaker, label, heard in (("A", "weather", said), ("B", "food", said[:-1])):
        assert planner.open_session(model=model).run([*heard, Utterance(speaker=speaker, text="indeed")])[
            -2
        ].labels == (label,)
    assert isinstance(model.labeller, InContext)


@given(messages=sessions, cut=st.integers(0, 25), other=sessions)
def test_later_utterances_never_change_an_earlier_forecast(messages, cut, other):
    earlier = planner.open_session(model="racing-fast").run(messages[:cut])
    for later in (messages[cut:], other):
        assert planner.open_session(model="racing-fast").run([*messages[:cut], *later])[: len(earlier)] == earlier


def test_correction_steers_the_plan_and_outlasts_a_revision():
    session = planner.open_session(model="racing-fast")
    _, plan = session.handle(Utterance(text="ヘアピンに入ります"))
    label, steered = session.handle(Correction(id=1, labels=("player/reaction",)))
    assert (label.labels, label.corrected) == (("player/reaction",), True)
    assert steered.ranked != plan.ranked
    assert session.handle(Utterance(id=1, text="ヘアピンです"))[0].labels == ("player/reaction",)
    assert session.handle(Correction(id=9, labels=()))[0].code == "bad_message"


def test_race_with_no_speech_gets_plans():
    events = ["start", "overtake", "spin", "lap", "finish"]
    plans = planner.open_session(model="racing-fast").run(
        State(t=20 * n, event=event) for n, event in enumerate(events)
    )
    assert [plan.after for plan in plans] == [None] * 5
    assert len({plan.labels for plan in plans}) > 2


async def test_example_commentator_follows_plans_without_getting_stuck(service):
    example = ROOT / "docs" / "examples" / "commentator.py"
    assert len(example.read_text(encoding="utf-8").splitlines()) < 40
    command = [sys.executable, example, SAMPLES / "race.jsonl", service.url]
    done = await asyncio.to_thread(subprocess.run, command, capture_output=True, encoding="utf-8", timeout=60)
    labels = [line.split()[1] for line in done.stdout.splitlines()]
    assert len(labels) > 25, done.stderr
    assert len(set(labels)) >= 6 and Counter(labels).most_common(1)[0][1] < len(labels) / 2
