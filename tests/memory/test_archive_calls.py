from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nagori.domain.memory import Add, Item, Trash
from nagori.memory import places, searching
from nagori.memory.files import archive_calls, paths
from nagori.memory.fold import Fold
from nagori.memory.proposals import proposals_in, steps_for
from nagori.memory.searching import answer_searches, searches_in
from nagori.memory.state import Memory
from tests.support.projection import files_of

DAY = date(2026, 3, 2)
EMPTY = Memory(Fold())


def fact(text, place=places.FOREVER, day=DAY, **fields):
    return Add(Item(place=place, day=day, text=text, **fields))


def replied(text, memory=EMPTY, seed="reply"):
    steps, refused = steps_for(proposals_in(text), memory, seed, DAY)
    return memory.after(*steps), [each.cause for each in refused]


def archived(calls, memory=EMPTY, seed="reply"):
    return replied(f"<memoryArchive>\n<!--\n{calls}\n-->\n</memoryArchive>", memory, seed)


def said(memory, place):
    return [item.words for item in memory.at(place)]


def search(calls, memory, room=50_000):
    return answer_searches(searches_in(f"<memorySearch>{calls}</memorySearch>"), memory, room)


@pytest.mark.parametrize(
    "entry",
    [
        '{"event": "it\'s Sam\'s, at 20:30"}',
        "{event: 'it's Sam's, at 20:30', weight: 1,}",
        "'it\\'s Sam\\'s, at 20:30'",
    ],
)
def test_apostrophes_and_remarks_cost_nothing(entry):
    memory, refused = archived(f'append_to_file("hot/forever.json", [{entry}]); // so\'s this')
    assert (said(memory, places.FOREVER), refused) == (["it's Sam's, at 20:30"], [])


def test_json_in_quotes_or_doubled_braces_is_read():
    memory, refused = archived(
        'createFile("warm/2026/03/01_summary.json", \'{"summary": "one"}\')\n'
        'createFile("warm/2026/03/02_summary.json", {{ "summary": "two" }})'
    )
    assert ([item.text for item in memory.days.values()], refused) == (["one", "two"], [])


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_appending_and_moving_the_same_entry_leaves_the_original_once(order):
    before = EMPTY.after(old := fact("the fern"), fact("the map"))
    calls = (
        f'appendToFile("{places.RETIRED_FOREVER}", [{{event: "The fern"}}])',
        f'moveEntries("hot/forever.json", [0], "{places.RETIRED_FOREVER}")',
    )
    memory, _refused = archived("\n".join(calls[at] for at in order), before)
    assert [item.id for item in memory.at(places.RETIRED_FOREVER)] == [old.item.id]
    assert len(memory.items) == 2


def test_entry_numbers_do_not_shift_within_a_reply():
    before = EMPTY.after(*map(fact, "abc"))
    moves = (f'moveEntries("hot/forever.json", [{at}], "warm/old.json")' for at in (0, 1))
    memory, _refused = archived("\n".join(moves), before)
    assert (said(memory, places.FOREVER), said(memory, "warm/old.json")) == (["c"], ["a", "b"])


@pytest.mark.parametrize(
    "call",
    [
        'createFile("hot/forever.json", {entries: []})',
        'updateFile("hot/forever.json", {entries: []})',
        'deleteFile("hot/forever.json")',
    ],
)
def test_what_a_model_overwrites_is_in_the_trash_and_pins_stay(call):
    memory, _refused = archived(call, EMPTY.after(fact("plain"), fact("pin", pinned=True)))
    assert said(memory, places.FOREVER) == ["pin"]
    assert [item.text for item in memory.items.values() if item.trashed] == ["plain"]


def test_rewriting_a_file_keeps_the_entries_that_stay():
    before = EMPTY.after(kept := fact("the fern"))
    call = 'createFile("hot/forever.json", {entries: [{event: "the fern", weight: 3}, "new"]})'
    first, second = archived(call, before)[0].at(places.FOREVER)
    assert (first.id, first.weight, second.text) == (kept.item.id, 3, "new")


def test_a_summary_replaces_that_days_wherever_it_lies():
    memory, _refused = archived(
        'createFile("warm/2026/2/5_summary.json", {title: "A", summary: "first", tags: ["x"]})\n'
        'createFile("cold/2026/02/monthly_summary.json", {summary: "February"})\n'
        'moveEntries("warm/2026/02/", "cold/2026/02/")'
    )
    first = memory.days[date(2026, 2, 5)]
    memory, _refused = archived('createFile("warm/2026/02/05_summary.json", "second")', memory, "2")
    second = memory.days[date(2026, 2, 5)]
    assert (second.text, second.place) == ("second", "cold/2026/02/05_summary.json")
    assert memory.replaced_by == {first.id: second}
    [year] = files_of(memory)[paths.YEAR_INDEX]["years"]
    assert year["months"][0]["summary"] == memory.months[date(2026, 2, 1)].text == "February"


def test_an_index_takes_only_the_line_that_cannot_be_worked_out():
    months = '{months: [{year: 2026, month: 3, summary: "Spring", days_with_data: [9]}]}'
    before = EMPTY.after(fact("x", places.day_summary(DAY)))
    memory, _refused = archived(f'updateIndex("{paths.MONTH_INDEX}", {months})', before)
    [month] = files_of(memory)[paths.MONTH_INDEX]["months"]
    assert (month["summary"], month["days_with_data"]) == ("Spring", [2])


def test_the_tags_run_in_their_order_and_a_cleared_row_is_filed_once():
    text = """<memoryNote type="issue">Ask about Friday</memoryNote><memoryArchive>
    createFile("warm/2026/03/02_details/chunk_1.json", {entries: [{event: "sailed"}]})
    clearTable(4)</memoryArchive><memoryNote>Ask about Friday</memoryNote>
    <tableEdit>insertRow(4, {0: "Sam", 1: "sailed"}) insertRow(4, {1: "ate"})</tableEdit>"""
    memory, refused = replied(text)
    assert not refused
    assert not memory.rows(places.EVENTS)
    assert sorted(item.words for item in memory.under("warm/")) == ["Sam · sailed", "ate"]
    assert [(it.text, it.extra) for it in memory.at(places.NOTES)] == [
        ("Ask about Friday", {"type": "issue"})
    ]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        *(
            (f'createFile("{path}", ["x"])', archive_calls.BAD_PATH)
            for path in ("../x.json", "hot/../../x", "C:/x.json", "/var/x.json", "hot/nul.json")
        ),
        ('appendToFile("tables/events", ["x"])', archive_calls.BAD_PATH),
        ('createFile("tables.json", {})', archive_calls.NOT_THAT_FILE),
        ('createFile("_config.json", {enabled: false})', archive_calls.NOT_THAT_FILE),
        ('createFile("warm/YYYY/MM/DD_summary.json", "x")', archive_calls.BAD_DAY),
        ('createFile("warm/2026/02/30_summary.json", "x")', archive_calls.BAD_DAY),
        ('moveEntries("hot/forever.json", [0, 7], "warm/x.json")', archive_calls.NO_ENTRY),
        ('moveEntries("tables/", "cold/")', archive_calls.NO_FILE),
        ('deleteFile("hot/none.json")', archive_calls.NO_FILE),
        (f'createFile("hot/forever.json", ["{"x" * 10_001}"])', archive_calls.TOO_MUCH),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_call_is_refused_alone(call, cause):
    before = EMPTY.after(fact("old"))
    memory, refused = archived(f'{call}\nappendToFile("hot/forever.json", ["new"])', before)
    assert (refused, [it.text for it in memory.at(places.FOREVER)]) == ([cause], ["old", "new"])
    assert len(memory.items) == 2


PATHS = st.sampled_from(
    [
        *(places.FOREVER, places.APPOINTMENTS, places.day_summary(DAY), paths.MONTH_INDEX),
        *("warm/2026/03/", "cold/2026/03", "hot", "warm/a.json", "tables/events", "", "..", "4"),
    ]
).map(repr)
CONTENTS = st.sampled_from(
    [
        *("[0]", "[0, 1, 0]", "['a', 'z']", "{summary: 's'}", "{entries: 3}", "[[], {}, null]"),
        *(
            "{task: 'a', date: 0, weight: 1e999}",
            "{months: [{year: 2026, month: 3, summary: 'm'}]}",
        ),
    ]
)
CALLS = st.tuples(
    st.sampled_from(archive_calls._CALLS), PATHS, st.lists(PATHS | CONTENTS, max_size=2)
)


@given(st.lists(CALLS, min_size=5, max_size=30))
def test_no_calls_erase_anything_or_leave_the_memory(calls):
    before = EMPTY.after(fact("a"), fact("b"), fact("s", places.day_summary(DAY)))
    text = "\n".join(f"{name}({', '.join([path, *rest])})" for name, path, rest in calls)
    memory, _refused = archived(text, before)
    assert all(memory.items[id].text == item.text for id, item in before.items.items())
    assert memory.by_place.keys() <= files_of(memory).keys()


def test_search_ranks_every_entry_however_old_or_big_its_file():
    filler = [fact(f"Tea number {n}, " + "and a long story " * 40) for n in range(1000)]
    memory = EMPTY.after(*filler, fact("Oolong tea"), gone := fact("Oolong tea, no more"))
    memory = memory.after(Trash(gone.item.id))
    for call in (
        'searchKeyword("tea")',
        'searchRegex("t.a")',
        'search_keyword("coffee|TEA", "hot")',
    ):
        _call, count, best, *rest = search(call, memory).splitlines()
        assert count.startswith("1001 found")
        assert (best, len(rest)) == ("hot/forever.json [1000] (2026-03-02): Oolong tea", 29)
    assert "Nothing matches" in search('searchKeyword("tea", "warm")', memory)


def test_search_takes_all_the_words_and_else_any():
    memory = EMPTY.after(fact("Sam sailed home"), fact("Sam ate"), fact("山姆对花生过敏"))
    assert "1 found" in search('searchKeyword("sam sailing")', memory)
    assert "2 found" in search('searchKeyword("sam zebra")', memory)
    assert "山姆对花生过敏" in search('searchKeyword("花生酱过敏吗")', memory)


def test_files_are_read_and_listed_within_the_room_given():
    memory = EMPTY.after(fact("x" * 9000), fact("Lisbon", "cold/2026/03/02_summary.json"))
    calls = 'readFile("hot/forever.json")\nread_file("warm/2026/03/02_summary.json")\n'
    answer = search(
        calls + 'listDir("cold/2026")\ngetStats()\nreadFile("../card.json")', memory, 2000
    )
    assert 1900 < len(answer) <= 2000
    parts = ('"summary":"Lisbon"', "03/ (1 entries)", "cold: 1 files", archive_calls.BAD_PATH)
    assert all(part in answer for part in parts)


def test_a_bad_pattern_costs_only_its_own_call(monkeypatch):
    monkeypatch.setattr(searching, "REGEX_SECONDS", 0.05)
    patterns = ("(", "(a{999}){999}", "(a|aa)+$")
    calls = "".join(f'searchRegex("{each}")\n' for each in patterns) + 'searchKeyword("aaa")'
    answer = search(calls, EMPTY.after(fact("a" * 80 + "!")))
    assert all(part in answer for part in ("not valid", "too big", "too long", "1 found"))
