"""Why a file cannot be imported."""

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _

MEGABYTE = 1024 * 1024


class FileFault(NagoriError):
    """What is wrong with a file, as a sentence. `read_file` puts the file's name before it."""


def check_size(size: int, limit: int) -> None:
    if size > limit:
        message = _("It holds more than {limit} MB, the most that Nagori reads from such a file.")
        raise FileFault(message.format(limit=limit // MEGABYTE))
