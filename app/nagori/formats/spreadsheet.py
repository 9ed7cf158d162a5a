"""CSV for a spreadsheet program."""

import csv
import io
import unicodedata
from collections.abc import Iterable


def write_csv(rows: Iterable[Iterable[str]]) -> bytes:
    """With a byte-order mark, without which Excel misreads Chinese and Japanese."""
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_text, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _as_text(cell: str) -> str:
    # East Asian Excel also takes the full-width signs for the start of a formula.
    first = unicodedata.normalize("NFKC", cell.lstrip()[:1])
    return f"'{cell}" if first.startswith(("=", "+", "-", "@")) else cell
