import re

import pytest

from nagori.companion.groups.learning import Learner
from nagori.domain.chat import Scope
from tests.support.groups import ANA, BO, EVE


@pytest.fixture
async def server(server):
    await server.prompt_for(ANA, "I play the bassoon.", answer="A bassoon, how fine!")
    await server.say(ANA, "I am a nurse.")
    await server.say(BO, "Ana is my sister. I keep pigeons.")
    await server.learn(
        *("[custom] Ana plays the bassoon", "[profile] Ana is a nurse"),
        *("[relation] Ana is Bo's sister", "[custom] Bo keeps pigeons"),
    )
    await server.say(ANA, "I have asthma.", direct=True)
    await server.learn("[profile] Ana has asthma", scope=server.scope(ANA, direct=True))
    return server


def code_of(listing, word):
    return re.search(rf"\[(\w+)\] .*{word}", listing)[1]


async def test_members_see_and_delete_only_their_own(server):
    public = await server.command(ANA, "memories")
    private = await server.command(ANA, "memories", direct=True)
    assert "Ana is Bo's sister (said by Bo)" in public
    assert "asthma" not in public
    assert "pigeons" not in public + private
    assert re.search(r"Direct messages\n.*asthma\n\n#garden\n.*bassoon", private)
    assert "No facts" in await server.command((EVE[0], "Ana"), "memories")
    assert await server.command(ANA, "help") is None
    assert "!forgetme: Clear" in await server.command(ANA, "help", direct=True)

    for who, word in ((BO, "bassoon"), (ANA, "asthma")):
        assert "None of your" in await server.command(who, f"forget {code_of(private, word)}")
    await server.say(ANA, "Yes, I play the bassoon.")
    assert "Forgotten" in await server.command(
        ANA, f"forget [{code_of(public, 'bassoon').upper()}]"
    )
    assert "bassoon" not in await server.prompt_for(ANA, "What do I play?", depth=50)
    await server.say(ANA, "I play the bassoon.")
    await server.learn("[custom] Ana plays the bassoon")
    assert [text.split()[-1] for _id, text in await server.known()] == [
        "nurse",
        "sister",
        "pigeons",
    ]


async def test_what_was_cleared_is_neither_recalled_nor_relearnt(server, house, monkeypatch):
    await server.say(ANA, "I collect marzipan moulds.")
    assert "moulds" in await server.prompt_for(EVE, "Who collects marzipan?")
    await server.learn("NONE")
    await server.say(ANA, "I have a kayak.")
    assert "!forgetme yes" in await server.command(ANA, "forgetme")
    assert len(await server.known()) == 4

    monkeypatch.setattr("nagori.companion.groups.others.DEEPEST", 1)
    await server.command(ANA, "forgetme yes")
    await house.restart(cache=False)
    server.join(house.companion)
    assert await server.known() == [(BO[0], "Bo keeps pigeons")]
    assert not await Learner(server.companion).learn(server.group)
    prompt = await server.prompt_for(EVE, "Who collects marzipan? Who is a nurse?", depth=3)
    assert not re.search("moulds|am a nurse|bassoon|kayak|sister", prompt)

    private = server.scope(ANA, direct=True)
    assert len(await server.known(private)) == 1
    await server.say(ANA, "I am a midwife.")
    await server.learn("[profile] Ana is a midwife", "[custom] Ana has a kayak")
    assert (await server.known())[1:] == [(ANA[0], "Ana is a midwife")]
    await server.command(ANA, "forgetme yes", direct=True)
    assert (len(await server.known()), await server.known(private)) == (1, [])
    assert "asthma" not in await server.prompt_for(ANA, "Am I ill?", direct=True, depth=50)


async def test_only_the_owner_adds(server):
    before = await server.known()
    assert "Only the owner" in await server.command(BO, "remember @Ana snores", mentioned=[ANA])
    own = {"is_owner": True}
    assert "never" in await server.command(EVE, "remember my password is plum7781x", **own)
    await server.command(EVE, "remember @Ana is on nights", mentioned=[ANA], **own)
    await server.command(EVE, "remember We meet at the shed, @everyone", **own)
    await server.command(EVE, "remember Ana owes me", direct=True, mentioned=[ANA], **own)
    added = [(ANA[0], "Ana is on nights"), ("", "We meet at the shed, @everyone")]
    assert await server.known() == before + added
    assert "owes" not in await server.command(EVE, "memories", direct=True, **own)
    await server.command(EVE, "forgetme yes", direct=True, **own)
    assert await server.known(Scope(server.character)) == [("", "Ana owes me")]


async def test_a_long_list_comes_in_pages(server):
    for number in range(23):
        await server.companion.others.add(server.group, *ANA, f"Ana sowed bed {number}")
    assert "More: !memories 2" in await server.command(ANA, "memories")
    assert re.findall(r"bed \d+", await server.command(ANA, "memories 2")) == ["bed 22"]
