"""An AI commentator: it sends a race's state, follows each plan, and publishes its own lines back.

With `planner serve` running: python docs/examples/commentator.py replay/samples/race.jsonl 127.0.0.1
"""

import asyncio
import random
import sys
from importlib.resources import files

from streams import Plan, State, Utterance, open_client, read_corpus

# A real commentator would ask a language model for a line about the label. This one borrows from recorded races.
recorded = [line for race in read_corpus(str(files("planner") / "data/racing/train")) for line in race.lines]
LINES = [(line.labels, line.message.text) for line in recorded if line.labels and not line.message.text.isascii()]


async def commentate(states: list[State], broker: str) -> None:
    async with open_client(broker) as client, client.open("commentary", f"ai-{random.getrandbits(32):x}") as race:
        now, plan, said = 0.0, None, []
        while states:
            if plan and now + plan.speak_in < states[0].t:
                now += max(plan.speak_in, 0.5)
                label = next(name for name, _ in plan.ranked if name not in said[-2:])  # Skip what it just covered.
                text = random.choice([text for labels, text in LINES if label in labels] or ["うーん。"])
                said.append(label)
                print(f"{now:5.1f} {label:26} {text}")
                await race.send(Utterance(t=now, text=text))
            else:
                now = max(now, states[0].t)
                await race.send(states.pop(0))
            plan = next((result for result in reversed(await race.results()) if isinstance(result, Plan)), plan)
        await race.end()


telemetry = [line.message for line in read_corpus(sys.argv[1])[0].lines if isinstance(line.message, State)]
asyncio.run(commentate(telemetry, sys.argv[2]))
