"""Qt's own messages, brought into the log."""

import logging
import re
import sys
from collections.abc import Callable
from contextlib import suppress

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import QLoggingCategory, QMessageLogContext, QtMsgType, qInstallMessageHandler

from nagori.domain.logs import PREFIX, Public

log = logging.getLogger(f"{PREFIX}qt")
log.setLevel(logging.INFO)

_LEVELS = {
    QtMsgType.QtDebugMsg: logging.DEBUG,
    QtMsgType.QtInfoMsg: logging.INFO,
    QtMsgType.QtWarningMsg: logging.WARNING,
    QtMsgType.QtCriticalMsg: logging.ERROR,
    QtMsgType.QtFatalMsg: logging.CRITICAL,
}
_SPEAKER = re.compile(r"(Q\w+)(?:::(\w+))?")
_SILENCED = "qt.multimedia.*=false"
"""It speaks while it holds the lock on loading libraries, and from threads that the window's waits
for. A handler in Python needs the GIL then, which can deadlock."""


def _speaker(text: str) -> Public:
    """The class and method that a message begins with, if Qt really has them."""
    if found := _SPEAKER.match(text):
        for module in (QtCore, QtGui, QtWidgets):
            if kind := getattr(module, found[1], None):
                return Public(found[0] if hasattr(kind, found[2] or "") else found[1])
    return Public("")


def _log(kind: QtMsgType, context: QMessageLogContext, text: str) -> None:
    category, speaker = Public(context.category or "default"), _speaker(text)
    log.log(_LEVELS[kind], "[%s] %s%s", category, speaker, text.removeprefix(speaker))


def catch_qt_messages() -> Callable[[], None]:
    """Until the returned function is called. They still go where they went before."""

    def handle(kind: QtMsgType, context: QMessageLogContext, text: str) -> None:
        _log(kind, context, text)
        if callable(before):
            before(kind, context, text)
        elif sys.stderr:
            with suppress(OSError, ValueError):
                print(QtCore.qFormatLogMessage(kind, context, text), file=sys.stderr)

    def stop() -> None:
        qInstallMessageHandler(before)

    QLoggingCategory.setFilterRules(_SILENCED)
    before = None
    before = qInstallMessageHandler(handle)
    return stop
