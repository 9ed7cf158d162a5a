import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nagori.domain import lore
from nagori.domain.lore import Entry
from nagori.formats.books import book_of, embedded_book, standalone, with_book
from tests.support.tavern import RISU_LORE, card, picture

BEES = {"key": ("bee", "hive"), "content": "Buzz.", "comment": "Bees", "order": 7}
NOVELAI = {
    "lorebookVersion": 4,
    "entries": [
        {
            "keys": ["bee", "hive"],
            "text": "Buzz.",
            "displayName": "Bees",
            "id": "6427-a",
            "contextConfig": {"budgetPriority": 7},
            "forceActivation": True,
        }
    ],
}
LISTED = {"keys": ["bee", "hive"], "content": "Buzz.", "comment": "Bees"}
RUNNER = {
    "name": "Bees",
    "content": "Buzz.",
    "enabled": False,
    "strategy": {"type": "selective", "keys": ["bee", "hive"]},
    "position": {"type": "at_depth", "role": "user", "depth": 1, "order": 7},
}
AGNAI = {"keywords": ["bee", "hive"], "entry": "Buzz.", "name": "Bees", "weight": 7}


def entries_of(document):
    return book_of("", document).entries


@pytest.mark.parametrize(
    ("content", "fields"),
    [
        ({"entries": {"0": BEES | {"key": ["bee", "", "hive", "bee"], "role": None}}}, {}),
        (NOVELAI, {"constant": True, "selective": False}),
        (picture(naidata=NOVELAI), {"constant": True, "selective": False}),
        ({"kind": "memory", "entries": [AGNAI]}, {"selective": False}),
        ({"type": "risu", "data": [RISU_LORE, {"mode": "folder"}]}, {"selective": False}),
        (
            {"spec": "lorebook_v3", "data": {"entries": [LISTED | {"insertion_order": "7"}]}},
            {"selective": False, "position": 1},
        ),
        ({"entries": [LISTED | {"insertionOrder": 7, "position": 0}]}, {"selective": False}),
        ({"entries": {"Bees": RUNNER}}, {"disable": True, "position": 4, "role": 1, "depth": 1}),
    ],
    ids=range(8),
)
def test_every_apps_book_gives_the_same_entry(read, content, fields):
    found = read(content)
    assert entries_of(found.document) == (Entry(uid=0, **BEES, **fields),)
    assert not found.document.keys() & {"lorebookVersion", "kind", "type", "spec"}
    assert read(found.document).document == found.document


def test_a_cards_entry_is_read_as_sillytavern_reads_it():
    extensions = {"position": 4, "depth": "2", "scan_depth": "", "exclude_recursion": True}
    listed = [
        {"id": 5, "content": "a", "position": "before_char", "probability": 30},
        {"id": 5, "keys": "x, /a,b/i", "enabled": False, "extensions": extensions},
    ]
    assert entries_of(embedded_book(card(character_book={"entries": listed}))) == (
        Entry(uid=5, content="a", selective=False),
        Entry(
            uid=6,
            key=("x", "/a,b/i"),
            disable=True,
            selective=False,
            position=4,
            depth=2,
            exclude_recursion=True,
        ),
    )
    assert embedded_book(card()) is None


def test_unknown_fields_of_a_cards_book_survive_an_edit():
    entry = {"keys": ["a"], "priority": 3, "use_regex": True, "extensions": {"weight": 2}}
    before = card(character_book={"token_budget": 9, "entries": [entry]})
    after = with_book(before, embedded_book(before))["data"]["character_book"]
    [kept] = after["entries"]
    assert (after["token_budget"], kept["priority"], kept["use_regex"]) == (9, 3, True)
    assert kept["extensions"]["weight"] == 2


def test_an_activation_mode_becomes_a_condition(read):
    config = {"columnName": "Mood", "matchType": "range", "rangeMin": 1, "rangeMax": 5}
    entry = {"uid": 0, "constant": True, "activationMode": "dynamic", "dynamicConfig": config}
    books = {"Moods": {"entries": {"0": entry}}, "Other": {"entries": {}}}
    moods, other = read({"worldbooks": books}).parts
    tests = (lore.Test(column="Mood", operator="between", value="1..5"),)
    assert entries_of(moods.document) == (Entry(uid=0, condition=lore.Condition("all", tests)),)
    assert (moods.name, other.name) == ("Moods", "Other")


NAMES = st.sampled_from(
    [
        *Entry.__struct_encode_fields__,
        *("keys", "id", "enabled", "extensions", "insertion_order", "text", "strategy", "type"),
        *("insertorder", "useRegex", "keywords", "activationMode", "scan_depth", "unknown"),
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 9) | st.just(1.5) | st.text("a,/1", max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=3,
)
LISTS = st.lists(st.dictionaries(NAMES, VALUES, max_size=8), max_size=3)


@given(LISTS, st.booleans())
def test_no_field_spoils_a_book_and_a_card_holds_it_without_loss(entries, is_embedded):
    stated = {"entries": entries}
    book = embedded_book(card(character_book=stated)) if is_embedded else standalone(stated)
    assert len(msgspec.convert(book["entries"], dict[str, Entry])) == len(entries)
    assert standalone(json.loads(json.dumps(book))) == book
    again = embedded_book(json.loads(json.dumps(with_book(card(), book))))
    assert entries_of(again) == entries_of(book)
    # A standalone entry's own copies of a card's fields give way to the live values.
    clashing = {"id", "keys", "enabled", "insertion_order", "extensions"}
    if all(clashing.isdisjoint(entry) for entry in book["entries"].values()):
        assert again == book


def test_a_condition_and_a_filter_travel_in_a_card():
    condition = {"mode": "any", "tests": [{"variable": "hp", "operator": "<", "value": "3"}]}
    entry = {"uid": 3, "condition": condition, "characterFilter": {"names": ["Mira"]}}
    [kept] = entries_of(embedded_book(with_book(card(), {"entries": {"3": entry}})))
    assert (kept.condition.tests[0].variable, kept.character_filter.names) == ("hp", ("Mira",))
