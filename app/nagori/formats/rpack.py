"""Risu's byte substitution. Its table is not ours to ship, so the user points to a copy."""

from pathlib import Path

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.formats.faults import TableNeeded, shown

_VALUES = bytes(range(256))


def read_table(path: Path) -> bytes:
    """The table that unpacks, from a file of the one that packs, perhaps followed by that one."""
    try:
        with path.open("rb") as file:
            content = file.read(2 * len(_VALUES) + 1)
    except OSError as error:
        message = _("The rpack table {file} cannot be opened: {cause}.")
        raise NagoriError(message.format(file=shown(path.name), cause=error.strerror)) from error
    packing, rest = content[: len(_VALUES)], content[len(_VALUES) :]
    if bytes(sorted(packing)) == _VALUES:
        unpacking = bytes.maketrans(packing, _VALUES)
        if rest in (b"", unpacking):
            return unpacking
    message = _("{file} is not an rpack table. Choose the file rpack_map.bin from your Risu.")
    raise NagoriError(message.format(file=shown(path.name)))


def table_needed() -> TableNeeded:
    return TableNeeded(
        _(
            "It is packed by Risu, and cannot be read without Risu's rpack table, the file "
            "rpack_map.bin. Point Nagori to your copy (--rpack-table on the command line)."
        )
    )


def wrong_table() -> TableNeeded:
    return TableNeeded(_("Either it is damaged, or the rpack table is not the one that packed it."))
