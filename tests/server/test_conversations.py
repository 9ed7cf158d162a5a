"""A client's history is stored once, whatever the client does to it."""

import random
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from itertools import count

import pytest

from nagori.companion.conversations import filing
from nagori.companion.conversations.matching import Line
from nagori.companion.erasing.wish import Wish
from nagori.domain.chat import Scope
from nagori.domain.errors import NagoriError
from nagori.domain.people import Card
from tests.support.erasure import erased, holders
from tests.support.homes import texts
from tests.support.scripted import Failure


class Client:
    def __init__(self, house, scope):
        self.house, self.scope = house, scope

    async def send(self, *said, answer="I see."):
        """The last of `said` is the user's, and they alternate."""
        lines = [
            Line("assistant" if (len(said) - at) % 2 == 0 else "user", it)
            for at, it in enumerate(said)
        ]
        self.house.model.script = [answer]
        reply, _notes = await self.house.companion.conversations.answer(self.scope, lines)
        self.chat = reply.chat
        await reply.result()

    async def talk(self, *said):
        for end in range(1, len(said), 2):
            await self.send(*said[:end], answer=said[end])

    async def chats(self):
        shelf = await self.house.companion.library.shelf(self.scope.character)
        return [await shelf.open(id) for id in shelf.summaries]

    async def stored(self):
        return sorted(" ".join(" ".join(texts(it)).split()) for it in await self.chats())

    async def copies(self):
        """How many different messages, kept or not, have each text."""
        written = {it.id: it.text for chat in await self.chats() for it in chat.written_after("")}
        return Counter(written.values())


@pytest.fixture
async def client(house):
    return Client(house, Scope((await house.companion.characters.save(Card(name="Mira"))).id))


async def test_two_conversations_with_the_same_words_stay_apart(client):
    for said in ("Hi", "Hi", "Hi|Yes|cats", "Hi|Yes|dogs", "Hi|Yes|cats|Yes|more", "Hi"):
        await client.send(*said.split("|"), answer="Yes")
    await client.send("Other", "Yes", "ok", answer="Yes")
    assert await client.stored() == [
        "Hi Yes",
        "Hi Yes cats Yes more Yes",
        "Hi Yes dogs Yes",
        "Other Yes ok Yes",
    ]


async def test_saying_the_same_again_and_again_is_no_regenerating(client):
    await client.talk(*["go", "on"] * 4)
    assert await client.stored() == [" ".join(["go on"] * 4)]


async def test_an_opening_is_a_new_conversation_after_an_hour(client, monkeypatch):
    await client.send("Morning", answer="a")
    await client.send("Morning", answer="b")
    monkeypatch.setattr(filing, "SECOND_THOUGHTS", timedelta(0))
    await client.send("Morning", answer="c")
    assert await client.stored() == ["Morning b", "Morning c"]


async def test_a_greeting_is_shared_and_proves_nothing(client):
    await client.send("Welcome", "cats", answer="a")
    await client.send("Welcome", "dogs", answer="b")
    assert await client.stored() == ["Welcome cats a", "Welcome dogs b"]
    assert (await client.copies())["Welcome"] == 1


async def test_going_far_back_branches_so_that_little_is_taken_back(client, monkeypatch):
    monkeypatch.setattr(filing, "MOST_DISCARDED", 2)
    await client.talk(*"AaBbCc")
    await client.send(*"AaX", answer="x")
    await client.send(*"AaY", answer="y")
    assert await client.stored() == ["A a B b C c", "A a Y y"]
    assert set((await client.copies()).values()) == {1}


async def test_what_a_client_leaves_out_or_puts_between_is_not_stored_again(client):
    await client.talk(*"AaBbCc")
    await client.send(*"AaCcD", answer="d")
    await client.send("Summary so far", *"cDdE", answer="e")
    await client.send(*"AaBbCc", "Note", "Noted", *"DdEeF", answer="f")
    assert await client.stored() == [" ".join("AaBbCcDdEeFf")]


async def test_what_the_user_does_in_the_window_is_not_undone(client, house):
    await client.talk(*"AaBb")
    chat = client.chat
    await house.chats.edit(chat, chat.id_at(0), "Z")
    await house.chats.edit(chat, chat.id_at(3), "z")
    await house.chats.delete_message(chat, chat.id_at(2))
    await house.restart()
    await client.send(*"AaBbC", answer="c")
    assert await client.stored() == ["Z a z C c"]
    await house.say("W", "w", client.chat)
    await client.send(*"AaBbCcD", answer="d")
    assert await client.stored() == ["Z a z C c D d", "Z a z C c W w"]


@pytest.mark.parametrize("later", [pytest.param("", marks=pytest.mark.slow), "Cc"])
async def test_what_was_erased_does_not_come_back_with_the_history(client, house, later):
    await client.talk("A", "a", "Zorblat", "Zorblat indeed", *later)
    await erased(house, Wish(words="Zorblat"))
    await client.send("A", "a", "Zorblat", "Zorblat indeed", *later, "D", answer="d")
    assert await client.stored() == [" ".join(f"Aa{later}Dd")]
    assert not holders(house.home, "Zorblat")


async def test_words_that_a_macro_changed_are_still_recognised(client, house):
    await client.send("Hi {{char}}", answer="a")
    await house.restart()
    await client.send("Hi {{char}}", "a", "B", answer="b")
    assert await client.stored() == ["Hi Mira a B b"]


MOVES = ("say",) * 4 + ("regenerate", "swipe back", "edit", "edit in place", "fail", "restart")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
async def test_each_chat_ends_up_as_its_client_has_it(client, house, seed):  # noqa: C901
    chance, numbers = random.Random(seed), count()
    histories = [["Hi"], ["Hi"], ["Hi"]]

    def fresh(kind):
        return f"{kind}{next(numbers)} and so on"

    async def send(history, *, whole=False, answer=None):
        start = (
            0
            if whole or len(history) < 5
            else chance.choice([0, chance.randrange(len(history) - 2)])
        )
        said = [
            chance.choice([it, f" {it}\r\n", it.replace(" ", "\n")]) for it in history[start:-1]
        ]
        await client.send(*said, history[-1], answer=(answer := answer or fresh("a")))
        history.append(answer)

    for step in (0, 1):
        for history in histories:
            history += [fresh("u")] * step
            await send(history)
    for _step in range(30):
        history, move = chance.choice(histories), chance.choice(MOVES)
        if move in ("regenerate", "swipe back"):
            before = history.pop()
            await send(history)
            if move == "regenerate":
                continue
            history[-1] = before
        elif move == "edit":
            del history[max(2, len(history) - chance.choice([2, 4])) :]
        elif move == "edit in place":
            history[chance.randrange(2, len(history))] = fresh("e")
        elif move == "restart":
            await house.restart()
        history.append(fresh("u"))
        if move == "fail":
            with suppress(NagoriError):
                await send(history, answer=Failure(400, "No."))
        await send(history, whole=move in ("edit in place", "edit"))

    assert await client.stored() == sorted(map(" ".join, histories))
    assert set((await client.copies()).values()) == {1}
