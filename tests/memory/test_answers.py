"""What a memory model says in place of its work, or around it."""

import json

import pytest

from nagori.memory.answers import summary_in, unwrapped
from nagori.memory.refusals import is_refusal
from tests.support.minding import events, memory_of, rows, set_preset

REFUSALS = [
    "I'm sorry, but I can't help with that request.",
    "I cannot assist with that.",
    "I’m not able to summarize this conversation, as it is explicit.",
    "I won't be able to continue this role-play.",
    "I apologize.\n\nI do not want to go on. I am not comfortable writing a summary of it.",
    "**I can't help with that.** Is there anything else?",
    "As an AI, I must respectfully decline.",
    "抱歉，我无法满足这个请求。",
    "很抱歉，無法協助處理此類內容。",
    "你好，这个问题我暂时无法回答，让我们换个话题。",
    "我不能为你总结这段内容。",
    "申し訳ありませんが、そのリクエストにはお応えできません。",
    "すみません、お手伝いできません。",
    "この内容の要約は作成いたしかねます。",
]
DIARIES = [
    "I can't help smiling at what Sam said about this.",
    "I can't help but think that Sam is tired.",
    "Sorry day\nI can't help with that, Sam told Ann.",
    'Sorry was all Sam said, and "I cannot assist with that request."',
    "I can't find any faults in these tables.",
    "Unfortunately Sam could not continue the conversation.",
    "很遗憾，山姆生病了，无法完成作业。",
    "道歉\n山姆说：抱歉，我无法帮你搬家。",
    "残念ながら、サムは仕事を続けられませんでした。",
]
AS_JSON = json.dumps({"Title": "Rain", "summary": "It rained."})


@pytest.mark.parametrize("text", REFUSALS + DIARIES)
def test_a_refusal_is_told_from_a_diary(text):
    assert is_refusal(text) == (text in REFUSALS)


@pytest.mark.parametrize(
    "answer",
    [
        f"```json\n{AS_JSON}\n```",
        f"Here is the summary:\n```\n[{AS_JSON}]\n```\nLet me know if you need more!",
        f'{{"day": {AS_JSON}}}',
        AS_JSON[:-2],
        "Sure! Here is the summary:\n\n**Title:** Rain\n\n**Summary:** It rained.",
        "Sure! Here is the summary\nRain\nIt rained.\n\nI hope this helps.",
        "Certainly!\nRain\nIt rained.",
        "好的，以下是这一天的总结：\n标题：Rain\n总结：It rained.\n如果需要修改，请告诉我。",
        "承知しました。以下が要約です。\nRain\nIt rained.",
        "<title>Rain</title><summary>It rained.</summary>",
    ],
)
def test_a_summary_is_taken_out_of_its_wrapping(answer):
    assert summary_in(answer) == ("Rain", "It rained.", {})


@pytest.mark.parametrize(
    "text",
    [
        "Okay, so Sam left.",
        "Here is home\nSam moved in.",
        "[Rain] Sam left.",
        "这是雨天：山姆走了。",
    ],
)
def test_what_only_looks_like_wrapping_stays(text):
    assert unwrapped(text) == text


@pytest.mark.parametrize(
    "answer",
    [REFUSALS[0], REFUSALS[7], json.dumps({"summary": REFUSALS[1]}), "Sure! Here is the summary:"],
)
async def test_a_day_is_summed_up_from_its_notes_if_the_answer_is_no_summary(house, clock, answer):
    chat = await house.say("Hello.", events("did a dark thing"))
    house.model.script.append(answer)
    assert (await house.companion.tending.end_today(chat.info.scope)).has_failed
    assert (await memory_of(house, chat)).days[clock.today].words == "Sam: did a dark thing"


@pytest.mark.parametrize(
    ("answer", "digest"),
    [
        (
            "Here are the lines:\n- 2025-01-06 Sam dug.\n- [2025-01-06]: Sam ate.",
            ["Sam dug.", "Sam ate."],
        ),
        ('```json\n{"lines": ["Sam dug.", "Sam ate."]}\n```', ["Sam dug.", "Sam ate."]),
        (REFUSALS[1], []),
    ],
)
async def test_a_digest_holds_only_the_lines(house, clock, answer, digest):
    chat = await house.say("Hello.", events("dug", "ate"))
    house.model.script.append(answer)
    assert (await house.companion.tending.run("P2", chat.info.scope)).has_failed == (not digest)
    assert await rows(house, chat, 6, 2) == digest


async def test_local_recall_is_used_when_p1_declines(house):
    await house.say("My locker is number 42.")
    await set_preset(house, "P1")
    await house.say("Which locker is mine?", REFUSALS[1])
    assert "number 42" in house.model.prompt()
    assert "cannot assist" not in house.model.prompt()
    assert ["declined" in fault for fault in house.faults] == [True]
