"""The context meter, its cleanup dialog and the token counts, in the real window."""

from msgspec.structs import replace

from nagori.domain.model import Usage
from nagori.store.cleaned import sealed
from nagori.ui.context.words import brief
from tests.support.driver import until
from tests.support.homes import message
from tests.support.scripted import Failure


async def opened(app, model):
    model.script += ["Apples are red.", "Pears are green."]
    await app.say("Apples?")
    await app.say("Pears?")
    await app.click("Clean up the context…")
    return await until(lambda: app.dialog)


async def hide(app, title):
    """The lines are made anew after each change, and have no size until they are laid out."""
    await until(lambda: (it := app.named(f"Hide: {title}")) and not it.visibleRegion().isEmpty())
    await app.click(f"Hide: {title}")


async def test_one_message_is_hidden_marked_and_restored_from_the_chat(app, model):
    dialog = await opened(app, model)
    await app.click("Item by item")
    await app.pick(dialog.by_item.list, "Hotaru: Apples are red.")
    await app.sees("Cleaned from the context.")
    await app.click("Close")
    await app.say("Plums?")
    assert "Apples are red." not in model.prompt()
    await app.click("Restore")
    await until(lambda: "Cleaned from the context." not in app.seen())
    await app.say("Figs?")
    assert "Apples are red." in model.prompt()


async def test_a_type_is_hidden_and_everything_restored(app, model):
    await opened(app, model)
    await app.click("By type")
    await hide(app, "Only the character's")
    await app.sees("2 hidden")
    await hide(app, "Recall")
    await app.sees("1 hidden")
    await app.click("Restore everything")
    await until(lambda: " hidden" not in app.seen(app.dialog))


async def test_everything_at_once_says_why_it_failed_and_its_summary_is_edited(app, model):
    dialog = await opened(app, model)
    model.script += [Failure(403, "Out of order."), "They compared some fruit."]
    await app.click("Summarise and clean")
    await app.sees("Out of order.")
    await until(lambda: app.named("Summarise and clean").isEnabled())
    await app.click("Summarise and clean")
    await app.sees("in place of 3 messages")
    assert dialog.at_once.box.text == "They compared some fruit."
    dialog.at_once.box.setPlainText("They quarrelled over apples.")
    await app.click("Close")
    await until(lambda: not app.dialog)
    await app.sees("Up to here, the model reads a summary.")
    await app.say("Plums?")
    assert "They quarrelled over apples." in model.prompt()
    assert "Apples are red." not in model.prompt()


async def test_the_status_line_has_the_last_reply_and_the_whole_chat(app, model):
    model.script += ["One two."]
    await app.say("Hello.")
    await app.sees("This chat: 100 in, 2 out")
    assert "cached" not in app.seen()
    chat, reply = app.navigator.chat, app.navigator.chat[-1]
    later = message("later", reply.id, role="assistant", usage=Usage(4900, 8, 4500))
    await app.navigator.companion.chats.put(chat, replace(later, at=reply.at))
    await app.sees("Last reply: 4.9k in, 8 out · 92% cached")
    await app.sees("This chat: 5k in, 10 out · 90% cached")


def test_sizes_are_brief():
    sizes = (999, 8192, 131_072, 999_999, 12_345_678)
    assert list(map(brief, sizes)) == ["999", "8.2k", "131k", "1M", "12.3M"]


async def test_a_withheld_summary_is_announced_and_added_to_the_next(app, model):
    chat, cleanup = app.navigator.chat, app.companion.cleanup
    await app.say("Apples?")
    await app.say("Pears?")
    model.script.append("They talked of apples.")
    await cleanup.clean_all(chat)
    await app.companion.chats.edit(chat, chat.id_at(1), "Apples!")
    await app.sees("The summary of old turns is withheld")
    await app.say("Plums?")
    await chat.keep_up(sealed(chat, range(2, 4), "They talked of pears.", set()))
    await app.click("Clean up the context…")
    await app.click("Add the withheld summary of earlier turns")
    await app.click("Save the summary")
    await until(lambda: "Add the withheld" not in app.seen() and len(chat.upkeep.summaries) == 3)
    await app.click("Close")
    await app.say("Figs?")
    assert "They talked of apples.\nThey talked of pears." in model.prompt()
