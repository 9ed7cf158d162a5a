"""Where the pet, its bubble and its card stand. Areas are the screens' usable parts."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, QRect, QSize

GAP = 4
CARD_ROOM = 52
"""Kept free under the feet."""
FROM_THE_SIDE = 190


def area_near(point: QPoint, areas: Sequence[QRect]) -> QRect:
    def distance(area: QRect) -> int:
        return (inside(QRect(point, QSize(1, 1)), area).topLeft() - point).manhattanLength()

    return min(areas, key=distance)


def inside(box: QRect, area: QRect) -> QRect:
    """The nearest place for `box` in `area`."""
    left = max(area.left(), min(box.left(), area.right() + 1 - box.width()))
    top = max(area.top(), min(box.top(), area.bottom() + 1 - box.height()))
    return QRect(QPoint(left, top), box.size())


def standing_at(feet: QPoint, size: QSize) -> QRect:
    return QRect(feet - QPoint(size.width() // 2, size.height()), size)


def first_place(area: QRect, size: QSize, window: QRect) -> QPoint:
    """For the feet: bottom right, unless that is where the window has Send and its toasts."""
    right = area.bottomRight() - QPoint(FROM_THE_SIDE, CARD_ROOM + 8)
    left = right.x() - max(FROM_THE_SIDE, size.width() // 2)
    taken = QRect(QPoint(left, right.y() - size.height()), area.bottomRight())
    return QPoint(area.left() + FROM_THE_SIDE, right.y()) if taken.intersects(window) else right


def card_place(body: QRect, size: QSize, area: QRect) -> QRect:
    feet = QPoint(body.center().x(), body.bottom() + GAP + size.height())
    return inside(standing_at(feet, size), area)


def bubble_place(body: QRect, size: QSize, area: QRect) -> QRect:
    """Over the head, or where there is no room, beside it."""
    place = standing_at(QPoint(body.center().x(), body.top() + GAP), size)
    if place.top() < area.top():
        is_left = body.center().x() > area.center().x()
        place.moveTo(body.left() - size.width() if is_left else body.right(), body.top())
    return inside(place, area)
