from zipfile import ZipFile

from nagori.memory import places
from nagori.ui.memory.files import FilesPage
from tests.support.driver import until


async def files_page(app):
    app.navigator.show_memory("files")
    await until(lambda: (page := app.navigator.window.findChild(FilesPage)) and page.list.rows)
    return app.navigator.window.findChild(FilesPage)


async def facts(app):
    memory = await app.companion.memories.of(app.navigator.chat.info.scope)
    return [item.text for item in memory.at(places.FOREVER)]


async def test_a_file_is_edited_and_a_slip_is_refused_with_the_text_kept(app):
    page = await files_page(app)
    for name in ("hot", "forever.json"):
        await app.pick(page.list, name)
    await until(lambda: "entries" in page.editor.box.toPlainText())
    page.editor.box.setPlainText('{"entries":\n["Likes rain" "x"]}')
    await app.click("Save")
    await app.sees("Line 2 is damaged")
    page.go("")
    page.go(places.FOREVER)
    await until(lambda: "Likes rain" in page.editor.box.toPlainText())
    page.editor.box.setPlainText('{"entries": ["Likes rain"]}')
    await app.click("Save")
    await until(lambda: '"event": "Likes rain"' in page.editor.box.toPlainText())
    assert (await facts(app), page.editor.save.isEnabled()) == (["Likes rain"], False)


async def test_a_broken_file_is_explained_and_can_be_set_aside(app):
    page = await files_page(app)
    file = app.companion.memory_files.folder(app.navigator.chat.info.scope) / "tables.json"
    file.write_text("{oops")
    await app.sees("tables.json: Line 1 is damaged")
    await app.click("Open")
    await until(lambda: page.editor.box.toPlainText() == "{oops")
    await app.click("Set aside")
    await until(lambda: '"tables"' in page.editor.box.toPlainText())
    assert not page.editor.fault.isVisible()


async def test_the_menu_imports_into_the_memory_in_sight_and_exports_it(app, tmp_path):
    with ZipFile(source := tmp_path / "beilu-memory_Wren_2026-03-02.zip", "w") as archive:
        archive.writestr(places.FOREVER, '["Keeps bees"]')
    await files_page(app)
    for title, path, answer in (
        ("Import a file…", source, "Imported memories for Hotaru."),
        ("Export memory", tmp_path / "out.zip", "Exported to"),
    ):
        await app.click("Memory menu")
        await app.menu(title)
        await app.choose_file(path)
        await app.sees(answer)
    with ZipFile(tmp_path / "out.zip") as archive:
        assert b"Keeps bees" in archive.read(places.FOREVER)
    await app.click("Undo")
    await until(lambda: not app.companion.jobs._tasks)
    assert await facts(app) == []
