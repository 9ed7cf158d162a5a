"""The doctor's child process. It prints each answer at once, since the next may abort it."""

import json

import msgspec

from nagori.domain.probe import Displays, Fonts, Probed, Sound

_LETTERS = {"en": "Nagori", "zh_CN": "记忆这们", "zh_TW": "記憶這們", "ja": "なごりメモ働"}


def main() -> int:
    from PySide6.QtGui import QGuiApplication

    app = QGuiApplication(["nagori"])
    sizes = tuple(f"{it.size().width()}×{it.size().height()}" for it in app.screens())
    _tell(Displays(app.platformName(), sizes))
    _tell(Fonts(tuple(language for language, text in _LETTERS.items() if not _can_draw(text))))
    from PySide6.QtMultimedia import QMediaDevices

    _tell(Sound(len(QMediaDevices.audioOutputs()), len(QMediaDevices.audioInputs())))
    return 0


def _tell(found: Probed) -> None:
    print(json.dumps(msgspec.to_builtins(found)), flush=True)


def _can_draw(text: str) -> bool:
    """With every font that Qt would fall back on. Boxes are glyph 0, or of a nameless font."""
    from PySide6.QtGui import QTextLayout

    layout = QTextLayout(text)
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    runs = layout.glyphRuns()
    return bool(runs) and all(it.rawFont().familyName() and all(it.glyphIndexes()) for it in runs)
