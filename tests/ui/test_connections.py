import time
from itertools import combinations
from random import Random

import pytest
from PySide6.QtCore import QRectF, Qt
from PySide6.QtTest import QTest

from nagori.domain.memory import Item
from nagori.domain.progress import Progress
from nagori.memory import pattern_search, places
from nagori.memory.connections import Connector
from nagori.ui.memory import connections
from nagori.widgets.graph_layout import arrange
from tests.support.driver import until
from tests.ui.test_memory_tab import TODAY, fact, keep


async def draws(app, *labels):
    def drawn():
        picture = getattr(app.page.section, "picture", None)
        is_seen = picture and picture.isVisible()
        return {spot.label for spot in picture.spots[: len(picture.boxes)]} if is_seen else None

    await until(lambda: drawn() == set(labels))
    return app.page.section.picture


@pytest.fixture
async def blank(app):
    """The greeting has nouns of its own."""
    await app.companion.facts.forget_message(app.navigator.chat, app.navigator.chat[0])


def press(picture, label):
    box = picture.boxes[[spot.label for spot in picture.spots].index(label)]
    QTest.mouseClick(picture, Qt.MouseButton.LeftButton, pos=box.center().toPoint())


async def test_a_node_leads_to_its_neighbours_and_to_what_was_said(app, model, blank):
    await app.browse("Connections")
    await app.sees("No connections yet")
    await app.click("Chat")
    model.script += ["Oh.", "Oh."]
    await app.say("Hotaru, I met Ana in Lisbon. My password is Zanzibar77.")
    await app.say("I sold my violin.")
    row = Item(
        place=places.of_table("relations"), table="relations", day=TODAY, cells={"name": "bo"}
    )
    await keep(app, fact("{{user}} gave Ana a kite."), row)
    await app.browse("Connections")
    picture = await draws(app, "Ana", "Lisbon", "violin", "kite", "bo", "password")
    press(picture, "Ana")
    await draws(app, "Ana", "Lisbon", "kite", "password")
    await app.sees("Ana · mentioned 2 times")
    assert [it.card.marked[0] for it in app.cards] == ["Ana", "Ana"]
    await app.click("Places", app.page)
    await draws(app, "Ana", "Lisbon")
    middle, other = (box.center() for box in picture.boxes)
    QTest.keyClick(picture, Qt.Key.Key_Right if other.x() > middle.x() else Qt.Key.Key_Left)
    QTest.keyClick(picture, Qt.Key.Key_Return)
    await app.sees("Lisbon · mentioned 1 time")
    QTest.keyClick(picture, Qt.Key.Key_Escape)
    await app.sees("Ana · mentioned 2 times")
    await app.act_on("I met Ana", "Open")
    await until(lambda: not picture.isVisible())


async def test_what_is_swiped_away_or_forgotten_leaves_the_picture(app, model, blank, monkeypatch):
    monkeypatch.setattr(connections, "FIRST_LOOK", 1)
    model.script += ["Oh, in Porto?", "Oh."]
    await app.say("I met Ana.")
    await app.browse("Connections")
    await draws(app, "Ana", "Porto")
    await app.click("Chat")
    await app.click("Regenerate")
    await app.replied()
    await app.browse("Connections")
    await draws(app, "Ana")
    QTest.keyClicks(app.page.section.filter, "anx")
    await app.sees("Nothing comes to mind")
    for key in (Qt.Key.Key_Backspace, Qt.Key.Key_Return):
        QTest.keyClick(app.page.section.filter, key)
    await app.act_on("I met Ana", "Forget this")
    await app.sees("No connections yet")


async def test_reading_ends_when_the_section_is_left_and_goes_on_at_the_next_visit(
    app, blank, monkeypatch
):
    connect, is_held, ended = Connector.connect, True, []

    def held(connector, kept, pair, report, newest):
        try:
            while is_held:
                report(Progress("Still reading"))
                time.sleep(0.01)
        finally:
            ended.append(is_held)
        return connect(connector, kept, pair, report, newest)

    monkeypatch.setattr(Connector, "connect", held)
    await app.say("I met Ana.")
    try:
        await app.browse("Connections")
        await app.sees("Still reading")
        await app.browse("Facts")
        assert await until(lambda: ended) == [True]
    finally:
        is_held = False
    await app.browse("Connections")
    await draws(app, "Ana")


async def test_a_phrase_finds_no_secret_and_says_when_time_ran_out(app, model, monkeypatch):
    model.script.append("我的貓也有。")
    await app.say("My password is hunter22, and I have a red kite.")
    await app.say("The kite is red.")
    await keep(app, fact("Noor has a RED KITE."))
    await app.browse("Facts")
    for phrase, said in [
        ('"red kite"', "2 results"),
        ('"is hunter22"', "Nothing comes"),
        ("「我的猫」", "1 result"),
    ]:
        app.page.box.setText(phrase)
        await app.sees(said)
    monkeypatch.setattr(pattern_search, "LIMIT_SECONDS", -1)
    app.page.box.setText("/kite/")
    await app.sees("1 result · Time ran out.")


@pytest.mark.parametrize("seed", range(12))
def test_labels_stay_in_the_picture_and_off_each_other(seed):
    chance = Random(seed)
    sizes = [
        (chance.randint(40, 180), chance.randint(24, 32)) for _ in range(chance.randint(1, 40))
    ]
    links = {it: 1 for it in combinations(range(len(sizes)), 2) if chance.random() < seed / 40}
    room = (chance.randint(200, 900), chance.randint(100, 700))
    middles = arrange(sizes, links, room, is_centred=seed % 2)
    boxes = [
        QRectF(x - w / 2, y - h / 2, w, h) for (x, y), (w, h) in zip(middles, sizes, strict=False)
    ]
    assert boxes and all(map(QRectF(0, 0, *room).contains, boxes))
    assert not any(one.intersects(other) for one, other in combinations(boxes, 2))
