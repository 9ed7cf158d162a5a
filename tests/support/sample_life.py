"""A made-up year with Hotaru, lived in the real window. The replies are scripted; recall is not."""

import random
from collections import Counter
from datetime import timedelta

from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from nagori.companion.companion import Companion
from nagori.companion.options import PERSONA
from nagori.domain.chat import ChatInfo, Message, Scope, Swipes, new_id, now
from nagori.domain.diary import Entry
from nagori.domain.memory import Add, Change, Close, Item
from nagori.domain.model import Source
from nagori.domain.people import Card, Persona
from nagori.domain.pet import Outfit
from nagori.domain.scenes import Cast
from nagori.features.facts import GETTING_ACQUAINTED
from nagori.memory import places
from nagori.memory.facts.options import AUTOMATIC
from nagori.store.files import FORMAT
from nagori.ui.options import TOURED
from nagori.ui.stage.actions import use_as_background
from nagori.ui.stage.options import PORTRAITS
from tests.support.agent import native
from tests.support.driver import until
from tests.support.editing import open_file, open_project

DAYS = 340
SMALL_TALK = ("Long day.", "Rain again.", "Slept well.", "Quiet evening.", "Good night.")
CHATS = {
    "Evenings": {},
    "The picnic": {205: "My sister Ana is allergic to sesame, we found out the hard way."},
    "Autumn recipes": {59: "Ana asked for my mushroom risotto recipe."},
    "Interview nerves": {26: "The interview at the harbour office is tomorrow."},
}
FACTS = (
    ("relation", 2, "Ana is Noor's sister, and allergic to sesame."),
    ("event", 12, "Noor started at the harbour office."),
    ("preference", 16, "Noor takes coffee black, and none after noon."),
    ("topic", 21, "Noor is learning to bake sourdough."),
    ("profile", 48, "Noor's birthday is 15 October."),
)
ECHOES = ("Ana visits on Saturday", "New job, week two", "Sourdough")
ENTRIES = (
    (0, "Week two", "Found the good stairwell, the one with the view of the cranes."),
    (3, "First loaf", "Flat as a paving stone, and we ate all of it."),
    (12, "The harbour office", "They gave me a desk beside a fern that nobody owns."),
)
PRICES = '''"""What a basket costs. Every amount is in cents."""

from dataclasses import dataclass

FREE_DELIVERY = 5000
DELIVERY = 450


@dataclass(frozen=True)
class Line:
    name: str
    cents: int
    count: int = 1


def subtotal(lines: list[Line]) -> int:
    return sum(it.cents * it.count for it in lines)


def delivery(cents: int) -> int:
    return 0 if cents > FREE_DELIVERY else DELIVERY


def total(lines: list[Line]) -> int:
    cents = subtotal(lines)
    return cents + delivery(cents)
'''
HARBOUR = b"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 160 100">
<linearGradient id="a" x2="0" y2="1"><stop stop-color="#232a55"/>
<stop offset=".6" stop-color="#7a5482"/><stop offset="1" stop-color="#f0a070"/></linearGradient>
<path d="M0 0h160v66H0z" fill="url(#a)"/><circle cx="122" cy="17" r="5" fill="#fbeed2"/>
<path d="M0 66V54q25-12 50 0t55 4 55-8v16z" fill="#33305a"/>
<path d="M0 66h160v34H0z" fill="#222a4c"/></svg>"""


def _ago(days):
    return now() - timedelta(days)


def _lines(said):
    parent = None
    for days, text in said:
        for role, speaker, words in (("user", "Noor", text), ("assistant", "Hotaru", "Go on.")):
            told = {"role": role, "speaker": speaker, "at": _ago(days), "text": words}
            message = Message(id=new_id(), parent=parent, **told)
            parent = message.id
            yield Swipes((message,))


def _evenings():
    dice = random.Random(7)
    for days in range(DAYS, 0, -1):
        for _turn in range(dice.choice((0, 1, 1, 2, 3, 6)) or days == DAYS):
            yield days, dice.choice(SMALL_TALK)


def _items():
    for category, days, text in FACTS:
        yield Item(
            place=places.of_fact(category), day=_ago(days).date(), text=text, category=category
        )
    for text in ECHOES:
        yield Item(place=places.ECHOES, day=now().date(), text=text)
    for days, _title, text in ENTRIES[1:]:
        day = _ago(days).date()
        yield Item(place=places.day_summary(day), day=day, text=f"Noor said: {text}")
        yield Item(place=places.journal(day), day=day, text="Noor sounded lighter today.")


async def furnish(home, model):
    companion = Companion(home)
    await companion.open()
    companion.sources.choose(
        Source(
            name="Home server", protocol="openai", url=model.url, model="scripted", context=32_000
        )
    )
    await companion.personas.save(Persona("noor", "Noor"))
    settings = {AUTOMATIC: False, GETTING_ACQUAINTED: False, TOURED: True, PERSONA: "noor"}
    for setting, value in settings.items():
        companion.preferences.set(setting, value)
    scope = Scope((await companion.characters.default()).id)
    for name in ("Ferryman", "灯塔守望者"):
        await companion.characters.save(Card(name=name))
    for title, said in CHATS.items():
        info = ChatInfo(format=FORMAT, scope=scope, created=_ago(DAYS), title=title)
        await companion.chats.create(new_id(), info, list(_lines(said.items() or _evenings())))
    heard = Counter(days for said in CHATS.values() for days, _text in said.items() or _evenings())
    ended = [Close(_ago(days).date(), count) for days, count in heard.items()]
    for step in (*ended, *map(Add, _items())):
        await companion.memories.commit(scope, Change(by="user", steps=(step,)))
    await companion.diary.load()
    for days, title, text in ENTRIES:
        await companion.diary.put(Entry(day=_ago(days).date(), title=title, text=text))
    await companion.close()


async def _say(app, text):
    await app.companion.replies.send(app.navigator.chat, text)


async def plan_dinner(app, model):
    hotaru = app.companion.characters.named("Hotaru")
    info = ChatInfo(format=FORMAT, scope=Scope(hotaru.id), created=now(), title="Weekend plans")
    chat = await app.companion.chats.create(new_id(), info, [])
    await app.navigator.open_chat(hotaru.id, chat.id)
    model.script.append(
        "*She takes the notebook off the shelf.* The mushroom risotto, surely. She asked you for "
        "the recipe. Just keep the **sesame oil** out of the salad."
        '<tableEdit>insertRow(3, {0: "Noor", 1: "Dinner with Ana on Saturday"})</tableEdit>'
    )
    await _say(app, "Ana is coming on Saturday. What should I cook?")
    await app.replied()


async def mend_prices(app, model, folder):
    """Stops where the edit waits for approval."""
    files = {"shop/prices.py": PRICES, "shop/basket.py": "", "tests/test_prices.py": ""}
    await open_project(app, folder, files | {"README.md": ""})
    await open_file(app, "shop/prices.py")
    await app.companion.chats.rename(app.navigator.chat, "Free delivery")
    old = "return 0 if cents > FREE_DELIVERY else DELIVERY"
    edit = {"path": "shop/prices.py", "old_string": old, "new_string": old.replace(">", ">=")}
    model.script += [
        native("read_file", path="shop/prices.py"),
        native("edit_file", "The limit itself is left out: `>` should be `>=`.", **edit),
    ]
    await _say(app, "A basket of exactly 50.00 is charged for delivery. Why?")
    await until(lambda: app.chat_page.approval.content)


async def meet_on_the_pier(app, model, folder):
    companion = app.companion
    hotaru, ferryman = map(companion.characters.named, ("Hotaru", "Ferryman"))
    companion.preferences.set(PORTRAITS, True)
    companion.outfits.keep(hotaru.id, Outfit(look="mascot"))
    cast = Cast(order="mention").made_of([ferryman.id, hotaru.id])
    scene = await companion.scenes.save(Card(name="The last ferry"), cast)
    await app.navigator.open_character(scene.id)
    await companion.chats.rename(app.navigator.chat, "On the pier")
    await use_as_background(app.navigator, _harbour(folder / "harbour.png"))
    app.navigator.toasts.clear()
    model.script += [
        '*He coils the rope without looking up.* "One more crossing, if the fog allows. And if '
        'somebody has brought a light."',
        '<|ACT:smile|>*The lantern brightens a little.* "Somebody has. Sit in the middle, Noor. '
        'He says the boat is steady, but he says that of every boat."',
    ]
    await _say(app, "Ferryman, Hotaru, is it too late to cross tonight?")
    await until(lambda: len(app.navigator.chat) == 3)
    await app.replied()


def _harbour(path):
    image = QImage(1600, 1000, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        QSvgRenderer(HARBOUR).render(painter)
    image.save(str(path))
    return path
