"""Small homes to back up, and shorthand for doing so."""

import json
import zipfile

from nagori.domain.progress import unreported
from nagori.store.backups.archive import LABEL, open_archive, write_archive
from nagori.store.backups.contents import listed
from nagori.store.backups.restoring import restore
from nagori.store.home import Home

CHAT = "characters/mira/chats/one.jsonl"


def log_of(*ids, title="Picnic"):
    records = [{"op": "chat", "title": title}]
    records += [{"op": "message", "id": id, "text": f"text of {id}"} for id in ids]
    return "".join(json.dumps(it) + "\n" for it in records).encode()


def filled(root, files):
    for name, content in files.items():
        (path := root / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    root.mkdir(exist_ok=True)
    return Home(root)


def small_home(root, more=None):
    card = {"characters/mira/card.json": {"data": {"name": "Mira"}}}
    return filled(
        root, {"settings.json": {"format": 1}, CHAT: log_of("a", "b")} | card | (more or {})
    )


def content_of(home):
    return {name: (home.root / name).read_bytes() for name in listed(home)}


def every_byte(root):
    return {it.relative_to(root): it.read_bytes() for it in root.rglob("*") if it.is_file()}


def held_by(backup):
    return {name: backup.whole(name) for name in backup.sizes}


def zipped(home, report=unreported):
    write_archive(home, path := home.root.with_suffix(".zip"), report)
    return path


def restored(home, path, report=unreported, **options):
    with open_archive(path) as backup:
        return restore(home, backup, report, **options)


def forged(path, files, method=zipfile.ZIP_DEFLATED, **label):
    """A zip with a true label, whatever it holds."""
    sizes = {name: len(data) for name, data in files.items()}
    label = {"format": 1, "at": "2025-01-06T09:00:00Z", "files": sizes} | label
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, data in {**files, LABEL: json.dumps(label)}.items():
            archive.writestr(name, data)
    return path
