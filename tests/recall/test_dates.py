from datetime import date

import pytest

from nagori.recall.dates import find_dates
from nagori.recall.words import fold

TODAY = date(2025, 6, 15)


def spans(text):
    days, _rest = find_dates(fold(text), TODAY)
    return [tuple(date.fromordinal(day).isoformat() for day in span) for span in days]


@pytest.mark.parametrize(
    ("day", "spellings"),
    [
        ("2023-05-07", ["7 May 2023", "May 7th, 2023", "the 7th of May, 2023", "2023/5/7"]),
        ("2023-05-07", ["07.05.2023", "2023年5月7日", "在２０２３年五月七号那天"]),
        ("2024-12-25", ["Dec. 25", "12/25/2024", "十二月二十五日"]),
        ("2024-02-29", ["29 February"]),
        ("2025-06-14", ["yesterday", "昨天", "昨日は"]),
        ("2025-06-13", ["the day before yesterday", "前天", "一昨日"]),
    ],
)
def test_a_day_is_understood_however_it_is_spelled(day, spellings):
    assert [spans(text) for text in spellings] == [[(day, day)]] * len(spellings)


def test_a_month_or_year_is_the_latest_that_has_begun():
    assert spans("in June") == spans("6月") == [("2025-06-01", "2025-06-30")]
    assert spans("in October") == spans("Oct 2024") == [("2024-10-01", "2024-10-31")]
    assert spans("during 2022") == spans("2022年") == [("2022-01-01", "2022-12-31")]


@pytest.mark.parametrize("text", ["May I?", "in June's car", "30 February", "2048 tiles", "三个月"])
def test_a_look_alike_is_no_date(text):
    assert spans(text) == []
