import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nagori.domain.lore import Book, Entry
from nagori.scripting import templates
from nagori.scripting.loose_data import read_data
from nagori.scripting.support import TEMPLATE_CALLS, unsupported_in
from nagori.scripting.template_entries import (
    entry_body,
    entry_condition,
    entry_role,
    initial_variables,
)
from nagori.scripting.templates import TemplateHost, Templates

pytest.importorskip("quickjs")

CHAT = [
    ("assistant", "Mira", "Rain?"),
    ("user", "Ann", "To the 酒馆"),
    ("assistant", "Mira", "Yes"),
]
ENTRIES = {
    "Inn": "an inn<%= typeof size === 'undefined' ? '' : size %>",
    "Loop": "<%- await getwi('Loop') %>",
}


@pytest.fixture
def host():
    return TemplateHost(
        variables={"mood": "calm", "n": "2"},
        data={"stat_data": {"hp": 3, "bag": ["a"]}, "delta_data": {"hp": "4->3"}},
        globals={"mood": "any", "theme": "dark"},
        initial={"theme": "light", "stat_data": {"mp": 1}},
        user="Ann",
        char="Mira",
        messages=lambda count: CHAT[-count:],
        length=10,
        entry=ENTRIES.get,
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<%= '<b>' %><%- '&' %><%= null %><%= 0; %>", "<b>&0"),
        ("a \n \t<%_ let x = 1 _%> \r\n\nb<% -%>\n c", "a \n\nb c"),
        ("<%# note %><%% x %%><% // comment %>`${a}`\\", "<% x %>`${a}`\\"),
        ("<% if (0) { %>a<% } _%>\n<% else { %>b<% } %>", "b"),
        ("<% for (const n of [1, 2]) print(await n, '-') %>", "1-2-"),
        ("a<% return %>b", "a"),
        (
            "<%= getvar('mood') %> <%= getvar('theme') %> <%= variables.stat_data.mp %>",
            "calm light 1",
        ),
        ("<%= getvar('mood', {scope: 'global'}) %> <%= getGlobalVar('theme') %>", "any dark"),
        ("<%= getvar('a.b', {defaults: 5}) %> <%= getvar('display_data.hp') %>", "5 4->3"),
        ("<%= incvar('n') %> <%= decvar('n', 9, {min: 0}) %> <%= setvar('n', 7, 'nx') %>", "3 0 "),
        (
            "<% insvar('stat_data.bag', 'b'); delvar('stat_data.bag', 0) %>"
            "<%= getvar('stat_data.bag') %>",
            "b",
        ),
        ("<%= [userName, charName, lastMessageId, lastUserMessage] %>", "Ann,Mira,9,To the 酒馆"),
        (
            "<%= [['x', '酒馆'], 'Rain', /yes/i, '('].map(it => matchChatMessages(it)) %>",
            "true,false,true,false",
        ),
        ("<%= matchChatMessages('Rain', {start: -3}) %>", "true"),
        (
            "<%= [getChatMessage(7), getChatMessage(0), getChatMessages(1, 'user')] %>",
            "Rain?,,To the 酒馆",
        ),
        (
            "<%- await getwi(null, 'Inn') %>, <%- await getwi('Inn', {size: 2}) %>"
            "<%- await getwi('No') %>",
            "an inn, an inn2",
        ),
        ("<%- await evalTemplate('<' + '%= a %' + '>', {a: 1}) %>", "1"),
        (
            "<% injectPrompt('k', 'b', 2); injectPrompt('k', 'a', 1) %>"
            "<%= getPromptsInjected('k') %>",
            "a\nb",
        ),
        (
            "<%= YAML.stringify({a: [{b: 1, c: 'x: y'}], d: {}}) %>",
            'a:\n  - b: 1\n    c: "x: y"\nd: {}\n',
        ),
        (
            "<%= [typeof require, typeof std, typeof os, typeof fetch] %>",
            ",".join(["undefined"] * 4),
        ),
        ("<%= '😀'[0] %>\0", "\ufffd\0"),
    ],
)
def test_rendering(host, text, expected):
    assert Templates(host, pytest.fail).render(text, "Entry") == expected


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("_.get({a: [{b: 1}]}, 'a[0].b')", 1),
        ("[_.has({a: {b: undefined}}, 'a.b'), _.has({}, 'a.b')]", [True, False]),
        ("_.set({}, 'a[0].b', 1)", {"a": [{"b": 1}]}),
        (
            "_.merge({a: {b: 1}, c: [1, 2]}, {a: {d: 2}, c: [3]})",
            {"a": {"b": 1, "d": 2}, "c": [3, 2]},
        ),
        ("_.omit({a: {b: 1, c: 2}, d: 3}, 'a.b', ['d'])", {"a": {"c": 2}}),
        ("_.pickBy({a: 1, b: 0})", {"a": 1}),
        ("_.orderBy([{a: 1}, {a: 3}, {a: 2}], 'a', 'desc')", [{"a": 3}, {"a": 2}, {"a": 1}]),
        ("_.sortBy([10, 9, 1])", [1, 9, 10]),
        ("_.find({x: {a: 1}, y: {a: 2}}, {a: 2})", {"a": 2}),
        ("_.countBy([1, 2, 3], n => n % 2)", {"0": 1, "1": 2}),
        ("_([1, 2, 2, 3]).uniq().map(n => n * 2).sum()", 12),
        ("_.chain({a: 1}).keys().first().value()", "a"),
        ("[_.round(1.005, 2), _.clamp(9, 0, 5), _.maxBy(['a', 'bb'], 'length')]", [1.01, 5, "bb"]),
        ("[{}, [], '', 1, null, [0], 'a'].map(_.isEmpty)", [True] * 5 + [False] * 2),
        ("[_.range(3), _.chunk([1, 2, 3], 2), _.random(4, 4)]", [[0, 1, 2], [[1, 2], [3]], 4]),
    ],
)
def test_lodash(host, call, expected):
    text = Templates(host, pytest.fail).render(f"<%= JSON.stringify({call}) %>", "Entry")
    assert json.loads(text) == expected


@given(st.text().filter(lambda text: "%" not in text))
def test_plain_text_stays_as_it_is(text):
    turn = Templates(TemplateHost({"v": text}, {}, {}), pytest.fail)
    assert turn.render(f"{text}<%= getvar('v') %>{text}", "Entry") == text * 3


def test_variables_go_both_ways_and_definitions_last_the_turn(host):
    earlier = host.data["stat_data"]
    turn = Templates(host, pytest.fail)
    turn.render(
        "<% setvar('stat_data.hp', 9); setLocalVar('a', [1]); setvar('g', 1, 'global');"
        "setvar('t', 5, 'cache'); define('mood', function () { return this.getvar('mood') }) %>",
        "First",
    )
    assert (host.data["stat_data"]["hp"], host.variables["a"], host.globals["g"]) == (9, [1], 1)
    assert earlier["hp"] == 3 and host.data.keys() == {"stat_data", "delta_data"}
    host.variables["mood"] = "glad"
    with ThreadPoolExecutor(4) as pool:
        texts = pool.map(turn.render, ["<%= mood() + getvar('t') %>"] * 8, "abcdefgh")
        assert set(texts) == {"glad5"}
    assert Templates(host, pytest.fail).render("<%= typeof mood %>", "Next") == "undefined"


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("nothing()", "nothing is not defined"),
        ("if (", "SyntaxError"),
        ("%><% 1", "never closed"),
        ("while (true) {}", "too long"),
        ("for (;;) try { while (true) {} } catch {}", "too long"),
        ("await 0; while (true) {}", "too long"),
        ("while (true) await 0", "too long"),
        ("while (true) await getwi('Inn')", "too long"),
        ("/(a+)+$/.test('a'.repeat(50) + '!')", "too long"),
        ("await new Promise(() => {})", "never happens"),
        ("await getwi('Loop')", "too deeply"),
        ("(function f() { f() })()", "stack"),
        ("const all = []; for (;;) all.push(new ArrayBuffer(2 ** 24))", "memory"),
        ("print('x'.repeat(5e6))", "too much text"),
        ("setvar('v', _.range(99).reduce(inner => [inner], 0))", "too deeply"),
    ],
)
def test_a_failing_template_is_named_and_leaves_no_trace(host, monkeypatch, code, cause):
    monkeypatch.setattr(templates, "LIMIT_SECONDS", 0.3 if cause == "too long" else 5)
    faults = []
    turn = Templates(host, faults.append)
    turn.render("<% define('two', 2); incvar('stat_data.hp') %>", "Definitions")
    closer = "" if cause == "never closed" else " %>"
    assert turn.render(f"secret<% setvar('mood', 'lost'); {code}{closer}", "Weather") == ""
    assert turn.render("<%= [two, getvar('mood'), getvar('stat_data.hp')] %>", "Next") == "2,calm,4"
    assert len(faults) == 1 and "“Weather”" in faults[0] and cause in faults[0]


def test_a_call_that_is_not_run_costs_only_itself(host):
    faults = []
    assert Templates(host, faults.append).render("a<% await activewi('x') %>", "Town") == "a"
    assert faults == ["The template “Town” calls activewi, which Nagori does not run."]


def test_without_the_engine_templates_are_left_out(host, monkeypatch):
    monkeypatch.setitem(sys.modules, "quickjs", None)
    faults = []
    turn = Templates(host, faults.append)
    assert [turn.render(text, "Town") for text in ("<%= 1 %>", "5 <% 6")] == ["", "5 <% 6"]
    assert len(faults) == 1 and "quickjs-ng" in faults[0]


@pytest.mark.parametrize(
    ("title", "content", "role"),
    [
        ("Town", "@@depth 2\ntext", "lore"),
        ("[GENERATE:BEFORE] rules", "", "before"),
        ("x", "@@if 1\r\n@@generate_after\r\n", "after"),
        ("[InitialVariables]", "", "initial"),
        ("[RENDER:AFTER]", "", "render"),
        ("[GENERATE:2:BEFORE]", "", "inject"),
        ("@INJECT pos=1", "", "inject"),
    ],
)
def test_titles_and_decorators_give_an_entry_its_role(title, content, role):
    assert entry_role(Entry(uid=0, comment=title, content=content)) == role


def test_conditions_and_initial_variables(host):
    entry = Entry(uid=0, content="@@if variables.stat_data.hp > 2 // well\n@@if true\nFit\n@@if 0")
    turn = Templates(host, pytest.fail)
    assert entry_body(entry) == "Fit\n@@if 0"
    assert turn.holds(entry_condition(entry), "Fit")
    host.data["stat_data"]["hp"] = 1
    assert not turn.holds(entry_condition(entry), "Fit")
    initial = Entry(uid=1, content='@@initial_variables\n{"a": 1}')
    assert initial_variables([Book("b", (entry, initial))], pytest.fail) == {"a": 1}


def test_what_is_not_run_is_listed():
    scripts = [
        {"name": "MVU", "content": "import 'https://example.org/MagVarUpdate/bundle.js';"},
        {"type": "script", "value": {"name": "Schema", "content": "registerMvuSchema(S)"}},
        {"name": "Off", "content": "x()", "enabled": False},
    ]
    code = "function f(g) { g(getvar('no()')) } f(_.get); h(); if (x) await activewi(_.flow(1))"
    entries = [
        {"comment": "[RENDER:AFTER] bar", "content": f"<% {code} %>"},
        {"content": "<% define('h', () => 1) %>{{#when::1}}"},
    ]
    extensions = {"TavernHelper_scripts": scripts, "risuai": {"triggerscript": [{}]}}
    card = {"data": {"extensions": extensions, "character_book": {"entries": entries}}}
    assert unsupported_in(card) == (
        "These Tavern Helper scripts are kept but not run: Schema.",
        "Its Zod schema is not run, so variables get no limits or defaults from it.",
        "Its RisuAI triggers are kept but not run.",
        "These RisuAI tags are left as text: {{#when}}.",
        "These template entries are kept but not run: [RENDER:AFTER] bar.",
        "These template calls are not run: activewi, _.flow.",
    )
    assert unsupported_in({"extensions": {"risuai": 1, "tavern_helper": ""}, "content": 2}) == ()


def test_every_helper_that_runs_is_known_to_the_import_report(host):
    runs = "it => _.isFunction(it) && !/skipped/.test(Function.prototype.toString.call(it))"
    code = f"_.keys(_.pickBy(globalThis, {runs}))"
    names = Templates(host, pytest.fail).render(f"<%= {code} %>", "Names").split(",")
    assert len(names) > 30
    assert [it for it in names if not TEMPLATE_CALLS.fullmatch(it)] == ["__withDisplayData"]


def test_a_real_cards_templates(samples):
    parts = {it.stem: it.read_text("utf-8") for it in (samples / "community/card-parts").iterdir()}
    data = {"stat_data": read_data(parts["hamster-initvar"])}
    turn = Templates(TemplateHost({}, data, {}), pytest.fail)
    state = turn.render(parts["hamster-state-summary"], "State")
    assert state.startswith(
        "<game_state>\n回合: 0 | 能源: 80/100 | 星尘: 0 | 心情: 70/100\n\n鼠居民: 无"
    )
    assert "鼠天使:\n  棉花[mianhua] Lv.1 管理0个设施\n  螺丝[luosi]" in state
    assert "- 能源负值上限: 24\n" in turn.render(parts["hamster-event-rules"], "Rules")
    assert "memory, adoption_proposal\n" in turn.render(parts["hamster-output-format"], "Format")
    assert unsupported_in({"entries": [{"content": text} for text in parts.values()]}) == ()
    card = json.loads((samples / "community/cards/v3-star-rail-rpg.json").read_bytes())
    assert [it.split(": ")[1] for it in unsupported_in(card)] == [
        "HSR Scene.",
        "HSR Header A GitHub.",
    ]
