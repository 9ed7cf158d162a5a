"""What retells a message is kept from the model for as long as the message is."""

from nagori.domain.memory import Edit
from nagori.memory import places
from nagori.memory.musing.biography import stale_lines
from tests.support.contexts import talk
from tests.support.minding import edit, insert, memory_of

ASKED = "How is the ferret?"


async def layers_in(house, chat=None):
    prompt = await house.prompt_for(ASKED, chat=chat)
    return {it for it in ("ECHO", "LINE", "ENTRY", "NOTE", "DAY", "GIST") if f"{it}7" in prompt}


async def muse_on(muser, chat):
    await muser.echo(chat, "Quill the ferret ECHO7", "Rivers", "Mills")
    await muser.dream(chat, "[person] Sam has a ferret named Quill LINE7. (#2)")


async def test_hiding_withholds_retellings_and_keeps_rows(house, muser):
    reply = "Oh.<journalEntry>A ferret! NOTE7</journalEntry>" + edit(insert(5, "Sam", "", "cage"))
    chat = await house.say("I have a ferret named Quill.", reply)
    await house.say("He bites.", "Ouch.", chat)
    await muse_on(muser, chat)
    await muser.write(chat, "Sam says that it bites, ENTRY7.")
    house.model.script.append("A pet\nSam told of a ferret, DAY7.")
    await house.companion.tending.end_today(chat.info.scope)
    live = set((await memory_of(house, chat)).live)
    for at in range(3):
        await house.chats.set_hidden(chat, chat.id_at(at), True)
    memory = await memory_of(house, chat)
    assert not [it.text for it in memory.live.values() if "7" in it.text] and memory.rows(
        "inventory"
    )
    assert not await layers_in(house)
    for at in range(3):
        await house.chats.set_hidden(chat, chat.id_at(at), False)
    assert live <= (await memory_of(house, chat)).live.keys()
    assert {"ECHO", "LINE", "DAY"} <= await layers_in(house)


async def test_a_message_that_a_branch_still_shows_is_not_hidden(house, muser):
    chat = await house.say("I have a ferret named Quill.", "A ferret!")
    await muse_on(muser, chat)
    branch = await house.chats.branch(chat, chat.id_at(1))
    for one, other in ((chat, branch), (branch, chat)):
        await house.chats.set_hidden(one, one.id_at(0), True)
        await house.chats.set_hidden(other, other.id_at(0), False)
        assert await muser.biography(chat)
    await house.chats.set_hidden(chat, chat.id_at(0), True)
    assert not await muser.biography(chat)


async def test_forgetting_a_fact_reaches_later_replies_that_repeat_it(house, muser):
    facts = house.companion.facts
    scope = (await house.say("I have a ferret named Quill.", "Oh.")).info.scope
    house.model.script.append("[fact] User has a ferret named Quill")
    await facts.find(scope)
    await house.say("Hm.", "Hm.<journalEntry>Quill the ferret, NOTE7.</journalEntry>")
    chat = await talk(house, 3, await house.say("My pets?", "A ferret named Quill."), tokens=20)
    house.model.script.append("Sam has a ferret named Quill, GIST7.")
    await house.companion.cleanup.clean_all(chat)
    await muser.echo(chat, "Quill the ferret ECHO7", "Rivers", "Mills")
    await muser.dream(chat, "[person] Sam has a ferret named Quill LINE7. (#6)")
    unrelated = await house.say("Tell me of pens.", "A quill is a feather.")
    await facts.forget(scope, found := (await memory_of(house, chat)).facts)
    assert not await layers_in(house, chat) and not await muser.journal(chat)
    assert unrelated[1].id not in {it.message for it in (await memory_of(house, chat)).withheld}
    await facts.restore(scope, found)
    assert {"ECHO", "LINE", "GIST"} <= await layers_in(house, chat) and await muser.journal(chat)


async def test_a_pinned_echo_goes_only_with_its_own_message(house, muser):
    chat = await house.say("Tea?", "Yes.", await house.say("Monday scares me.", "Oh."))
    await muser.echo(chat, "Stressed about Monday", "Tea", "Rain")
    [monday, *_others] = await muser.items(chat, places.ECHOES)
    await muser.change(chat, Edit(monday.id, pinned=True, text="My own words"))
    await house.replies.regenerate(chat).result()
    assert await muser.echoes(chat) == ["My own words"]
    await house.companion.facts.forget_message(chat, chat[0])
    assert not await muser.echoes(chat)


async def test_rebuild_retires_the_lines_of_a_day_that_left_but_no_pin(house, muser):
    chat = await house.say("I keep bees and sail.")
    await muser.dream(chat, "[person] Sam keeps bees. (#1)\n[person] Sam sails. (#1)")
    scope, rebuilding = chat.info.scope, house.companion.rebuilding
    [bees, _sails] = await muser.items(chat, places.BIOGRAPHY)
    await muser.change(chat, Edit(bees.id, pinned=True))
    await muser.move(chat)
    [task] = await rebuilding.tasks(scope)
    await task.run()
    assert not task.requests and not await rebuilding.tasks(scope)
    assert [it.id for it in stale_lines(await house.companion.memories.of(scope))] == [bees.id]
