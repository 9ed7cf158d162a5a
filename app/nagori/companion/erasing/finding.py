"""Following a wish to all that must go with it, in one character's folders. It only reads."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path

import msgspec

from nagori.companion.erasing.lines import lines_of
from nagori.companion.erasing.wish import Wish
from nagori.domain.chat import Message
from nagori.domain.i18n import _
from nagori.domain.memory import Add, Change, Edit, Item
from nagori.domain.progress import Progress, Report
from nagori.store.files import read_json
from nagori.store.ledger import Ledger


@dataclass
class Haul:
    """What goes from one character."""

    character: str
    folders: Sequence[Path]
    """Its own, and those of its parts that are in the trash."""
    messages: dict[str, Message] = field(default_factory=dict)
    items: dict[str, Item] = field(default_factory=dict)
    spoiled: dict[str, Item] = field(default_factory=dict)
    """Summaries of what goes. They lose their words, and wait to be rebuilt."""
    reworded: set[str] = field(default_factory=set)
    """Items that stay, but lose a wording that one of the messages gave them."""
    logs: list[Path] = field(default_factory=list)
    """Whole chats."""
    is_mentioned: bool = False
    """A title, a chat's summary or a hand-off holds the words."""
    shared: int = 0
    """How many of those chats' messages stay, because a branch has them too."""
    followers: set[str] = field(default_factory=set)
    """The messages that answer one that goes. A quotation of them may begin with it."""
    opened: set[Path] = field(default_factory=set)
    """The chats whose first exchange, which they are named after, loses a message."""
    files: set[str] = field(default_factory=set)
    """The attachments that no other message has."""
    times: list[datetime] = field(default_factory=list)
    """When each thing that goes was first written."""

    @property
    def is_empty(self) -> bool:
        return not (self.logs or self.messages or self.gone or self.is_mentioned)

    @cached_property
    def touched(self) -> set[str]:
        """The items of which no copy may stay."""
        return self.gone | self.reworded

    @property
    def gone(self) -> set[str]:
        """The items whose words go."""
        return {*self.items, *self.spoiled}

    def chats(self) -> list[Path]:
        return [log for folder in self.folders for log in sorted(folder.glob("chats/*.jsonl"))]


@dataclass
class _Said:
    """All of a character's messages, without their text."""

    parents: dict[str, str | None] = field(default_factory=dict)
    users: set[str] = field(default_factory=set)
    holders: defaultdict[str, set[Path]] = field(default_factory=lambda: defaultdict(set))
    files: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    copies: dict[Path, str] = field(default_factory=dict)
    matching: set[str] = field(default_factory=set)


def gather(haul: Haul, wish: Wish, report: Report) -> None:
    said, changes = _read_chats(haul, wish, report), _read_ledgers(haul)
    books = (it / "handoffs.json" for it in haul.folders if (it / "handoffs.json").exists())
    haul.is_mentioned |= bool(wish.words) and any(wish.is_in(read_json(it, object)) for it in books)
    matching = _matching_items(changes, wish)
    # A summary that merely mentions the words can be written again without them.
    summaries = (it for change in changes for it in change.added() if it.basis or it.quotes)
    haul.spoiled = {it.id: it for it in summaries if it.id in matching}
    chosen = {*wish.items, *(matching - haul.spoiled.keys())}
    ids = {*wish.messages, *said.matching, *_only_in_logs(haul, said)}
    if wish.with_sources:
        ids |= _sources(set(wish.items), changes, said)
    if wish.with_replies:
        asked = ids & said.users
        ids |= {id for id, parent in said.parents.items() if parent in asked} - said.users
    ids &= said.parents.keys()
    haul.followers = {id for id, parent in said.parents.items() if parent in ids}
    haul.files = {name for name, users in said.files.items() if users <= ids}
    for log in {log for id in ids for log in said.holders[id]}:
        _quote(haul, log, ids)
    _follow_ledger(haul, changes, chosen)


def _read_chats(haul: Haul, wish: Wish, report: Report) -> _Said:
    said, logs = _Said(), haul.chats()
    for done, log in enumerate(logs):
        report(Progress(_("Reading the chats"), done, len(logs)))
        for record in filter(None, (record for _line, record in lines_of(log))):
            if record.get("op") != "message":
                haul.is_mentioned |= wish.is_in(record.get("title"), record.get("text"))
            if record.get("op") == "chat":
                said.copies[log] = str(record.get("copy_of", ""))
            elif record.get("op") == "message" and isinstance(id := record.get("id"), str):
                said.parents[id] = record.get("parent")
                said.users |= {id} if record.get("role") == "user" else set()
                said.holders[id].add(log)
                attached = record.get("attachments", ())
                for attachment in attached:
                    said.files[attachment["file"]].add(id)
                names = [attachment["name"] for attachment in attached]
                if wish.is_in(names, *map(record.get, ("text", "reasoning", "tool_uses"))):
                    said.matching.add(id)
    return said


def _only_in_logs(haul: Haul, said: _Said) -> set[str]:
    """The messages of the chats that go whole. Their copies in other universes go with them."""
    originals = {log.stem for log in haul.logs}
    haul.logs += [
        log for log, it in said.copies.items() if it in originals and log not in haul.logs
    ]
    logs = set(haul.logs)
    held = {id for id, holders in said.holders.items() if holders & logs}
    own = {id for id in held if said.holders[id] <= logs}
    # A greeting opens many chats, and is nobody's secret.
    haul.shared = sum(id in said.users or bool(said.parents[id]) for id in held - own)
    return own


def _quote(haul: Haul, log: Path, ids: Set[str]) -> None:
    asked: set[str] = set()
    for line, record in lines_of(log):
        if record and record.get("op") == "message":
            asked |= {record.get("id", "")} if record.get("role") == "user" else set()
            if record.get("id") in ids:
                with suppress(ValueError):
                    message = msgspec.json.decode(line, type=Message)
                    _take(haul, log, message, is_opening=len(asked) == 1)


def _take(haul: Haul, log: Path, message: Message, *, is_opening: bool) -> None:
    """One that was erased before has nothing left to lose."""
    if message.text or message.attachments or message.tool_uses or message.reasoning:
        haul.messages[message.id] = message
        haul.times.append(message.at)
        haul.opened |= {log} if is_opening else set()


def _read_ledgers(haul: Haul) -> list[Change]:
    ledgers = (Ledger(folder / "memory" / "ledger") for folder in haul.folders)
    return [change for ledger in ledgers for change in ledger.changes]


def _matching_items(changes: Iterable[Change], wish: Wish) -> set[str]:
    """In any wording that they ever had."""
    found = set()
    for step in (step for change in changes for step in change.steps) if wish.words else ():
        if isinstance(step, Add) and wish.is_in(step.item.words, step.item.extra):
            found.add(step.item.id)
        elif isinstance(step, Edit) and wish.is_in(step.text, step.title, step.cells, step.extra):
            found.add(step.item)
    return found


def _sources(items: Set[str], changes: Iterable[Change], said: _Said) -> set[str]:
    """A reply that wrote to memory had it from the message that it answered."""
    teaching = (it for it in changes if any(item.id in items for item in it.added()))
    sources = {origin.message for change in teaching for origin in change.sources}
    answered = {said.parents.get(id) for id in sources - said.users}
    return sources | (said.users & answered)


def rests_on(change: Change, messages: Set[str]) -> bool:
    return any(origin.message in messages for origin in change.sources)


def _follow_ledger(haul: Haul, changes: Sequence[Change], chosen: Set[str]) -> None:
    """An item that another message taught as well stays, as that one worded it."""
    ids = haul.messages.keys()
    added = [(change, item) for change in changes for item in change.added()]
    staying = {it.id for change, it in added if not rests_on(change, ids)} - chosen
    for change, item in added:
        if item.id not in staying:
            haul.items.setdefault(item.id, item)
            haul.times.append(change.at)
    steps = [step for change in changes if rests_on(change, ids) for step in change.steps]
    haul.reworded = {step.item for step in steps if isinstance(step, Edit)}
    haul.reworded |= {step.item.id for step in steps if isinstance(step, Add)}
    haul.times += [it.at for it in changes if any(each.id in haul.spoiled for each in it.added())]
    haul.spoiled |= _summaries_of(haul.gone | haul.reworded, ids, changes, haul.items)


def _summaries_of(
    gone: set[str], messages: Set[str], changes: Sequence[Change], erased: dict[str, Item]
) -> dict[str, Item]:
    """A summary comes after what it sums up, so one pass reaches summaries of summaries."""
    items: dict[str, Item] = {}
    spoiled = {}
    for step in (step for change in changes for step in change.steps):
        if isinstance(step, Add):
            id, basis, quotes = step.item.id, step.item.basis, step.item.quotes
            items[id] = step.item
        elif isinstance(step, Edit) and step.item in items:
            id, basis, quotes = step.item, step.basis or {}, step.quotes or ()
        else:
            continue
        is_spoiled = gone & basis.keys() or any(quote.message in messages for quote in quotes)
        if is_spoiled and id not in erased:
            gone.add(id)
            spoiled[id] = items[id]
    return spoiled
