import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDoubleSpinBox,
    QLineEdit,
    QTextEdit,
    QWidget,
)

from nagori.companion.options import LANGUAGE
from nagori.ui.actions import ACTIONS
from nagori.ui.feature_groups import grouped
from nagori.widgets.buttons import Switch
from nagori.widgets.theme import theme
from tests.support.driver import settle, until, write_log


def write_card(path, name):
    data = {"name": name, "first_mes": "Welcome, {{user}}.", "extensions": {"theirs": 1}}
    path.write_text(json.dumps({"spec": "chara_card_v2", "data": data}), encoding="utf-8")
    return path


async def test_dropped_files_import_and_a_bad_one_names_itself(app, tmp_path):
    bad = tmp_path / "broken.json"
    bad.write_text('{"spec": "chara_card_v2", "data": {')
    log = write_log(tmp_path / "old.jsonl", ["Hello.", "Hi there."], character="Oskar")
    await app.drop(log, bad, write_card(tmp_path / "card.json", "Oskar"))
    await app.sees("broken.json")
    await until(lambda: app.texts == ["Hello.", "Hi there."])
    assert [row.text for row in app.panels.left.characters.rows] == ["Hotaru", "Oskar"]


async def test_the_menu_imports_and_exports(app, tmp_path):
    await app.click("Menu")
    await app.menu("Import cards or chats…")
    await app.choose_file(write_card(tmp_path / "card.json", "Oskar"))
    await until(lambda: app.texts == ["Welcome, User."])
    await app.click("Chat menu")
    await app.menu("Export chat…")
    await app.choose_file(tmp_path / "out")
    await app.sees("Exported to")
    lines = (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines()
    assert json.loads(lines[1])["mes"] == "Welcome, User."


async def test_the_palette_runs_commands_and_opens_chats(app):
    await app.say("Alpha")
    await app.press("Ctrl+K")
    await app.send("rename")
    await until(lambda: app.dialog)
    await app.send("Harbour & plans")
    await app.press("Ctrl+N", "Ctrl+K")
    await app.send("harbour")
    await until(lambda: "Alpha" in app.texts)
    assert "Harbour & plans" in [row.text for row in app.panels.left.chats.rows]


async def test_new_chats_that_are_never_used_do_not_pile_up(app):
    await app.say("Alpha")
    await app.press("Ctrl+N", "Alt+Down", "Ctrl+N", "Ctrl+N")
    assert len(app.panels.left.chats.rows) == 2


async def test_a_character_can_be_made_edited_deleted_and_brought_back(app, model):
    await app.click("Add a character")
    await app.menu("New character…")
    await app.click("Save")
    await app.sees("Give the character a name.")
    app.named("Name", QLineEdit).setFocus()
    await app.type("Oskar")
    app.named("Description", QTextEdit).setFocus()
    await app.type("A ferryman.")
    await app.click("Save")
    await app.sees("Say something")
    await app.say("Hello.")
    assert "A ferryman." in model.prompt()
    app.panels.left.characters.setFocus()
    await app.press("Del")
    await app.click("Delete")
    await until(lambda: app.navigator.character.name == "Hotaru")
    await app.click("Undo")
    await until(lambda: app.texts == ["Hello.", "I see."])


async def test_persona_preset_and_samplers_reach_the_request(app, model):
    await app.click("New persona")
    await app.send("Noor")
    await until(lambda: not app.dialog)
    await app.say("One.")
    everyday = model.requests[-1]["messages"][0]
    await app.pick(app.panels.left.presets, "Everyday companion")
    await app.menu("Role-play")
    await app.click("More samplers")
    app.named("Temperature", QDoubleSpinBox).setValue(0.3)
    app.named("Top P", QDoubleSpinBox).setValue(0.9)
    await app.restart()
    await app.say("Two.")
    request = model.requests[-1]
    assert "Noor" in model.prompt()
    assert request["messages"][0] != everyday
    assert (request["temperature"], request["top_p"]) == (0.3, 0.9)


async def test_panels_resize_fold_and_are_remembered(app):
    app.panels.splitter.moveSplitter(300, 1)
    await app.press("Ctrl+Shift+B")
    await app.click("Preset")
    await app.restart()
    assert app.panels.splitter.sizes()[::2] == [300, 0]
    assert not app.panels.left.presets.isVisible()
    await app.click("Show or hide the right panel")
    assert app.panels.splitter.sizes()[::2] == [300, 288]


async def test_theme_and_language_change_at_once_and_lose_nothing(app):
    await app.say("Alpha")
    await app.type("a draft")
    await app.press("Ctrl+,")
    await app.choose(app.named("Theme", QComboBox), "Light")
    await until(lambda: not theme().dark)
    await settle()
    await app.choose(app.named("Language", QComboBox), "日本語")
    await until(lambda: "Memory" not in app.seen())
    await app.press("Esc")
    assert app.window.grab().toImage().pixelColor(2, 2).name() == theme().chrome
    assert (app.box.text, app.texts[1]) == ("a draft", "Alpha")


async def test_every_feature_has_a_switch_in_its_group(app):
    groups = grouped(app.companion.features)
    assert [it.switch.title for it in groups["Plugins"]] == ["Text from plugins"]
    for title, features in groups.items():
        await app.click(title, app.panels.right)
        assert all(app.named(it.switch.title, Switch, app.panels.right) for it in features)


def nameless(root):
    def is_named(widget):
        return widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text())

    reachable = [
        it
        for it in root.findChildren(QWidget)
        if it.isVisible() and it.focusPolicy() & Qt.FocusPolicy.TabFocus and not it.focusProxy()
    ]
    assert reachable
    return [it for it in reachable if not is_named(it)]


@pytest.mark.parametrize("action", ["memory-tab", "find", "palette", "settings", "sources"])
async def test_everything_that_tab_reaches_has_a_name(app, action):
    await app.say("Alpha")
    ACTIONS[action].start(app.navigator)
    await settle()
    assert nameless(app.window) == []


async def test_tab_reaches_every_part_of_the_window(app):
    await app.say("Alpha")
    reached = set()
    for _press in range(100):
        app.window.focusWidget().focusNextPrevChild(True)
        focus = QApplication.focusWidget()
        reached.add(focus.accessibleName() or focus.text())
    wanted = {"Characters", "Chats", "Memory", "Regenerate", "Message", "Source", "Temperature"}
    assert wanted <= reached


def test_no_two_actions_share_a_key():
    keys = [action.shortcut for action in ACTIONS.values() if action.shortcut]
    assert len(keys) == len(set(keys))


@pytest.mark.parametrize("language", ["en", "zh_CN", "zh_TW", "ja"])
async def test_the_window_fits_a_small_screen(app, language):
    app.companion.preferences.set(LANGUAGE, language)
    await settle()
    await settle()
    assert app.window.minimumSizeHint().width() <= 960
    assert app.window.minimumSizeHint().height() <= 600
