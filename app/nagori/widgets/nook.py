"""A place in a layout for a widget that is seldom there."""

from PySide6.QtWidgets import QWidget

from nagori.widgets.layouts import column, discard


class Nook:
    """Like a `Slot`, but no widget itself: a style sheet makes even a hidden one slow to make."""

    def __init__(self) -> None:
        self.content: QWidget | None = None
        self.layout = column()

    def hold(self, content: QWidget | None) -> None:
        if self.content:
            self.layout.removeWidget(self.content)
            discard(self.content)
        self.content = content
        if content:
            self.layout.addWidget(content)
            # Showing a widget that has no parent yet would open it as a window.
            if content.parentWidget():
                content.show()
