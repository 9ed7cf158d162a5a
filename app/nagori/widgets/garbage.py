"""Collects Python's garbage on the window's thread alone.

Left to itself the collector runs on whichever thread happens to allocate, and a Qt object that is
destroyed on the wrong thread leaves its timers behind to crash the app.
"""

import gc

from PySide6.QtCore import QObject, QTimer

MILLISECONDS = 500


def collect_on_this_thread(owner: QObject) -> None:
    gc.disable()
    timer = QTimer(owner, interval=MILLISECONDS)
    timer.timeout.connect(_collect_if_due)
    timer.start()


def _collect_if_due() -> None:
    counts, limits = gc.get_count(), gc.get_threshold()
    if counts[0] > limits[0]:
        gc.collect(max(age for age in range(3) if age == 0 or counts[age] > limits[age] > 0))
