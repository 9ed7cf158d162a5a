import pytest
from msgspec.structs import replace

from nagori.domain.actors import speeches_in, with_actors_named, without_actors
from nagori.domain.errors import NagoriError
from nagori.domain.scenes import mentioned
from tests.support.homes import texts, until
from tests.support.scripted import Failure, Reply

NAMES = {
    "ann": ["Ann Lee"],
    "bo": ["Bo Lee", "Bobo"],
    "yuki": ["小雪"],
    "snow": ["雪"],
    "rei": ["レイ"],
    "zoe": ["Zoë (the Witch)"],
}


@pytest.mark.parametrize(
    ("text", "called"),
    [
        ("bobo, then @ANN's turn", ["bo", "ann"]),
        ("Planning the book with Lee", []),
        ("小雪你觉得Ann怎么样", ["yuki", "ann"]),
        ("プレイしよう、雪", ["snow"]),
        ("ﾚｲちゃんとＢｏ", ["rei", "bo"]),
        ("Zoe\u0308?", ["zoe"]),
    ],
)
def test_names_are_found_in_any_script(text, called):
    assert mentioned(text, NAMES) == called


def test_actor_cues_part_a_reply_and_never_show_as_it_streams():
    text = 'Rain. <|ACTOR:Ann|>Hi.<|actor: "Ann"|>Again.\n<｜ACTOR：小雪｜>你好<|ACTOR:|>Fin.'
    parts = [("", "Rain."), ("Ann", "Hi.\n\nAgain."), ("小雪", "你好"), ("", "Fin.")]
    assert speeches_in(text) == parts
    assert with_actors_named("<|ACTOR:Ann|>Hi.<|ACTOR:Bea|>Yo.") == "Ann: Hi.\n\nBea: Yo."
    assert without_actors("Hi.<|ACTOR:Bea|>Yo.<|ACTOR:A") == "Hi.\n\nYo."
    for end in range(len("<|ACTO"), len("<|ACTOR:Ann|>") + 1):
        assert with_actors_named("Rain." + "<|ACTOR:Ann|>"[:end]) == "Rain."


async def test_who_speaks_by_mention(troupe, house):
    assert await troupe.say("Hello.") == ["Ann"]
    assert await troupe.say("And?") == ["Bea"]
    assert await troupe.say("小雪和ann呢") == ["小雪", "Ann"]
    assert await troupe.say("Ann?", "Ask Bea.", "Ask Ann.") == ["Ann", "Bea"]
    await troupe.place("Bea", "muted")
    assert await troupe.say("Good night, everyone.") == ["Ann", "小雪"]
    assert await troupe.say("Bea?") == ["Ann"]
    assert "Bea?" in await troupe.known("Bea")
    await troupe.place("Ann", "away")
    await troupe.place("小雪", "gone")
    with pytest.raises(NagoriError, match="Nobody here can speak"):
        house.replies.answer(troupe.chat)


async def test_a_round_ends_at_stop_and_goes_on_after_a_failure(troupe, house):
    scene = troupe.scene
    await house.companion.scenes.save(scene.card, replace(scene.cast, order="turn"), scene.id)
    house.model.script += ["One.", held := Reply("Two and more.", hold_after=3)]
    await house.replies.send(troupe.chat, "Count.")
    await until(lambda: house.replies.live[troupe.chat.id].message.text == "Two")
    await house.replies.stop(troupe.chat.id)
    held.release.set()
    assert not house.replies.live
    assert await troupe.known("小雪") == texts(troupe.chat) == ["Count.", "One.", "Two"]
    with pytest.raises(NagoriError):
        await troupe.say("Again.", "One.", Failure(400, "No."))
    assert await troupe.round(house.replies.retry(troupe.chat)) == ["Bea", "小雪"]


async def test_the_others_are_named_in_the_users_role(troupe, house):
    await troupe.say("Ann, Bea: hello.", "Ann: <think>Ugh.</think>Hi.<|ACT:smile|>", "Hey.")
    await troupe.say("Bea?")
    sent = [(it["role"], it["content"]) for it in house.model.requests[-1]["messages"]]
    assert ("assistant", "Hey.") in sent and [role for role, _ in sent].count("assistant") == 1
    prompt = house.model.prompt()
    assert "Ann: Hi." in prompt and "Ann: Ann:" not in prompt and ": Ann, Bea: hello." in prompt
    assert "Ugh" not in prompt and "as Bea alone" in prompt
