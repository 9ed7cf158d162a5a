"""Whatever is done to the chats, memory equals what the kept messages taught."""

import re
from itertools import count
from random import Random

import pytest

from tests.support.minding import edit, insert, memory_of, tended

TOKEN = re.compile(r"tok\d+")
STEPS = 45


class Story:
    """Plays at random, and works out on its own what memory should hold."""

    def __init__(self, house, clock, seed):
        self.house, self.clock, self.random = house, clock, Random(seed)
        self.tokens = (f"tok{number}" for number in count())
        self.chats, self.lessons, self.played = [], [], []
        """A lesson is the wordings that teach it, and what it does to rows, named by token."""

    async def kept_texts(self, without=()):
        chats = [await self.house.companion.library.find(id) for id in self.chats]
        return {it[at].text for it in chats for at in range(len(it))} - set(without)

    async def expected(self, without=()):
        """Each row's second cell by its first, and the rows that are still in the inventory."""
        kept, cells, bag = await self.kept_texts(without), {}, []
        for wordings, deeds in self.lessons:
            for deed, row, value in deeds if wordings & kept else ():
                if deed in ("event", "thing", "fact"):
                    cells[row] = value
                    bag += [row] * (deed == "thing")
                elif deed == "update" and row in cells:
                    cells[row] = value
                elif deed == "delete" and row in cells:
                    del cells[row]
                    bag.remove(row)
        return cells, bag

    async def next_reply(self, without=()):
        _cells, bag = await self.expected(without)
        event, thing, value = (next(self.tokens) for _each in range(3))
        deeds = [("event", event, "x"), ("thing", thing, "x")]
        calls = [insert(4, event, "x"), insert(5, thing, "x")]
        if bag and self.random.random() < 0.7:
            at, deed = self.random.randrange(len(bag)), self.random.choice(["update", "delete"])
            deeds.append((deed, bag[at], value))
            calls.append(f"{deed}Row(5, {at}" + f', {{1: "{value}"}}' * (deed == "update") + ")")
        self.house.model.script.append(text := edit(*calls))
        self.lessons.append(({text}, deeds))

    async def send(self, chat):
        await self.next_reply()
        await self.house.say(f"Message {len(self.played)}.", chat=chat)

    async def begin(self, _chat):
        self.chats.append((chat := await self.house.start()).id)
        await self.send(chat)

    async def regenerate(self, chat):
        if reply := self.any_of(chat, "assistant"):
            await self.next_reply(
                [chat[at].text for at in range(chat.position(reply.id), len(chat))]
            )
            await self.house.replies.regenerate(chat, reply.id).result()

    async def swipe(self, chat):
        if reply := self.any_of(chat, "assistant"):
            await self.house.chats.swipe(chat, reply.id, self.random.choice([-1, -1, 1]))

    async def reword(self, chat):
        if message := self.any_of(chat, "user", "assistant"):
            stays = message.role == "assistant" and self.random.random() < 0.6
            text = f"Edit {len(self.played)}. " + message.text * stays
            for wordings, _deeds in self.lessons:
                wordings |= {text} if stays and message.text in wordings else set()
            await self.house.chats.edit(chat, message.id, text)

    async def remember(self, chat):
        fact = next(self.tokens)
        message = await self.house.chats.say(chat, fact)
        await self.house.companion.facts.remember(chat, message)
        self.lessons.append(({fact}, [("fact", fact, None)]))

    async def branch(self, chat):
        if message := self.any_of(chat, "user", "assistant"):
            self.chats.append((await self.house.chats.branch(chat, message.id)).id)

    async def delete(self, chat):
        if message := self.any_of(chat, "user", "assistant"):
            await self.house.chats.delete_message(chat, message.id)

    async def delete_chat(self, chat):
        if len(self.chats) > 1:
            keeps = self.random.random() < 0.3
            await self.house.companion.delete_chat(chat, keep_memory=keeps)
            self.chats = [id for id in self.chats if keeps or id != chat.id]

    async def archive(self, chat):
        await self.house.companion.tending.run("P2", chat.info.scope)

    async def end_day(self, chat):
        await self.house.companion.tending.end_today(chat.info.scope)
        self.clock.pass_days(self.random.choice([0, 1, 70]))

    async def restart(self, _chat):
        await self.house.restart(cache=self.random.random() < 0.5)

    def any_of(self, chat, *roles):
        messages = [chat[at] for at in range(len(chat)) if chat[at].role in roles]
        return self.random.choice(messages[-4:]) if messages else None

    async def step(self):
        moves = [self.send, self.regenerate, self.swipe] * 3 + [self.reword, self.delete] * 2
        moves += [self.begin, self.branch, self.delete_chat, self.remember]
        moves += [self.archive, self.end_day, self.restart]
        move = self.random.choice(moves)
        self.played.append(move.__name__)
        await move(await self.house.companion.library.find(self.random.choice(self.chats)))
        await tended(self.house)

    async def check(self):
        memory = await memory_of(self.house, await self.house.companion.library.find(self.chats[0]))
        cells, bag = await self.expected()
        taught = [it for it in memory.live.values() if not (it.basis or it.quotes)]
        held = [(*[*it.cells.values(), it.text.removeprefix("User: "), None][:2],) for it in taught]
        assert sorted(held) == sorted(cells.items()), self.played
        assert [row[0] for row in memory.sheets[5].rows] == bag, self.played
        said = " ".join(it.words for it in memory.live.values() if it not in taught)
        assert set(TOKEN.findall(said)) <= set(TOKEN.findall(" ".join(await self.kept_texts())))


@pytest.mark.parametrize("seed", range(8))
async def test_memory_equals_what_the_kept_messages_taught(house, clock, seed):
    # A model that sums up repeats all that it was shown, so that any leak can be traced.
    house.model.default = lambda prompt: "It was about " + " ".join(TOKEN.findall(prompt))
    story = Story(house, clock, seed)
    await story.begin(None)
    for _step in range(STEPS):
        await story.step()
        await story.check()
    assert not house.faults
