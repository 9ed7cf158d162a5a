"""Connecting other AI tools in the window, and what the window shows of them."""

import json
from zipfile import ZipFile

from PySide6.QtWidgets import QApplication, QComboBox

from nagori.companion.api_options import PORT
from nagori.companion.events import ChatWanted, FolderWanted
from nagori.companion.security.options import OTHER_TOOLS
from nagori.server.mcp.answering import answer
from nagori.server.mcp.errands import Remember, Where
from nagori.server.service import service_of
from nagori.ui.editors.actions import EDITORS
from tests.support.driver import until
from tests.support.scripted import LoopbackServer, QuietHandler


async def test_the_dialog_gives_a_snippet_the_extension_and_a_token(app, tmp_path):
    companion, clipboard = app.companion, QApplication.clipboard()
    sea = await companion.universes.create(app.navigator.character.id, "Deep sea")
    EDITORS[0].start(app.navigator)
    await app.sees("claude mcp add")
    await app.choose(app.named("Tool", QComboBox), "Cursor")
    await app.choose(app.named("Universe", QComboBox), "Deep sea")
    await app.click("Copy")
    entry = json.loads(clipboard.text())["mcpServers"]["nagori"]
    assert f"--universe={sea}" in entry["args"]
    assert entry["env"] == {"NAGORI_HOME": str(app.home.root)}
    await app.click(OTHER_TOOLS.title)
    assert not companion.preferences.get(OTHER_TOOLS)

    await app.click("VS Code extension")
    await app.click("Save the extension…")
    await app.choose_file(tmp_path / "mine.vsix")
    await app.sees("mine.vsix.")
    with ZipFile(tmp_path / "mine.vsix") as archive:
        assert "extension/extension.js" in archive.namelist()
    with LoopbackServer(QuietHandler) as other:
        companion.preferences.set(PORT, port := int(other.origin.rpartition(":")[2]))
        await app.click("Make a token")
        await app.sees(str(port))
        assert not companion.tokens.all
    await app.click("Make a token")
    await app.sees(f"nagori.port to {port}")
    await app.click("Copy")
    assert companion.tokens.use(clipboard.text()).scopes == ("editor",)
    assert service_of(companion).address


async def test_what_a_tool_or_an_editor_asks_for_is_shown_and_can_be_refused(app, tmp_path):
    companion, first = app.companion, app.navigator.chat
    await app.browse("Facts")
    fact = {"text": "Indents with tabs.", "category": "preference"}
    await answer(companion, Remember(client="Cursor", started=Where(), asked=Where(), **fact))
    assert "from Cursor" in app.seen(await app.card("Indents with tabs."))
    await app.sees("Cursor added to memory")
    await app.click("Undo")
    await until(lambda: not any("tabs" in app.seen(it) for it in app.cards))
    assert not (await app.memory()).facts

    (shop := tmp_path.resolve() / "shop").mkdir()
    for folder in (shop, tmp_path):
        companion.events.emit(FolderWanted(str(folder), "VS Code"))
    await app.sees(str(shop))
    await app.press("Return")
    assert not app.dialog and companion.desk.layout.projects == []
    companion.events.emit(FolderWanted(str(shop), "VS Code"))
    await app.click("Open the folder")
    await until(lambda: companion.desk.layout.projects == [str(shop)])
    companion.events.emit(ChatWanted(first.character, first.id))
    await until(lambda: app.navigator.chat.id == first.id)
