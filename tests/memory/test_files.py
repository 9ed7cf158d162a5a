import json
from collections import Counter
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nagori.domain.memory import Add, Edit, Item, Trash
from nagori.memory import places
from nagori.memory.files import paths
from nagori.memory.files.adopting import Adoption
from nagori.memory.files.edits import Reading
from nagori.memory.files.entries import is_undated
from nagori.memory.files.projection import paths_of
from nagori.memory.files.seals import sealed
from nagori.memory.files.values import Misshapen
from nagori.memory.fold import Fold
from nagori.memory.folder import spelled
from nagori.memory.state import Memory
from nagori.memory.table_edit import new_row
from tests.support.projection import files_of

DAY = date(2026, 3, 2)
EMPTY = Memory(Fold())
TABLES = paths.TABLES

WORDS = st.text("ab 猫'\"\\\n=", min_size=1, max_size=5).filter(str.strip)
DAYS = st.dates(date(2025, 12, 30), DAY)


@st.composite
def items(draw):
    day, table = draw(DAYS), draw(st.sampled_from(EMPTY.tables))
    if draw(st.booleans()):
        row = new_row(table, {key: draw(WORDS) for key in table.columns}, day)
        filed = (places.day_details(day, table.key), places.table_archive(table.key))
        place = draw(st.sampled_from([row.place, row.place, places.APPOINTMENTS, *filed]))
        return Item(id=row.id, place=place, day=day, table=row.table, cells=row.cells)
    loose = (places.FOREVER, places.PROFILE, places.NOTES, places.APPOINTMENTS)
    return Item(
        place=draw(st.sampled_from([*loose, places.about_user(day), places.day_summary(day)])),
        day=day,
        text=draw(WORDS),
        category="topic",
        weight=draw(st.sampled_from([1, 0.5, 2])),
        pinned=draw(st.booleans()),
        until=draw(st.none() | DAYS),
        last_recalled=draw(st.none() | DAYS),
        extra=draw(st.sampled_from([{}, {"mood": [1, {"a": None}]}, {"date": "Third Moon"}])),
    )


MEMORIES = st.lists(
    items(), max_size=12, unique_by=lambda it: it.place if paths.is_summary(it.place) else it.id
).map(lambda listed: EMPTY.after(*map(Add, listed)))


def on_disk(path, memory):
    return json.loads(spelled(sealed(path, memory)))


def steps_from(path, document, memory):
    return Reading(memory, memory.items.keys(), DAY).steps(path, document)


def taken(path, document, memory):
    after = memory.after(*steps_from(path, document, memory))
    assert not steps_from(path, document, after)
    return after


def with_rows(*rows):
    table = EMPTY.table("relations")
    cells = (dict(zip(table.columns, row, strict=False)) for row in rows)
    return EMPTY.after(*(Add(new_row(table, each, DAY)) for each in cells))


@given(MEMORIES)
def test_a_memorys_own_files_change_nothing_with_or_without_their_seals(memory):
    for path, plain in files_of(memory).items():
        assert steps_from(path, on_disk(path, memory), memory) == []
        assert steps_from(path, plain, memory) == []


@given(MEMORIES, st.data())
def test_an_edited_file_is_what_memory_then_shows(memory, data):
    for path in set(paths_of(memory)) - set(paths.INDEXES):
        document = on_disk(path, memory)
        for entries in lists_in(document):
            for entry in list(entries):
                if (
                    verb := data.draw(st.sampled_from(["keep", "alter", "drop", "copy"]))
                ) == "copy":
                    entries += [entry := entry.copy()] * (not paths.is_summary(path))
                if verb == "drop":
                    entries.remove(entry)
                elif verb != "keep":
                    field = 0 if path == TABLES else next(it for it in entry if it not in UNSAID)
                    entry[field] = data.draw(WORDS)
        assert shown(on_disk(path, taken(path, document, memory))) == shown(document)


UNSAID = ("date", "Date", "day", "_id", "_written")


def lists_in(document):
    if "tables" in document:
        return [table["rows"] for table in document["tables"]]
    return [document.get("entries", [document])]


def shown(document):
    def bare(entry):
        return entry if isinstance(entry, list) else entry | {"_id": "", "_written": ""}

    spelt = ([json.dumps(bare(it), sort_keys=True) for it in each] for each in lists_in(document))
    return list(map(Counter, spelt))


@given(MEMORIES)
def test_another_memory_adopts_the_files_whole_and_once(memory):
    files = {path: on_disk(path, memory) for path in paths_of(memory)}
    other = EMPTY.after(*Adoption(files, EMPTY, DAY).steps)
    assert files_of(other) == files_of(memory)
    assert Adoption(files, other, DAY).steps == Adoption(files, memory, DAY).steps == []


def test_a_file_that_lay_open_changes_only_what_its_editor_did():
    old, gone, edited = (Item(place=places.FOREVER, day=DAY, text=it) for it in ("a", "b", "c"))
    memory = EMPTY.after(*map(Add, (old, gone, edited)))
    document = on_disk(places.FOREVER, memory)
    newer = Add(Item(place=places.FOREVER, day=DAY, text="learned meanwhile"))
    memory = memory.after(newer, Trash(gone.id, "forgotten"), Edit(old.id, text="a, corrected"))
    document["entries"][2]["event"] = "c, by hand"
    document["entries"].append("typed")
    texts = [it.text for it in taken(places.FOREVER, document, memory).at(places.FOREVER)]
    assert texts == ["a, corrected", "c, by hand", "learned meanwhile", "typed"]


def test_an_edited_row_stays_the_same_row_when_its_neighbours_and_columns_change():
    memory = with_rows(["Ana", "sister"], ["Ben", "rival", "cold", "10"], ["Cy", "boss"])
    document = on_disk(TABLES, memory)
    table = document["tables"][2]
    table["columns"] = ["Name", "Age", "Relation", "Mood", "Affection"]
    table["rows"] = [["Ben", 30, "rival", "cold", 15], ["Dee"], "Eve", ["F", 1, 2, 3, 4, 5]]
    after = taken(TABLES, document, memory)
    assert after.rows("relations")[0].id == memory.rows("relations")[1].id
    assert after.table("relations").columns["attitude"] == "Mood"
    assert after.sheets[2].rows == (
        ("Ben", "30", "rival", "cold", "15"),
        ("Dee", "", "", "", ""),
        ("Eve", "", "", "", ""),
        ("F", "1", "2", "3", "4 · 5"),
    )
    assert sorted(it.words for it in after.items.values() if it.trashed) == [
        "Ana · sister",
        "Cy · boss",
    ]


def test_tables_are_added_and_removed_by_hand_but_the_required_ones_stay():
    memory = with_rows(["Ana"])
    document = on_disk(TABLES, memory)
    document["tables"][1:] = [{"id": 0, "name": "Pets", "columns": ["Pet"], "rows": [["Miso"]]}]
    after = taken(TABLES, document, memory)
    assert [it.name for it in after.tables] == ["Scene", "Pets", "Today's events", "Today's digest"]
    assert len({it.number for it in after.tables}) == 4
    assert [it.words for it in after.live.values()] == ["Miso"]


@pytest.mark.parametrize(
    ("path", "document"),
    [
        (TABLES, {}),
        (TABLES, {"tables": []}),
        (TABLES, {"tables": [{"name": "x", "columns": "a"}]}),
        (places.FOREVER, None),
        (places.FOREVER, {}),
        (places.FOREVER, {"entries": {}}),
        (places.FOREVER, {"note": "no list at all"}),
        (places.day_summary(DAY), {}),
        ("hot/forever-copy.json", on_disk(places.FOREVER, EMPTY)),
    ],
)
def test_json_of_the_wrong_shape_is_not_taken_for_empty(path, document):
    with pytest.raises(Misshapen):
        steps_from(path, document, EMPTY)


def test_no_two_memories_share_a_folder_and_none_leaves_its_place():
    universes = ["main", "Main", "ledger", "../x", "..", "con", "a/b", "a-b", "", "夏", "x" * 300]
    names = [paths.folder_of(it, who) for it in universes for who in ("owner", "group:../1")]
    assert len({name.casefold() for name in names} - {"ledger", "con"}) == len(names)
    assert all(name and len(name) < 50 and not set(name) & set("/\\.:") for name in names)
    assert (names[0], names[-4]) == ("main", "夏")


@pytest.mark.parametrize(
    ("written", "day"),
    [
        *(
            (it, 17)
            for it in ("2026年1月17日", "17.01.2026", "1/17/2026", "17 Jan 2026", 1768651200000)
        ),
        *((it, None) for it in ("01/02/2026", "January 2026", "Third Moon", "1423-01-17")),
    ],
)
def test_a_date_counts_if_it_is_plain_and_is_otherwise_kept_and_reported(written, day):
    adoption = Adoption({places.FOREVER: [{"event": "x", "date": written}]}, EMPTY, DAY)
    [item] = adoption.added
    assert (item.day, item.extra["date"]) == (date(2026, 1, day) if day else DAY, written)
    assert is_undated(item) == (not day)
    assert adoption.undated == ([] if day else [written])
