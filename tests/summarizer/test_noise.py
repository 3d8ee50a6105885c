from hypothesis import given, settings
from hypothesis import strategies as st

from summarizer import noise

filler = st.text("abc あ1", max_size=25)


@settings(max_examples=500)
@given(filler, st.text("abcdefgh あ", min_size=1, max_size=60), filler)
def test_the_quick_check_misses_no_loop(before, unit, after):
    assert noise._may_loop(before + 4 * unit + after)


def test_a_loop_is_said_once_and_a_mere_repeat_stays():
    lead = "The order for the spare parts went out on Monday, and they should be with us by the end of the week, so"
    assert noise.denoise(f"{lead} {'we can start, ' * 4}then") == f"{lead} we can start, then"
    assert noise.denoise(twice := f"{lead} {'we can start, ' * 2}then") == twice
