"""A scene of three, and a SillyTavern folder with a group."""

import json

from nagori.domain.people import Card
from nagori.domain.scenes import Cast
from tests.support.homes import texts

NAMES = ("Ann", "Bea", "小雪")


class Troupe:
    def __init__(self, house):
        self.house = house

    async def begin(self, order="mention", **card):
        companion = self.house.companion
        members = [
            await companion.characters.save(Card(name=name), f"id-{n}")
            for n, name in enumerate(NAMES)
        ]
        self.ids = {it.name: it.id for it in members}
        cast = Cast(order=order).made_of(list(self.ids.values()))
        self.scene = await companion.scenes.save(Card(name="Inn", **card), cast)
        self.chat = await companion.chats.start(self.scene)
        return self

    async def reopen(self):
        self.chat = await self.house.companion.library.open(self.scene.id, self.chat.id)

    async def place(self, name, presence):
        await self.house.companion.scenes.place(self.scene.id, self.ids[name], presence)

    async def say(self, text, *answers):
        """The names of those who reply."""
        self.house.model.script += answers
        return await self.round(await self.house.replies.send(self.chat, text))

    async def round(self, reply):
        speakers = []
        while reply:
            speakers.append((await reply.result()).speaker)
            reply = reply.following
        return speakers

    async def copy(self, name):
        return await self.house.companion.scenes.copies.of(self.chat.id, self.ids[name])

    async def known(self, name):
        copy = await self.copy(name)
        return [] if copy is None else texts(copy)


def group_log(*lines, header=None):
    """As SillyTavern writes one. Older versions wrote no header."""
    records = [header] if header else []
    for minute, (name, avatar, text) in enumerate(lines):
        record = {"name": name, "is_user": not avatar, "is_system": False, "mes": text}
        record["send_date"] = f"2024-05-08T13:{minute:02}:00.000Z"
        if avatar:
            record |= {"original_avatar": avatar, "extra": {"gen_id": 1715176560000}}
            record["force_avatar"] = f"/thumbnail?type=avatar&file={avatar}"
        records.append(record)
    return "".join(json.dumps(each) + "\n" for each in records)


def group(members, chats, **fields):
    usual = {
        "id": "1715176560000",
        "name": "Crew",
        "activation_strategy": 0,
        "disabled_members": [],
    }
    return usual | {"members": members, "chat_id": chats[-1], "chats": chats} | fields
