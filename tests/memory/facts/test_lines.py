import pytest
from hypothesis import given
from hypothesis import strategies as st

from nagori.domain.memory import CATEGORIES
from nagori.memory.facts.lines import LONGEST_FACT, Proposal, proposals_in

NAMES = {"Profile": "profile", "PREFERENCE": "preference", "偏好": "preference", "事件": "event"}
NAMES |= {"人間関係": "relation", "ｔｏｐｉｃ": "topic", "その他": "custom", "關係": "relation"}
CHATTER = ["Sure! Here are the facts:", "```", "", "NONE", "I think [profile] fits best.", "好的。"]


@st.composite
def lines(draw):
    name, subtype = draw(st.sampled_from(list(NAMES))), draw(st.sampled_from(["", "job", "宠物"]))
    text = draw(st.sampled_from(["Sam keeps bees [two hives]", "小雨住在杭州", "3 cats: all grey"]))
    opening, closing = draw(st.sampled_from(["[]", "【】", "［］", ("**[", "]**"), ("[ ", " ]:")]))
    bullet = draw(st.sampled_from(["", "- ", "  * ", "1. ", "12) ", "３、", "・", "①"]))
    label = name + (subtype and draw(st.sampled_from([":", "：", ": "])) + subtype)
    gap = draw(st.sampled_from(["", " ", "\u3000"]))
    return f"{bullet}{opening}{label}{closing}{gap}{text}", Proposal(NAMES[name], subtype, text)


@given(
    st.lists(lines() | st.tuples(st.sampled_from(CHATTER), st.none())),
    st.sampled_from(["\n", "\r\n"]),
)
def test_facts_are_read_however_they_are_dressed_and_chatter_is_not(written, end):
    answer = end.join(line for line, _fact in written)
    assert proposals_in(answer) == list(dict.fromkeys(fact for _line, fact in written if fact))


@given(
    st.lists(st.text(max_size=8) | st.sampled_from(["[", "]", "event", ":", "\n", "<think>", "- "]))
)
def test_any_answer_gives_well_formed_facts(pieces):
    for category, _subtype, text in proposals_in("".join(pieces)):
        assert category in CATEGORIES and 0 < len(text) <= LONGEST_FACT and "\n" not in text


@pytest.mark.parametrize(
    "answer",
    [
        "<think>\n[profile] Sam may be a spy\n</think>",
        "<think>\n[profile] Sam may be a spy",
        "[profile] Sam may be a spy\n</think>\nNONE",
        "<reasoning>\n[profile] Sam may be a spy\n</reasoning>",
        "[reasoning] Sam mentions spies",
        "[profile] NONE\n[event] 无\n[category] content\n[1] Sam",
        "[profile] " + "long " * 100,
    ],
    ids=range(7),
)
def test_reasoning_and_placeholders_are_not_facts(answer):
    assert proposals_in(answer) == []


def test_a_made_up_category_becomes_a_subtype():
    assert proposals_in("[Health] Sam has asthma") == [("custom", "health", "Sam has asthma")]
