from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from nagori.ui.pictures.in_chat import Tile
from nagori.widgets import pictures as thumbnails
from tests.support.driver import until
from tests.support.painters import painter

__all__ = ["painter"]


def tiles(app):
    return [it for it in app.window.findChildren(Tile) if it.isVisible()]


async def test_from_setting_up_to_the_gallery(app, model, painter, tmp_path):
    await app.say("Where are you?")
    await app.click("Pictures")
    await app.menu("Ask for a selfie…")
    await app.sees("A test makes one picture")
    app.named("Address", QLineEdit).setText(painter.origin)
    app.named("Key", QLineEdit).setText(" sk-painter ")
    await app.click("List the models")
    await app.menu("dall-e-3")
    await app.click("Test")
    await app.sees("It works: 24 × 36")
    assert painter.requests[-1][2] == "Bearer sk-painter"
    await app.click("Close", app.dialog)

    model.script += ["silver hair", "<think>Hm.</think>on a pier"]
    await app.click("Suggest from the card")
    await app.sees("a selfie, silver hair")
    await app.click("Suggest from the chat")
    await app.sees("a selfie, silver hair, on a pier")
    painter.script.append((429, {"error": {"message": "Slow down"}}))
    await app.click("Draw it")
    await app.sees("Slow down")
    painter.ready.clear()
    await app.click("Try again")
    await app.sees("Taking a selfie…")
    painter.ready.set()
    [tile] = await until(lambda: tiles(app))
    assert painter.orders[-1]["size"] == "1024x1792"

    QTest.mouseClick(tile, Qt.MouseButton.LeftButton)
    await until(lambda: app.dialog)
    viewer = app.dialog
    await app.click("Save as…")
    await until(lambda: app.dialog is not viewer)
    await app.choose_file(saved := tmp_path / "pier.png")
    await until(saved.exists)
    assert saved.read_bytes() == painter.picture
    await app.click("More", viewer)
    await app.menu("Use as the chat's background")
    await until(lambda: app.navigator.chat.info.background and not app.dialog)

    await app.click("Pictures")
    await app.menu("Gallery…")
    await app.sees("1 picture")
    await app.press("Return")
    await app.click("More", await until(lambda: app.named("Save as…") and app.dialog))
    await app.menu("Use as the portrait…")
    await until(lambda: app.navigator.character.portrait and not app.dialog)
    await app.click("Pictures")
    await app.menu("Gallery…")
    await app.sees("1 picture")
    await app.press("Del")
    await app.sees("No pictures yet")
    await app.click("Undo", app.dialog)
    await app.sees("1 picture")


async def test_the_gallery_reads_only_what_is_in_view_and_finds_a_swiped_message(app, painter):
    painter.serve(app.companion)
    await app.say("Where are you?")
    await app.click("More", app.rows[-1])
    await app.menu("Make a picture of this…")
    await app.click("Draw it")
    [tile] = await until(lambda: tiles(app))
    picture, chat = tile.picture, app.navigator.chat
    assert picture.prompt == "I see"
    await app.companion.replies.regenerate(chat).result()
    await until(lambda: not tiles(app))
    album = await app.companion.pictures.album(chat.character)
    for number in range(3000):
        album.hold(replace(picture, id=f"n{number}", prompt=f"lantern {number}"))
    thumbnails.forget_thumbnails()
    await app.click("Pictures")
    await app.menu("Gallery…")
    await app.sees("3,001 pictures")
    await until(lambda: thumbnails._thumbnails and not thumbnails._told)
    assert len(thumbnails._thumbnails) < 60
    app.named("Search the prompts", QLineEdit).setText("SEE")
    await until(lambda: app.dialog.grid.pictures == [picture])
    await app.press("Return")
    await app.click("Go to the message")
    await app.sees("with another alternative")
    await until(lambda: not app.dialog)
    assert chat.tip != picture.message
