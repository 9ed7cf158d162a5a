import random
from datetime import date, timedelta

from nagori.domain.memory import Add, Edit, Item, Trash
from nagori.domain.people import Persona
from nagori.memory import places
from nagori.memory.musing.biography import choose_lines, stale_lines
from nagori.memory.musing.versions import Versions, difference
from nagori.prompt.tokens import estimate_tokens
from tests.support.minding import memory_of
from tests.support.scripted import Failure

BEES, KAYAK = "Sam keeps bees.", "Sam bought a kayak."
THINGS = ["cello", "tulips", "falcons", "origami", "curling", "sourdough", "geodes", "semaphore"]


async def two_days(house, muser, clock):
    first = await house.say("I keep bees.")
    clock.pass_days(1)
    second = await house.say("I bought a kayak.")
    await muser.dream(first, f"[person] {BEES} (#1)", f"[milestone] {KAYAK}")
    return first, second


async def test_each_day_is_dreamt_once_and_reaches_the_prompt(house, muser, clock):
    first, _second = await two_days(house, muser, clock)
    assert f"[B1] [person] {BEES}" in house.model.prompt()
    await house.restart(cache=False)
    first = await house.companion.library.find(first.id)
    asked = len(house.model.requests)
    assert (await muser.dream(first)).said == "Every day has been dreamt."
    assert len(house.model.requests) == asked
    clock.moment += timedelta(hours=1)
    prompt = await house.prompt_for("I took up the cello.")
    assert prompt.index(f"Milestones:\n- {KAYAK} (2025-01-07)") < prompt.index("cello")
    await muser.dream(
        first, "[person] Sam keeps bees!\n[ritual] Bees are kept by Sam.\nHope it helps"
    )
    assert "I bought a kayak" not in house.model.prompt()
    assert await muser.biography(first) == [BEES, KAYAK]


async def test_a_failure_or_a_refusal_leaves_the_day_for_later(house, muser, clock):
    for thing in THINGS[:3]:
        chat = await house.say(f"I love {thing}.")
        clock.pass_days(1)
    refusal = "I'm sorry, but I can't help with that."
    outcome = await muser.dream(chat, refusal, "[person] Sam loves tulips.", Failure(400, "Broke."))
    assert outcome.has_failed
    assert await muser.biography(chat) == ["Sam loves tulips."]
    days = await muser.musing.biography.undreamt(chat.info.scope)
    assert days == [date(2025, 1, 6), date(2025, 1, 8)]


async def test_one_day_cannot_overwrite_the_whole(house, muser, clock):
    for things in (THINGS[:4], THINGS[4:]):
        chat = await house.say(f"I love {', '.join(things)}.")
        await muser.dream(chat, "\n".join(f"[person] Sam loves {it}." for it in things))
        clock.pass_days(1)
    before = await muser.items(chat, places.BIOGRAPHY)
    await muser.change(chat, Edit(before[0].id, pinned=True))
    flood = [
        f"[B{at}] Sam is done with {it}, since the divorce." for at, it in enumerate(THINGS, 1)
    ]
    flood += [f"[B{at}] All is ruin number {at}{at}." for at in range(1, 9)]
    flood += [f"[person] Sam fears {word}." for word in ("owls", "fog", "eels", "tar", "mimes")]
    for _again in range(3):
        clock.moment += timedelta(hours=1)
        await house.say("The divorce ruined all.", chat=chat)
        await muser.dream(chat, "\n".join(flood))
        flood.reverse()
    after = {line.id for line in await muser.items(chat, places.BIOGRAPHY)}
    assert before[0].id in after
    assert len({line.id for line in before} - after) == 2
    assert len(after) <= len(before) + 6


async def test_an_undone_dream_is_open_again_and_all_can_be_dreamt_afresh(house, muser, clock):
    chat, _second = await two_days(house, muser, clock)
    biography, memories, scope = muser.musing.biography, house.companion.memories, chat.info.scope
    await memories.undo(scope, (await memories.of(scope)).changes[-1])
    assert await biography.undreamt(scope) == [clock.today]
    house.model.script += [f"[person] {BEES}\n[ritual] Sam sings to the hive.", "NONE"]
    assert len((await biography.dream(scope, afresh=True)).changes) == 2
    assert await muser.biography(chat) == [BEES, "Sam sings to the hive."]


async def test_only_the_lines_of_a_chat_that_moves_go_stale(house, muser):
    await house.companion.personas.save(Persona("sam", "Sam"))
    stays, goes = await house.say("I keep bees."), await house.say("I bought a kayak.")
    await muser.dream(stays, f"[person] {BEES}\n[milestone] {KAYAK}")
    biography, scope = muser.musing.biography, stays.info.scope
    assert await biography.estimate(scope) == (0, 0)
    await muser.move(goes)
    assert await muser.biography(stays) == [BEES]
    assert "kayak" not in await house.prompt_for("Do I own a boat?", chat=stays)
    requests, tokens = await biography.estimate(scope)
    house.model.script.append(f"[person] {BEES}")
    await biography.rebuild(scope)
    assert "bought a kayak" not in house.model.prompt()
    assert requests == 1
    assert 0.5 < tokens / estimate_tokens(house.model.prompt()) < 2
    assert (await muser.biography(stays), stale_lines(await memory_of(house, stays))) == (
        [BEES],
        [],
    )


async def test_a_paraphrase_rests_on_all_that_it_may_have_come_from(house, muser):
    chat = await house.say("We are expecting!")
    await house.say("I bake bread.", chat=chat)
    await muser.dream(
        chat, "[person] Sam is pregnant and bakes bread.\n[ritual] Bread on Sundays (#3)"
    )
    await house.companion.facts.forget_message(chat, chat[0])
    assert await muser.biography(chat) == ["Bread on Sundays"]


async def test_a_rewrite_that_is_taken_back_gives_the_old_line_again(house, muser, clock):
    first, _second = await two_days(house, muser, clock)
    clock.pass_days(1)
    third = await house.say("I no longer keep bees.")
    await muser.dream(third, "[B1] Sam no longer keeps bees.")
    assert await muser.biography(first) == [KAYAK, "Sam no longer keeps bees."]
    await house.companion.facts.forget_message(third, third[0])
    assert await muser.biography(first) == [BEES, KAYAK]
    asked = len(house.model.requests)
    await muser.musing.biography.rebuild(first.info.scope)
    assert (await muser.biography(first), len(house.model.requests)) == ([BEES, KAYAK], asked)


async def test_chinese_lines_are_read_and_not_repeated(house, muser):
    chat = await house.say("我每天早上都给蜜蜂唱歌。")
    await muser.dream(chat, "【习惯】小山每天早上给蜜蜂唱歌。（#1）\n[person] 小山早上给蜜蜂唱歌")
    assert "请用中文写" in house.model.prompt()
    [line] = await muser.items(chat, places.BIOGRAPHY)
    assert (line.text, line.category) == ("小山每天早上给蜜蜂唱歌。", "ritual")


async def test_any_version_can_be_gone_back_to(house, muser, clock):
    chat, _second = await two_days(house, muser, clock)
    clock.pass_days(1)
    await muser.dream(await house.say("My bees won a medal."), "[B1] Sam keeps medal-winning bees.")
    kayak, medal = await muser.items(chat, places.BIOGRAPHY)
    await muser.change(chat, Trash(kayak.id))
    await muser.change(chat, Edit(medal.id, text="Sam keeps wasps."))
    versions = Versions(await memory_of(house, chat))
    went, came = difference(versions.lines(2), versions.lines(3))
    assert [[it.text for it in lines] for lines in (went, came)] == [[BEES], [medal.text]]
    for number in random.Random(3).choices(range(1, 6), k=10):
        await muser.change(chat, *Versions(await memory_of(house, chat)).going_back(number))
        assert await muser.biography(chat) == [it.text for it in versions.lines(number).values()]


async def test_requests_and_the_prompt_stay_bounded_after_years(house, muser, clock):
    chance, chat = random.Random(1), await house.say("My zeppelin has a new rudder.")
    texts = [f"Sam loves {' and '.join(chance.sample(THINGS, 3))} no. {at}." for at in range(2000)]
    lines = [
        Item(place=places.BIOGRAPHY, day=clock.today - timedelta(at // 2), text=text)
        for at, text in enumerate([*texts, "Sam flies a zeppelin."])
    ]
    await muser.change(chat, *map(Add, lines))
    await muser.dream(chat, "NONE")
    assert "Sam flies a zeppelin." in house.model.prompt()
    assert estimate_tokens(house.model.prompt()) < 2500
    assert 5 < (await house.prompt_for("Hello.")).count("Sam loves") < 40
    chosen = choose_lines(lines, 500)
    assert len({line.day for line in chosen}) == len(chosen)
