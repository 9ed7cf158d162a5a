import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nagori.domain.tags import MEMORY_TAGS, without_tags
from nagori.memory.fold import Fold
from nagori.memory.proposals import proposals_in, steps_for
from nagori.memory.state import Memory
from tests.support.minding import edit, insert

DAY = date(2026, 3, 2)


def after(*replies):
    memory, refused = Memory(Fold()), []
    for number, reply in enumerate(replies):
        steps, refused = steps_for(proposals_in(reply), memory, str(number), DAY)
        memory = memory.after(*steps)
    return memory, refused


def permanent(*replies):
    return [row[0] for row in after(*replies)[0].sheets[8].rows]


@pytest.mark.parametrize(
    ("reply", "stored"),
    [
        (edit("""insertRow(8, {0: "it's late"})"""), ["it's late"]),
        (edit('insertRow(8, {"0": "20:30"})'), ["20:30"]),
        (edit('insertRow(8, {0: "a"});', 'insertRow(8, {0: "b"}) // why'), ["a", "b"]),
        (edit("insertRow(8, {0: 'said \"hi\", then (left)'})"), ['said "hi", then (left)']),
        (
            edit("insert_row(8, {0: `ticks`})", "INSERTROW(8, {0: bare words})"),
            ["ticks", "bare words"],
        ),
        (edit("insertRow（8，{0：“全角”}）"), ["全角"]),
        (edit('insertRow(8, {0: "kept", 7: "no such column"})'), ["kept"]),
        (edit('updateRow(8, 5, {0: "becomes an insert"})'), ["becomes an insert"]),
        ("```\n<TABLEEDIT><!--\ninsertRow(8, {0: 72})\n--></tableedit>\n```", ["72"]),
        (edit(insert(8, "one")) + edit(insert(8, "two")), ["one", "two"]),
        ('<tableEdit>\ninsertRow(8, {0: "whole"})\ninsertRow(8, {0: "cut o', ["whole"]),
    ],
)
def test_calls_are_read_as_models_write_them(reply, stored):
    assert permanent(reply) == stored


def test_deletes_come_last_and_repeats_are_dropped():
    first = edit(*(insert(8, name) for name in "abcd"))
    second = edit(
        "deleteRow(8, 0)", "deleteRow(8, 0)", 'updateRow(8, 1, {0: "B"})', "deleteRow(8, 2)"
    )
    assert permanent(first, second) == ["B", "d"]


def test_archived_rows_leave_the_table_and_stay_in_memory():
    memory, _refused = after(edit(insert(8, "a"), insert(8, "b")), edit("archiveRows(8, 0)"))
    assert memory.sheets[8].rows == (("b", ""),)
    assert [item.words for item in memory.under("cold/")] == ["a"]


@pytest.mark.parametrize(
    "bad", ['insertRow(40, {0: "x"})', "deleteRow(8, 9)", "dropTable(8)", insert(8, "x" * 2001)]
)
def test_a_bad_call_is_refused_alone(bad):
    memory, refused = after(edit(insert(8, "before"), bad, insert(8, "after")))
    assert [row[0] for row in memory.sheets[8].rows] == ["before", "after"]
    assert [bad.startswith(each.call) for each in refused] == [True]


words = st.text(st.characters(exclude_categories=("Cs", "Cc"), exclude_characters="<"), min_size=1)


@given(words.filter(str.strip), st.booleans())
def test_any_quoted_value_is_stored_as_it_is(value, is_escaped):
    call = f"insertRow(8, {{0: {json.dumps(value, ensure_ascii=is_escaped)}}})"
    assert permanent(edit(call)) == [value.strip()]


@given(
    st.lists(st.sampled_from([*"(){}[]\"',:;08 \n", "insertRow", "updateRow", "deleteRow", "//"]))
)
def test_no_jumble_of_calls_raises_or_makes_a_ragged_row(parts):
    memory, _refused = after(edit(insert(8, "a")), edit("".join(parts)))
    assert all(len(row) == len(it.table.columns) for it in memory.sheets for row in it.rows)


@pytest.mark.parametrize("wrapped", ["{}", "```xml\n{}\n```"])
def test_no_part_of_a_block_shows_while_it_streams(wrapped):
    reply = "Good night.\n" + wrapped.format(edit(insert(8, "secret"), prose="").strip())
    for end in range(len(reply) + 1):
        shown = without_tags(reply[:end], MEMORY_TAGS, streaming=True)
        assert "Good night.".startswith(shown.strip())
