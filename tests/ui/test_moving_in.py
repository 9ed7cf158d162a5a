"""Coming from SillyTavern, and being someone else in one story."""

import json

import pytest

from nagori.companion.chats import title_from
from nagori.domain.chat import Message, now
from nagori.domain.people import Card, Persona
from nagori.formats.tavern_stage import is_stock_title
from nagori.ui.left.choices import PersonaChoice
from tests.support.driver import until
from tests.support.tavern import card, picture, save


def log(said, **metadata):
    header = {"user_name": "Rin", "character_name": "Noor", "chat_metadata": metadata}
    line = {"name": "Rin", "is_user": True, "send_date": 1_749_470_400_000, "mes": said}
    return "\n".join(map(json.dumps, (header, line)))


async def test_the_first_page_brings_a_folder_with_its_locks_and_sets(fresh, tmp_path):
    user = tmp_path / "user"
    save(user / "characters/Noor v2.png", picture(chara=card("Noor")))
    save(user / "chats/Noor v2/Noor - 2025-06-09@12h00m00s.jsonl", log("*I knock.* Hello?"))
    save(user / "chats/Noor v2/The heist.jsonl", log("Run.", persona="vex.png"))
    moves = {"version": 2, "name": "My Moves!", "qrList": [{"label": "Look", "message": "Look."}]}
    save(user / "QuickReplies/a.json", moves)
    locked = {"kael.png": {"connections": [{"type": "character", "id": "Noor v2.png"}]}}
    names = {"rin.png": "Rin", "kael.png": "Kael", "vex.png": "Vex"}
    sets = {"isEnabled": True, "config": {"setList": [{"set": "my-moves"}]}}
    settings = {
        "user_avatar": "rin.png",
        "power_user": {"personas": names, "persona_descriptions": locked},
        "extension_settings": {"quickReplyV2": sets},
    }
    save(user / "settings.json", settings)
    app = await fresh.start()
    await app.click("Move in from SillyTavern")
    await app.choose_file(user)
    await app.sees("With Noor, you are Kael.")
    personas, shelf = app.companion.personas, app.navigator.shelf
    infos = [(await shelf.open(id)).info for id in list(shelf.summaries)]
    who = {it.title: personas.in_chat(it).name for it in infos}
    assert who == {"I knock. Hello?": "Kael", "The heist": "Vex"}
    assert personas.with_character("hotaru").name == "Rin"
    assert app.named("Look", within=app.window)


async def test_a_kept_persona_stays_with_its_character_or_chat(app, model):
    companion, navigator = app.companion, app.navigator
    for name, about in (("Ada", "A nurse."), ("Kael", "A thief."), ("Vex", "A ghost.")):
        await companion.personas.save(Persona(name.lower(), name, about))
    [chooser] = [it for it in app.window.findChildren(PersonaChoice) if it.isVisible()]

    async def choose(*titles):
        for title in titles:
            await app.pick(chooser, chooser.rows[0].text)
            await app.menu(title)

    async def speaks_as():
        app.box.setFocus()
        await app.say("Hello.")
        told = [it.name for it in companion.personas.all if it.description in model.prompt()]
        return navigator.chat[len(navigator.chat) - 2].speaker, *told

    noor = await companion.characters.save(Card(name="Noor"))
    await navigator.open_character(noor.id)
    await choose("Keep for this character", "Kael", "Keep for this chat", "Vex")
    assert await speaks_as() == ("Vex", "Vex")
    await navigator.new_chat()
    assert await speaks_as() == ("Kael", "Kael")
    await choose("Edit")
    await app.type("a")
    await app.click("Save")
    await navigator.open_character("hotaru")
    assert await speaks_as() == ("Ada", "Ada")
    await companion.personas.throw_away(companion.personas.get("kael"))
    await navigator.open_character(noor.id)
    await until(lambda: (chooser.rows[0].text, chooser.rows[0].trailing) == ("Ada", ""))


@pytest.mark.parametrize(
    ("title", "is_stock"),
    [
        ("Aqua - 2023-5-12 @21h 32m 29s 224ms", True),
        ("2024-07-12@01h31m37s", True),
        ("Branch #3 - 2024-07-12@01h31m37s", False),
        ("Aqua - 2024-07-12@01h31m37s, the good one", False),
    ],
)
def test_only_a_title_that_nobody_chose_is_replaced(title, is_stock):
    assert is_stock_title(title) == is_stock


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("*I bow.* **Hi**", "I bow. Hi"),
        ("好*点头*", "好点头"),
        ("2*3*4 or a * b", "2*3*4 or a * b"),
    ],
)
def test_a_title_has_no_marks_of_emphasis(text, title):
    assert title_from(Message(id="a", role="user", speaker="Rin", at=now(), text=text)) == title
