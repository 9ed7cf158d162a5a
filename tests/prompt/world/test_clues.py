import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nagori.prompt.world.clues import clues_of
from nagori.prompt.world.index import fold
from nagori.scripting.js_regex import parse_literal

ATOMS = [
    *"aAs港😀.^]é",
    "ab",
    r"\.",
    r"\b",
    r"\w",
    r"\x61",
    r"\u0061",
    "[ab]",
    "[^]",
    "[(|]",
    r"\1",
]
REPEATS = ["", "", "", "?", "*", "+", "+?", "{0,2}", "{2}", "{,2}"]


def _grown(inner):
    opening = st.sampled_from(["(", "(?:", "(?=", "(?!", "(?<!", "(?<n>"])
    group = st.tuples(opening, inner, st.just(")"), st.sampled_from(REPEATS)).map("".join)
    pair = st.tuples(inner, st.sampled_from(["", "", "|"]), inner).map("".join)
    return group | pair


atoms = st.tuples(st.sampled_from(ATOMS), st.sampled_from(REPEATS)).map("".join)
sources = st.recursive(atoms, _grown, max_leaves=5)
texts = st.lists(st.text("aaAbsſ港😀.]É ", max_size=6), min_size=8, max_size=8)


@settings(max_examples=400)
@given(sources, st.sampled_from(["", "i", "iu"]), texts)
def test_no_match_lacks_every_clue(source, flags, texts):
    pattern = parse_literal(f"/{source}/{flags}")
    if pattern and (clues := clues_of(source, flags)):
        for text in filter(pattern.test, texts):
            assert any(fold(clue) in fold(text) for clue in clues)


@pytest.mark.parametrize(
    ("source", "clues"),
    [
        (r"\bdragons?\b", ("dragon",)),
        (r"\b(?:cat|kitten)s?", ("cat", "kitten")),
        ("灯塔|港口.*船", ("灯塔", "港口")),
        (r"(?<!not )happy\.", ("happy.",)),
        (r"cat|\d+", ()),
        (r"\p{L}cat", ()),
    ],
)
def test_the_usual_patterns_have_clues(source, clues):
    assert clues_of(source, "") == clues
