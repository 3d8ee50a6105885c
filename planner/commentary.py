"""A commentary's logic: each utterance gets a label, then a plan."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from planner.decision import Decision
from planner.memory import EARLIER, Habits, Memory, Turn
from planner.scheme import Vector
from streams.messages import Correction, Label, Plan, Result, State, Utterance
from streams.session import REVISABLE


class Labeller(Protocol):
    @property
    def decision(self) -> Decision: ...

    def probabilities(self, turn: Turn, earlier: Sequence[Turn]) -> Vector:
        """The probability of each of `decision.labels` for a turn."""


class Forecaster(Protocol):
    @property
    def decision(self) -> Decision: ...

    def forecast(self, memory: Memory) -> tuple[Vector, tuple[str, ...]]:
        """The probability of each of `decision.labels` for the next turn, and the inputs that favour the first."""


class Timer(Protocol):
    def wait(self, memory: Memory) -> tuple[float, float] | None:
        """The seconds until the next turn is due, and until the plan is stale."""


@dataclass(frozen=True)
class Model:
    labeller: Labeller
    forecaster: Forecaster
    timer: Timer | None = None
    listeners: Sequence[str] = ()
    """Speakers whom the training data never labels, such as a host. Their turns are context, not label history."""


class Commentary:
    version = 1

    def __init__(self, model: Model) -> None:
        self.memory = Memory()
        self._model = model

    def hear(self, id: int, utterance: Utterance) -> Sequence[Result]:
        race, turns = self.memory.race, self.memory.turns
        race.update(utterance)
        turn = Turn(id, utterance.text, utterance.t, utterance.end, utterance.speaker, news=race.spoken_of())
        turn.viewpoint, turn.elapsed = race.values.get("viewpoint"), race.values.get("elapsed")
        turn.is_context = turn.speaker in self._model.listeners
        turns.append(turn)
        del turns[: -REVISABLE - EARLIER]
        self.memory.spoken += 1
        label = self._label(len(turns) - 1)
        self.memory.habits.add(turn)
        return [label, self._plan()]

    def revise(self, id: int, utterance: Utterance) -> Sequence[Result]:
        """Labels the turn again. It is not new speech, so only a change to the latest turn gives a new plan."""
        turns = self.memory.turns
        index = next(index for index in reversed(range(len(turns))) if turns[index].id == id)
        turns[index].text = utterance.text
        if utterance.end is not None:
            turns[index].end = utterance.end
        label = self._label(index)
        self._relearn_habits()
        return [label, self._plan()] if index == len(turns) - 1 else [label]

    def correct(self, correction: Correction) -> Sequence[Result]:
        """A person's labels replace the model's in the history, so they steer the plan."""
        scores = dict.fromkeys(correction.labels, 1.0)
        label = Label(id=correction.id, labels=tuple(scores), scores=scores, corrected=True)
        for turn in self.memory.turns:
            if turn.id == correction.id:
                turn.labels, turn.scores, turn.corrected = label.labels, dict(scores), True
                self._relearn_habits()
                return [label, self._plan()]
        return [label]

    def observe(self, state: State) -> Sequence[Result]:
        matters = self.memory.race.update(state)
        return [self._plan()] if matters or not self.memory.planned else []

    def pause(self) -> Sequence[Result]:
        return []

    def _relearn_habits(self) -> None:
        self.memory.habits = Habits()
        for turn in self.memory.turns:
            self.memory.habits.add(turn)

    def _label(self, index: int) -> Label:
        turns, labeller = self.memory.turns, self._model.labeller
        turn = turns[index]
        if turn.corrected:
            return Label(id=turn.id, labels=turn.labels, scores=turn.scores, corrected=True)
        turn.labels, turn.scores = (), {}
        if turn.text.strip():
            turn.labels, ranked = labeller.decision.apply(
                labeller.probabilities(turn, turns[max(index - EARLIER, 0) : index])
            )
            turn.scores = dict(ranked)
        return Label(id=turn.id, labels=turn.labels, scores=turn.scores)

    def _plan(self) -> Plan:
        memory, model = self.memory, self._model
        memory.planned = True
        probabilities, because = model.forecaster.forecast(memory)
        labels, ranked = model.forecaster.decision.apply(probabilities)
        speak_in, expires_in = (model.timer and model.timer.wait(memory)) or (None, None)
        return Plan(
            after=memory.turns[-1].id if memory.turns else None,
            labels=labels,
            ranked=tuple(ranked),
            speak_in=speak_in,
            expires_in=expires_in,
            because=because,
        )
