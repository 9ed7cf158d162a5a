import copy
import json

import pytest

from nagori.domain import lore
from nagori.domain.lore import Book, CharacterFilter, Condition, Entry, Logic, WorldSettings
from nagori.prompt.world.scan import WorldScene, explain, scan


def book(*entries, name="b"):
    keyed = [it | {"key": tuple(it.get("key", ()))} for it in entries]
    return Book(name, tuple(Entry(uid=uid, **fields) for uid, fields in enumerate(keyed)))


def scene(*chat, expand=lambda text: text.replace("{{char}}", "Mira"), **more):
    newest = [("Noor", text) for text in reversed(chat)]
    return WorldScene(lambda count: newest[:count], len(chat), expand, 8000, **more)


def fired(entries, where, **settings):
    activation = scan([("global", book(*entries))], WorldSettings(**settings), where)
    return [each.entry.uid for each in activation.fired]


def on(**fields):
    return {"constant": True} | fields


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [(0, "chat persona g9 c5 g1"), (1, "chat persona c5 g9 g1"), (2, "chat persona g9 g1 c5")],
)
def test_books_take_turns_by_reach_and_strategy(strategy, expected):
    shared = book(on(content="g1", order=1), on(content="g9", order=9))
    books = [
        ("global", shared),
        ("character", book(on(content="c5", order=5))),
        ("character", shared),
        ("persona", book(on(content="persona", order=2))),
        ("chat", book(on(content="chat", order=0))),
    ]
    activation = scan(books, WorldSettings(character_strategy=strategy), scene("hi"))
    assert " ".join(each.content for each in activation.fired) == expected


@pytest.mark.parametrize(
    ("key", "text", "options", "found"),
    [
        ("cat", "The CAT!", {}, True),
        ("cat", "cats", {}, False),
        ("cat", "cats and a cat", {}, True),
        ("cat", "cats", {"match_whole_words": False}, True),
        ("a cat", "banana cats", {}, True),
        ("cat", "Cat", {"case_sensitive": True}, False),
        ("港", "去港口", {}, True),
        ("港", "3港", {}, False),
        (" cat ", "cat", {}, True),
        ("{{char}}", "mira?", {}, True),
        ("", "anything", {}, False),
        ("/c.t/", "CAT", {}, False),
        ("/c.t/i", "CATS", {"case_sensitive": True}, True),
        ("/\\x01Noor: hi/", "hi", {}, True),
        ("/(/", "type /(/ here", {}, True),
        ("Noor", "hi", {}, True),
        ("cat", "cat", {"scan_depth": 0}, False),
        ("cat", "\ud83d cat", {}, True),
    ],
)
def test_a_key(key, text, options, found):
    assert bool(fired([{"key": [key]} | options], scene(text))) == found


def test_depth_names_and_card_fields_decide_what_is_read():
    entries = [
        {"key": ["old"]},
        {"key": ["old"], "scan_depth": 3},
        {"key": ["Noor"]},
        {"key": ["pier"]},
        {"key": ["pier"], "match_scenario": True},
    ]
    where = scene("old", "a", "b", fields={"scenario": "On a pier"})
    assert fired(entries, where, include_names=False) == [1, 4]


@pytest.mark.parametrize(
    ("text", "passing"),
    [
        ("k", {"NOT_ALL", "NONE"}),
        ("k a", {"ANY", "NOT_ALL"}),
        ("k a b", {"ANY", "ALL"}),
        ("a b", set()),
    ],
)
def test_secondary_logic(text, passing):
    entries = [{"key": "k", "keysecondary": ("a", "b"), "selective_logic": it} for it in Logic]
    assert {Logic(uid).name for uid in fired(entries, scene(text))} == passing


def test_recursion_follows_expanded_content_within_its_limits():
    entries = [
        {"key": "a", "content": "{{char}}"},
        {"key": ["Mira"], "content": "c"},
        {"key": "c", "content": "d", "prevent_recursion": True},
        {"key": "d"},
        {"key": "c", "exclude_recursion": True},
        {"key": "c", "scan_depth": 0},
    ]
    assert fired(entries, scene("a")) == [0, 1, 2]
    assert fired(entries, scene("a"), max_recursion_steps=2) == [0, 1]
    assert fired(entries, scene("a"), recursive=False) == [0]


def test_the_lowest_recursion_level_needs_a_start_and_higher_ones_make_their_own():
    first, second = on(delay_until_recursion=True), on(delay_until_recursion=2)
    assert fired([first], scene("a")) == []
    assert fired([second, first, on(content="x")], scene("a")) == [2, 1, 0]
    assert fired([second, first], scene("a")) == [0, 1]


def test_a_minimum_of_activations_deepens_the_scan_only_as_far_as_needed():
    entries, chat = [{"key": it} for it in "abc"], scene("c", "b", "-", "a", "-", "-")
    assert fired(entries, chat, min_activations=2) == [0, 1]
    assert fired(entries, chat, min_activations=2, min_activations_depth_max=3) == [0]
    assert fired(entries, scene("a", *["-"] * 5000), min_activations=1) == []


def test_groups_keep_one_entry():
    preferred = [
        on(group="g", order=9),
        *(on(group="g", group_override=True, order=n) for n in (1, 2)),
    ]
    assert fired(preferred, scene("a")) == [2]
    later = [on(group="g", content="b"), {"key": "b", "group": "g", "group_override": True}]
    assert fired(later, scene("a")) == [0]
    scored = [{"key": "a", "group": "g", "group_override": True}, {"key": "ab", "group": "x, g"}]
    assert fired(scored, scene("a b"), use_group_scoring=True) == [1]


def test_chance_follows_the_seed_and_the_weights():
    entries = [
        on(group="g", group_weight=10),
        on(group="g", group_weight=90),
        on(probability=30, content="x"),
    ]
    runs = [fired(entries, scene("a", seed=str(seed))) for seed in range(400)]
    assert runs == [fired(entries, scene("a", seed=str(seed))) for seed in range(400)]
    assert all((0 in run) != (1 in run) for run in runs)
    assert 20 < sum(0 in run for run in runs) < 60
    assert 90 < sum(2 in run for run in runs) < 150
    assert fired([on(probability=0), on(probability=0, use_probability=False)], scene("a")) == [1]


def test_the_budget_drops_the_rest_unexpanded_and_ends_recursion():
    entries = [
        on(content="z"),
        on(content="long " * 99),
        on(content="late"),
        on(content="free", ignore_budget=True),
        {"key": "z", "ignore_budget": True},
    ]
    expanded = []
    where = scene("a", expand=lambda text: expanded.append(text[:4]) or text)
    assert fired(entries, where, budget_cap=50) == [0, 3]
    assert expanded == ["z", "long", "free"]


def over_turns(entry, texts):
    books, timers, pattern = [("global", book(entry))], {}, ""
    for length in range(1, len(texts) + 1):
        before = copy.deepcopy(timers)
        activation = scan(books, WorldSettings(depth=1), scene(*texts[:length], timers=timers))
        assert timers == before
        timers = json.loads(json.dumps(activation.timers))
        pattern += "#" if activation.fired else "."
    return pattern


@pytest.mark.parametrize(
    ("options", "texts", "pattern"),
    [
        ({"sticky": 3}, "a----", "###.."),
        ({"cooldown": 3}, "aaaaa", "#..#."),
        ({"sticky": 2, "cooldown": 2}, "aaaaaaa", "##..##."),
        ({"delay": 3}, "aaaa", "..##"),
    ],
)
def test_timers(options, texts, pattern):
    assert over_turns({"key": "a"} | options, texts) == pattern


def test_a_timer_needs_a_longer_chat_and_an_unedited_entry():
    entry = {"key": "a", "sticky": 9, "group": "g", "scan_depth": 1}
    timers = scan([("global", book(entry))], WorldSettings(), scene("a")).timers
    rival = on(group="g", group_override=True)
    assert fired([entry, rival], scene("a", "-", timers=timers)) == [0]
    assert fired([entry], scene("-", timers=timers)) == []
    assert fired([entry | {"content": "new"}], scene("a", "-", timers=timers)) == []


def test_imported_timers_hold_and_damaged_ones_are_passed_over():
    timers = {"sticky": {"b.0": {"hash": 8812, "start": 0, "end": 5}, "b.1": "?"}, "cooldown": 3}
    assert fired([{"sticky": 5}] * 2, scene("-", timers=timers)) == [0]


def test_filters():
    entries = [
        on(triggers=("continue",)),
        on(triggers=("normal",)),
        on(character_filter=CharacterFilter(names=("Mira",))),
        on(character_filter=CharacterFilter(names=("Mira",), is_exclude=True)),
        on(character_filter=CharacterFilter(tags=("elf",))),
        on(character_filter=CharacterFilter(tags=("elf",), is_exclude=True)),
        on(disable=True),
    ]
    assert fired(entries, scene("a", character="Mira", tags=["pilot"])) == [1, 2, 5]


@pytest.mark.parametrize(
    ("content", "constant", "expected"),
    [
        ("@@activate\r\ntext", False, ["text"]),
        ("@@dont_activate\ntext", True, []),
        ("@@depth 2\n@@@activate\ntext\n@@more", False, ["text\n@@more"]),
        ("@@@activate\ntext", False, []),
    ],
)
def test_decorators(content, constant, expected):
    books = [("global", book({"content": content, "constant": constant}))]
    assert [it.content for it in scan(books, WorldSettings(), scene("a")).fired] == expected


@pytest.mark.parametrize(
    ("value", "operator", "wanted", "holds"),
    [
        ("10", ">", "9", True),
        (10, "=", "10.0", True),
        ([60, "How fond she is"], ">=", "60", True),
        ([60, "How fond she is"], "<", "60", False),
        (["calm", "Her mood"], "=", " calm", True),
        ("calm", "<=", "5", False),
        (True, "=", "true", True),
        ("Old Pier", "contains", "pier", True),
        (["sword", "shield"], "contains", "shield", True),
        ({"sword": 1}, "lacks", "sword", False),
        (None, "!=", "1", True),
        (None, "<", "1", False),
        (None, "unset", "", True),
        (0, "set", "", True),
        ("Mira", "=", "{{char}}", True),
    ],
)
def test_a_comparison(value, operator, wanted, holds):
    entry = {"condition": Condition(tests=(lore.Test("v", operator, wanted),))}
    assert bool(fired([entry], scene("a", lookup={"v": value}.get))) == holds


def test_conditions_combine_with_each_other_and_with_keys():
    yes, no = lore.Test("v", "set"), lore.Test("v", "unset")
    entries = [
        {"condition": Condition("all", (yes, no))},
        {"condition": Condition("any", (no, yes))},
        {"condition": Condition("all", (yes,)), "key": "a"},
        {"condition": Condition("all", (yes,)), "key": "b"},
        {"condition": Condition("all", (no,)), "key": "a"},
    ]
    assert fired(entries, scene("a", lookup={"v": 1}.get)) == [1, 2]


def test_every_entry_has_its_reason():
    entries = book(
        {"key": ["cat"], "content": "dog", "comment": "Cats"},
        {"key": ["dog"]},
        {"key": ["eel"]},
        {"key": ["cat"], "keysecondary": ("eel",)},
        {"condition": Condition(tests=(lore.Test("trust", ">", "5"),))},
    )
    where = scene("cat", lookup={"trust": [2, "How far"]}.get)
    activation, missed = explain([("global", entries)], WorldSettings(), where)
    assert [each.why for each in (*activation.fired, *missed)] == [
        "“cat” is in the last message",
        "“dog” is in the entry “Cats”",
        "No key was found",
        "“cat” was found, but no secondary key",
        "Waits until trust is above 5; it is now 2",
    ]
    assert [each.near for each in missed] == [False, True, True]


def test_a_runaway_key_is_named_once_and_the_rest_still_fire():
    faults = []
    entries = [{"key": ["/(q|qq)+\\1$/"], "comment": "Slow"}, on(content="x")]
    assert fired(entries, scene("q" * 80 + "!", on_fault=faults.append)) == [1]
    assert len(faults) == 1
    assert "Slow" in faults[0]
