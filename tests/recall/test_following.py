from datetime import date, datetime

import pytest
from msgspec.structs import replace

from nagori.domain.chat import Scope


def test_only_new_messages_are_read(memory):
    assert memory.follow("chat", "one", "two", "three") == [0, 1, 2]
    one, two, three = memory.chats["chat"]
    assert memory.follow("chat", one, two, three, "four") == [3]
    assert memory.follow("chat", one, replace(two, text="deux", revision=1), three) == [1]
    assert memory.follow("chat", two, three) == []
    assert memory.follow("branch", two, "five") == [1]


def test_a_swipe_takes_a_reply_back_and_swiping_back_returns_it(memory):
    red, blue = memory.reply("The door is vermilion."), memory.reply("The door is turquoise.")
    for kept in (red, blue, red):
        memory.follow("chat", kept)
        assert memory.found("door") == [kept.text]


def test_positions_follow_a_deletion(memory):
    memory.follow("chat", "kayak", "violin", "red lantern")
    assert memory.search("lantern")[0].position == 2
    memory.follow("chat", *memory.chats["chat"][1:])
    assert memory.search("lantern")[0].position == 1
    assert memory.search("kayak") == []


def test_a_shared_message_is_returned_once_while_any_branch_keeps_it(memory):
    shared = memory.message("lantern")
    memory.follow("a", shared)
    memory.follow("b", shared)
    assert len(memory.search("lantern")) == 1
    memory.follow("a")
    assert [hit.chat for hit in memory.search("lantern")] == ["b"]
    memory.index.drop("b")
    assert memory.search("lantern") == []
    assert memory.index.stamps() == {"a": "stamp"}


def test_a_hidden_message_keeps_its_place_and_is_never_returned(memory):
    memory.follow("chat", memory.message("secret lantern", hidden=True), "red lantern")
    assert [hit.position for hit in memory.search("lantern on 1 March")] == [1]


def test_what_is_in_the_prompt_is_left_out_even_through_a_branch(memory):
    memory.follow("now", "old lantern", "new lantern")
    memory.follow("branch", *memory.chats["now"])
    assert memory.found("lantern", visible=("now", 1)) == ["old lantern"]
    assert memory.found("lantern", visible=("now", 0)) == []
    assert len(memory.found("lantern", visible=("unknown", 0))) == 2


@pytest.mark.parametrize("other", [Scope("mira", "isekai"), Scope("mira", audience="guest")])
def test_a_chat_counts_only_in_its_scope_and_can_move(memory, other):
    memory.follow("chat", "lantern", scope=Scope("mira", project="game"))
    assert (memory.found("lantern"), memory.found("lantern", scope=other)) == (["lantern"], [])
    assert memory.follow("chat", *memory.chats["chat"], scope=other) == []
    assert (memory.found("lantern"), memory.found("lantern", scope=other)) == ([], ["lantern"])


def test_a_cancelled_follow_changes_nothing_and_the_next_one_resumes(memory):
    memory.follow("chat", "kayak", stamp="old")
    messages = [memory.message(f"lantern n{n}") for n in range(2500)]

    def cancel(progress):
        assert 0 < progress.done < progress.total == 2500
        raise InterruptedError

    with pytest.raises(InterruptedError):
        memory.follow("chat", *messages, stamp="new", report=cancel)
    assert memory.index.stamps() == {"chat": "old"}
    assert (memory.found("kayak"), memory.found("lantern")) == (["kayak"], [])
    assert 0 < len(memory.follow("chat", *messages, stamp="new")) < 2500
    assert [memory.found(f"n{n}")[0] for n in (0, 2499)] == ["lantern n0", "lantern n2499"]


def test_days_count_each_kept_message_once_by_its_own_clock(memory):
    times = ["2025-03-01T23:30-08:00", "2025-03-02T00:30+09:00", "2025-03-02T09:00+09:00"]
    messages = [memory.message("?", at=datetime.fromisoformat(at)) for at in times]
    memory.follow("chat", *messages, memory.message("hidden", hidden=True))
    memory.follow("branch", *messages[:2])
    assert memory.index.days(Scope("mira")) == {date(2025, 3, 1): 1, date(2025, 3, 2): 2}
    assert memory.index.days(Scope("mira", "isekai")) == {}
