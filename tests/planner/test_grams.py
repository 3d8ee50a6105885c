import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from planner.grams import Vocabulary, grams

texts = st.text("ab 1７ｱあ漢𠮷İ\n", max_size=20) | st.text(st.characters(min_codepoint=1), max_size=20)


@given(st.lists(texts, max_size=5), texts)
@example([], "")
def test_lookup_by_key_finds_exactly_the_known_grams(known, text):
    vocabulary = Vocabulary.of([*known, text[:7]], 1, 60)
    rows, weights = vocabulary.vector(text)
    assert sorted(vocabulary.terms[row] for row in rows) == sorted(set(grams(text)) & set(vocabulary.terms))
    assert weights == pytest.approx(vocabulary.idf[rows] / np.linalg.norm(vocabulary.idf[rows]))


def test_empty_vocabulary_finds_nothing():
    assert not len(Vocabulary.of([], 1, 10).vector("abc")[0])
