"""The smallest session logic: it labels an utterance with its text and how many came before."""

from dataclasses import dataclass

from streams.messages import Label, Segment
from streams.session import Session


@dataclass
class Count:
    heard: int = 0
    paused_at: int = 0


class Echo:
    version = 1

    def __init__(self):
        self.memory = Count()

    def hear(self, id, utterance):
        self.memory.heard += 1
        if utterance.text == "boom":
            raise RuntimeError("boom")
        return self.revise(id, utterance)

    def revise(self, id, utterance):
        return [Label(id=id, labels=(utterance.text,), scores={"heard": self.memory.heard})]

    def observe(self, state):
        return []

    def pause(self):
        first, self.memory.paused_at = self.memory.paused_at + 1, self.memory.heard
        return [Segment(segment=1, topic=None, first=first, last=self.memory.heard)] * (first <= self.memory.heard)


def open_echo(name=""):
    return Session(name, Echo())
