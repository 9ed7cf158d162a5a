from hypothesis import given
from hypothesis import strategies as st

from nagori.prompt.tokens import estimate_tokens


def test_english_costs_about_a_token_for_four_letters():
    assert 12 <= estimate_tokens("My sister is allergic to sesame, so we cook at home.") <= 15


def test_chinese_and_japanese_cost_at_least_a_token_a_character():
    for text in ("我的猫叫年糕，它最怕吸尘器。", "明日は図書館で会いましょう。"):
        assert len(text) <= estimate_tokens(text) <= 1.5 * len(text)


def test_digits_cost_a_token_each():
    assert estimate_tokens("20260302" * 10) >= 80


def test_nothing_costs_nothing_and_half_an_emoji_is_counted():
    assert estimate_tokens("") == 0
    assert estimate_tokens("\ud83d") == 1


@given(st.text(), st.text())
def test_joining_never_costs_more_than_the_parts(first, second):
    assert estimate_tokens(first + second) <= estimate_tokens(first) + estimate_tokens(second)
