"""Group context through the real libraries."""

from datetime import timedelta

from nagori.companion.groups.circles import scopes_on
from nagori.domain.audiences import group_audience
from nagori.domain.chat import ChatInfo, Scope, new_id, now
from nagori.domain.people import Card
from nagori.memory.groups.options import GATHERED, GROUP_CONTEXT
from nagori.store.files import FORMAT
from tests.support.minding import clock  # noqa: F401
from tests.support.platforms import OWNER, until

ANA = 2002


async def test_a_member_is_learnt_summed_up_and_forgotten(either, house, model, clock):  # noqa: F811
    async def command(text, author=ANA, **where):
        before = len(either.posted)
        await either.say(text, author, **{"channel": channel} | where)
        await until(lambda: len(either.posted) > before)
        return either.posted[-1].text

    channel = either.channels[0]
    house.companion.preferences.set(GROUP_CONTEXT, True)
    house.companion.preferences.set(GATHERED, 1)
    await either.say("I play the bassoon.", ANA, channel)
    await either.settle()

    def notes(prompt):
        name = prompt.splitlines()[-1].partition(":")[0]
        return f"[custom] {name} plays the bassoon"

    model.script += ["[topic] bassoon\n[highlight] 1", notes]
    clock.moment += timedelta(hours=13)
    await either.bot.talk._groups.go_round()
    [digest] = either.posted
    assert (digest.channel, digest.text.count("bassoon")) == (channel, 2)

    assert "plays the bassoon" in await command("/memories")
    assert "plays the bassoon" in await command("!memories", channel=None)
    assert "Only the owner" in await command("/remember I rule")
    assert "Remembered" in await command("/remember We meet at the shed", OWNER)
    assert "Cleared" in await command("/forgetme yes")
    await either.ask("Who plays an instrument?", 3003, channel)
    assert "We meet at the shed" in model.prompt()
    assert "bassoon" not in model.prompt()


async def test_a_bots_groups_are_found_without_opening_other_characters_chats(house):
    companion, scopes = house.companion, []
    for audience in (
        group_audience("telegram", "-7"),
        group_audience("discord", "7"),
        Scope("").audience,
    ):
        character = await companion.characters.save(Card(name="Other"))
        scopes.append(scope := Scope(character.id, audience=audience))
        info = ChatInfo(format=FORMAT, scope=scope, created=now(), title="Garden")
        await companion.chats.create(new_id(), info, [])
        await companion.library.put_away(character.id)
    assert await scopes_on(companion, "telegram") == {scopes[0]: "Garden"}
    assert [it.character in companion.library._shelves for it in scopes] == [True, False, False]
