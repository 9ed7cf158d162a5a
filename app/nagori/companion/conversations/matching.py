"""Finding where in the stored chats a client's history belongs. It stores nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from itertools import islice, takewhile
from typing import Literal

from nagori.domain.model import Image
from nagori.domain.tags import split_thoughts

TELLING_BYTES = 40
"""A reply as long as this is not made twice by chance."""
GAP_COST = 2
"""A line that agrees scores one, and one that differs costs one."""
HOPELESS = -6
LONGEST_GAP, MOST_INSERTED = 400, 4
MOST_TRIED, MOST_TRIED_A_LINE = 2000, 200


def fingerprint_of(role: str, text: str) -> str:
    """Clients trim and rewrap what they resend, and some keep reasoning in it."""
    words = "".join((split_thoughts(text)[1] if role == "assistant" else text).split())
    return blake2b(f"{role} {words}".encode(errors="replace"), digest_size=8).hexdigest()


@dataclass(frozen=True)
class Line:
    """One message, as a client has it."""

    role: Literal["user", "assistant"]
    text: str
    images: tuple[Image, ...] = ()

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint_of(self.role, self.text)

    @property
    def is_blank(self) -> bool:
        return not (self.text.strip() or self.images)


@dataclass(eq=False, slots=True)
class Node:
    """One stored message, kept or not."""

    chat: str
    id: str
    parent: "Node | None"
    role: str
    fingerprint: str
    is_past_opening: bool
    """It is or follows a reply made here. Greetings and examples open many conversations."""
    is_loose: bool
    """It was cut short, changed or erased here, so the client may have other words for it."""
    depth: int = 0

    @property
    def is_reply(self) -> bool:
        return self.role == "assistant" and self.is_past_opening


@dataclass
class Fit:
    """How the lines up to `at` agree with the messages up to `node`."""

    node: Node
    at: int
    agreed: list[tuple[int, Node]] = field(default_factory=list)
    differing: list[tuple[int, Node]] = field(default_factory=list)
    gaps: int = 0
    notes: set[str] = field(default_factory=set)
    """The fingerprints of what the client once put beside a message, and has since taken out."""
    reaches_first_line: bool = False
    reaches_root: bool = False

    @property
    def misses(self) -> int:
        return len(self.differing) + self.gaps

    @property
    def score(self) -> int:
        cost = len(self.differing) + GAP_COST * self.gaps + (not self.reaches_first_line)
        return len(self.agreed) - cost

    @property
    def is_exact(self) -> bool:
        return self.reaches_first_line and self.reaches_root and not self.misses

    @property
    def has_reply(self) -> bool:
        return any(node.is_reply for _at, node in self.agreed)

    def skip(self, start: Node, end: Node) -> None:
        """Pass over the messages from `start` up to `end`, which the client does not have."""
        skipped = list(islice(path_up(start), start.depth - end.depth))
        is_beside = "user" in (end.role, self.agreed[-1][1].role)
        if is_beside and all(it.role == "user" for it in skipped):
            self.notes.update(it.fingerprint for it in skipped)
        else:
            self.gaps += 1


class Index:
    """The messages of one memory's conversations, by fingerprint."""

    def __init__(self) -> None:
        self.chats: defaultdict[str, dict[str, Node]] = defaultdict(dict)
        self._alike: defaultdict[str, list[Node]] = defaultdict(list)
        self._followed: set[str] = set()

    def add(self, node: Node) -> None:
        self.chats[node.chat][node.id] = node
        self._alike[node.fingerprint].append(node)
        if node.parent:
            node.depth = node.parent.depth + 1
            node.is_past_opening |= node.parent.is_past_opening
            self._followed.add(node.parent.id)

    def reword(self, node: Node, fingerprint: str) -> None:
        self._alike[node.fingerprint].remove(node)
        self._alike[fingerprint].append(node)
        node.fingerprint = fingerprint

    def drop(self, chat: str) -> None:
        for node in self.chats.pop(chat, {}).values():
            self._alike[node.fingerprint].remove(node)

    def is_open(self, node: Node) -> bool:
        """Nothing has followed it yet, in any branch."""
        return node.id not in self._followed

    def best_fits(self, lines: Sequence[Line]) -> list[Fit]:
        """Those that are equally good, newest first. It blocks."""
        best: list[Fit] = []
        for at, node in islice(self._candidates(lines), MOST_TRIED):
            if best and at + 1 < best[0].score:
                break
            if best and node.depth + 1 < best[0].score:
                continue
            if self._convinces(fit := self._walk(lines, at, node), lines):
                if not best or _rank(fit) > _rank(best[0]):
                    best = [fit]
                elif _rank(fit) == _rank(best[0]):
                    best.append(fit)
        return best

    def _candidates(self, lines: Sequence[Line]) -> Iterator[tuple[int, Node]]:
        for at in reversed(range(len(lines))):
            for node in islice(
                reversed(self._alike.get(lines[at].fingerprint, ())), MOST_TRIED_A_LINE
            ):
                yield at, node

    def _walk(self, lines: Sequence[Line], at: int, start: Node) -> Fit:
        fit, node = Fit(start, at), start.parent
        fit.agreed.append((at, start))
        while (at := at - 1) >= 0 and node and fit.score > HOPELESS:
            line = lines[at]
            if line.fingerprint == node.fingerprint:
                fit.agreed.append((at, node))
            elif line.is_blank:
                continue
            elif node.is_loose and line.role == node.role:
                pass
            elif earlier := self._ancestor(node, line):
                fit.skip(node, earlier)
                fit.agreed.append((at, node := earlier))
            elif line.role != node.role or _comes_before(node, lines, at):
                # A run of such lines is one gap.
                fit.gaps += fit.agreed[-1][0] == at + 1
                continue
            else:
                fit.differing.append((at, node))
            node = node.parent
        fit.reaches_first_line, fit.reaches_root = at < 0, node is None
        return fit

    def _ancestor(self, node: Node, line: Line) -> Node | None:
        """For a client that leaves out the middle of its history."""
        if self._alike.get(line.fingerprint):
            return next(
                (
                    it
                    for it in islice(path_up(node), LONGEST_GAP)
                    if it.fingerprint == line.fingerprint
                ),
                None,
            )
        return None

    def _convinces(self, fit: Fit, lines: Sequence[Line]) -> bool:
        """Anyone may say "ok" and be told "I see", so a few such lines are not enough."""
        if fit.is_exact or not fit.has_reply:
            return fit.is_exact
        different = len({node.fingerprint for _at, node in fit.agreed})
        if different >= max(2, fit.misses + 1):
            return True
        if fit.reaches_first_line and not fit.misses and self.is_open(fit.node):
            return True
        return fit.misses <= 1 and any(self._is_telling(lines[at], it) for at, it in fit.agreed)

    def _is_telling(self, line: Line, node: Node) -> bool:
        is_only = all(it.id == node.id for it in self._alike[node.fingerprint])
        return node.is_reply and is_only and len(line.text.encode()) >= TELLING_BYTES


def path_up(node: Node | None) -> Iterator[Node]:
    while node:
        yield node
        node = node.parent


def split_notes(fit: Fit, lines: Sequence[Line]) -> tuple[list[Line], list[Line]]:
    """What was said, and the notes that the client has again put beside the newest message."""
    newest = list(takewhile(lambda it: it.role == "user", reversed(lines)))[::-1]
    notes = [it for it in newest if it.fingerprint in fit.notes]
    said = [it for it in newest if not (it.fingerprint in fit.notes or it.is_blank)]
    return ([*lines[: -len(newest)], *said], notes) if notes and said else (list(lines), [])


def _rank(fit: Fit) -> tuple[int, int, bool]:
    return fit.score, fit.at, fit.is_exact


def _comes_before(node: Node, lines: Sequence[Line], at: int) -> bool:
    """For a client that puts notes of its own between the messages."""
    return any(it.fingerprint == node.fingerprint for it in lines[max(0, at - MOST_INSERTED) : at])


def rewordings(fit: Fit, lines: Sequence[Line]) -> list[tuple[Line, Node]]:
    """The messages that the client has edited in place: others stand unchanged around each."""
    agreed = {at for at, _node in fit.agreed}
    stored = {node.fingerprint for node in path_up(fit.node)} if fit.differing else set()
    return [
        (lines[at], node)
        for at, node in fit.differing
        if at + 1 in agreed and (at - 1 in agreed or not (at or node.parent))
        if lines[at].fingerprint not in stored
    ]
