import json

import msgspec
import pytest

from nagori.domain.scripts import Placement, RegexScript
from nagori.scripting import js_regex
from nagori.scripting.regex_scripts import run_scripts, script_fault


def expand(text, escape=None):
    return text.replace("{{user}}", (escape or str)("A.n (n)"))


def script(find, replace="", **fields):
    fields = {"placement": (2,), "script_name": "Tidy"} | fields
    return RegexScript(find_regex=find, replace_string=replace, **fields)


def run(text, *scripts, view="stored", on_fault=pytest.fail, **options):
    options |= {"placement": Placement.REPLY, "expand": expand, "on_fault": on_fault}
    return run_scripts(text, scripts, view=view, **options)


@pytest.mark.parametrize(
    ("find", "replace", "text", "expected"),
    [
        ("a", "b", "aa", "ba"),
        ("/a/g", "b", "aa", "bb"),
        ("/a/g\n", "b", "aa", "bb"),
        ("/usr/local", "~", "/usr/local/bin", "~/bin"),
        ("</b>", "", "x</b>", "x"),
        ("/(a)|(b)/g", "[$1|$2|$7]", "ab", "[a||][|b|]"),
        ("/(?<x>a)/", "$<x>$<y>$0{{MATCH}}", "a", "aaa"),
        ("/a/", r"$& $$ \n \1", "a", r"$& $$ \n \1"),
        ("/(.+)/", "$1!", "$1 {{user}}", "$1 A.n (n)!"),
        ("/b/", "c", "{{user}} b", "{{user}} c"),
        (r"/[\s\S]*/gm", "x", "ab", "xx"),
        ("/./g", "$0", "a😀", "a😀"),
        ("/^./", "", "😀", "\ufffd"),
        ("/^/", "x", "", ""),
        ("", "x", "a", "a"),
    ],
)
def test_finding_and_replacing(find, replace, text, expected):
    assert run(text, script(find, replace)) == expected


def test_trimming_touches_only_what_is_inserted():
    assert run("<a-b>-", script("/<(.*)>/", "-$1", trim_strings=("-", ""))) == "-ab-"


def test_macros_in_the_pattern_stay_or_are_expanded_or_escaped():
    text = "{{user}}, Ann n, A.n (n)"
    results = [run(text, script("{{user}}", "X", substitute_regex=mode)) for mode in range(3)]
    assert results == ["X, Ann n, A.n (n)", "{{user}}, X, A.n (n)", "{{user}}, Ann n, X"]


@pytest.mark.parametrize(
    ("fields", "views"),
    [
        ({}, ["stored"]),
        ({"prompt_only": True}, ["prompt"]),
        ({"markdown_only": True}, ["display"]),
        ({"markdown_only": True, "prompt_only": True}, ["prompt", "display"]),
        ({"disabled": True}, []),
        ({"placement": (1, 5)}, []),
    ],
)
def test_a_script_changes_only_its_own_views(fields, views):
    every = ["stored", "prompt", "display"]
    assert [it for it in every if run("a", script("a", "b", **fields), view=it) == "b"] == views


def test_depths_edits_and_order():
    ranged = script("a", "b", min_depth=1, max_depth=2)
    assert [run("a", ranged, depth=depth) for depth in (0, 1, 2, 3, None)] == list("abbab")
    assert run("a", ranged, edited=True) == "a"
    assert run("a", script("a", "b", run_on_edit=True), edited=True) == "b"
    assert run("a", ranged, script("b", "c")) == "c"


@pytest.mark.parametrize(
    ("faulty", "cause"),
    [
        (script("/(/"), "never closed"),
        (script("/a/x"), "flags"),
        (script("/(?=(.*))/g", "$1" * 5000), "too much text"),
    ],
)
def test_a_faulty_script_is_named_and_the_rest_run(faulty, cause):
    faults = []
    assert run("a" * 99, faulty, script("/a+/", "b"), on_fault=faults.append) == "b"
    assert "Tidy" in faults[0] and cause in faults[0]


def test_a_runaway_is_not_run_again_for_every_message(monkeypatch):
    runaway = script(r"/^(x|x?)+\1y$/")
    faults = []
    assert run("x" * 60 + "!y", runaway, on_fault=faults.append) == "x" * 60 + "!y"
    monkeypatch.setattr(js_regex.JsPattern, "_scan", lambda *given, **named: pytest.fail("ran"))
    assert run("xxy", runaway, on_fault=faults.append) == "xxy"
    assert set(faults) == {"The regex script “Tidy” took too long and was stopped."}


def test_the_editor_is_told_why_a_pattern_is_invalid():
    assert script_fault(script("/a**/")) == "There is nothing to repeat."
    assert script_fault(script("/{{user}}+/u", substitute_regex=2)) == ""
    assert script_fault(script("")) == ""


def test_real_scripts(samples):
    def load(name, shape):
        return msgspec.json.decode((samples / "community/regex" / name).read_bytes(), type=shape)

    dashes = load("em-dashes.json", RegexScript)
    assert run('a—b\n  —c "  —d', dashes) == 'a, b\n  —c "  —d'
    hide = load("context-hide-zh.json", RegexScript)
    assert [run("好\n的", hide, view="display", depth=it) for it in (19, 20)] == ["好\n的", ""]
    shown = run("[SAY|#abc|Hi]", *load("chronicle-set.json", list[RegexScript]), view="display")
    assert "3px solid #abc" in shown and shown.endswith('"></span>Hi</div></div>')
    card = json.loads((samples / "community/cards/v3-star-rail-rpg.json").read_bytes())["data"]
    scripts = msgspec.convert(card["extensions"]["regex_scripts"], list[RegexScript])
    shown = run(card["first_mes"], *scripts, view="display")
    assert "[HSR" not in shown and shown.count('<section class="h">') == 4
