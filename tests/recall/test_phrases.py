import pytest
from hypothesis import given
from hypothesis import strategies as st

from nagori.memory.pattern_search import pattern_in
from nagori.recall.words import fold, runs_of, terms_of


@pytest.mark.parametrize(
    ("question", "text", "found"),
    [
        ('"red kite"', "A RED\n kite, a kite that is red, red kites", ["RED\n kite"]),
        ("“red kite”", "Straße: ｒｅｄ　ｋｉｔｅ!", ["ｒｅｄ　ｋｉｔｅ"]),
        ("'ana's cat'", "It is Ana’s cat", ["Ana’s cat"]),
        ('"cat"', "a category, 小cat", ["cat"]),
        ('"a.b [c]"', "axb c, a.b [c]", ["a.b [c]"]),
        ("「图书馆」", "在圖書館裡", ["圖書館"]),
        ("『パン』", "朝はﾊﾟﾝです", ["ﾊﾟﾝ"]),
        ("«고양이»", "고양이를 봤어", ["고양이"]),
    ],
)
def test_a_phrase_is_found_as_the_text_spells_it(question, text, found):
    assert pattern_in(question).found_in(text) == found


@pytest.mark.parametrize("question", ['"red" or "blue"', 'the "red" one', '" "', "red"])
def test_only_a_whole_question_in_quotes_is_a_phrase(question):
    assert pattern_in(question) is None


PIECES = st.sampled_from([*"猫貓のネこタイ고양이แม่ว ,", " the ", " cats ", " Ana's "])


@given(st.lists(PIECES, max_size=4), st.lists(PIECES, min_size=1, max_size=5), st.lists(PIECES))
def test_the_index_never_hides_a_text_that_has_the_phrase(before, phrase, after):
    text, pattern = "".join(before + phrase + after), pattern_in(f'"{"".join(phrase)}"')
    if pattern and pattern.found_in(text):
        assert set(pattern.terms) <= set(terms_of(runs_of(fold(text))))
