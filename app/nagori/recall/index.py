"""One character's search index: a cache that follows chats and answers queries."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

import numpy as np

from nagori.domain.chat import Scope, Transcript
from nagori.domain.i18n import _
from nagori.domain.progress import Progress, Report, unreported
from nagori.recall.corpus import Corpus
from nagori.recall.disk import Folder, SavedChat, pack_path, unpack_path
from nagori.recall.entries import Entry, Ints, entry_of
from nagori.recall.layout import ITEMS, Layout
from nagori.recall.meaning.encoder import Encoders
from nagori.recall.meaning.vectors import IndexVectors
from nagori.recall.query import Query, read_query
from nagori.recall.search import Hit, find_hits
from nagori.recall.traits import BY_USER
from nagori.recall.words import key_of

__all__ = ["Hit", "Query", "RecallIndex"]

BATCH_MESSAGES = 2000
BATCH_TERMS = 60_000
"""Indexing reports progress, and so can be cancelled, after either of these."""

_NOTHING: Ints = np.zeros(0, np.int64)

log = logging.getLogger(__name__)


@dataclass
class _Chat:
    stamp: str
    scope: Scope
    digests: Ints
    path: Ints
    """The entry at each kept position."""

    @cached_property
    def saved(self) -> SavedChat:
        return SavedChat(self.stamp, self.scope, pack_path(self.path))


def _common_start(one: Ints, other: Ints) -> int:
    size = min(len(one), len(other))
    differs = one[:size] != other[:size]
    return int(differs.argmax()) if differs.any() else size


class RecallIndex:
    """For one thread at a time. A folder that is not entirely sound counts as empty."""

    def __init__(self, folder: Path) -> None:
        self._folder = Folder(folder)
        manifest, segments = self._folder.load()
        self._corpus = Corpus(segments)
        # The corpus has copied the rows, which would otherwise be held twice.
        self._folder.page_out()
        self._speakers = {key_of(name): name for name in manifest.speakers}
        self._chats: dict[str, _Chat] = {}
        for chat, saved in manifest.chats.items():
            path = unpack_path(saved.runs)
            digests = self._corpus.rows["digest"][path]
            self._chats[chat] = _Chat(saved.stamp, saved.scope, digests, path)
        self._layouts: dict[tuple[str, str], Layout] = {}
        self._changed = self._dropped = self._closed = False
        self.vectors = IndexVectors(folder, self._corpus, self._paths)

    def _paths(self) -> dict[str, Ints]:
        return {chat: known.path for chat, known in self._chats.items()}

    def stamps(self) -> Mapping[str, str]:
        """The stamp that each chat was given at its last completed `follow`."""
        return {id: known.stamp for id, known in self._chats.items() if not id.startswith(ITEMS)}

    def follow(
        self,
        chat: str,
        stamp: str,
        scope: Scope,
        transcript: Transcript,
        report: Report = unreported,
    ) -> None:
        """Hold exactly this chat's kept messages, reading only those that are new to the index.

        If `report` or the transcript raises, the chat stays as it was, stamp included.
        """
        old = self._chats.get(chat) or _Chat("", scope, _NOTHING, _NOTHING)
        digests = np.array(transcript.digests, np.int64)
        start = _common_start(old.digests, digests)
        same_end = _common_start(old.digests[start:][::-1], digests[start:][::-1])
        stop, old_stop = len(digests) - same_end, len(old.digests) - same_end
        described_alike = chat in self._chats and (stamp, scope) == (old.stamp, old.scope)
        if described_alike and start == stop == old_stop:
            return
        entries = self._corpus.find(digests[start:stop])
        new = np.flatnonzero(entries < 0)
        entries[new] = self._read(transcript, new + start, report)
        path = np.concatenate([old.path[:start], entries, old.path[old_stop:]])
        self._chats[chat] = _Chat(stamp, scope, digests, path)
        self._changed = True
        layout, gone = self._layouts.get(scope.circle), old.path[start:old_stop]
        moved = scope.circle != old.scope.circle
        if moved or not (layout and layout.splice(chat, path, start, gone, len(entries))):
            self._layouts.pop(scope.circle, None)
            self._layouts.pop(old.scope.circle, None)

    def _read(self, transcript: Transcript, positions: Ints, report: Report) -> Ints:
        """Index the messages at `positions`. They count for nothing until a chat keeps them."""
        first, terms = self._corpus.size, 0
        batch: list[Entry] = []
        wanted, digests = positions.tolist(), transcript.digests
        messages = transcript.read(wanted) if wanted else ()
        for done, (position, message) in enumerate(zip(wanted, messages, strict=True), 1):
            batch.append(entry_of(digests[position], message))
            terms += len(batch[-1].terms)
            self._speakers[key_of(message.speaker)] = message.speaker
            if done == len(wanted) or len(batch) == BATCH_MESSAGES or terms >= BATCH_TERMS:
                self._corpus.add(batch)
                batch, terms = [], 0
                report(Progress(_("Indexing messages"), done, len(wanted)))
        return np.arange(first, self._corpus.size)

    def drop(self, chat: str) -> None:
        """Forget a chat. The next `save` leaves nothing on disk of what only it kept."""
        if old := self._chats.pop(chat, None):
            self._layouts.pop(old.scope.circle, None)
            self._changed = self._dropped = True

    def search(self, query: Query, limit: int, encoders: Encoders | None = None) -> list[Hit]:
        """The best `limit` messages, best first, whether or not they are `strong`."""
        layout = self._layout(query.scope)
        if not layout.count or limit <= 0:
            return []
        speakers = {key: self._speakers[key] for key in layout.speakers if self._speakers[key]}
        reading = read_query(query, speakers)
        likeness = self.vectors.likeness(reading.gist, encoders or {})
        left_out = self._left_out(query, layout)
        return find_hits(reading, self._corpus, layout, left_out, limit, likeness)

    def _left_out(self, query: Query, layout: Layout) -> Ints:
        visible = _NOTHING
        if query.items_only:
            visible = layout.messages()
        elif query.visible and (chat := self._chats.get(query.visible[0])):
            visible = chat.path[(start := max(query.visible[1], 0)) :]
            if gaps := [at - start for at in query.unseen if start <= at < len(chat.path)]:
                visible = np.delete(visible, gaps)
        if not query.withheld:
            return visible
        withheld = self._corpus.find(np.array(query.withheld, np.int64))
        return np.union1d(visible, withheld[withheld >= 0])

    def digests_with(self, terms: Sequence[str]) -> set[int]:
        """The digests of the entries that have every one of the terms, whether kept or not."""
        keys, held = np.unique([key_of(term) for term in terms]), np.zeros(self._corpus.size, int)
        for postings in self._corpus.postings(keys):
            held += np.bincount(postings.entries, minlength=len(held))
        return set(self._corpus.rows["digest"][np.flatnonzero(held == len(keys))].tolist())

    def days(self, scope: Scope) -> dict[date, int]:
        """How many messages could be recalled from each day, by the clock where they were sent."""
        entries = self._layout(scope).messages()
        days, counts = np.unique(self._corpus.rows["day"][entries], return_counts=True)
        return dict(zip(map(date.fromordinal, days.tolist()), counts.tolist(), strict=True))

    def heard(self, scope: Scope, withheld: Sequence[int]) -> dict[date, tuple[int, int]]:
        """For each day, how many messages the user sent, and the last one's time in seconds."""
        entries, rows = self._layout(scope).messages(), self._corpus.rows
        entries = entries[(rows["traits"][entries] & BY_USER) > 0]
        entries = entries[~np.isin(rows["digest"][entries], withheld)]
        days, at, counts = np.unique(rows["day"][entries], return_inverse=True, return_counts=True)
        last = np.zeros(len(days), np.int64)
        np.maximum.at(last, at, rows["time"][entries])
        told = zip(days.tolist(), counts.tolist(), last.tolist(), strict=True)
        return {date.fromordinal(day): (count, time) for day, count, time in told}

    def on_day(self, scope: Scope, day: date, withheld: Sequence[int]) -> dict[str, list[int]]:
        """The positions of that day's messages, by chat."""
        layout, rows = self._layout(scope), self._corpus.rows
        entries = layout.messages()
        entries = entries[rows["day"][entries] == day.toordinal()]
        found: dict[str, list[int]] = {}
        for entry in entries[~np.isin(rows["digest"][entries], withheld)]:
            chat = layout.chats[layout.home[entry]]
            found.setdefault(chat, []).append(int(layout.position[entry]))
        return {chat: sorted(positions) for chat, positions in found.items()}

    def _layout(self, scope: Scope) -> Layout:
        circle = scope.circle
        if circle not in self._layouts:
            chats = self._chats.items()
            paths = {chat: known.path for chat, known in chats if known.scope.circle == circle}
            self._layouts[circle] = Layout(self._corpus, paths)
        self._layouts[circle].make_room()
        return self._layouts[circle]

    def save(self) -> None:
        """Write what changed. If the disk refuses, the index goes on working from memory."""
        if self._closed or not (self._changed or (self._chats and not self._folder.is_whole())):
            return
        self._tidy()
        chats = {chat: known.saved for chat, known in self._chats.items()}
        speakers = list(self._speakers.values())
        try:
            self._corpus.segments = self._folder.write(self._corpus.segments, chats, speakers)
        except OSError as error:
            log.warning("The search index could not be saved: %s", error)
        else:
            self._changed = False
        self._folder.sweep()

    def is_sound(self) -> bool:
        return self._folder.is_sound()

    def _tidy(self) -> None:
        kept = np.zeros(self._corpus.size, bool)
        for known in self._chats.values():
            kept[known.path] = True
        renumbered = self._corpus.tidy(kept, purge=self._dropped)
        if renumbered is not None:
            self._layouts.clear()
            self.vectors.keep(renumbered, purge=self._dropped)
            for chat, old in self._chats.items():
                self._chats[chat] = _Chat(old.stamp, old.scope, old.digests, renumbered[old.path])
        if self._dropped:
            speaking = np.unique(self._corpus.rows["speaker"][: self._corpus.size])
            self._speakers = {key: self._speakers[key] for key in speaking.tolist()}
            self._dropped = False

    def close(self) -> None:
        """Let go of the files, without saving."""
        self._corpus, self._chats, self._layouts = Corpus(), {}, {}
        self._folder.release()
        self.vectors.close()
        self.vectors = IndexVectors(self.vectors.folder, self._corpus, self._paths)
        self._closed = True
