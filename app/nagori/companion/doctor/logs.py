"""Whether the chats' logs and the ledgers can be read. It blocks."""

import codecs
from collections.abc import Iterator
from pathlib import Path

import msgspec

from nagori.companion.doctor.finding import Finding
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.store.chat_log import TORN
from nagori.store.files import reading
from nagori.store.home import Home


class _Record(msgspec.Struct):
    """Any JSON object."""


_records = msgspec.json.Decoder(_Record)


def check_logs(home: Home) -> Iterator[Finding]:
    mend = _("The rest still opens. To get it all back, restore a backup from before the damage.")
    for pattern in ("*/chats/*.jsonl", "*/memory/ledger/*.jsonl"):
        for path in sorted(home.characters.glob(pattern)):
            try:
                if _is_damaged(path):
                    text = _("{file} has damaged lines.").format(file=path)
                    yield Finding("data", "warning", "damaged-log", text, mend)
            except NagoriError as error:
                advice = _("Check the folder's rights, or install Nagori again.")
                yield Finding("data", "fault", "unreadable", str(error), advice)


def _is_damaged(path: Path) -> bool:
    """A line that a crash cut short was never acknowledged, and is no damage."""
    with reading(path), path.open("rb") as file:
        for number, line in enumerate(file):
            try:
                _records.decode(line.removeprefix(codecs.BOM_UTF8).strip() or b"{}")
            except (ValueError, RecursionError):
                is_torn = not line.endswith(b"\n") or line.rstrip().endswith(TORN.strip())
                if not is_torn or not (number or line.startswith(b"{")):
                    return True
    return False
