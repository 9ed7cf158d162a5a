"""The editor in a long Python file, beside a plain QPlainTextEdit and one whole Pygments pass.

python benchmarks/editor_speed.py [LINES]
"""

import argparse
import os
import statistics
import sys
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from pygments.lexers.python import PythonLexer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPlainTextEdit

from nagori.widgets.code.edit import CodeEdit
from nagori.widgets.code.text import CodeText
from nagori.widgets.theme import apply_theme, theme

SIZE = (700, 800)


def milliseconds(step: Callable[[], object], times: int) -> float:
    def once() -> float:
        began = time.perf_counter()
        step()
        QApplication.processEvents()
        return 1000 * (time.perf_counter() - began)

    return statistics.median(once() for _ in range(times))


def measure(make: Callable[[], QPlainTextEdit]) -> dict[str, float]:
    editors: list[QPlainTextEdit] = []

    def show() -> None:
        editors.append(editor := make())
        editor.resize(*SIZE)
        editor.show()

    opening, editor = milliseconds(show, 5), editors[-1]
    bar, cursor = editor.verticalScrollBar(), editor.textCursor()
    cursor.setPosition(editor.document().findBlockByNumber(editor.blockCount() // 2).position())
    editor.setTextCursor(cursor)
    QTest.qWait(3000)
    return {
        "Open": opening,
        "Type a letter": milliseconds(lambda: QTest.keyClicks(editor, "a"), 50),
        "Scroll a notch": milliseconds(lambda: bar.setValue(bar.value() + 3), 50),
        "Scroll a page": milliseconds(lambda: bar.setValue(bar.value() + bar.pageStep()), 50),
    }


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 20_000
    source = Path(argparse.__file__).read_text(encoding="utf-8").split("\n")
    text = "\n".join(islice(cycle(source), count))
    apply_theme(QApplication([]), theme(), "en")
    font = CodeEdit(empty := CodeText("", "a.py"), "a.py").font()

    def plain() -> QPlainTextEdit:
        editor = QPlainTextEdit(text, font=font)
        editor.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        return editor

    whole = milliseconds(lambda: list(PythonLexer().get_tokens(text)), 3)
    theirs, ours = measure(plain), measure(lambda: CodeEdit(CodeText(text, "a.py", empty), "a.py"))
    print(f"{count:,} lines. One whole Pygments pass: {whole:.0f} ms\n")
    print("| Milliseconds | Nagori | Plain | To plain | To a whole pass |\n|---|--:|--:|--:|--:|")
    for step, taken in ours.items():
        ratios = f"{taken / theirs[step]:.1f}× | {taken / whole:.3f}×"
        print(f"| {step} | {taken:.1f} | {theirs[step]:.1f} | {ratios} |")


if __name__ == "__main__":
    main()
