from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLineEdit

from nagori.domain.chat import Scope
from nagori.domain.memory import Add, Edit
from nagori.ui.brain.actions import BRAIN
from tests.support.brains import fact, git_server
from tests.support.driver import until


async def open_brain(app):
    BRAIN[0].start(app.navigator)
    await until(lambda: app.named("Sync now"))


async def words(app):
    return sorted(item.words for item in (await app.memory()).live.values())


async def test_syncing_shows_the_result_and_a_conflict_is_settled_in_the_dialog(app, tmp_path):
    scope, folder = Scope(app.navigator.character.id), tmp_path / "brain"
    await app.companion.memories.change(scope, Add(drink := fact("Sam drinks tea")))
    await open_brain(app)
    await app.click("Sync now")
    await app.sees("Choose a folder for this brain first.")
    app.named("Folder", QLineEdit).setText(str(folder))
    app.named("Remote", QLineEdit).setText(str(tmp_path / "remote.git"))
    await app.click("Sync now")
    await app.sees("Changes written out: 1.")

    [file] = folder.glob("memory/sam*.md")
    file.write_text(file.read_text().replace("tea", "<b>mocha</b>"))
    await app.companion.memories.change(scope, Edit(drink.id, text="Sam drinks latte"))
    await until(app.dialog.sync.isEnabled)
    await app.click("Sync now")
    await app.sees("Sam drinks <b>mocha</b>")
    await until(app.dialog.sync.isEnabled)
    await app.click("Keep both")
    await until(lambda: "conflict" not in app.seen() and app.dialog.sync.isEnabled())
    assert await words(app) == ["Sam drinks <b>mocha</b>", "Sam drinks latte"]

    await app.click("Vault")
    await app.click("Copy this computer's public key")
    await app.sees("Copied.")
    assert QGuiApplication.clipboard().text().startswith("age1")
    (folder / "notes.txt").write_text("ghp_" + "x" * 30)
    await app.click("Sync now")
    await app.sees("notes.txt:1:")


async def test_export_check_and_import_from_the_dialog(app, tmp_path):
    (folder := tmp_path / "out").mkdir()
    await open_brain(app)
    for button, said in (("Export…", "Wrote 0 memories"), ("Check…", "Errors: 0.")):
        await app.click(button)
        await app.choose_file(folder)
        await app.sees(said)
    (folder / "memory" / "new.md").write_text("---\ntype: user\n---\nSam rows")
    await app.click("Import…")
    await app.choose_file(folder)
    await app.sees("Imported memories for")
    assert await words(app) == ["Sam rows"]


async def test_a_token_is_asked_for_a_web_address_and_then_kept(app, tmp_path):
    await open_brain(app)
    assert not app.named("Access token", QLineEdit)
    with git_server(tmp_path / "served", "opensesame") as address:
        app.named("Folder", QLineEdit).setText(str(tmp_path / "brain"))
        app.named("Remote", QLineEdit).setText(address)
        await app.click("Sync now")
        await app.sees("wants a token")
        await until(app.dialog.sync.isEnabled)
        (token := app.named("Access token", QLineEdit)).setText("opensesame")
        await app.click("Sync now")
        await app.sees("Synced at")
    await until(token.placeholderText)
    assert not token.text()
