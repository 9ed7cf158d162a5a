import random
from datetime import date
from pathlib import PurePath

import pytest

from nagori.domain.diary import Entry, is_anniversary
from nagori.formats.diary.days import find_day, order_among
from nagori.formats.diary.notes import read_notes
from nagori.memory.passages import LONGEST_PASSAGE, passages_of

DAY, SAVED = date(2024, 3, 25), date(2020, 1, 1)
SPELLINGS = """2024-03-25|2024_3_25|2024.03.25|20240325|202403252130 walk|2024-03-25T23:30:00+09:00
March 25, 2024|Monday, Mar. 25th 2024|25 March 2024|25th of March, 2024|25.03.2024|3/25/2024
2024年3月25日（月）|２０２４年３月２５日|二〇二四年三月二十五日|2024年三月廿五号|令和6年3月25日
民國113年3月25日|日记2024-03-25|2024/03-March/25|2024年/3月/25日"""


def read(text, name="walk.md"):
    notes = read_notes(text.encode(), PurePath(name), SAVED)
    return [(note.day, note.dated_by, note.title, note.text) for note in notes]


@pytest.mark.parametrize("spelled", SPELLINGS.replace("\n", "|").split("|"))
def test_a_day_is_found_however_it_is_spelled(spelled):
    assert find_day(spelled).day == DAY


@pytest.mark.parametrize(
    "text", ["01-02-2024", "2023-02-29", "Marching 5 2024", "a20240325f", "v2"]
)
def test_no_day_is_guessed(text):
    assert find_day(text) is None


def test_other_names_settle_which_comes_first():
    assert find_day("01-02-2024", order_among(["25-03-2024"])).day == date(2024, 2, 1)
    assert find_day("01-02-2024", order_among(["03-25-2024"])).day == date(2024, 1, 2)
    assert order_among(["25-03-2024", "03-25-2024"]) == ""


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "a.md",
            '\ufeff---\r\nDate: "2024-03-25"\r\ntitle: Up\r\n---\r\nHi',
            (DAY, "properties", "Up"),
        ),
        ("2024-03-25 Monday.md", "---\ncreated: 2024-04-01\n---\nHi", (DAY, "name", "")),
        ("2024-03-25 Up.md", "---\ndate: <% tp.date.now() %>\n---\nHi", (DAY, "name", "Up")),
        ("2024-03-25.md", "# 2024-03-25\nHi", (DAY, "name", "")),
        ("2024/03/25.md", "# Up\n\n[[Greeting|Hi]] ![[me.png]] ![](a.png)", (DAY, "path", "Up")),
        ("2024/3月25日.txt", "Hi", (DAY, "path", "")),
        ("a.txt", "2024年3月25日 星期一 晴\nHi", (DAY, "heading", "晴")),
        ("Up.md", "Hi", (SAVED, "file", "Up")),
    ],
)
def test_a_note_says_where_its_date_came_from(name, text, expected):
    assert read(text, name) == [(*expected, "Hi")]


def test_a_file_of_many_days_is_parted_at_its_dates_only():
    text = (
        "# 2024\n## March 25\nA.\n\nWe met on 2019-05-01.\n```\n# 2020-01-02\n```\n## March 26\nB."
    )
    first, second = read(text, "2024.md")
    assert (first[0], first[3]) == (DAY, "A.\n\nWe met on 2019-05-01.\n```\n# 2020-01-02\n```")
    assert second == (date(2024, 3, 26), "heading", "", "B.")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("2024年日记.txt", "3月25日 晴\nA.\n\n4月1日 雨\nB."),
        ("2024.txt", "March 25\nA.\n\n1 April\nB."),
        ("日记.txt", "2024年3月25日 星期一 晴\nA.\n2024年4月1日 星期一 雨\nB."),
        ("log.txt", "2024-03-25: A.\n2024-04-01 - B."),
        ("log.txt", "[2024-03-25 09:00] A.\n\n[2024-04-01 10:00 PM] B."),
        ("log.md", "## 25/03/2024\nA.\n\n## 01/04/2024\nB."),
    ],
)
def test_a_diary_kept_in_one_file(name, text):
    assert [(it[0], it[3]) for it in read(text, name)] == [(DAY, "A."), (date(2024, 4, 1), "B.")]


@pytest.mark.parametrize("line", ["## 3.5 km", "May 5 was fun", "2024-04-01: dentist"])
def test_what_only_looks_like_a_days_start_stays_in_the_text(line):
    assert read(f"A.\n\n{line}\nB.", "2024.md") == [(SAVED, "file", "2024", f"A.\n\n{line}\nB.")]


def test_notions_date_is_no_title():
    text = "# Up\n\nCreated: March 25, 2024 10:00 PM\n\nHi"
    assert read(text) == [(DAY, "heading", "Up", "Hi")]


def test_day_ones_text_export():
    one = "\tDate:\tMarch {} at 9:30:00 PM GMT+1\n\tWeather:\t9°C Rain\n\nWet.\n\n"
    notes = read(one.format("25, 2024") + one.format("26, 2024"), "Journal.txt")
    assert notes[0] == (DAY, "heading", "", "Weather: 9°C Rain\n\nWet.")
    assert len(notes) == 2


def test_the_leap_day_comes_back_every_year_and_only_once():
    for year, expected in ((2025, 28), (2028, 29)):
        days = [date.fromordinal(date(year, 1, 1).toordinal() + it) for it in range(365)]
        found = [it for it in days if is_anniversary(date(2024, 2, 29), it)]
        assert found == [date(year, 2, expected)]
    assert is_anniversary(date(2027, 2, 28), date(2028, 2, 29))
    assert not is_anniversary(date(2024, 2, 28), date(2028, 2, 29))
    assert not is_anniversary(DAY, DAY)


def test_passages_are_short_and_lose_nothing():
    chance = random.Random(7)
    for _round in range(40):
        signs = chance.choices([" ", ". ", "。", "\n", "", "\n\n"], k=2)
        text = "".join(f"字{chr(0x4E00 + it)}{chance.choice(signs)}" for it in range(600))
        passages = [it.text for it in passages_of(Entry(day=DAY, text=text))]
        assert max(map(len, passages)) <= LONGEST_PASSAGE + 3
        assert "".join("".join(passages).split()) == "".join(text.split())
