import base64

from PySide6.QtGui import QColor, QGuiApplication, QImage

from tests.support.driver import until


def picture(width, height):
    made = QImage(width, height, QImage.Format.Format_RGB32)
    made.fill(QColor("teal"))
    return made


def sent_picture(model):
    *_earlier, mine = (it for it in model.requests[-1]["messages"] if it["role"] == "user")
    [part] = [it for it in mine["content"] if "image_url" in it]
    return QImage.fromData(base64.b64decode(part["image_url"]["url"].partition(",")[2]))


async def test_a_text_file_and_a_picture_reach_the_model(app, model, tmp_path):
    notes, photo = tmp_path / "notes.txt", tmp_path / "photo.dat"
    notes.write_bytes(b"\xef\xbb\xbfbuy quinces\r\nand pears")
    large = picture(4000, 2000)
    large.setText("Location", "a private place")
    large.save(str(photo), "png")
    await app.drop(notes, photo, on=app.box.viewport())
    await until(lambda: app.named("Remove photo.dat"))
    await app.restart()
    await app.say("Look.")
    assert "buy quinces\nand pears" in model.prompt()
    assert sent_picture(model).size().toTuple() == (1568, 784)
    assert sent_picture(model).pixelColor(5, 5).green() > 100
    assert not sent_picture(model).textKeys()


async def test_a_pasted_picture_can_be_sent_alone_or_removed(app, model):
    QGuiApplication.clipboard().setImage(picture(30, 20))
    await app.press("Ctrl+V")
    await app.click("Remove Pasted picture")
    await app.press("Return")
    assert not model.requests
    await app.press("Ctrl+V")
    await until(lambda: app.named("Remove Pasted picture"))
    await app.say("")
    assert sent_picture(model).size().toTuple() == (30, 20)
    QGuiApplication.clipboard().clear()


async def test_a_file_that_is_neither_is_refused_by_name(app, tmp_path):
    archive = tmp_path / "things.zip"
    archive.write_bytes(b"PK\x03\x04\xff\xfe\x00")
    await app.drop(archive, on=app.box.viewport())
    await app.sees("things.zip is neither a picture nor UTF-8 text")
