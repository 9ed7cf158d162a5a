"""Why a file cannot be imported."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.surrogates import well_formed

MEGABYTE = 1024 * 1024


class FileFault(NagoriError):
    """What is wrong with a file, as a sentence. `read_file` puts the file's name before it."""


class TableNeeded(FileFault):
    """The right rpack table would make the file readable."""


def check_size(size: int, limit: int) -> None:
    if size > limit:
        message = _("It holds more than {limit} MB, the most that Nagori reads from such a file.")
        raise FileFault(message.format(limit=limit // MEGABYTE))


def check_count(count: int, limit: int) -> None:
    if count > limit:
        message = _("It holds more than {limit} items, the most that Nagori imports from a file.")
        raise FileFault(message.format(limit=limit))


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Make whatever goes wrong with a file a fault that starts with its name."""
    kind: type[FileFault] = FileFault
    try:
        yield
        return
    except FileFault as fault:
        cause, kind = str(fault), type(fault)
    except UnicodeError:
        cause = _("It is not UTF-8 text. If it is a card or a chat log, save it again as UTF-8.")
    except OSError as error:
        # Not the system's doing, so a progress report raised it to cancel.
        if error.errno is None:
            raise
        cause = _("It cannot be opened: {cause}.").format(cause=error.strerror)
    raise kind(_("Cannot import {file}. {cause}").format(file=shown(path.name), cause=cause))


def shown(name: str) -> str:
    """A file's name need not be valid Unicode, but stored and shown text must be."""
    return well_formed(name)
