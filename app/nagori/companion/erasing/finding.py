"""Following a wish to the messages that must go, in one character's chats. It only reads."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from nagori.companion.erasing.haul import Haul, Loss
from nagori.companion.erasing.ledger import follow_ledger, read_ledgers
from nagori.companion.erasing.lines import Json, is_erased, lines_of
from nagori.companion.erasing.logs import losses_in
from nagori.companion.erasing.wish import Wish, folded
from nagori.domain.chat import Message
from nagori.domain.i18n import _
from nagori.domain.memory import Change
from nagori.domain.progress import Progress, Report
from nagori.domain.tags import MEMORY_TAGS, without_tags


@dataclass
class _Said:
    """All of a character's messages, without their text."""

    parents: dict[str, str | None] = field(default_factory=dict)
    users: set[str] = field(default_factory=set)
    members: set[str] = field(default_factory=set)
    """The replies that were made in a scene."""
    holders: defaultdict[str, set[Path]] = field(default_factory=lambda: defaultdict(set))
    deleted: set[tuple[Path, str]] = field(default_factory=set)
    files: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    titles: defaultdict[Path, list[str]] = field(default_factory=lambda: defaultdict(list))
    openers: dict[Path, str] = field(default_factory=dict)
    """Each chat's first message of the user's, which it is named after."""
    matching: set[str] = field(default_factory=set)

    def take(self, log: Path, record: Json, wish: Wish) -> None:
        id = str(record.get("id"))
        match record.get("op"):
            case "chat":
                self.titles[log].append(str(record.get("title", "")))
            case "delete":
                self.deleted.add((log, id))
            case "restore":
                self.deleted.discard((log, id))
            case "message":
                if record.get("actor"):
                    self.members.add(id)
                if record.get("role") == "user":
                    self.users.add(id)
                    self.openers.setdefault(log, id)
                if not is_erased(record):
                    self._take_message(log, id, record, wish)

    def _take_message(self, log: Path, id: str, record: Json, wish: Wish) -> None:
        self.parents[id] = record.get("parent")
        self.holders[id].add(log)
        for attachment in (attached := record.get("attachments", ())):
            self.files[attachment["file"]].add(id)
        for picture in _pictures_in(record.get("tool_uses", ())):
            self.files[picture].add(id)
        names = [attachment["name"] for attachment in attached]
        if wish.is_in(names, *map(record.get, ("text", "reasoning", "tool_uses"))):
            self.matching.add(id)

    def title(self, log: Path) -> str:
        return "".join(self.titles[log][-1:]) or _("New chat")


def _pictures_in(uses: Iterable[Json]) -> Iterator[str]:
    """Screenshots, and the pictures on a deck's slides."""
    for use in uses:
        slides = filter(None, use.get("deck", {}).get("slides", ()))
        yield from (it["picture"]["file"] for it in slides if "picture" in it)
        yield from filter(None, [use.get("picture"), *use.get("assets", ())])


def gather(haul: Haul, wish: Wish, report: Report) -> None:
    said, changes, logs = _Said(), read_ledgers(haul), haul.chats()
    for done, log in enumerate(logs):
        report(Progress(_("Reading the chats"), done, 2 * len(logs)))
        for record in filter(None, (record for _line, record in lines_of(log))):
            said.take(log, record, wish)
    ids = _doomed(haul, wish, said, changes)
    haul.followers = {id for id, parent in said.parents.items() if parent in ids}
    haul.files = {name for name, users in said.files.items() if users <= ids}
    for log in sorted({log for id in ids for log in said.holders[id]}):
        _quote(haul, log, ids, said, wish)
    follow_ledger(haul, changes, wish)
    for done, log in enumerate(logs, len(logs)):
        report(Progress(_("Reading the chats"), done, 2 * len(logs)))
        if log not in haul.logs:
            _follow_log(haul, log, said, wish)


def _doomed(haul: Haul, wish: Wish, said: _Said, changes: Iterable[Change]) -> set[str]:
    ids = {*wish.messages, *said.matching, *_only_in_the_trash(haul, wish, said)}
    if wish.with_sources:
        ids |= _sources(set(wish.items) - wish.spared, changes, said)
    ids = (ids & said.parents.keys()) - wish.spared
    asked = ids & said.users
    answers = {id for id, parent in said.parents.items() if parent in asked} - said.users - ids
    # In a scene several members answer in a row. A message comes after its parent.
    answered = set(asked)
    for id, parent in said.parents.items():
        if id in said.members and parent in answered:
            answered.add(id)
    answers |= answered - ids
    haul.answers = len(answers)
    return ids | (answers - wish.spared) if wish.with_replies else ids


def _only_in_the_trash(haul: Haul, wish: Wish, said: _Said) -> set[str]:
    """A branch, or a copied universe, keeps what it shares with them."""
    logs, named = set(haul.logs), set(wish.deleted)
    thrown = {(log, id) for log, id in said.deleted if (log.stem, id) in named}
    held = {id for id, holders in said.holders.items() if holders & logs}
    held |= {id for _log, id in thrown}
    own = {id for id in held if all(it in logs or (it, id) in thrown for it in said.holders[id])}
    # A greeting opens many chats, and is nobody's secret.
    haul.shared = sum(id in said.users or bool(said.parents.get(id)) for id in held - own)
    for log, id in thrown:
        if id not in own:
            haul.dropped.setdefault(log, set()).add(id)
            told = _("A deleted message that another chat keeps")
            haul.lose(Loss(f"{log.stem} {id}", "thing", told, said.title(log), can_be_spared=False))
    return own


def _sources(items: Set[str], changes: Iterable[Change], said: _Said) -> set[str]:
    """A reply that wrote to memory had it from the message that it answered."""
    teaching = (it for it in changes if any(item.id in items for item in it.added()))
    sources = {origin.message for change in teaching for origin in change.sources}
    answered = {said.parents.get(id) for id in sources - said.users}
    return sources | (said.users & answered)


def _quote(haul: Haul, log: Path, ids: Set[str], said: _Said, wish: Wish) -> None:
    titles = {folded(title).strip("… ") for title in said.titles[log]} - {""}
    for line, record in lines_of(log):
        if record and record.get("op") == "message" and record.get("id") in ids:
            with suppress(ValueError):
                message = haul.messages[record["id"]] = msgspec.json.decode(line, type=Message)
                haul.times.append(message.at)
                is_free = not said.holders[message.id] & set(haul.logs)
                wording = f"{message.speaker}: {_wording(message.text, wish)}"
                haul.lose(Loss(message.id, "message", wording, said.title(log), is_free))
                is_quoted = message.role == "user" and folded(message.text).startswith((*titles,))
                if is_quoted or message.id == said.openers.get(log):
                    haul.untitled.add(log)


def _wording(text: str, wish: Wish) -> str:
    """With a reply's hidden blocks only if the words are in those."""
    shown = without_tags(text, MEMORY_TAGS)
    return text if wish.is_in(text) and not wish.is_in(shown) else shown


def _follow_log(haul: Haul, log: Path, said: _Said, wish: Wish) -> None:
    id, title = f"title {log.stem}", "".join(said.titles[log][-1:])
    if id in wish.spared:
        haul.untitled.discard(log)
    elif title and (log in haul.untitled or wish.is_in(title)):
        haul.untitled.add(log)
        haul.lose(Loss(id, "title", title))
    for kind, text in losses_in(log, haul, wish).items():
        haul.lose(Loss(f"{kind} {log.stem}", kind, text, said.title(log), can_be_spared=False))
