import pytest
from PySide6.QtWidgets import QApplication

from nagori.companion.events import JobsChanged
from nagori.formats.reader import read_file
from nagori.ui import transfer
from tests.support.driver import until
from tests.support.tavern import PACKING, RISU_SCRIPT, book, card, charx, install, risum, save


async def test_a_clean_file_gets_a_toast_and_its_character_opens(app, tmp_path):
    await app.press("Ctrl+O")
    await app.choose_file(save(tmp_path / "a.charx", charx(card(first_mes="Hello."))))
    await app.sees("Imported “Mira”.")
    assert (app.navigator.character.name, app.dialog) == ("Mira", None)


async def test_a_folder_gets_a_report_that_can_be_copied(app, tmp_path):
    save(install(tmp_path / "tavern") / "worlds" / "<b>Cut.json", '{"entries": {')
    app.navigator.run(transfer.choose_folder(app.navigator))
    await app.choose_file(tmp_path / "tavern")
    await app.sees("Import finished")
    said = ("Mira, Mira", "Cannot import <b>Cut.json", "proxy_password", "Themes (1)")
    assert all(text in app.seen(app.dialog) for text in said)
    await app.click("Copy")
    assert all(text in QApplication.clipboard().text() for text in said[1:])
    await app.click("Close")
    await app.drop(tmp_path / "tavern")
    await app.sees("Nothing was added")
    assert len(app.companion.characters.all) == 3


async def test_cancelling_says_what_came_in(app, tmp_path):
    def cancel(event):
        if app.companion.books.all and (button := app.named("Cancel")):
            button.click()

    user = install(tmp_path / "tavern")
    for number in range(300):
        save(user / "worlds" / f"More {number}.json", book(str(number)))
    stop = app.companion.events.on(JobsChanged, cancel)
    await app.drop(tmp_path / "tavern")
    await app.sees("Import stopped")
    stop()
    assert "Hives" in app.seen(app.dialog)
    assert len(app.companion.characters.all) == 1


async def test_the_report_asks_for_the_table_and_tries_again(app, tmp_path):
    await app.drop(save(tmp_path / "m.risum", risum(name="Hive", regex=[RISU_SCRIPT])))
    for content, answer in ((b"junk", "is not an rpack table"), (PACKING, "Imported “Hive”.")):
        await app.click("Choose rpack table…")
        await app.choose_file(save(tmp_path / "map.bin", content))
        await app.sees(answer)
    assert [each.name for each in app.companion.scripts.all] == ["Hive"]


@pytest.mark.parametrize(
    ("button", "head"), [("PNG", b"\x89P"), ("CHARX", b"PK"), ("JSON", b"{\n")]
)
async def test_a_character_is_exported_in_the_chosen_form(app, tmp_path, button, head):
    app.navigator.run(transfer.export_character(app.navigator, app.navigator.character.id))
    await app.click(button)
    await app.choose_file(tmp_path / "out")
    await app.sees("Exported to")
    path = tmp_path / f"out.{button.lower()}"
    assert (path.read_bytes()[:2], read_file(path).name) == (head, "Hotaru")


async def test_a_book_and_the_personas_are_exported(app, tmp_path):
    backup = {"personas": {"a.png": "Sam"}}
    await app.drop(save(tmp_path / "Lore.json", book()), save(tmp_path / "p.json", backup))
    await app.sees("Import finished")
    await app.click("Close")
    navigator, [lore] = app.navigator, app.companion.books.all
    for name, work in (
        ("book.json", transfer.export_document(navigator, "worldbooks", lore)),
        ("me.json", transfer.export_personas(navigator)),
    ):
        navigator.run(work)
        await app.choose_file(tmp_path / name)
        await until((tmp_path / name).exists)
    assert read_file(tmp_path / "book.json").document == lore.data
    assert [each.name for each in read_file(tmp_path / "me.json").personas] == ["Sam"]
