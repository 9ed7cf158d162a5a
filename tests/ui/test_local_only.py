"""Marking a character and a source in the window."""

from nagori.domain.model import Source
from nagori.ui.actions import ACTIONS
from nagori.widgets.inputs import Combo
from tests.support.driver import until
from tests.support.scripted import ScriptedModel


async def test_a_marked_character_is_refused_a_remote_source_and_given_a_local_one(app, model):
    ACTIONS["edit-character"].start(app.navigator)
    for name in ("Privacy", "Local models only", "Save"):
        await app.click(name)
    await until(lambda: not app.dialog)
    ACTIONS["sources"].start(app.navigator)
    await app.sees("Local: every character may use it.")
    await app.choose(app.named("Where it runs", Combo), "A remote source")
    await app.sees("Remote: closed to characters")
    await app.click("Save")
    await until(lambda: not app.dialog)
    await app.sees("Hotaru uses local models only. Choose a local source to talk to them.")
    await app.say("A secret.")
    await app.sees("Hotaru uses local models only. Nothing was sent to Test")

    with ScriptedModel() as local:
        app.companion.sources.update(
            Source(name="Box", protocol="openai", url=local.url, model="a")
        )
        await app.sees("So Box answers in place of Test.")
        await app.say("Another.")
        assert "Another." in local.prompt() and not model.requests
