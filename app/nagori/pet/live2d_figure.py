"""A Live2D model, drawn by a child process and shown like any other figure."""

import asyncio
import logging
import random
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from PySide6.QtCore import QPointF, QProcess, QTimer
from PySide6.QtGui import QImage

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.formats.live2d import Model, prepare
from nagori.pet import live2d_worker
from nagori.pet.figure import Figure
from nagori.pet.live2d_orders import FROZEN_FLAG, NO_OPENGL, Draw, Drawn, Load, Loaded

PATIENCE_SECONDS = 60

log = logging.getLogger(__name__)


def require_runtime() -> None:
    if find_spec("live2d"):
        return
    if getattr(sys, "frozen", False):
        raise NagoriError(
            _(
                "This copy of Nagori was built without Live2D, which has a licence of its own. "
                "Choose another look, or see “Installing” in the help to get Live2D."
            )
        )
    raise NagoriError(_("Live2D is not installed. On macOS, install Nagori's live2d extra."))


async def load_model(path: Path) -> "Live2DFigure":
    require_runtime()
    figure = Live2DFigure(*await asyncio.to_thread(_copied, path))
    try:
        await figure.loaded
    except BaseException:
        figure.close()
        raise
    return figure


def _copied(path: Path) -> tuple[Model, TemporaryDirectory[str]]:
    """The folder removes itself even if nobody waits for it any more."""
    copy = TemporaryDirectory(prefix="nagori-live2d-", ignore_cleanup_errors=True)
    try:
        return prepare(path, Path(copy.name)), copy
    except NagoriError:
        copy.cleanup()
        raise


class Live2DFigure(Figure):
    def __init__(self, model: Model, copy: TemporaryDirectory[str]) -> None:
        super().__init__()
        self.expressions, self.motions = model.expressions, list(model.motions)
        self.areas = model.areas or self.areas
        self.loaded: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._model, self._copy = model, copy
        self._next = Draw()
        self._coming: Drawn | None = None
        self._log = b""
        self._waited = 0
        self._waiting = QTimer(self, interval=1000)
        self._waiting.timeout.connect(self._count_wait)
        self.process = process = QProcess(self)
        process.readyReadStandardOutput.connect(self._receive)
        process.readyReadStandardError.connect(self._keep_log)
        process.finished.connect(self._ended)
        process.errorOccurred.connect(self._not_started)
        is_frozen = getattr(sys, "frozen", False)
        process.start(
            sys.executable, [FROZEN_FLAG] if is_frozen else ["-P", "-m", live2d_worker.__name__]
        )
        groups = (group for group, _at in model.motions.values())
        idle = next((group for group in groups if group.casefold() == "idle"), None)
        self._send(Load(model.manifest, idle, model.areas, model.lips))

    def express(self, expression: str) -> None:
        self._next.expression = expression

    def perform(self, motion: str) -> None:
        self._next.motion = self._model.motions[motion]

    def touch(self, point: QPointF) -> None:
        if self._model.areas:
            self._next.touch = (point.x(), point.y())
        else:
            super().touch(point)

    def close(self) -> None:
        self._waiting.stop()
        self.process.blockSignals(True)
        # On Windows, killing ends only a venv's stub; Python behind it sees the pipe close.
        self.process.closeWriteChannel()
        self.process.kill()
        self.process.waitForFinished(1000)
        self._copy.cleanup()
        super().close()

    def _tick(self) -> None:
        # A slow machine drops frames rather than queueing them.
        if not self._waiting.isActive():
            order, self._next = self._next, Draw()
            order.size, order.mouth = (self.size.width(), self.size.height()), self.mouth
            order.gaze = (self.gaze.x(), self.gaze.y())
            self._send(order)

    def _send(self, order: Load | Draw) -> None:
        self._waited = 0
        self._waiting.start()
        self.process.write(msgspec.json.encode(order) + b"\n")

    def _count_wait(self) -> None:
        """In ticks, since one long timer would run out while the computer sleeps."""
        self._waited += 1
        if self._waited > PATIENCE_SECONDS:
            self._fail(_("Live2D does not answer."))

    def _receive(self) -> None:
        process = self.process
        if self._coming is None and process.canReadLine():
            line = process.readLine().data()
            if self.loaded.done():
                self._coming = msgspec.json.decode(line, type=Drawn)
            else:
                self.aspect = min(max(msgspec.json.decode(line, type=Loaded).aspect, 0.25), 2.5)
                self._waiting.stop()
                self.loaded.set_result(None)
        if (drawn := self._coming) and process.bytesAvailable() >= 4 * drawn.size[0] * drawn.size[
            1
        ]:
            self._coming, pixels = None, process.readAllStandardOutput().data()
            self._waiting.stop()
            self.frame = QImage(
                pixels, *drawn.size, QImage.Format.Format_ARGB32_Premultiplied
            ).copy()
            self.drawn.emit()
            if drawn.touched:
                self._answer_touch(drawn.touched)

    def _answer_touch(self, area: str) -> None:
        """Models keep such motions in a group called TapBody, tap_head or just Tap."""
        wanted = ("tap", f"tap{area.casefold()}")
        fitting = [
            motion
            for motion in self._model.motions.values()
            if "".join(filter(str.isalnum, motion[0])).casefold() in wanted
        ]
        if fitting:
            self._next.motion = random.choice(fitting)
        self.touched.emit(area)

    def _keep_log(self) -> None:
        self._log = (self._log + self.process.readAllStandardError().data())[-4000:]

    def _not_started(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self._fail(self.process.errorString())

    def _ended(self, code: int, status: QProcess.ExitStatus) -> None:
        log.warning("Live2D ended with %s: %s", code, self._log.decode(errors="replace"))
        if code == NO_OPENGL and status == QProcess.ExitStatus.NormalExit:
            self._fail(_("Live2D needs OpenGL, which this display does not offer."))
        else:
            self._fail(_("Live2D stopped. The model's files may be damaged or too new for it."))

    def _fail(self, cause: str) -> None:
        self.pause()
        self._waiting.stop()
        if self.loaded.done():
            self.failed.emit(cause)
        else:
            self.loaded.set_exception(NagoriError(cause))
