"""The bar and the legend that show a context by kind."""

from collections import Counter

from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from nagori.companion.cleanup import Inventory
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import N_, _
from nagori.memory.options import MEMORY
from nagori.ui.context.words import brief
from nagori.ui.navigator import Navigator
from nagori.widgets.charts import Meter
from nagori.widgets.labels import ShortLabel, label
from nagori.widgets.layouts import STRETCH, column, frame, row
from nagori.widgets.theme import theme

_KINDS = {
    "preset": (N_("Preset"), "second"),
    "world": (N_("Lore"), "good"),
    "memory": (N_("Memory"), "accent"),
    "messages": (N_("Chat"), "muted"),
    "files": (N_("Files"), "text"),
    "process": (N_("Process"), "danger"),
}
_OCCASIONAL = ("files", "process")


def _dot(colour: str) -> QLabel:
    dot = QLabel()
    dot.setFixedSize(8, 8)
    dot.setStyleSheet(f"background: {colour}; border-radius: 4px")
    return dot


class Gauge(QWidget):
    def __init__(self, navigator: Navigator, columns: int, *tools: QWidget) -> None:
        super().__init__()
        self._features = navigator.companion.features
        self.total = label(kind="caption")
        self._meter = Meter(_("Context"))
        self._names = {kind: ShortLabel(_(it[0]), "caption") for kind, it in _KINDS.items()}
        self._entries = {}
        self._columns = columns
        self._legend = legend = QGridLayout()
        legend.setSpacing(4)
        for at, (kind, name) in enumerate(self._names.items()):
            dot = _dot(getattr(theme(), _KINDS[kind][1]))
            self._entries[kind] = frame(row(dot, name, STRETCH, gap=4))
            legend.setColumnStretch(at % columns, 1)
        head = row(label(_("Context"), "heading"), STRETCH, self.total, *tools, gap=4)
        withheld = _("The summary of old turns is withheld, since one of them has changed.")
        self._withheld = label(withheld, "caption", wrap=True)
        self.setLayout(column(head, self._meter, legend, self._withheld))
        self._withheld.hide()
        self._show_legend(Counter())

    def show_inventory(self, inventory: Inventory | NagoriError) -> None:
        if isinstance(inventory, NagoriError):
            self.total.setText(_("Does not fit"))
            return
        self._withheld.setVisible(bool(inventory.withheld and not inventory.summary))
        tokens, context = self._by_kind(inventory), inventory.context
        used = brief(inventory.tokens)
        self.total.setText(_("{used} of {size}").format(used=used, size=brief(context)))
        self._meter.setAccessibleDescription(self.total.text())
        self._meter.show_shares(
            [(getattr(theme(), it[1]), tokens[kind] / context) for kind, it in _KINDS.items()]
        )
        for kind, name in self._names.items():
            name.setText(f"{_(_KINDS[kind][0])} {brief(tokens[kind])}")
        self._show_legend(tokens)

    def _show_legend(self, tokens: Counter[str]) -> None:
        listed = [kind for kind in _KINDS if tokens[kind] or kind not in _OCCASIONAL]
        for kind, entry in self._entries.items():
            self._legend.removeWidget(entry)
            if kind in listed:
                self._legend.addWidget(entry, *divmod(listed.index(kind), self._columns))
            entry.setVisible(kind in listed)

    def _by_kind(self, inventory: Inventory) -> Counter[str]:
        remembering = {it.id for it in self._features if MEMORY in (it.switch, *it.needs)}
        tokens: Counter[str] = Counter()
        for origin, count in inventory.origins.items():
            kind = "memory" if origin in remembering else origin
            tokens[kind if kind in ("memory", "world") else "preset"] += count
        for item in inventory.shown:
            if item.kind != "injections":
                tokens[item.kind] += item.tokens
        return tokens
