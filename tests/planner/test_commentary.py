import subprocess
import sys

import pytest

import planner
from planner.metrics import predictions
from streams import State, Utterance, read_corpus
from tests.programs import SAMPLES


@pytest.fixture
def session():
    return planner.open_session(model="racing-fast")


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("皆さんこんばんは、よろしくお願いします。", "all/greeting"),
        ("今の周は１分３２秒５でした。", "player/time"),
        ("こんばんは", "all/greeting"),
        ("Thanks for watching, everyone.", "all/greeting"),
    ],
)
def test_utterance_gets_a_label_then_a_plan(session, text, label):
    labelled, plan = session.handle(Utterance(text=text))
    assert label in labelled.labels
    assert plan.after == labelled.id == 1
    assert plan.labels == tuple(name for name, _ in plan.ranked[: len(plan.labels)]) != ()
    assert 0 <= plan.speak_in < plan.expires_in


def test_blank_utterance_has_no_labels(session):
    assert session.handle(Utterance(text=" "))[0].labels == ()


def test_plan_depends_on_viewpoint_and_elapsed():
    states = [{}, {"viewpoint": "driver"}, {"viewpoint": "aerial"}, {"elapsed": 0.5}, {"elapsed": 0.99}]
    plans = {
        planner.open_session(model="racing-fast").handle(Utterance(text="行け", **state))[1].ranked for state in states
    }
    assert len(plans) == len(states)


def test_news_gives_a_plan_at_once_and_steady_telemetry_none(session):
    [first] = session.handle(State(t=0, position=4, lap=1, gap_ahead=1.0, elapsed=0.3))
    assert first.after is None
    [_, calm] = session.handle(Utterance(t=1, text="裏ストレートに入ります"))
    steady = [State(t=2 + tick / 60, position=4, lap=1, gap_ahead=1 + 0.2 * (tick % 2)) for tick in range(200)]
    assert session.run(steady) == []
    [urgent] = session.run(State(t=6 + tick / 60, position=3, event="overtake") for tick in range(200))
    assert urgent.because[0] == "event: overtake"
    assert urgent.speak_in < calm.speak_in


def test_revision_is_labelled_again_and_is_not_new_speech(session):
    session.run([Utterance(text="スタートしました"), Utterance(text="今の")])
    revised = session.handle(Utterance(id=2, text="今の周は1分32秒5でした"))
    direct = planner.open_session(model="racing-fast").run(
        [Utterance(text="スタートしました"), Utterance(text="今の周は1分32秒5でした")]
    )
    assert [r.model_dump(exclude={"n"}) for r in revised] == [r.model_dump(exclude={"n"}) for r in direct[-2:]]
    assert [result.type for result in session.handle(Utterance(id=1, text="こんばんは"))] == ["label"]


def test_forecast_for_an_utterance_is_the_last_plan_before_it(session):
    results = session.run(read_corpus(SAMPLES / "race.jsonl")[0].messages())
    labels, forecasts = predictions(results)
    assert list(forecasts) == list(labels)[1:]
    index = next(index for index, result in enumerate(results) if result.type == "label" and result.id == 4)
    assert forecasts[4] == results[index - 1].labels != results[index - 2].labels


def test_serving_imports_no_training_library():
    code = (
        "import sys, planner.service, planner, streams;"
        "planner.open_session(model='racing-fast').handle(streams.Utterance(text='行け'));"
        "assert not {'torch', 'sklearn', 'scipy', 'huggingface_hub'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
