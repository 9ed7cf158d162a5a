"""The real app on an X server, judged by its pixels and by where clicks land."""

import asyncio
import codecs
import json
import time
from importlib.util import find_spec

import numpy as np
import psutil
import pytest

from tests.support.desktop import desktop, eventually, needs
from tests.support.pets import blob_in, home_with_pet

pytestmark = needs()
needs_live2d = pytest.mark.skipif(not find_spec("live2d"), reason="needs live2d-py")

FACE, HEARTS = "fff4e4", "ff7f93"
BLOB, BLOB_MOUTH = "ffc850", "c81e3c"


def count(x, window, colour):
    pixels = np.asarray(x.pixels(window).convert("RGB"), int)
    return int((abs(pixels - list(bytes.fromhex(colour))).sum(axis=2) < 8).sum())


def click(x, window, across, down):
    left, top, width, height = x.geometry(window)
    x.do("mousemove", left + round(across * width), top + round(down * height), "click", 1)


def type_in_card(x, text):
    x.do("windowfocus", "--sync", x.window("Nagori card"), "sleep", 0.2)
    x.do("type", "--delay", 2, text)
    x.do("key", "Return")


def test_the_mascot_acts_and_lets_clicks_pass_where_it_is_transparent(tmp_path, model):
    from Xlib import X, display

    home = asyncio.run(home_with_pet(tmp_path, model, touches={"Head": "*pats you*"}))
    model.script += ["<|ACT:love|>That is nice."]
    with desktop(home) as x:
        app, pet = x.nagori(), x.window("Nagori pet")
        x.do("windowmove", "--sync", x.window("Hotaru"), -1100, 0)
        eventually(lambda: count(x, pet, FACE) > 1000)
        assert count(x, pet, HEARTS) == 0

        beneath = display.Display(x.display)
        beneath.screen().root.change_attributes(event_mask=X.ButtonPressMask)
        beneath.sync()
        click(x, pet, 0.1, 0.3)
        eventually(beneath.pending_events)
        while beneath.pending_events():
            pressed = beneath.next_event()
        assert (pressed.type, pressed.child) == (X.ButtonPress, X.NONE)
        beneath.close()

        click(x, pet, 0.5, 0.4)
        eventually(lambda: count(x, pet, HEARTS) > 200)
        assert len(model.requests) == 1
        assert "*pats you*" in model.prompt()

        before = x.geometry(pet)
        across = 300 if before[0] < 300 else -300
        x.do("mousedown", 1, "mousemove_relative", "--", across, -200, "sleep", 0.1, "mouseup", 1)
        eventually(lambda: x.geometry(pet)[:2] == (before[0] + across, before[1] - 200))
        app.terminate()
        assert app.wait(20) == 0
        assert "Traceback" not in app.stderr.read()


@needs_live2d
def test_a_minified_live2d_model_acts_and_dies_with_the_app(tmp_path, model):
    path = blob_in(tmp_path / "模型")
    for each in path.parent.glob("*.json"):
        minified = json.dumps(json.loads(each.read_bytes()), separators=(",", ":"))
        each.write_bytes(codecs.BOM_UTF8 + minified.encode())
    outfit = {"look": "live2d", "model": str(path), "touches": {"Body": "*pokes you*"}}
    home = asyncio.run(home_with_pet(tmp_path / "home", model, **outfit))
    # With no words, nothing but the cue can open the mouth for long.
    model.script += ["<|ACT:surprised|>"]
    with desktop(home) as x:
        x.env["TMPDIR"] = str(tmp_path)
        app, pet = x.nagori(), x.window("Nagori pet")
        eventually(lambda: count(x, pet, BLOB) > 10_000)
        shut = count(x, pet, BLOB_MOUTH)
        type_in_card(x, "Boo")
        eventually(lambda: count(x, pet, BLOB_MOUTH) > 3 * shut)
        time.sleep(1)
        assert count(x, pet, BLOB_MOUTH) > 3 * shut
        assert "The cues are: surprised, neutral." in model.prompt()

        click(x, pet, 0.5, 0.5)
        eventually(lambda: "*pokes you*" in model.prompt())
        [child] = psutil.Process(app.pid).children()
        app.kill()
        eventually(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)


@needs_live2d
def test_a_model_that_aborts_its_process_leaves_the_mascot_and_a_message(tmp_path, model):
    path = blob_in(tmp_path)
    moc = path.with_name("blob.moc3")
    moc.write_bytes(moc.read_bytes()[:900])
    home = asyncio.run(home_with_pet(tmp_path / "home", model, look="live2d", model=str(path)))
    with desktop(home) as x:
        x.env["TMPDIR"] = str(tmp_path)
        x.nagori()
        pet = x.window("Nagori pet")
        eventually(lambda: count(x, pet, FACE) > 1000)
        assert x.window("Nagori bubble")
        assert not list(tmp_path.glob("nagori-live2d-*"))
        type_in_card(x, "Still there?")
        eventually(lambda: model.requests)
