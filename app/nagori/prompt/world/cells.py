"""The cells of memory's tables that a test names."""

import re
import unicodedata
from collections.abc import Iterator

from nagori.domain.lore import Test
from nagori.domain.memory import Sheet
from nagori.prompt.world.scene import WorldScene

_LEADING_NUMBER = re.compile(r"\s*[-+]?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?")


def cells_for(test: Test, scene: WorldScene) -> Iterator[str]:
    def folded(name: str) -> str:
        return (scene.expand(name) if "{{" in name else name).strip().casefold()

    table, row, column = map(folded, (test.table, test.row, test.column or ""))

    def is_named(sheet: Sheet) -> bool:
        number = sheet.table.number
        return table in ("", f"{number}", f"#{number}", sheet.table.key, folded(sheet.table.name))

    for sheet in (it for it in scene.sheets if it.table.enabled and is_named(it)):
        columns = enumerate(sheet.table.columns.items())
        wanted = [at for at, (key, name) in columns if column in ("", f"{at}", key, folded(name))]
        for number, cells in enumerate(sheet.rows if wanted else ()):
            names = (f"{number}",) if row.isdecimal() else (it.strip().casefold() for it in cells)
            if not row or row in names:
                yield from map(cells.__getitem__, wanted)


def leading_number(cell: str) -> str:
    """Models write such things as `72 (fond)` and `８５／１００`."""
    found = _LEADING_NUMBER.match(unicodedata.normalize("NFKC", cell[:40]).replace("−", "-"))
    return found[0].replace(",", "") if found else ""
