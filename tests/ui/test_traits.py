from PySide6.QtWidgets import QComboBox, QLineEdit

from tests.support.driver import until


async def test_a_trait_is_seen_confirmed_and_added(app, model):
    model.script.append("Will do.<userTrait>seen: Prefers <b>short</b> answers</userTrait>")
    await app.say("Too long.")
    assert app.texts[-1].strip() == "Will do."
    await app.browse("Traits")
    assert "seen 1 of 3 times" in app.seen(await app.card("Prefers <b>short</b> answers"))
    await app.act_on("short", "Confirm")
    await app.sees("Confirmed")
    await app.click("Add")
    (await until(lambda: app.named("Trait", QLineEdit))).setText("Puns")
    app.named("When it holds", QLineEdit).setText("at work")
    await app.choose(app.named("Kind", QComboBox), "A thing to avoid")
    await app.click("Save")
    await app.card("When: at work")
    await app.press("Ctrl+1")
    await app.say("Hello.")
    assert "- Avoid: Puns (when: at work)\n- Prefers <b>short</b> answers" in model.prompt()
