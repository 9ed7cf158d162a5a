"""Portraits, backgrounds, tinted dialogue, quick replies and the browser of characters."""

import json
import random
import re
from html import unescape

import pytest
from PIL import Image
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from nagori.companion.imported import Outcome
from nagori.domain.errors import NagoriError
from nagori.domain.people import Card
from nagori.domain.pet import Outfit, Reaction
from nagori.domain.quick_replies import EVERYONE, QuickReply
from nagori.domain.scenes import Cast, Member
from nagori.ui.stage.actions import use_as_background
from nagori.ui.stage.backdrop import composed, read_scenery
from nagori.ui.stage.options import PORTRAITS, TINTED
from nagori.widgets.contrast import contrast, dialogue_colour
from nagori.widgets.inputs import Combo
from nagori.widgets.markdown import Reader
from nagori.widgets.prose import Prose
from nagori.widgets.theme import theme, themes
from tests.support.driver import until
from tests.support.scripted import Reply
from tests.support.tavern import asset, card, charx, picture, save

FACES = {"neutral": "gray", "joy": "yellow", "anger": "red"}


async def bring(app, tmp_path, name="Mira", faces=FACES, **data):
    assets = [asset("emotion", it, f"embeded://assets/{it}.png") for it in faces]
    files = {f"assets/{it}.png": picture(colour) for it, colour in faces.items()}
    path = save(tmp_path / f"{name}.charx", charx(card(name, assets=assets, **data), files))
    await app.companion.transfer.import_paths([path], outcome := Outcome())
    return outcome.imported[0].id


async def shows(app, colour):
    """On the screen, in the lower middle of the portrait."""

    def seen():
        drawn = app.chat_page.portrait.grab().toImage()
        return drawn.pixelColor(drawn.width() // 2, drawn.height() - 60).name()

    await until(lambda: app.chat_page.portrait.isVisible() and seen() == QColor(colour).name())


async def test_the_portrait_follows_the_stream_each_swipe_and_the_users_mapping(
    app, model, tmp_path
):
    assert not app.chat_page.portrait.isVisible()
    await app.navigator.open_character(await bring(app, tmp_path))
    await shows(app, "gray")
    held = Reply("<|ACT:smile|>Oh, hello. <|ACT:angry|>You are late.", hold_after=20)
    model.script += [held, Reply("No cue."), Reply("Plain.")]
    await app.send("Hello.")
    await shows(app, "yellow")
    held.release.set()
    await app.replied()
    await shows(app, "red")
    assert "The cues are: smile, laugh, angry, neutral." in model.prompt()
    await app.press("Alt+Right")
    await shows(app, "gray")
    await app.replied()
    await app.press("Alt+Left")
    await shows(app, "red")

    await app.click("Chat menu")
    await app.menu("Portrait and background…")
    await app.choose(await until(lambda: app.named("Expression for angry", Combo)), "joy")
    assert app.dialog.preview.expression == "joy"
    await app.click("Close")
    await shows(app, "yellow")
    app.companion.preferences.set(PORTRAITS, False)
    await until(lambda: not app.chat_page.portrait.isVisible())
    app.box.setFocus()
    await app.say("And now?")
    assert "ACT" not in model.prompt()


async def test_a_small_window_gives_the_right_panels_room_to_a_portrait_and_the_diary(
    app, tmp_path
):
    def right():
        return app.panels.splitter.sizes()[2]

    hotaru = app.navigator.character.id
    await app.navigator.open_character(await bring(app, tmp_path))
    await shows(app, "gray")
    assert not right() and app.chat_page.composer.width() > 640
    await app.press("Ctrl+Shift+B")
    assert right() and app.chat_page.portrait.isVisible()
    assert app.chat_page.composer.width() > 500
    await app.press("Ctrl+Shift+B")
    await app.navigator.open_character(hotaru)
    await until(right)
    await app.click("Diary")
    assert not right() and app.panels.splitter.sizes()[0]


async def test_a_scene_shows_whoever_speaks(app, model, tmp_path):
    mira = await bring(app, tmp_path)
    noor = await bring(app, tmp_path, "Noor", {"neutral": "blue", "sadness": "green"})
    scene = await app.companion.scenes.save(Card(name="Tea"), Cast((Member(mira), Member(noor))))
    await app.navigator.open_character(scene.id)
    await shows(app, "gray")
    model.script += [Reply("<|ACT:sad|>It is cold."), Reply("<|ACT:smile|>Mine is warm.")]
    await app.say("How is your tea, Noor?")
    await shows(app, "green")
    assert "The cues are: sad, neutral." in model.prompt()
    await app.say("And yours, Mira?")
    await shows(app, "yellow")


async def test_a_scene_has_a_background_and_an_animated_speaker(app, model, tmp_path):
    def corner():
        return app.chat_page.grab().toImage().pixelColor(4, 40)

    mira, noor = await bring(app, tmp_path), await bring(app, tmp_path, "Noor", {})
    (folder := tmp_path / "moving").mkdir()
    first, second = (Image.new("RGB", (8, 12), it) for it in ("lime", "magenta"))
    first.save(folder / "neutral.gif", save_all=True, append_images=[second], duration=150, loop=0)
    app.companion.outfits.keep(noor, Outfit(look="pictures", pictures=str(folder)))
    scene = await app.companion.scenes.save(Card(name="Tea"), Cast((Member(mira), Member(noor))))
    await app.navigator.open_character(scene.id)
    await use_as_background(app.navigator, save(tmp_path / "sea.png", picture("blue")))
    await app.say("Noor?")
    for colour in ("lime", "magenta", "lime"):
        await shows(app, colour)
    await app.say("Mira?")
    await shows(app, "gray")
    await until(lambda: (corner().red(), corner().blue() > 150) == (0, True))
    await app.click("Chat menu")
    await app.menu("Portrait and background…")
    await app.click("Remove")
    await until(lambda: not app.chat_page.backdrop.scenery)
    await until(lambda: not list(app.home.characters.rglob("background-*")))


async def test_matching_pictures_leaves_the_live2d_cues_and_the_pets_motions(app, tmp_path):
    mira, outfits = await bring(app, tmp_path), app.companion.outfits
    chosen = {"angry": Reaction("exp_03", "Flick")}
    pictured = Outfit(look="live2d", model="mira.model3.json", cues={"smile": Reaction("", "hop")})
    outfits.keep(mira, pictured.with_pet_cues(chosen))
    await app.navigator.open_character(mira)
    await app.click("Chat menu")
    await app.menu("Portrait and background…")
    await app.choose(await until(lambda: app.named("Expression for angry", Combo)), "joy")
    assert outfits.of(mira).pet_cues == chosen
    assert outfits.of(mira).cues["angry"] == Reaction("joy", "shake")
    await app.click("Match by name again")
    assert outfits.of(mira).pet_cues == chosen
    assert outfits.of(mira).cues == {
        "smile": Reaction("joy", "hop"),
        "angry": Reaction("anger", "shake"),
    }


async def test_a_background_is_one_chats_own_and_outlives_its_file(app, tmp_path):
    def corner():
        return app.chat_page.grab().toImage().pixelColor(4, 40)

    chat, path = app.navigator.chat, save(tmp_path / "sea.png", picture("blue"))
    await app.say('Say "hello".')
    with pytest.raises(NagoriError, match=r"notes\.png"):
        await use_as_background(app.navigator, save(tmp_path / "notes.png", "no picture"))
    await use_as_background(app.navigator, path)
    path.unlink()
    await app.restart()
    await until(lambda: (corner().red(), corner().blue() > 150) == (0, True))

    def is_tinted():
        pages = [it.toHtml() for it in app.chat_page.findChildren(Prose) if "Say" in it.toHtml()]
        return [dialogue_colour(theme()) in it for it in pages]

    await until(lambda: is_tinted() == [True])
    app.companion.preferences.set(TINTED, False)
    await until(lambda: is_tinted() == [False])
    await until(lambda: app.chat_page.backdrop.scenery)
    await app.navigator.new_chat()
    await until(lambda: not app.chat_page.backdrop.scenery)
    await app.navigator.open_chat(chat.character, chat.id)
    await until(lambda: app.chat_page.backdrop.scenery)


async def test_text_is_readable_over_any_picture_in_every_theme(tmp_path):
    noise = Image.frombytes("RGB", (9, 6), random.Random(1).randbytes(9 * 6 * 3))
    plain = [Image.new("RGBA", (3, 40), it) for it in ("white", "black", "lime", "#0000")]
    for at, image in enumerate([noise, *plain]):
        image.save(path := tmp_path / f"{at}.png")
        for tokens in themes().values():
            pane = QRect(0, 0, 60, 60)
            drawn = composed(read_scenery(path, tokens), QSize(60, 60), pane, 1).toImage()
            spots = {drawn.pixel(x, y) for x in range(6, 55, 6) for y in range(6, 55, 6)}
            inks = (tokens.text, tokens.muted, tokens.accent, dialogue_colour(tokens))
            worst = min(contrast(QColor(ink), QColor(it)) for ink in inks for it in spots)
            assert worst >= 4.5, (at, tokens.name)


def test_dialogue_is_readable_and_stands_out_in_every_theme():
    assert contrast(QColor("#767676"), QColor("white")) == pytest.approx(4.54, abs=0.01)
    for tokens in themes().values():
        tint = dialogue_colour(tokens)
        assert tint != tokens.text
        assert min(contrast(QColor(tint), QColor(it)) for it in (tokens.surface, tokens.raised)) > 5


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ('She nods. "Yes," she says, "now."', ['"Yes,"', '"now."']),
        ("“Go *now*, <b>”, he said", ["“Go ", "now", ", <b>”"]),
        ("她说「看『名残』吧」，又说『好』。", ["「看『名残』吧」", "『好』"]),
        ('他说"你好"。', ['"你好"']),
        ('Run `echo "hi"`.\n\n```\nprint("hi")\n```', []),
        ("He is 5'10\" tall.", []),
        ('"Still stream', ['"Still stream']),
        ("“Unclosed\n\nNext paragraph.", ["“Unclosed"]),
        ('["a"](https://example.com)', []),
    ],
)
def test_what_is_tinted(text, spoken):
    html = "".join(it.html for it in Reader(is_tinted=True).blocks_of(text))
    assert [*map(unescape, re.findall('<span class="spoken">(.*?)</span>', html))] == spoken


@pytest.mark.parametrize("is_tinted", [False, True])
def test_chinese_and_japanese_lines_stay_lines(is_tinted):
    [block] = Reader(is_tinted=is_tinted).blocks_of("她点点头。\n「はい」\n好。")
    assert block.html.count("<br>") == 2


def test_tinting_changes_no_word_and_lets_no_markup_through():
    def words(text, is_tinted):
        html = "".join(it.html for it in Reader(is_tinted=is_tinted).blocks_of(text))
        return unescape(re.sub("<[^>]*>", "", html))

    pieces, chance = [*"\"“”「」『』*`<>&'\n a語", "<i>", "&amp;", "**"], random.Random(2)
    for _round in range(300):
        text = "".join(chance.choices(pieces, k=16))
        assert words(text, True) == words(text, False), text


async def test_quick_replies_send_insert_and_take_the_draft(app, model):
    await app.click("Chat menu")
    await app.menu("Quick replies…")
    await app.click("Add a quick reply")
    await app.type("Wave")
    await app.press("Tab")
    await app.type("*waves at {{char}}*")
    await app.click("Save")
    own = [
        QuickReply("Ask", "Tell me, {{char}}: ", sends=False),
        QuickReply("Aside", "({{input}})"),
    ]
    hidden = QuickReply("Hidden", "No.", shown=False)
    app.companion.quick_replies.keep("hotaru", [*own, hidden])
    await app.restart()
    assert app.companion.quick_replies.of(EVERYONE) == (QuickReply("Wave", "*waves at {{char}}*"),)
    chat = app.navigator.chat
    await app.click("Ask")
    await app.type("why?")
    assert app.box.text == "Tell me, Hotaru: why?"
    await app.click("Wave")
    await until(lambda: len(chat) == 3)
    await app.replied()
    assert (chat[1].text, app.box.text) == ("*waves at Hotaru*", "Tell me, Hotaru: why?")
    await app.click("Aside")
    await until(lambda: len(chat) == 5)
    await app.replied()
    assert (chat[3].text, app.box.text) == ("(Tell me, Hotaru: why?)", "")
    assert not app.named("Hidden")
    other = await app.companion.characters.save(Card(name="Noor"))
    await app.navigator.open_character(other.id)
    await until(lambda: app.named("Wave") and not app.named("Ask"))


async def test_the_browser_finds_stars_tags_and_opens(app, tmp_path):
    await bring(app, tmp_path, "Ada", {}, tags=["Robot", "robot "], description="Knows Zoë.")
    zoe = await bring(app, tmp_path, "Zoë", {}, tags=["ROBOT", "Poet"])
    await app.press("Ctrl+Shift+K")
    tiles = (await until(lambda: app.dialog)).tiles

    async def lists(*names):
        await until(lambda: tuple(it.name for it in tiles.characters) == names)

    await app.click("Robot  2")
    await lists("Ada", "Zoë")
    star = tiles.visualRect(tiles.model().index(1)).topRight()
    star.setX(star.x() - 24)
    star.setY(star.y() + 24)
    QTest.mouseClick(tiles.viewport(), Qt.MouseButton.LeftButton, pos=star)
    await until(lambda: app.panels.left.characters.rows[0].text == "Zoë")
    tiles.selectAll()
    await app.click("Tags…")
    assert app.dialog.box.text() == "Robot"
    app.dialog.box.setText("机械，Old")
    await app.click("Save")
    await until(lambda: app.companion.characters[zoe].tags == ("Poet", "机械", "Old"))
    await until(lambda: not app.named("Save"))
    app.dialog.search.setText("ＺＯ old")
    await lists("Zoë", "Ada")
    await app.click("Open")
    await until(lambda: app.navigator.character.id == zoe)
    stored = json.loads((app.home.characters / zoe / "card.json").read_bytes())
    assert stored["data"]["tags"] == ["ROBOT", "Poet"]
