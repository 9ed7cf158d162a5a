"""Writes the README's pictures to docs/, or to the folder given, from a made-up home.

They are of the real window, drawn off screen, with a scripted model. Only dates and times vary.
"""

import asyncio
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import qasync
from PIL import Image, ImageQt
from PySide6.QtWidgets import QApplication

from nagori.store.home import Home
from nagori.ui.options import THEME

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.support import sample_life  # noqa: E402
from tests.support.driver import Driver, until  # noqa: E402
from tests.support.scripted import ScriptedModel  # noqa: E402

SIZE = (1420, 800)
LARGEST_BYTES = 250_000
SETTLE_SECONDS = 2


async def shoot(app: Driver, path: Path) -> None:
    await asyncio.sleep(SETTLE_SECONDS)
    save(ImageQt.fromqpixmap(app.window.grab()).convert("RGB"), path)


def save(picture: Image.Image, path: Path) -> None:
    picture.save(path, optimize=True)
    if path.stat().st_size > LARGEST_BYTES:
        picture.quantize(256, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)
    print(f"{path}: {path.stat().st_size // 1000} KB")


async def wear(app: Driver, theme: str) -> None:
    before = app.panels
    app.companion.preferences.set(THEME, theme)
    await until(lambda: app.panels is not before)


async def visit(app: Driver, model: ScriptedModel, scratch: Path, to: Path) -> None:
    app.window.resize(*SIZE)
    await wear(app, "dark")
    await asyncio.sleep(SETTLE_SECONDS)
    await sample_life.plan_dinner(app, model)
    await app.click(next(it for it in app.seen().splitlines() if it.startswith("Recalled")))
    await shoot(app, to / "window.png")
    await wear(app, "light")
    await app.browse("Facts")
    await shoot(app, to / "memory.png")
    await wear(app, "dark")
    await sample_life.mend_prices(app, model, scratch)
    await shoot(app, to / "files.png")
    await app.companion.replies.stop(app.navigator.chat.id)
    app.navigator.show_page("chat")
    await sample_life.meet_on_the_pier(app, model, scratch)
    await shoot(app, to / "scene.png")


async def write_pictures(to: Path) -> None:
    with TemporaryDirectory() as scratch, ScriptedModel() as model:
        app = Driver(Home(Path(scratch, "home")))
        await sample_life.furnish(app.home, model)
        try:
            await visit(await app.start(), model, Path(scratch), to)
        finally:
            await app.close()


def main() -> None:
    os.environ.update(QT_QPA_PLATFORM="offscreen", LC_ALL="en_GB.UTF-8")
    qt = QApplication([])
    qt.setStyle("Fusion")
    qt.setQuitOnLastWindowClosed(False)
    with asyncio.Runner(loop_factory=lambda: qasync.QEventLoop(qt)) as runner:
        runner.run(write_pictures(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "docs"))


if __name__ == "__main__":
    main()
