from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from nagori.domain.people import Card, Persona
from nagori.domain.state import State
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
        ("{{original}}", "{{original}}"),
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
    assert expand("{{idleDuration}}", scene) == words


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
        "first_mes": "mesExamplesRaw",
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


@pytest.mark.parametrize(
    ("text", "expanded"),
    [
        ("{{if 1}}a{{if off}}b{{else}}c{{/if}}{{else}}d{{/if}}", "ac"),
        ("{{if 0}}{{setvar::a::1}}{{/if}}{{hasvar::a}}", "false"),
        ("{{ if !personality }}\n    a\n      b\n{{ /if }}", "a\n  b"),
        ("{{#if x}} a {{/if}}|{{if::x::b}}|{{if {{.none}}}}c{{/if}}", " a |b|"),
        ("{{if x}}open {{/setvar}}", "{{if x}}open {{/setvar}}"),
        ("{{//}}{{user}} {{.a = 1}}{{///}}[{{.a}}]", "[]"),
        ("{{setvar a}}\n  one::two\n{{/setvar}}{{getvar a}}", "one::two"),
        ("{{setvar::a::}}{{.a ?? x}}{{.a || y}}{{.b ??= z}}{{.b}}", "yzz"),
        ("{{.n = 007}}{{.n}} {{.n++}} {{.n -= 0.5}}{{.n}} {{.n-- }}", "7 8 7.5 6.5"),
        ("{{.n = 3}}{{.n > 2}} {{.n <= x}} {{.n == 3}} {{.n != 3}}", "true false true false"),
        ("{{.s = a}}{{.s += {{noop}} b}}{{.s}}", "a b"),
        ('{{.l = ["a"]}}{{addvar::l::b}}{{.l}}', '["a","b"]'),
        ("{{.a = 1}}{{.a || {{.b = 2}}}}{{.b}}{{deletevar::a}}{{hasvar::a}}", "1false"),
        ("{{$a = 1}}{{.a}}|{{getglobalvar::a}}{{hasglobalvar::a}}", "|1true"),
        ("{{user::{{.n++}}}}{{.n}}", "{{user::{{.n++}}}}1"),
        ("{{newline::2}}{{space::2}}{{reverse::猫と犬}}{{trim}} x {{/trim}}", "\n\n  犬と猫x"),
        ("<GROUP> {{notChar}} {{greeting::5}}{{maxPrompt}}", "Mira Sam 7168"),
        ("{{datetimeformat dddd Do [of] MMM YY, hh:mm a}}", "Monday 2nd of Mar 26, 12:05 am"),
        ("{{time::UTC+9}} {{time_UTC-1}}", "9:05 AM 11:05 PM"),
        ("{{timeDiff::2026-01-01 15:00::2026-01-01 12:00}}", "in 3 hours"),
        ("{{timeDiff::15:00 +2500::12:00}}", "{{timeDiff::15:00 +2500::12:00}}"),
        ("{{current_date}}|{{lastdate}}|{{lasttime}}", "2026-03-02|March 1, 2026|21:05"),
        ("{{idle_duration}}", "3 hours ago"),
    ],
)
def test_blocks_variables_and_times(text, expanded):
    assert expand(text, SCENE) == expanded


def test_times_follow_the_users_language():
    text = "{{date}} {{weekday}} {{time}}"
    assert expand(text, replace(SCENE, language="zh_CN")) == "2026年3月2日 星期一 00:05"
    assert expand(text, replace(SCENE, language="ja")) == "2026年3月2日 月曜日 00:05"


def test_message_variables_are_read_by_path_without_their_marks():
    scene = replace(SCENE, state=State(data={"stat_data": {"$meta": {}, "猫": {"hp": [3, 4.0]}}}))
    assert expand("{{get_message_variable::stat_data.猫.hp[1]}}", scene) == "4"
    assert expand("{{format_message_variable::stat_data}}", scene) == "猫:\n  hp:\n  - 3\n  - 4.0"


def test_only_the_values_of_macros_are_escaped():
    assert expand("a{{char}}{{nothing}}", SCENE, str.upper) == "aMIRA{{nothing}}"


def test_runaway_blocks_and_variables_are_bounded():
    assert expand("{{if 1}}" * 20_000 + "x" + "{{/if}}" * 20_000, SCENE).count("x") == 1
    assert len(expand("{{.a = ab}}" + "{{.a += {{.a}}}}" * 99 + "{{.a}}", SCENE)) < 2 * MAX_GROWTH


WORDS = ["if ", "/if", "else", ".a", "$a", "=", "+=", "++", "!", "#", "setvar", "addvar", "1e999"]
WORDS += ["timeDiff", "datetimeformat", "time", "UTC+9", "[", "greeting", "get_message_variable"]


@given(st.lists(st.sampled_from([*FRAGMENTS, *WORDS, "{{", "}}", "}}{{"]), max_size=40))
def test_no_text_raises_or_changes_its_scene(fragments):
    scene = replace(SCENE, state=State({"a": "1"}), globals={"a": "[1]"})
    expand("{{" + "".join(fragments) + "}}", scene)
    assert (scene.state.variables, scene.globals) == ({"a": "1"}, {"a": "[1]"})
