from pptx import Presentation
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QLineEdit

from nagori.companion.trash import Trash
from nagori.ui.slides.card import DeckCard
from tests.support.agent import native
from tests.support.decks import ENGLISH, opened, outline_of, with_notes
from tests.support.driver import until
from tests.support.web import site

__all__ = ["site"]

SLIDES = with_notes([it for it in ENGLISH if it["layout"] != "image"])


async def approve(app, button):
    await until(lambda: (found := app.named(button)) and found.isEnabled())
    await app.click(button)


async def choose_mode(app, title):
    await app.click("Mode")
    await app.menu(title)
    app.box.setFocus()


async def newest_card(app):
    def drawn():
        cards = [it for it in app.rows[-1].findChildren(DeckCard) if it.isVisible()]
        return cards and not cards[0].cover.image.isNull() and cards[0]

    return await until(drawn)


async def preview(app, card):
    await app.click("Preview", card)
    dialog = await until(lambda: app.dialog)
    await until(lambda: not dialog.view.image.isNull())
    return dialog


async def saved(app, path, within):
    await app.click("Save as…", within)
    await until(lambda: app.dialog and app.dialog is not within)
    await app.choose_file(path)
    await until(path.exists)
    return opened(path.read_bytes())


def words_on(slide):
    return [it.text_frame.text for it in slide.shapes if it.has_text_frame]


async def test_research_becomes_an_outline_then_a_deck_and_one_slide_changes(
    app, model, site, tmp_path
):
    site.open_to(app.companion)
    await choose_mode(app, "Work")
    await choose_mode(app, "Research and present")
    model.script = [
        native("web_search", query="brewing green tea"),
        native("web_read", url=f"{site.origin}/sencha"),
        native("complete_step", "Sencha wants 70 degrees [1].", evidence="Read one page."),
        native("outline_deck", **outline_of(SLIDES[:2])),
        native("outline_deck", **outline_of(SLIDES)),
        native("write_slides", slides=SLIDES),
        native("complete_step", "Here is your deck.", evidence="Green tea, brewed well"),
    ]
    await app.send("Make me a talk about brewing green tea.")
    await app.sees("Accept “Research” and go on to “Slides”?")
    assert "/sencha" in site.requests and "boiling water draws out" in model.prompt()
    await approve(app, "Allow")

    await app.sees("Three things decide the taste")
    app.named("Why not", QLineEdit).setText("Add the sales.")
    await app.click("Reject")
    await app.sees("Half of our cups are sencha")
    assert "Add the sales." in model.prompt() and not app.window.findChildren(DeckCard)
    await approve(app, "Make the deck")
    await app.sees("Here is your deck.")
    await app.replied()
    card = await newest_card(app)
    assert "9 slides" in app.seen(card)
    before = await saved(app, tmp_path / "before.pptx", card)
    assert [it.shapes.title.text for it in before] == [it["title"] for it in SLIDES]

    dialog = await preview(app, card)
    dialog.list.setCurrentRow(2)
    await until(lambda: "Cooler water is the easiest gain …" in dialog.notes.text)
    old_picture = await until(
        lambda: "Cooler" in dialog.view.accessibleName() and dialog.view.image
    )
    model.script = [native("change_slide", number=3, figure="158 °F"), "Now in Fahrenheit."]
    dialog.wish.setText("Use Fahrenheit.")
    await app.click("Ask for the change")
    await until(lambda: dialog.view.image != old_picture)
    assert "Change slide 3: Use Fahrenheit." in model.prompt()
    after = await saved(app, tmp_path / "after.pptx", dialog)
    changed = [it for old, it in zip(before, after, strict=True) if words_on(old) != words_on(it)]
    assert changed == [after[2]] and "158 °F" in " ".join(words_on(after[2]))
    await app.click("Close", dialog)

    model.script = [native("change_slide", number=3, figure="343 K"), "Now in kelvins."]
    await app.press("Ctrl+R")
    await app.sees("Now in kelvins.")
    await app.replied()
    assert (await newest_card(app)).deck.slides[2].figure == "343 K"
    await app.press("Alt+Left")
    await app.sees("Now in Fahrenheit.")
    assert (await newest_card(app)).deck.slides[2].figure == "158 °F"


async def test_a_theme_or_a_template_is_chosen_in_the_preview(app, model, tmp_path, monkeypatch):
    files = []
    monkeypatch.setattr(
        QDesktopServices, "openUrl", lambda url: not files.append(url.toLocalFile())
    )
    await choose_mode(app, "Work")
    two = SLIDES[:2]
    model.script = [
        native("outline_deck", **outline_of(two)),
        native("write_slides", slides=two),
        "Done.",
    ]
    await app.send("Two slides, please.")
    await approve(app, "Make the deck")
    await app.replied()
    dialog = await preview(app, await newest_card(app))
    assert dialog.view.image.pixelColor(9, 9).name() == "#fbf8f3"
    await app.choose(dialog.themes, "Night")
    await until(lambda: dialog.view.image.pixelColor(9, 9).name() == "#14171f")

    (tmp_path / "broken.pptx").write_text("No zip")
    Presentation().save(tmp_path / "Firm.pptx")
    for name, told in (("broken", "cannot be read as a template"), ("Firm", "")):
        await app.click("Use my template…", dialog)
        await until(lambda: app.dialog is not dialog)
        await app.choose_file(tmp_path / f"{name}.pptx")
        await app.sees(told)
    await until(lambda: dialog.themes.currentText() == "Firm")
    await app.click("Close", dialog)

    await choose_mode(app, "Chat")
    card = await newest_card(app)
    await app.click("Open", card)
    [file] = await until(lambda: files)
    slides = Presentation(file).slides
    assert [it.slide_layout.name for it in slides] == ["Title Slide", "Title and Content"]
    dialog = await preview(app, card)
    dialog.wish.setText("Shorter.")
    await app.click("Ask for the change")
    await app.sees("put this chat in work mode")
    assert dialog.wish.text() == "Shorter." and len(model.requests) == 3

    await app.click("Delete template", dialog)
    await until(lambda: dialog.view.image.pixelColor(9, 9).name() == "#fbf8f3")
    assert dialog.themes.count() == 3 and not app.named("Delete template")
    await app.click("Close", dialog)
    [template] = await Trash(app.companion).listed()
    assert (template.kind, template.title) == ("template", "Firm")
    await template.restore()
    dialog = await preview(app, card)
    assert dialog.themes.currentText() == "Firm"
