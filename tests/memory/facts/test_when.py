from datetime import date

import pytest

from nagori.memory.facts.when import with_dates

WEDNESDAY = date(2024, 3, 6)


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("Sam fell yesterday", "Sam fell on 2024-03-05"),
        ("Yesterday Sam fell", "On 2024-03-05 Sam fell"),
        ("ill since the day before yesterday", "ill since 2024-03-04"),
        ("an exam tomorrow morning", "an exam on 2024-03-07"),
        ("met Bo last Friday", "met Bo on 2024-03-01"),
        ("met Bo last Wednesday", "met Bo on 2024-02-28"),
        ("flies on Monday", "flies on 2024-03-11"),
        ("flies on Friday next week", "flies on 2024-03-15"),
        ("flies next week", "flies in the week of 2024-03-11"),
        ("camps this weekend", "camps on the weekend of 2024-03-09"),
        ("moved last month", "moved in 2024-02"),
        ("quit two years ago", "quit in 2022"),
        ("leaves in 3 days", "leaves on 2024-03-09"),
        ('saw "Yesterday" yesterday', 'saw "Yesterday" on 2024-03-05'),
        ("Sam's exam is tomorrow, like Bo's", "Sam's exam is on 2024-03-07, like Bo's"),
        ("Last Wednesday Sam fell", "On 2024-02-28 Sam fell"),
        ("后天去看《后天》", "2024年3月8日去看《后天》"),
        ("昨天摔了一跤", "2024年3月5日摔了一跤"),
        ("上周五见了老王", "2024年3月1日见了老王"),
        ("下個禮拜天出發", "2024年3月17日出發"),
        ("下周结婚", "2024年3月11日那周结婚"),
        ("大后天考试", "2024年3月9日考试"),
        ("三天前搬家", "2024年3月3日搬家"),
        ("昨日転んだ", "2024年3月5日転んだ"),
        ("一昨日転んだ", "2024年3月4日転んだ"),
        ("先週の金曜日に会った", "2024年3月1日に会った"),
        ("来週引っ越す", "2024年3月11日の週引っ越す"),
        ("来月から働く", "2024年4月から働く"),
    ],
)
def test_a_word_for_a_day_becomes_its_date(said, kept):
    assert with_dates(said, WEDNESDAY) == kept


def test_a_weekday_in_the_past_is_the_latest_one():
    assert with_dates("ran on Sunday", WEDNESDAY, is_past=True) == "ran on 2024-03-03"


@pytest.mark.parametrize(
    "text",
    [
        "swims on Fridays",
        "always swims on Friday",
        "built it in two days",
        "spent the last week of May there",
        "loves the song Yesterday",
        "每周五游泳",
        "一周三次健身",
        "3月5日前交稿",
        "2020年后没回过家",
        "毎週金曜日に泳ぐ",
        "明日香は友達",
        "最喜欢的歌是《明天会更好》",
        "我最爱的电影是《后天》",
        "我最爱的电影是后天",
        "每天刷今日头条",
        "在玩明日方舟",
        "「明日の記憶」という映画が好き",
        "明日の記憶という映画が好き",
        'hums "Yesterday" a lot',
        "hums 'yesterday' a lot",
        "Yesterday is Sam's favourite song",
        "reads USA Today",
        "reads usa today",
        "The Day After Tomorrow scares Sam",
        "loves the Day after Tomorrow",
        "Tomorrow Never Dies bores Sam",
    ],
)
def test_what_names_no_one_day_is_left(text):
    assert with_dates(text, WEDNESDAY) == text


@pytest.mark.parametrize(
    ("said", "fact"),
    [("我看了《后天》", "Sam看了后天"), ("I watched Yesterday", "Sam watched Yesterday")],
)
async def test_a_title_gives_a_fact_no_date_even_if_the_model_drops_its_marks(noting, said, fact):
    assert await noting.known(await noting.say(said, f"[event] {fact}")) == [fact]
