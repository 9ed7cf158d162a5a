from nagori.companion.musing import idle
from nagori.memory import places
from nagori.memory.musing.options import IDLE_MINUTES
from tests.support.driver import until


async def test_echoes_are_refreshed_pinned_followed_and_dismissed(app, model):
    await app.say("Monday's review scares me.")
    model.script.append("Stressed about Monday\nTea & <b>toast</b>\nAna's visit")
    await app.click("Refresh echoes")
    await app.click("Tea & <b>toast</b>")
    await app.menu("Pin")
    await until(lambda: (it := app.named("Tea & <b>toast</b>")) and it.property("pinned"))
    jumps = []
    app.navigator.jumped.connect(jumps.append)
    await app.click("Stressed about Monday")
    await app.menu("Source message")
    assert app.navigator.chat.find(*await until(lambda: jumps)).role == "user"
    await app.click("Stressed about Monday")
    await app.menu("Dismiss this echo")
    await until(lambda: not app.named("Stressed about Monday"))
    await app.restart()
    await app.sees("Ana's visit")


async def test_idle_work_shows_what_it_spent(app, model, monkeypatch):
    monkeypatch.setattr(idle, "MINUTE", 0.05)
    app.companion.preferences.set(IDLE_MINUTES, 1)
    await app.say("I keep bees.")
    assert "musing" not in vars(app.companion)
    model.script.append("The bees")
    await app.click("Work when idle")
    await app.sees("102 of 30,000")
    await app.sees("The bees")


async def test_the_journal_and_the_biography_are_read_and_traced(app, model):
    model.script.append("Oh!<journalEntry>Bees, of all things.</journalEntry>")
    await app.say("I keep bees.")
    await app.sees("Added to Journal: Bees, of all things.")
    await app.browse("Journal")
    await app.card("Bees, of all things.")
    await app.browse("Biography")
    await app.sees("1 day is not dreamt yet.")
    model.script.append("[ritual] Talks to the hive.\n[person] Keeps bees.")
    await app.click("Dream now")
    await app.act_on("Talks to the hive.", "Written from…")
    await until(lambda: app.dialog and "I keep bees." in app.seen(app.dialog))
    await app.click("Close")
    await app.act_on("Keeps bees.", "Delete")
    await until(lambda: "Keeps bees." not in app.seen(app.page))
    await app.click("Versions")
    await until(lambda: app.dialog and "Removed" in app.seen(app.dialog))
    await app.pick(app.dialog.list, "Version 1")
    await app.click("Go back to this version")
    await app.card("Keeps bees.")
    assert len((await app.memory()).at(places.BIOGRAPHY)) == 2
