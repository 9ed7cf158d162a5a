"""Writing a memory out as a brain, once and without git. All of this blocks."""

import re
from hashlib import blake2b
from pathlib import Path

from nagori.companion.brain.belongings import Belongings
from nagori.companion.brain.carried import all_carried, persona_of, tables_of
from nagori.companion.brain.contents import PERSONA_ID
from nagori.companion.brain.layout import Layout
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.progress import Report, unreported
from nagori.formats.brain import guides
from nagori.formats.brain.check import refuse_secrets, secrets_in
from nagori.formats.brain.folder import (
    INDEX,
    LOG,
    Files,
    read_folder,
    require_as_read,
    write_folder,
)

_SEAL = re.compile(rb"nagori_export: (\w+)\n")


def export(own: Belongings, root: Path, report: Report) -> int:
    """Says how many memories were written. An export that nobody has edited is replaced."""
    before = _untouched_export(root, report)
    items = all_carried(own.memory, own.today, report) | {PERSONA_ID: persona_of(own.card)}
    layout = Layout(items, tables_of(own.memory), own.owner, own.memory, own.today)
    files = guides.standing_files() | dict(own.pages) | layout.files(report)
    files[LOG] = guides.log_entry(own.today, f"Nagori wrote {len(items) - 1}.").encode()
    refuse_secrets(secrets_in(list(files.items()), report), _("Nothing was written."))
    seal = f"nagori_export: x{_seal_of(files)}\n---\n".encode()
    files[INDEX] = files[INDEX].replace(b"\n---\n", b"\n" + seal, 1)
    require_as_read(root, before, files)
    # Half a brain would pass for a whole one, so writing is not cancelled.
    write_folder(root, before, files, unreported)
    return len(items) - 1


def _seal_of(files: Files) -> str:
    seal = blake2b(digest_size=8)
    for path in sorted(files):
        data = _SEAL.sub(b"", files[path]) if path == INDEX else files[path]
        seal.update(path.encode(errors="replace") + b"\0" + data)
    return seal.hexdigest()


def _untouched_export(root: Path, report: Report) -> Files:
    if root.exists() and not root.is_dir():
        raise NagoriError(_("{folder} is not a folder.").format(folder=root))
    if not root.exists() or all(it.name == ".git" for it in root.iterdir()):
        return {}
    files = read_folder(root, report) if (root / INDEX).is_file() else {}
    if (seal := _SEAL.search(files.get(INDEX, b""))) and seal[1].decode() == f"x{_seal_of(files)}":
        return files
    message = _("{folder} holds files that an export would lose. Choose an empty one, or sync.")
    raise NagoriError(message.format(folder=root))
