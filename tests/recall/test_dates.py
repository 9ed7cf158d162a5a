from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nagori.recall.dates import MOST_DATES, find_dates
from nagori.recall.words import fold

TODAY = date(2025, 6, 12)
"""A Thursday."""

NAMED = """
2023-05-07: 7 May 2023|May 7th, 2023|the 7th of May, 2023|2023/5/7
2023-05-07: 07.05.2023|在２０２３年五月七号那天
2024-12-25: Dec. 25|12/25/2024|十二月二十五日|at Christmas|last Christmas|去年圣诞节|クリスマスに
2024-12-31: on New Year's Eve|跨年夜那天|去年の大晦日
2024-02-29: 29 February
2024-05-05: 5 May last year|去年5月5日|昨年の5月5日
2025-06-11: yesterday|last night|昨天|昨日は|last Wednesday|on Wednesday|周三|水曜日に|水曜は
2025-06-10: the day before yesterday|前天|一昨日|two days ago
2025-06-09: three days ago|三天前|3日前|on Monday|这周一|what did I say I will do on Monday?
2025-06-04: 上周三|上個禮拜三|先週の水曜日|Wednesday last week
2025-05-23: 二十天前|20 days ago
2025-05-05: the 5th of last month|上个月5号|先月の5日
2025-06-06: the Friday before 9 June|3 days before June 9|6月9日前三天
2025-06-12: What did I say this morning?|我今天说了什么|今朝何を話したっけ
2025-06-02 2025-06-08: last week|上周|先週|the week before 9 June|6月9日の前の週|the week of 4 June
2025-05-26 2025-06-01: 上上周|先々週|two weeks ago|the week before last|两个星期前|2週間前
2025-05-19 2025-06-08: a couple of weeks ago|前两周
2025-06-05 2025-06-11: a few days ago|the other day|前几天|幾天前|先日|数日前
2025-06-07 2025-06-08: last weekend|over the weekend|上周末|先週末
2025-06-09 2025-06-12: what did we talk about this week|还记得这周吗|what happened since Monday
2025-05-29 2025-06-12: what did I do in the past two weeks|最近两周我做了什么
2025-05-01 2025-05-31: last month|in May|last May|上个月|先月|5月|今年五月份
2025-04-01 2025-04-30: two months ago|两个月前|2ヶ月前
2024-10-01 2024-10-31: in October|Oct 2024|October last year|去年十月
2024-06-01 2024-06-30: last June
2025-05-01 2025-05-10: early May|5月上旬|五月初|the beginning of last month
2025-05-11 2025-05-20: mid-May|5月中旬
2025-05-21 2025-05-31: end of last month|late May|上个月底|先月末|5月下旬
2023-08-01 2023-08-07: the first week of August 2023|2023年8月第一周|2023年8月の第1週
2023-08-25 2023-08-31: the last week of August 2023|last week of August 2023|2023年8月最后一周
2023-08-12 2023-08-13: the second weekend of August 2023
2025-05-01 2025-05-05: between 1 and 5 May|May 1-5|from May 1 to May 5
2025-05-01 2025-05-05: 5月1日到5日|5月1日から5月5日まで
2023-08-11 2023-09-15: between August 11 and September 15 2023|2023年8月11日至9月15日
2025-03-01 2025-05-31: last spring|this spring|in the spring|今年春天|この春
2024-03-01 2024-05-31: 去年春天|spring last year
2024-06-01 2024-08-31: last summer|去年の夏
2023-06-01 2023-08-31: summer 2023|the summer of 2023|2023年夏天
2024-12-01 2025-02-28: last winter|去年冬天
2024-01-01 2024-12-31: last year|去年|昨年|during 2024|2024年
2023-01-01 2023-12-31: 2年前|two years ago|前年|一昨年
2024-01-01 2024-07-01: the first half of 2024|去年上半年
"""
UNNAMED = """
May I?|in June's car|I told May|this may be wrong|these 2 may work|30 February|2048 tiles|三个月
next week|next May|next Friday|tomorrow|in two days|this autumn|in 2030
下周三|明年5月|来週の水曜日
See you on Monday|I'm flying on 3 July|我周一要去上海|I always swim on Friday
每年5月|毎週水曜日
one day|good morning|good night|一天|有一天|Merry Christmas|圣诞快乐
I might fall|a spring in my step
I'm tired today|How was your day today?|busy this week
今天好累|你今天怎么样|今日は疲れた|今年も頑張る
晚上月亮很圆|目前天气不错|过去年轻的时候|马上周末了|the last day of school|日本語
"""


def spans(text, today=TODAY):
    days, _rest = find_dates(fold(text), today)
    return [tuple(date.fromordinal(day).isoformat() for day in span) for span in days]


@pytest.mark.parametrize("line", NAMED.strip().splitlines(), ids=lambda line: line.split(":")[0])
def test_days_are_understood_however_they_are_named(line):
    days, phrases = line.split(": ")
    meant = [(days.split()[0], days.split()[-1])]
    assert {it: spans(it) for it in phrases.split("|") if spans(it) != meant} == {}


def test_plans_idioms_and_small_talk_name_no_past_day():
    phrases = UNNAMED.strip().replace("\n", "|").split("|")
    assert {it: spans(it) for it in phrases if spans(it)} == {}


def test_the_date_leaves_the_text_but_a_holiday_is_also_a_topic():
    assert find_dates("the ferry in early may", TODAY)[1].split() == ["the", "ferry", "in"]
    assert find_dates("gifts at christmas", TODAY)[1] == "gifts at christmas"


def test_two_dates_are_no_range_without_a_word_that_joins_them():
    assert spans("on 1 May and 5 June") == [("2025-05-01",) * 2, ("2025-06-05",) * 2]


PIECES = sorted(
    {word for line in (NAMED + UNNAMED).splitlines() for word in line.replace("|", " ").split()}
    | {"999", "0", "years ago", "months before", "since", "年前", "第九周", "以来", "to"}
)


@given(st.lists(st.sampled_from(PIECES), max_size=8), st.sampled_from(["", " "]), st.dates())
def test_any_text_on_any_day_gives_a_few_ordered_spans_of_the_past(pieces, space, today):
    days, _rest = find_dates(fold(space.join(pieces)), today)
    assert len(days) <= MOST_DATES
    assert all(first <= last <= today.toordinal() for first, last in days)


@given(st.dates(date(1990, 1, 1), date(2090, 1, 1)), st.integers(1, 360))
def test_the_three_languages_agree_on_any_day(today, ago):
    day = today - timedelta(ago)
    texts = [f"{ago} days ago", f"{ago}天前", f"{day.month}月{day.day}日", f"on {day.day} {day:%B}"]
    assert [spans(text, today) for text in texts] == [[(day.isoformat(),) * 2]] * len(texts)


@pytest.mark.parametrize(
    "text", ["what did I do thıs week?", "on Frıday last week", "sıx days ago"]
)
def test_english_typed_on_a_turkish_keyboard_names_the_same_days(text):
    assert find_dates(fold(text), TODAY)[0] == find_dates(fold(text.replace("ı", "i")), TODAY)[0]
