import json
from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nagori.domain.lore import Book, Entry
from nagori.scripting.literals import parse_value
from nagori.scripting.mvu import initial_data, updated, uses_mvu
from nagori.scripting.paths import get_path, has_path, set_path, split_path

START = {
    "hp": 10,
    "理": {"好感度": [5, "0 to 100"], "a b": "x"},
    "bag": ["rope", "map", "key"],
    "pair": ["a", "b"],
    "when": "2024-02-28T23:00:00Z",
    "none": None,
}
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**53), 2**53) | st.floats(-1e9, 1e9) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


def book(*contents, title="[InitVar] start"):
    entries = [Entry(uid=0, comment=title, content=it, disable=True) for it in contents]
    return Book("book", tuple(entries))


def start(*books, greeting="", on_fault=pytest.fail):
    return initial_data(books, greeting, lambda text: text.replace("{{user}}", "Ann"), on_fault)


def after(reply, on_fault=pytest.fail):
    return updated({"stat_data": START}, reply, on_fault)["stat_data"]


def patch(body):
    return f"<JSONPatch>{body}</JSONPatch>"


@pytest.mark.parametrize(
    ("reply", "path", "expected"),
    [
        ("_.set('hp', 7);", "hp", 7),
        ("_.set('hp', 99, '7');//hit", "hp", 7),
        ("_.set('stat_data.hp', 7);", "hp", 7),
        ("_.set('hp', 7)", "hp", 10),
        ("_.set(hp, Math.max(2, 3) * (1 + 2) - 2 ** 2);", "hp", 5),
        ("_.set('hp', null);", "hp", None),
        ('_.set("理.好感度", 5, 8);', "理.好感度", [8, "0 to 100"]),
        ("_.set('理.好感度[0]', '8');", "理.好感度", [8, "0 to 100"]),
        ("_.set('理[\"a b\"]', 'it\\'s ); _.add(hp, 1);');", "理.a b", "it's ); _.add(hp, 1);"),
        ("_.set('理.\"a b\"', 开心);", "理.a b", "开心"),
        ("_.set('none', {a: [1, 'b',], /* c */ 好: true});", "none", {"a": [1, "b"], "好": True}),
        ("_.set('none', __import__('os').getpid());", "none", "__import__('os').getpid()"),
        ("_.set('pair', ['c']);", "pair", ["c"]),
        ("_.add('hp', 0.1);_.add('hp', -9.8);", "hp", 0.3),
        ("_.add('理.好感度', +2);", "理.好感度[0]", 7),
        ("_.add('when', 3600000);", "when", "2024-02-29T00:00:00.000Z"),
        ("_.insert('bag', 'gem');", "bag[3]", "gem"),
        ("_.assign('bag', 0, 'gem');", "bag[0]", "gem"),
        ("_.insert('理', 'new', 1);", "理.new", 1),
        ("_.assign('理', {new: 1});", "理.new", 1),
        ("_.remove('bag', 'map');", "bag", ["rope", "key"]),
        ("_.delete('bag', 0);", "bag", ["map", "key"]),
        ("_.unset('bag[2]');", "bag", ["rope", "map"]),
        ("_.remove('理', '好感度');", "理", {"a b": "x"}),
        ("_.remove('理', 0);", "理", {"a b": "x"}),
        ("_.set('hp', \n_.set('hp', 3);", "hp", 3),
        (patch('[{"op": "replace", "path": "/hp", "value": 1}]'), "hp", 1),
        (patch('\n```json\n[{op: "delta", path: "hp", value: +1},]\n```\n'), "hp", 11),
        (patch("\n  - op: add\n    path: /bag/-\n    value: no\n"), "bag[3]", "no"),
        (patch('[{"op": "insert", "path": "/bag/1", "value": 1}]'), "bag[1]", 1),
        (patch('[{"op": "insert", "path": "/a.b~1c", "value": 1}]'), '["a.b/c"]', 1),
        (patch('{"op":"remove","path":"/bag/0"}\n{"op":"remove","path":"/bag/0"}'), "bag", ["key"]),
        (patch('[{"op": "replace" "path": "/hp", "value": 2}'), "hp", 2),
        (patch('[{"op": "move", "from": "/hp", "to": "/none"}]'), "hp", 10),
        (patch("[]") + patch(""), "hp", 10),
        ("I use <json_patch>. <json_patch>{op:'delta',path:'/hp',value:1}</json_patch>", "hp", 11),
        (f"_.set('hp', 1);{patch('{op: delta, path: /hp, value: 1}')}_.add('hp', 5);", "hp", 7),
    ],
)
def test_updates(reply, path, expected):
    assert json.dumps(get_path(after(reply), path)) == json.dumps(expected)


@pytest.mark.parametrize(
    "command",
    [
        "_.set('missing', 1);",
        "_.set('hp', 'lots');",
        "_.set('hp', 9 ** 9 ** 9);",
        "_.set('hp');",
        "_.set('bag.length', 0);",
        "_.add('bag', 1);",
        "_.add('when', 1e300);",
        "_.insert('hp', 1);",
        "_.insert('理', [1]);",
        "_.remove('bag', 7);",
        patch("no changes"),
        patch("[" * 5000),
    ],
    ids=lambda command: command[:30],
)
def test_a_failed_command_is_reported_and_the_rest_run(command):
    faults = []
    assert after(f"{command}\n_.add('hp', 1);", faults.append) == START | {"hp": 11}
    assert len(faults) == 1


def test_the_last_changes_are_kept_for_one_reply():
    data = updated({"stat_data": START, "own": 1}, "_.set('理.好感度', 6);//smiled", pytest.fail)
    assert data["delta_data"] == {"理": {"好感度": "5->6 (smiled)"}}
    assert updated(data, "Hello.", pytest.fail) == {"stat_data": data["stat_data"], "own": 1}


@pytest.mark.parametrize(
    "content",
    [
        "who: {{user}}\nat: 12:30\non: no\nday: 2024-01-02\n1: 1.0",
        "\ufeff```yaml\r\nwho: Ann\r\nat: 12:30\r\non: no\r\nday: 2024-01-02\r\n1: 1\r\n```",
        "<initvar>\n```\n{who:'Ann', at:'12:30', on:'no', // c\n"
        "day:'2024-01-02', 1:1}```</initvar>",
        '{"who": "Ann" "at": "12:30", "on": "no", "day": "2024-01-02", "1": 1',
    ],
)
def test_starting_values_in_every_spelling(content):
    expected = {"who": "Ann", "at": "12:30", "on": "no", "day": "2024-01-02", "1": 1}
    assert start(book(content)) == {"stat_data": expected}


def test_books_merge_and_a_greeting_replaces_the_cards():
    books = book("a: {b: 1, c: [1, 2]}", "a: {c: [3]}"), book("d: 1")
    assert uses_mvu(books, "") and not uses_mvu([book("a: 1", title="Town")], "Hello.")
    assert start(*books)["stat_data"] == {"a": {"b": 1, "c": [3]}, "d": 1}
    greeting = "Hi <initvar>e: 1</initvar> _.add('e', 1);"
    assert start(*books, greeting=greeting)["stat_data"] == {"d": 1, "e": 2}


LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))


@pytest.mark.parametrize("content", ["a: [", "just words", "a: &a [*a]", LAUGHS])
def test_unreadable_starting_values_are_named(content):
    faults = []
    assert start(book(content, "b: 1"), on_fault=faults.append) == {"stat_data": {"b": 1}}
    assert "[InitVar] start" in faults[0]


MARKED = """{
  fixed: {a: 1}, list: [1], open: ["$__META_EXTENSIBLE__$"], pair: [1, "d"],
  deep: {$meta: {recursiveExtensible: true}, inner: {list: []}},
  people: {
    $meta: {extensible: true, required: ["Ann"], template: {hp: 5, bag: ["$__META_EXTENSIBLE__$"]}},
    Ann: {hp: 1}, Bo: {hp: 2},
  },
}"""


@pytest.mark.parametrize(
    ("command", "allowed"),
    [
        ("_.insert('fixed', 'b', 1);", False),
        ("_.insert('fixed', 'a', 2);", True),
        ("_.remove('fixed.a');", False),
        ("_.insert('list', 2);", False),
        ("_.remove('list', 0);", False),
        ("_.insert('open', 2);", True),
        ("_.insert('deep.inner.list', 2);", True),
        ("_.remove('people.Ann');", False),
        ("_.remove('people', 'Bo');", True),
        ("_.insert('people.Bo', 'x', 1);", False),
    ],
)
def test_marks_decide_what_may_be_added_and_removed(command, allowed):
    data = start(book(MARKED))
    faults = []
    changed = updated(data, command, faults.append)["stat_data"] != data["stat_data"]
    assert (changed, not faults) == (allowed, allowed)


def test_templates_complete_new_members_and_marks_stay_out_of_sight():
    data = updated(start(book(MARKED)), "_.insert('people', 'Cy', {age: 3});", pytest.fail)
    values = updated(data, "_.insert('people.Cy.bag', 'gem');", pytest.fail)["stat_data"]
    assert values["people"]["Cy"] == {"hp": 5, "bag": ["gem"], "age": 3}
    assert "$" not in json.dumps(values)


def test_strict_setting_replaces_a_whole_pair():
    data = start(book("{$meta: {strictSet: true}, pair: [1, 'd']}"), greeting="_.set('pair', 2);")
    assert data["stat_data"] == {"pair": 2}


@given(VALUES, st.booleans())
def test_json_is_read_as_json(value, ascii_only):
    assert parse_value(json.dumps(value, ensure_ascii=ascii_only)) == value


@settings(max_examples=300)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["set", "add", "insert", "remove"]),
            st.sampled_from(["", "fixed", "fixed.a", "open", "open[0]", "pair", "people", "deep"]),
            st.lists(VALUES.map(json.dumps) | st.text("{}[](),:'1a-*$ ", max_size=6), max_size=2),
        ),
        max_size=6,
    ),
    st.booleans(),
)
def test_any_commands_give_storable_data_and_leave_the_old_alone(calls, marked):
    data = start(book(MARKED))
    data = data if marked else {"stat_data": data["stat_data"]}
    before = deepcopy(data)
    reply = "\n".join(f"_.{verb}('{path}', {', '.join(rest)});" for verb, path, rest in calls)
    result = updated(data, reply, lambda fault: None)
    assert json.loads(json.dumps(result, allow_nan=False, ensure_ascii=False).encode()) == result
    assert data == before


@given(st.lists(st.text(), min_size=1, max_size=4), VALUES)
def test_what_is_set_at_a_path_is_found_there(keys, value):
    root = {}
    set_path(root, keys, value)
    assert has_path(root, keys) and get_path(root, keys) == value


def test_paths_are_spelt_as_in_lodash():
    assert split_path("a.好[0]['b.c'][d e].f") == ["a", "好", "0", "b.c", "d e", "f"]
    assert get_path({"a.b": 1}, "a.b") == 1
    assert get_path({"a": [1, 2]}, "a.length") == 2
    assert get_path({"a": [1]}, "a[1]", "none") == "none"


def test_a_real_cards_example_reply(samples):
    parts = samples / "community/card-parts"
    data = start(book((parts / "hamster-initvar.yaml").read_text("utf-8")))
    faults = []
    reply = (parts / "hamster-output-format.yaml").read_text("utf-8")
    values = updated(data, reply, faults.append)["stat_data"]
    assert values["pending_events"]["evt_6b"]["options"]["b"]["energy_delta"] == -10
    assert list(values["angels"]["xingxing"]["memory"]) == ["t6_sense"]
    assert len(faults) == 1 and "hamster_1" in faults[0]
