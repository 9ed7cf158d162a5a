"""An installed Nagori, used from outside the checkout as a person would use it."""

import json
import os
import subprocess
import sys
import tomllib
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from tests.support.desktop import desktop, eventually

ROOT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
SCREENSHOTS = ROOT / "build" / "screenshots"

# Only a browser lays out flex boxes, and the two colours are nowhere in the themes.
CARD = """Here is your card.

<div style="display:flex;gap:20px">
<div style="width:150px;height:80px;background:#12a4f0;color:#fff">心情 88</div>
<div style="width:150px;height:80px;background:#f01284;color:#fff">Mood 88</div>
</div>"""
CARD_LEFT, CARD_RIGHT = "12a4f0", "f01284"


def build_wheel(folder):
    command = [sys.executable, "-m", "hatchling", "build", "--target=wheel", "-d", folder]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    [wheel] = folder.glob("*.whl")
    return wheel


def without_python():
    ours = ("PYTHON", "VIRTUAL_ENV", "LD_LIBRARY_PATH", "QT_QPA_PLATFORM")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return kept | {"PYTHON_KEYRING_BACKEND": os.environ["PYTHON_KEYRING_BACKEND"]}


class Installed:
    def __init__(self, program, folder, model):
        self.program, self.folder, self.model = program, folder, model
        self.home = folder / "我的 home"
        self.env = without_python() | {"PATH": str(folder), "NAGORI_HOME": str(self.home)}

    def run(self, *arguments, typed=""):
        """Its output, once it has ended well."""
        done = subprocess.run(
            [self.program, *map(str, arguments)],
            env=self.env,
            cwd=self.folder,
            input=typed,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stderr
        assert "Traceback" not in done.stderr + self.log(), done.stderr + self.log()
        return done.stdout

    def log(self):
        path = self.home / "logs" / "nagori.log"
        return path.read_text(encoding="utf-8") if path.exists() else ""

    def add_source(self):
        self.run("source", "add", "a", "--protocol=openai", "--url", self.model.url, "--model=m")

    def say(self, text, *flags):
        return json.loads(self.run("chat", "--json", "-m", text, *flags))["reply"]

    def recall(self, query, *flags):
        found = self.run("recall", "--character=Hotaru", "--json", query, *flags)
        return [hit["text"] for hit in json.loads(found)["hits"]]

    @contextmanager
    def window(self, name):
        """The desktop and the app's process. The screen is kept as `name`, whatever happens."""
        with desktop(self.home) as x:
            app = subprocess.Popen(
                [self.program], env=self.env | {"DISPLAY": x.display}, cwd=self.folder
            )
            try:
                yield x, app
            finally:
                SCREENSHOTS.mkdir(parents=True, exist_ok=True)
                x.pixels().save(SCREENSHOTS / f"{name}.png")
                app.terminate()
                try:
                    code = app.wait(30)
                finally:
                    app.kill()
        assert code == 0
        assert "Traceback" not in self.log(), self.log()


def places_of(colour, picture):
    """The row and column of each pixel that has it."""
    pixels = np.asarray(picture.convert("RGB"), int)
    return np.argwhere(abs(pixels - list(bytes.fromhex(colour))).sum(axis=2) < 8)


def chat_and_recall(nagori):
    nagori.add_source()
    nagori.model.default = "好的，我记住了。"
    said = [
        "今天下午开了三个会。",
        "我的猫叫团子，它最喜欢吃三文鱼。",
        "My sister lives in Lisbon.",
    ]
    assert nagori.run("chat", typed="\n".join(said)).count("好的，我记住了。") == 3
    # Asked in Traditional characters, which only the bundled tables make equal.
    assert nagori.recall("我的貓喜歡吃什麼")[0] == said[1]
    assert nagori.recall("where does my sister live")[0] == said[2]
    first = len(nagori.model.requests)
    nagori.say("团子最喜欢吃什么？")
    assert "三文鱼" in nagori.model.prompt(first)


def ask_for_a_card(nagori, x):
    """Type in the window, and wait until the reply's two boxes are drawn side by side."""
    nagori.model.default = CARD
    x.do("windowfocus", "--sync", x.window("Hotaru"), "sleep", 2)
    x.do("type", "--delay", 20, "Show me a card")
    x.do("key", "Return")
    eventually(lambda: len(places_of(CARD_RIGHT, x.pixels())) > 10_000, 60)
    assert any("Show me a card" in json.dumps(it) for it in nagori.model.requests)
    screen = x.pixels()
    left, right = (places_of(it, screen).min(axis=0) for it in (CARD_LEFT, CARD_RIGHT))
    assert list(right - left) == [0, 170]
