"""Options that come from the environment."""

import json
import os

import pytest

import planner.service
from streams import Utterance, open_client
from streams.address import Address
from streams.cores import usable_cores
from streams.meeting_options import MeetingOptions
from streams.worker import Settings
from tests.programs import SAMPLES, assert_one_sentence, run

RACE, MEETING = SAMPLES / "race.jsonl", SAMPLES / "meeting.jsonl"


def with_variables(**values):
    return os.environ | {f"PLANNER_{name.upper()}": str(value) for name, value in values.items()}


def test_each_model_has_its_own_variable_and_the_command_line_wins(tmp_path):
    def extracts(*arguments, **variables):
        environment = with_variables(model="racing-fast", no_abstractive=1, **variables)
        done = run("replay", MEETING, "--speed=max", "--out", tmp_path / "out", *arguments, env=environment)
        assert done.returncode == 0, done.stderr
        results = map(json.loads, (tmp_path / "out").read_text().splitlines())
        return [result["sources"] for result in results if result.get("method") == "extractive"]

    assert extracts(meeting_model="svm") != extracts() == extracts("--meeting-model=meeting", meeting_model="svm")


@pytest.mark.parametrize(("wanted", "is_limited"), [("1", True), ("0", False), ("4,2", False), ("9999", False)])
def test_threads_keep_within_the_usual_variable(monkeypatch, wanted, is_limited):
    monkeypatch.delenv("OMP_NUM_THREADS")
    cores = usable_cores()
    monkeypatch.setenv("OMP_NUM_THREADS", wanted)
    assert usable_cores() == (1 if is_limited else cores)


def test_a_bad_value_names_its_variable():
    done = run("planner", "serve", env=with_variables(idle_after="soon"))
    assert done.returncode == 2 and "PLANNER_IDLE_AFTER" in done.stderr


def test_the_state_folder_is_shared_by_the_commands(tmp_path):
    assert_one_sentence(run("planner", "journal", "list", env=with_variables(state=tmp_path)), str(tmp_path))


def test_a_running_service_s_variables_do_not_stop_replay(service):
    done = run("replay", RACE, "--speed=max", env=with_variables(broker=service.url, model="racing-fast"))
    assert done.returncode == 0 and "45 labels" in done.stdout
    assert run("replay", RACE, "--model=racing-fast", env=with_variables(broker=service.url)).returncode == 2


def test_experiments_ignore_the_environment(write_corpus):
    corpus = write_corpus([{"text": "We decided to go with the red kettle."}])
    corpus.with_suffix(".summaries.json").write_text('{"decisions": [{"text": "Red", "sources": [1]}]}')
    done = run("replay", "experiment", "findings", corpus, env=with_variables(meeting_model="missing"))
    assert done.returncode == 0, done.stderr


async def test_the_summarizer_inherits_no_setting_that_its_parent_was_not_given(tmp_path, monkeypatch):
    for name, value in {"PARTITION": "2/2", "MEETING_MODEL": "missing", "PREFIX": "other"}.items():
        monkeypatch.setenv(f"PLANNER_{name}", value)
    options = {"embedded_port": 0, "meetings": MeetingOptions(no_abstractive=True)}
    async with (
        planner.service.running(Settings(Address(), tmp_path), "racing-fast", **options) as settings,
        open_client(settings.broker) as client,
        client.open("meeting", "s") as channel,
    ):
        await channel.send(Utterance(text="The kettle should be red."))
        await channel.end()
        assert [result.type async for result in channel] == ["segment", "summary", "summary", "done"]
