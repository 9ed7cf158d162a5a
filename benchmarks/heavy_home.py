"""The two homes that heavy_life.py compares. The first character's first chat is the one open."""

import sys
from datetime import timedelta
from io import BytesIO
from itertools import accumulate
from pathlib import Path
from random import Random

from memory_speed import life
from PIL import Image

from nagori.companion.companion import Companion
from nagori.domain.chat import ChatInfo, Message, Scope, Swipes, new_id, now
from nagori.domain.people import Card
from nagori.features.facts import GETTING_ACQUAINTED
from nagori.memory.facts.options import AUTOMATIC
from nagori.store.files import FORMAT
from nagori.store.home import Home

SHORT = 50
"""Messages in each chat but the first."""
SIZES = {
    "light": {"characters": 2, "chats": 3, "messages": 3 * SHORT, "days": 2},
    "heavy": {"characters": 500, "chats": 1_000, "messages": 100_000, "days": 1_095},
}

dice = Random(0)
WORDS = ["".join(dice.choices("bcdfgklmnprstaeiou", k=dice.randint(2, 8))) for _ in range(20_000)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def words(count):
    return " ".join(dice.choices(WORDS, cum_weights=ZIPF, k=count))


def prose(paragraphs):
    return "\n\n".join(f'*{words(8)}.* "{words(14)}," {words(12)}.' for _ in range(paragraphs))


def portrait():
    Image.effect_noise((400, 600), 60).save(file := BytesIO(), "png")
    return file.getvalue()


def talk(name, count, ending):
    for at in range(count):
        role, speaker = ("assistant", name) if at % 2 else ("user", "Noor")
        text = prose(1 + at % 3) if at % 2 else words(12)
        said = ending - timedelta(minutes=30 * (count - at))
        yield Swipes((Message(id=new_id(), role=role, speaker=speaker, at=said, text=text),))


async def add_chat(companion, character, count, days_ago):
    ending = now() - timedelta(days_ago)
    info = ChatInfo(format=FORMAT, scope=Scope(character.id), created=ending, title=words(3))
    return await companion.chats.create(new_id(), info, talk(character.name, count, ending))


async def build(folder: Path, characters, chats, messages, days):
    """Every character but the first has one short chat. The first has the rest, and a memory."""
    print(f"Building a home of {messages:,} messages…", file=sys.stderr)
    companion, face = Companion(Home(folder)), portrait()
    await companion.open()
    # Their requests would be mistaken for the turn's.
    companion.preferences.set(AUTOMATIC, False)
    companion.preferences.set(GETTING_ACQUAINTED, False)
    cards = [
        Card(name=f"Keeper {at:03}", description=prose(12), first_mes=prose(2))
        for at in range(characters)
    ]
    first, *others = [await companion.characters.save(card, portrait=face) for card in cards]
    for character in others:
        await add_chat(companion, character, SHORT, 1)
    for at in range(chats - characters):
        await add_chat(companion, first, SHORT, 1 + 2 * at)
    long = await add_chat(companion, first, messages - SHORT * (chats - 1), 0)
    await companion.memories.commit(long.info.scope, *life(days))
    await companion.memories.search([words(3)], long.info.scope, now(), limit=1)
    layout = companion.desk.layout
    layout.character, layout.chats[first.id] = first.id, long.id
    companion.desk.keep_layout()
    await companion.close(patience=60)
