"""A plain chat against one with a portrait, a background and tinted dialogue, among 500 cards.

Usage: python benchmarks/stage_speed.py
"""

import asyncio
import os
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import qasync
from PIL import Image
from PySide6.QtWidgets import QApplication
from window_speed import SHORT, measure, timed, write_log

from nagori.companion.companion import Companion
from nagori.domain.people import Card
from nagori.domain.pet import Outfit
from nagori.store.home import Home
from nagori.ui.roster.browser import Browser
from nagori.ui.stage.actions import use_as_background
from nagori.ui.stage.options import TINTED
from nagori.ui.window import Window

CHARACTERS = 500
SPOKEN = '*She nods.* "The ferry leaves at nine," she says, and looks at the harbour. '


async def steps(window: Window, character: str, chat: str, other: str) -> dict[str, float]:
    figures = await measure(window, character, chat, other)
    page = window.panels.centre.pages["chat"]
    page.messages.to_end()
    text = [*page.messages.message_rows().values()][-1].body.markdown
    frames = [await timed(window, partial(text.show_text, SPOKEN * n)) for n in range(10, 19)]
    return figures | {"draw a reply": median(frames)}


async def dress(window: Window, companion: Companion, folder: Path) -> None:
    Image.effect_noise((1920, 1080), 60).convert("RGB").save(sea := folder / "sea.jpg")
    Image.effect_noise((400, 600), 60).save(face := folder / "face.png")
    for at in range(CHARACTERS):
        card = Card(name=f"Keeper {at}", description="Keeps bees. " * 300)
        await companion.characters.save(card, portrait=face.read_bytes())
    companion.outfits.keep(window.navigator.chat.character, Outfit(look="mascot"))
    companion.preferences.set(TINTED, True)
    await use_as_background(window.navigator, sea)
    await asyncio.sleep(1)


async def main(app: QApplication, folder: Path) -> None:
    companion = Companion(Home(folder / "home"))
    companion.preferences.set(TINTED, False)
    window = Window(app, companion)
    window.resize(1440, 900)
    window.show()
    await window.start()
    character, empty = window.navigator.chat.character, window.navigator.chat.id
    chat = await companion.transfer.import_file(write_log(folder / "a.jsonl", SHORT), to=character)
    plain = await steps(window, character, chat.id, empty)
    await dress(window, companion, folder)
    staged = await steps(window, character, chat.id, empty)
    print(f"{'ms':16}    plain   staged    ratio")
    for name, before in plain.items():
        print(f"{name:16}{before:9.1f}{staged[name]:9.1f}{staged[name] / before:9.2f}")
    (browser := Browser(window.navigator)).show()
    keys = [await timed(window, partial(browser.search.setText, "bees"[:n])) for n in (1, 2, 3, 4)]
    letter = median(keys) / plain["type a letter"]
    print(f"A letter in the browser's search takes {letter:.1f} times one in the message box.")
    await companion.close()


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication([])
    application.setStyle("Fusion")
    with TemporaryDirectory() as scratch, qasync.QEventLoop(application) as loop:
        loop.run_until_complete(main(application, Path(scratch)))
