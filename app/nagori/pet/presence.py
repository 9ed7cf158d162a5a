"""Keeps the pet on a screen, and notices when a full-screen app wants that screen."""

import asyncio
from collections.abc import Callable

from PySide6.QtCore import QObject, QPoint, QRect, QSize, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QScreen

from nagori.companion.companion import Companion
from nagori.devices.front import Front
from nagori.pet import placing
from nagori.pet.body import Body
from nagori.pet.options import SIZE, STEP_ASIDE

LOOK_SECONDS = 1.5


class Presence(QObject):
    moved = Signal()
    looked = Signal()
    """At what is in front, which it does every few seconds."""

    def __init__(self, companion: Companion, body: Body, window: Callable[[], QRect]) -> None:
        super().__init__(body)
        self._window, self._avoided = window, QRect()
        self.is_in_the_way = False
        self.area = QRect()
        self._front = Front()
        self._companion, self._body = companion, body
        body.dragged.connect(self._drag)
        body.dropped.connect(lambda: self._remember(body.feet))
        # A screen is still listed while its removal is announced.
        self._resettling = QTimer(self, singleShot=True, interval=100)
        self._resettling.timeout.connect(self.settle)
        app = QGuiApplication.instance()
        assert isinstance(app, QGuiApplication)
        app.screenAdded.connect(self._watch)
        app.screenRemoved.connect(self._resettle)
        for screen in app.screens():
            self._watch(screen)

    def _watch(self, screen: QScreen) -> None:
        screen.availableGeometryChanged.connect(self._resettle)
        self._resettle()

    def _resettle(self) -> None:
        self._resettling.start()

    def recentre(self) -> None:
        centre = QGuiApplication.primaryScreen().availableGeometry().center()
        self._remember(centre + QPoint(0, self._body.height() // 2))

    def _remember(self, feet: QPoint) -> None:
        self._companion.desk.layout.pet = (feet.x(), feet.y())
        self._companion.desk.keep_layout()
        self.settle()

    def settle(self) -> None:
        """Stand nearest to where the user put it. That place is kept for a monitor's return."""
        kept = self._companion.desk.layout.pet
        screen = QGuiApplication.primaryScreen().availableGeometry()
        # Once it is seen, it does not hop to the other corner because the window has moved.
        self._avoided = self._avoided if self._body.isVisible() else self._window()
        first = placing.first_place(screen, self._body.size(), self._avoided)
        feet = QPoint(*kept) if kept else first
        self.area = _area_near(feet - QPoint(0, self._body.height() // 2))
        floor = self.area.adjusted(0, 0, 0, -placing.CARD_ROOM)
        height = min(self._companion.preferences.get(SIZE), floor.height())
        self._body.fit(QSize(floor.width(), height))
        self._body.move(
            placing.inside(placing.standing_at(feet, self._body.size()), floor).topLeft()
        )
        self.moved.emit()

    def _drag(self, feet: QPoint) -> None:
        self._body.move(placing.standing_at(feet, self._body.size()).topLeft())
        self.area = _area_near(self._body.geometry().center())
        self.moved.emit()

    async def keep_looking(self) -> None:
        while True:
            front = None
            if self._companion.preferences.get(STEP_ASIDE):
                front = await asyncio.to_thread(self._front.window)
            self.is_in_the_way = False
            if front and front.is_full_screen and not front.is_own:
                # Qt scales a screen's size but not its corner, so the corner is the same in both.
                corner = self._body.screen().geometry().topLeft()
                self.is_in_the_way = QRect(*front.area).contains(corner + QPoint(32, 32))
            self.looked.emit()
            await asyncio.sleep(LOOK_SECONDS)


def _area_near(point: QPoint) -> QRect:
    return placing.area_near(point, [it.availableGeometry() for it in QGuiApplication.screens()])
