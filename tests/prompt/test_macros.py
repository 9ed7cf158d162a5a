from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from nagori.domain.people import Card, Persona
from nagori.prompt.macro_syntax import MAX_NESTING
from nagori.prompt.macros import MAX_GROWTH, MacroScene, expand

SCENE = MacroScene(
    Card(name="Mirabel", nickname="Mira", description=" {{char}} keeps\r\nbees. ", scenario="a::b"),
    Persona("sam", "Sam", "{{user}} bakes."),
    datetime(2026, 3, 2, 0, 5, tzinfo=UTC),
    model="tiny",
    seed="chat",
    last_message="say {{char}}",
    idle=timedelta(hours=3),
)


def with_card(**fields):
    return replace(SCENE, card=Card(name="Mira", **fields))


def turns(text):
    moments = (SCENE.now + timedelta(seconds=turn) for turn in range(300))
    return {expand(text, replace(SCENE, now=moment)) for moment in moments}


@pytest.mark.parametrize(
    ("text", "expanded"),
    [
        ("{{user}} {{ CHAR }} <user> <Bot> <CHAR>", "Sam Mira Sam Mira Mira"),
        ("{{description}}|{{persona}}|{{model}}", "Mira keeps\nbees.|Sam bakes.|tiny"),
        ("{{lastMessage}}", "say {{char}}"),
        ("{{weekday}}, {{date}} {{time}}", "Monday, March 2, 2026 12:05 AM"),
        ("{{isodate}} {{isotime}} {{idleDuration}}", "2026-03-02 00:05 3 hours"),
        ("a{{newline}}b{{noop}}{{// to {{user}}:: hi }}c", "a\nbc"),
        ("a \n{{// gone}}\n{{trim}}\r\n b\n{{trim}}{{trim}}\n", "a  b"),
        ("{{random:: {{user}} ::<USER>}}", "Sam"),
        ("{{pick::{{scenario}}::{{scenario}}}}", "a::b"),
        (r"{{random: a\,b , a\,b}}", "a,b"),
        ("{{roll:3d1+2}} {{roll d1}} {{roll::1}}", "5 1 1"),
        ("{{ unknown :: {{user}} }}", "{{ unknown :: Sam }}"),
        ("{{{user}}}", "{Sam}"),
        ("{{date} {{user}}", "{{date} Sam"),
        (r"\{\{user\}\}", "{{user}}"),
        ("{{original}}", ""),
    ],
)
def test_macros_expand(text, expanded):
    assert expand(text, SCENE) == expanded


@pytest.mark.parametrize(
    "text",
    [
        "{char}",
        '{{"a": {"b": 1}}}',
        "}}{{",
        "{{}}",
        "{{user name}}",
        "{{roll:9999d6}}",
        "{{roll:0}}",
    ],
)
def test_what_is_not_a_macro_stays(text):
    assert expand(text, SCENE) == text


def test_original_is_given_once():
    assert expand("{{original}}+{{Original}}", SCENE, original="Be kind.") == "Be kind.+"


@pytest.mark.parametrize(
    ("idle", "words"),
    [(None, "just now"), (5, "a few seconds"), (3000, "an hour"), (86_400 * 800, "2 years")],
)
def test_idle_time_is_rough(idle, words):
    scene = replace(SCENE, idle=idle and timedelta(seconds=idle))
    assert expand("{{idle_duration}}", scene) == words


def test_random_and_roll_change_each_turn_while_pick_lasts_for_the_chat():
    assert turns("{{random::a::b::c}}") == {"a", "b", "c"}
    assert turns("{{roll::2d3}}") == {"2", "3", "4", "5", "6"}
    assert len(turns("{{pick::a::b::c}}")) == 1
    assert {expand("{{pick:a,b}}", replace(SCENE, seed=str(n))) for n in range(30)} == {"a", "b"}


def test_each_use_draws_afresh():
    assert set(expand("{{pick::a::b}}" * 30, SCENE)) == {"a", "b"}


def test_fields_that_name_each_other_end():
    scene = with_card(description="D{{personality}}", personality="P{{description}}")
    assert expand("{{description}}", scene) == "DP"


@pytest.mark.parametrize("leaf", ["ha" * 500, "{{noop}}"])
def test_fields_that_multiply_each_other_are_bounded(leaf):
    scene = with_card(
        description="{{personality}}" * 1000, personality="{{scenario}}" * 1000, scenario=leaf
    )
    assert len(expand("{{description}}" * 1000, scene)) < 2 * MAX_GROWTH


def test_deep_nesting_stays_text():
    assert expand("{{pick::" * MAX_NESTING + "x" + "}}" * MAX_NESTING, SCENE) == "x"
    assert expand("{{a" * 20_000 + "<user>" + "}}" * 20_000, SCENE).count("Sam") == 1
    assert expand("{{ " * 20_000 + "{{user}}", SCENE).endswith(" Sam")


def test_the_deepest_chain_of_fields_does_not_exhaust_the_stack():
    chain = {
        "description": "personality",
        "personality": "scenario",
        "scenario": "greeting",
        "first_mes": "mesExamples",
        "mes_example": "charPrompt",
        "system_prompt": "charInstruction",
        "post_history_instructions": "creatorNotes",
        "creator_notes": "user",
    }
    depth = MAX_NESTING - 1
    fields = {key: "{{pick::" * depth + "{{" + to + "}}" * MAX_NESTING for key, to in chain.items()}
    assert expand("{{description}}", with_card(**fields)) == "Sam"


FRAGMENTS = ["{{", "}}", "{", "}", "::", ":", ",", " ", "\n", "//", "x", "2d6", "猫"]


@given(st.lists(st.sampled_from([*FRAGMENTS, "\\", "roll", "random", "trim", "description"])))
def test_any_text_expands_alike_in_the_same_scene(fragments):
    text = "".join(fragments)
    scene = with_card(description=text)
    assert expand(text, scene) == expand(text, scene)


@given(st.lists(st.sampled_from([each for each in FRAGMENTS if each != "//"])))
def test_text_without_known_macros_is_untouched(fragments):
    assert expand("".join(fragments), SCENE) == "".join(fragments)
