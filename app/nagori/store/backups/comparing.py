"""What restoring a backup would do to the home. All of the backup is read, and so checked."""

import codecs
import hashlib
import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.progress import Progress, Report
from nagori.store.backups.addresses import has_addresses, with_passwords_of
from nagori.store.backups.contents import Backup, listed, pieces_of
from nagori.store.backups.permissions import (
    PRIVACY,
    apart_from_keys,
    document_in,
    host_of,
    restrained,
    rule_for,
    sources_in,
)
from nagori.store.files import reading, refuse_newer
from nagori.store.home import Home

SETTINGS = "settings.json"
_FOLDERS = ("personas", "presets", "worldbooks", "regex", "sandbox", "trash")
_PASSING = ("window.json", "idle.json")


@dataclass
class Side:
    """What is added, or changed, or lost."""

    characters: list[str] = field(default_factory=list)
    chats: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)
    """The files that have no better name."""
    counts: Counter[str] = field(default_factory=Counter)
    """Of `messages`, `memory`, `settings`, `drafts`, and the files in each of `_FOLDERS`."""

    def __bool__(self) -> bool:
        return bool(self.characters or self.chats or self.others or +self.counts)


@dataclass
class Erased:
    """Ids, each with its character's. An erasure and what it erased may be in different files."""

    here: set[tuple[str, str]] = field(default_factory=set)
    held: set[tuple[str, str]] = field(default_factory=set)
    """Those whose words the backup has."""

    @property
    def returning(self) -> int:
        return len(self.here & self.held)


@dataclass
class Preview:
    at: datetime
    put: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    added: Side = field(default_factory=Side)
    changed: Side = field(default_factory=Side)
    lost: Side = field(default_factory=Side)
    erased_messages: Erased = field(default_factory=Erased)
    erased_memories: Erased = field(default_factory=Erased)
    permissions: list[str] = field(default_factory=list)
    """Those that the backup has, and the home has not."""
    contacts: list[str] = field(default_factory=list)
    """The addresses and programs that it names, and the home does not."""


class _Step(Struct):
    op: str = ""
    item: Any = None
    items: Any = ()


class _Record(Struct):
    op: str = ""
    id: str = ""
    title: str = ""
    revision: int = 0
    by: str = ""
    text: str = ""
    steps: tuple[_Step, ...] = ()


_records = msgspec.json.Decoder(_Record)


def current(home: Home, name: str) -> bytes:
    with reading(path := home.root / name):
        return path.read_bytes() if path.is_file() else b""


def adapted(home: Home, name: str, data: bytes, *, granting: bool) -> tuple[bytes, list[str]]:
    """A restored file as it is to be on this computer, and the permissions left out of it."""
    own, withheld = current(home, name), list[str]()
    if has_addresses(name):
        data = with_passwords_of(own, data)
    if name.casefold() == SETTINGS:
        data = apart_from_keys(data, own)
    if (not granting or name.casefold() == PRIVACY) and (rule := rule_for(name)):
        data, withheld = restrained(rule, data, own)
    return data, withheld


def compare(home: Home, backup: Backup, report: Report) -> Preview:
    preview, own = Preview(backup.at), listed(home)
    label, done, total = _("Checking the backup"), 0, sum(backup.sizes.values())

    def digest(pieces: Iterable[bytes]) -> bytes:
        hashed = hashlib.sha256()
        for piece in pieces:
            report(Progress(label, done, total, "bytes"))
            hashed.update(piece)
        return hashed.digest()

    for name, size in backup.sizes.items():
        theirs = digest(backup.read(name))
        may_match = name in own and (own[name].size == size or has_addresses(name))
        if not (may_match and theirs == digest(_unless_gone(home, name))):
            preview.put.append(name)
        done += size
    preview.removed = [name for name in own if name not in backup.sizes]
    who = cache(partial(_name_of, home, backup))
    for name in (*preview.put, *preview.removed):
        report(Progress(label))
        side = preview.changed if name in own else preview.added
        _note(preview, side if name in backup.sizes else preview.lost, name, home, backup, who)
    return preview


def _unless_gone(home: Home, name: str) -> Iterator[bytes]:
    """The window previews a home that is in use."""
    try:
        yield from pieces_of(home, name)
    except NagoriError:
        if (home.root / name).exists():
            raise


def _name_of(home: Home, backup: Backup, character: str) -> str:
    card = f"characters/{character}/card.json"
    data = document_in(backup.whole(card) if card in backup.sizes else current(home, card)).get(
        "data"
    )
    return str((isinstance(data, dict) and data.get("name")) or character)


def _note(
    preview: Preview, side: Side, name: str, home: Home, backup: Backup, who: Callable[[str], str]
) -> None:
    def restored(name: str) -> bytes:
        return backup.whole(name) if name in backup.sizes else b""

    if rule_for(name):
        preview.permissions += adapted(home, name, restored(name), granting=False)[1]
        preview.contacts += _contacts(name, restored(name), current(home, name))
    match name.split("/"):
        case ["characters", folder, "card.json"]:
            side.characters.append(who(folder))
        case ["characters", folder, "chats", file] if file.endswith(".jsonl"):
            theirs, ours = _records_in(restored(name)), _records_in(current(home, name))
            titles = [it.title for it in (*ours, *theirs) if it.op == "chat" and it.title]
            title = titles[-1] if titles else _("New chat")
            side.chats.append(f"{title} ({who(folder)})")
            _count(preview, "messages", *(_revisions(it) for it in (theirs, ours)))
            _note_messages(preview.erased_messages, folder, theirs, ours)
        case ["characters", folder, "memory", "ledger", _file]:
            theirs, ours = _records_in(restored(name)), _records_in(current(home, name))
            _count(preview, "memory", *(_changes(it) for it in (theirs, ours)))
            _note_memories(preview.erased_memories, folder, theirs, ours)
        case ["characters", _folder, "memory" | "history" | "sent" | "chats", *_rest]:
            pass  # They only follow the logs.
        case [top, *rest] if top in _FOLDERS or (top, rest[:1]) == ("diary", ["entries"]):
            side.counts[top] += 1
        case ["settings.json" | "drafts.json"]:
            side.counts[name.removesuffix(".json")] += 1
        case _ if name not in _PASSING:
            side.others.append(name)


def _note_messages(erased: Erased, who: str, theirs: list[_Record], ours: list[_Record]) -> None:
    """An erased message keeps its lines, with no text in any."""

    def ids(records: list[_Record], *, worded: bool) -> set[tuple[str, str]]:
        return {(who, it.id) for it in records if it.op == "message" and bool(it.text) == worded}

    blank = ids(ours, worded=False) - ids(ours, worded=True)
    erased.here |= blank
    erased.held |= blank & ids(theirs, worded=True)


def _note_memories(erased: Erased, who: str, theirs: list[_Record], ours: list[_Record]) -> None:
    for step in (step for it in ours for step in it.steps):
        if step.op == "erase" and isinstance(step.items, list):
            erased.here |= {(who, str(id)) for id in step.items}
    for step in (step for it in theirs for step in it.steps):
        if step.op == "add" and isinstance(step.item, dict):
            erased.held.add((who, str(step.item.get("id"))))


def _records_in(log: bytes) -> list[_Record]:
    records = []
    for line in filter(bytes.strip, io.BytesIO(log.removeprefix(codecs.BOM_UTF8))):
        with suppress(ValueError, RecursionError):
            records.append(_records.decode(line))
    return records


def _revisions(records: list[_Record]) -> dict[str, int]:
    """A deleted message counts as gone."""
    known, deleted = dict[str, int](), set[str]()
    for record in records:
        if record.op == "message":
            known[record.id] = record.revision
        elif record.op in ("delete", "restore"):
            (deleted.add if record.op == "delete" else deleted.discard)(record.id)
    return {id: revision for id, revision in known.items() if id not in deleted}


def _changes(records: list[_Record]) -> dict[str, int]:
    return {it.id: 0 for it in records if it.by not in ("", "recall")}


def _count(preview: Preview, kind: str, theirs: dict[str, int], ours: dict[str, int]) -> None:
    preview.added.counts[kind] += len(theirs.keys() - ours.keys())
    preview.lost.counts[kind] += len(ours.keys() - theirs.keys())
    preview.changed.counts[kind] += sum(theirs.get(id, it) != it for id, it in ours.items())


def _contacts(name: str, restored: bytes, own: bytes) -> list[str]:
    if name == SETTINGS and isinstance(version := document_in(restored).get("format"), int):
        refuse_newer(Path(name), version)
    known = _contacts_in(own)
    return [it for it in _contacts_in(restored) if it not in known]


def _contacts_in(data: bytes) -> list[str]:
    document, found = document_in(data), []
    for source in sources_in(document):
        parts = (host_of(source.get("url")), host_of(source.get("proxy")), source.get("key_env"))
        if details := ", ".join(map(str, filter(None, parts))):
            found.append(_("AI source: {name}").format(name=f"{source['name']} ({details})"))
    if isinstance(values := document.get("values"), dict):
        hosts = (host_of(it) for key, it in values.items() if key.endswith((".url", ".proxy")))
        found += [_("Service: {address}").format(address=it) for it in hosts if it]
    if isinstance(servers := document.get("mcpServers"), dict):
        line = _("MCP server: {name}, which starts only once it is approved on this computer")
        found += [line.format(name=it) for it in servers]
    if place := host_of(document.get("remote")) or document.get("remote") or document.get("folder"):
        found.append(_("Brain: {address}").format(address=place))
    return found
