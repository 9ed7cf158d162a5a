"""How the window's everyday steps in a long chat compare with the same steps in a short one.

Usage: python benchmarks/window_speed.py [MESSAGES]
"""

import asyncio
import json
import os
import sys
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import qasync
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from nagori.companion.companion import Companion
from nagori.store.home import Home
from nagori.ui.window import Window

SHORT = 100
SENTENCE = "The *harbour* was quiet, and we talked about the **ferry** timetable for a while. "


def write_log(path: Path, count: int) -> Path:
    with path.open("w", encoding="utf-8") as file:
        for at in range(count):
            text = f"{at}. {SENTENCE * (1 + at % 4)}"
            line = {"name": "Hotaru", "is_user": not at % 2, "send_date": 1.7e12 + 6e4 * at}
            print(json.dumps(line | {"mes": text}), file=file)
    return path


async def timed(window: Window, step: Callable[[], Awaitable[object] | None]) -> float:
    """Milliseconds from the start of a step until the window has been painted."""
    await asyncio.sleep(0.3)
    began = time.perf_counter()
    if work := step():
        await work
    await asyncio.sleep(0)
    window.repaint()
    return 1000 * (time.perf_counter() - began)


async def measure(window: Window, character: str, chat: str, other: str) -> dict[str, float]:
    navigator, opening = window.navigator, []
    for _round in range(7):
        await navigator.open_chat(character, other)
        opening.append(await timed(window, lambda: navigator.open_chat(character, chat)))
    page = window.panels.centre.pages["chat"]
    scrolling = [await timed(window, lambda: page.messages.scroll_by(-90)) for _turn in range(15)]
    typing = [
        await timed(window, lambda: QTest.keyClicks(page.composer.box, "a")) for _ in range(9)
    ]
    steps = {"open the chat": opening, "scroll a notch": scrolling, "type a letter": typing}
    return {name: median(times) for name, times in steps.items()}


async def main(app: QApplication, folder: Path, count: int) -> None:
    companion = Companion(Home(folder / "home"))
    window = Window(app, companion)
    window.resize(1440, 900)
    window.show()
    await window.start()
    character, empty = window.navigator.chat.character, window.navigator.chat.id
    figures = []
    for size in (SHORT, count):
        log = write_log(folder / f"{size}.jsonl", size)
        chat = await companion.transfer.import_file(log, to=character)
        figures.append(await measure(window, character, chat.id, empty))
    print(f"{'ms':16}{SHORT:>9,}{count:>9,}    ratio")
    for name, short in figures[0].items():
        print(f"{name:16}{short:9.1f}{figures[1][name]:9.1f}{figures[1][name] / short:8.1f}x")
    await companion.close()


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ["NAGORI_LOCAL_SERVERS"] = ""
    application = QApplication([])
    with TemporaryDirectory() as scratch:
        work = main(application, Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 100_000)
        with asyncio.Runner(loop_factory=lambda: qasync.QEventLoop(application)) as runner:
            runner.run(work)
