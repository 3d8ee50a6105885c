from typing import get_args

from hypothesis import strategies as st

from streams.messages import End, Event, Idle, State, Utterance

texts = st.text(max_size=30) | st.sampled_from(
    [
        "(F えーっと)駅前の店は家賃が高いと思います/",
        "うん/",
        "3位に上がった！",
        "We should make it cheaper, I think.",
        "Yeah.",
    ]
)
times = st.none() | st.floats(-10, 1e6)
race = {
    "t": times,
    "viewpoint": st.sampled_from([None, "aerial", "driver"]),
    "elapsed": st.none() | st.floats(0, 1),
    "position": st.none() | st.integers(0, 3),
    "gap_ahead": times,
    "event": st.none() | st.sampled_from(get_args(Event)),
}
utterances = st.builds(
    Utterance,
    text=texts,
    id=st.none() | st.integers(0, 12),
    end=times,
    speaker=st.sampled_from([None, "A", "B"]),
    topic=st.sampled_from([None, "Price", "Chat"]),
    **race,
)
inputs = utterances | utterances | st.builds(State, **race) | st.sampled_from([End(), Idle()])
sessions = st.lists(inputs, max_size=25)
