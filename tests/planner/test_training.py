import random

import pytest

import planner
from planner.metrics import score
from streams import Utterance, read_corpus
from streams.errors import CorpusError, ModelError
from tests.programs import RACING, assert_one_sentence, run

PHRASES = {
    "weather": ["rain is coming", "a sunny sky"],
    "food": ["noodles for lunch", "a tasty pie"],
    "money": ["costs ten yen"],
}


def chatter(count=120, labelled=True, order=("weather", "food", "money")):
    chance = random.Random(0)
    for index in range(count):
        label = order[index % len(order)]
        row = {"session": f"s{index // 30}", "t": 3.0 * index, "text": f"{chance.choice(PHRASES[label])} {index}"}
        yield row | ({"labels": [label]} if labelled else {})


def test_fast_reaches_its_target_on_unseen_races(tmp_path):
    done = run("planner", "train", RACING / "train", "--method", "fast", "--out", tmp_path / "model")
    assert "Most frequent, k = 2" in done.stdout
    model = planner.load_model(tmp_path / "model")
    scores = score(
        (race, planner.open_session(model=model).run(race.messages())) for race in read_corpus(RACING / "dev")
    )
    assert scores.labels.f1 >= 0.65
    assert scores.forecasts.f1 >= 0.4


def test_own_flat_scheme_is_learnt_and_survives_saving(write_corpus, tmp_path):
    model = planner.train(read_corpus(write_corpus(chatter())), "fast").model
    planner.save_model(model, tmp_path / "model")
    label, plan = results = planner.open_session(model=model).handle(Utterance(text="is rain coming", t=0))
    assert (label.labels, plan.labels, plan.speak_in) == (("weather",), ("food",), 3.0)
    assert planner.open_session(model=tmp_path / "model").handle(Utterance(text="is rain coming", t=0)) == results


def test_unlabelled_recordings_refit_the_forecast_only(write_corpus):
    base = planner.train(read_corpus(write_corpus(chatter())), "fast").model
    other = read_corpus(write_corpus(chatter(600, labelled=False, order=("weather", "money", "food"))))
    adapted = planner.train(other, base=base).model
    assert adapted.labeller is base.labeller
    assert planner.open_session(model=adapted).handle(Utterance(text="rain is coming"))[1].labels == ("money",)


def test_continuing_keeps_old_labels_and_adds_new_ones(write_corpus):
    base = planner.train(read_corpus(write_corpus(chatter(order=("weather", "food")))), "fast").model
    model = planner.train(read_corpus(write_corpus(chatter(order=("weather", "money")))), base=base).model
    for label, phrases in PHRASES.items():
        assert label in planner.open_session(model=model).handle(Utterance(text=phrases[0]))[0].labels


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (chatter(10), "at least 50 .* has 10"),
        (chatter(labelled=False), "`labels`"),
        (chatter(order=("food",)), "only food"),
    ],
)
def test_train_on_too_little_says_what_is_missing(write_corpus, rows, cause):
    with pytest.raises(CorpusError, match=cause):
        planner.train(read_corpus(write_corpus(rows)), "fast")


def test_load_wrong_file_names_the_cause(tmp_path):
    from summarizer.model import FOLDER

    (tmp_path / "junk").write_bytes(b"not a model")
    for path, cause in (
        (tmp_path / "junk", "damaged"),
        (tmp_path, "no model file"),
        (FOLDER / "svm.safetensors", "summarizer train"),
    ):
        with pytest.raises(ModelError, match=cause):
            planner.load_model(path)


def test_train_to_an_unwritable_place_fails_before_training(tmp_path):
    (tmp_path / "file").touch()
    assert_one_sentence(run("planner", "train", RACING, "--out", tmp_path / "file" / "model"), "Cannot write")
