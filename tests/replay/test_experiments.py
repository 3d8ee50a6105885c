import json

import pytest
from openpyxl import load_workbook

from replay.experiments.importance import importance_experiment
from replay.experiments.labels import labels_experiment
from replay.experiments.segments import segments_experiment
from replay.experiments.splits import Protocol
from streams import read_corpus
from tests.planner.test_training import chatter
from tests.programs import SAMPLES, assert_one_sentence, run

[MEETING] = read_corpus(SAMPLES / "meeting.jsonl")


def experiment(*arguments):
    return run("replay", "experiment", *arguments)


@pytest.fixture
def meetings(write_corpus):
    """Three copies of the sample, in which the long lines are the important ones, with summaries of two topics."""
    for name in "abc":
        rows = (line.fields(name, "meeting") | {"important": len(line.message.text) > 24} for line in MEETING.lines)
        path = write_corpus(rows, f"{name}.jsonl")
        references = {
            "segments": [
                {"first": 9, "last": 30, "summary": ["品物は豚汁とおにぎりに決まった。"]},
                {"first": 57, "last": 73, "summary": "場所は参道の入り口側にする。"},
            ],
            "decisions": [{"text": "豚汁とおにぎりを売る。", "sources": [29]}],
        }
        path.with_suffix(".summaries.json").write_text(json.dumps(references))
    return path.parent


def test_labels_is_repeatable_and_its_baselines_are_right(write_corpus, tmp_path):
    arguments = "labels", write_corpus(chatter(150)), "--method", "fast", "--seeds", 2, "--folds", 2, "--json"
    first = experiment(*arguments, "--jobs", 1, "--plot", tmp_path / "plot.png")
    assert first.stdout == experiment(*arguments, "--jobs", 2).stdout
    figures = json.loads(first.stdout)
    assert figures["current"]["Most frequent, k = 1"]["F"] == pytest.approx({"mean": 1 / 3, "deviation": 0})
    assert figures["next"]["Repeat the last labels"]["F"]["mean"] == 0
    assert figures["next"]["Fast"]["Live F"]["mean"] == figures["per_label"]["food"]["Fast"]["mean"] == 1
    assert figures["shares"]["food"]["All"] == pytest.approx(1 / 3)
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("by_utterance", [False, True])
def test_labels_cannot_be_learnt_from_the_tested_side(write_corpus, by_utterance):
    rows = [
        {"session": n // 50, "text": f"word {chr(0x4E00 + n)}", "labels": ["ab"[n * n // 7 % 2]]} for n in range(200)
    ]
    report = labels_experiment(Protocol(read_corpus(write_corpus(rows)), folds=2), ["fast"], by_utterance=by_utterance)
    assert report["current"]["Fast"]["F"].mean < 0.75


def test_labels_has_the_papers_rows(write_corpus, monkeypatch):
    monkeypatch.setattr("planner.training.bilstm.MOST_EPOCHS", 1)
    recordings = read_corpus(write_corpus(chatter()))
    report = labels_experiment(Protocol(recordings[:3], recordings[3:]), ["bilstm"])
    assert sum(name.startswith("BiLSTM") for name in report["current"]) == 3
    assert report["next"]["BiLSTM"].keys() == {"P", "R", "F", "Live P", "Live R", "Live F"}
    assert "Live F" not in report["next"]["Most frequent, k = true number"]


def test_importance_leaves_one_meeting_out(meetings):
    report = importance_experiment(Protocol.chosen(read_corpus(meetings), None, None, [0]))
    assert "Each of 3 sessions left out" in report.method
    assert [row["F1"].mean > 0.75 for row in report["importance"].values()] == [True] * 3


def test_tested_meeting_is_never_trained_on(meetings):
    protocol = Protocol.chosen(read_corpus(meetings), read_corpus(meetings / "b.jsonl"), None, [0])
    assert [recording.name for recording in protocol.corpus] == ["a", "c"]


def test_segments_beats_no_boundaries(meetings):
    rows = segments_experiment(Protocol(read_corpus(meetings)[:2], read_corpus(meetings)[2:]))["segments"]
    assert rows["Forest"]["Pk"].mean < rows["No boundaries"]["Pk"].mean


def test_findings_counts_linked_utterances(meetings):
    assert json.loads(experiment("findings", meetings, "--json").stdout)["decisions"]["Minutes"]["R"] == 1


def test_summaries_sheet_is_blind_and_scores(meetings, tmp_path):
    sheet, key = tmp_path / "out" / "sheet.xlsx", tmp_path / "out" / "sheet.key.json"
    rated = ["--rate", "LexRank", "--rate", "Extractive", "--rate", "Polished"]
    rows = json.loads(experiment("summaries", meetings, "--json", "--sheet", sheet, *rated).stdout)["summaries"]
    assert rows["Polished"]["ROUGE-1"] > rows["Extractive"]["ROUGE-1"] > 0
    assert_one_sentence(experiment("summaries", meetings, "--sheet", sheet), "exists")

    book, methods = load_workbook(sheet), json.loads(key.read_text())
    assert not any(name in str(list(book.active.values)) for name in methods.values())
    assert len({name for item, name in methods.items() if item.endswith("A")}) > 1
    for row in book.active.iter_rows():
        if name := methods.get(row[0].value):
            row[2].value, row[3].value = {"Polished": (3, 1), "Extractive": (2, 3), "LexRank": (0, 2)}[name]
    book.save(sheet)
    scores = json.loads(experiment("ratings", key, sheet, "--json").stdout)["ratings"]
    assert scores["Polished"] == {"Ratings": 6, "Correctness": 3, "Readability": 3}
    assert scores["Extractive"] == {"Ratings": 6, "Correctness": 2, "Readability": 1}
    book.active["C4"] = 7
    book.save(sheet)
    assert_one_sentence(experiment("ratings", key, sheet), "sheet.xlsx:4", "from 0 to 3")


@pytest.mark.parametrize(
    ("name", "file", "field"),
    [
        ("labels", "meeting", "labels"),
        ("importance", "meeting", "important"),
        ("segments", "race", "topic"),
        ("summaries", "meeting", "segments"),
    ],
)
def test_corpus_without_what_is_needed_is_refused(name, file, field):
    assert_one_sentence(experiment(name, SAMPLES / f"{file}.jsonl"), f"`{field}`")
