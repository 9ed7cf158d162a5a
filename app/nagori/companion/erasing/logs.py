"""A chat's log without what is erased."""

from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from nagori.companion.erasing.haul import Haul
from nagori.companion.erasing.lines import Json, lines_of, rewrite
from nagori.companion.erasing.wish import Wish, texts_in
from nagori.store.chat_log import Replay
from nagori.store.tree import Tree

Lost = dict[Literal["summary", "notes"], str]

_OUTLINE = ("op", "id", "parent", "role", "speaker", "at", "revision", "usage", "ending")
"""An erased message keeps its line, since later ones follow it and records are counted."""


@dataclass
class _Log:
    """It is given the records in order."""

    path: Path
    haul: Haul
    wish: Wish
    lost: Lost = field(default_factory=dict)
    erased: set[str] = field(default_factory=set)
    _places: dict[str, int] = field(default_factory=dict)
    _deleted: set[str] = field(default_factory=set)
    _values: dict[str, bool] = field(default_factory=dict)
    """Each text that a variable has had, and whether an erased message first gave it."""

    def amend(self, record: Json) -> list[Json]:
        match record.get("op"):
            case "message":
                return [self._message(record)]
            case "summary" if self._is_retold_in(record):
                self.lost["summary"] = record["text"]
                return [{"op": "summary"}]
            case "chat":
                is_untitled = self.path in self.haul.untitled or self._was_title(record)
                record = {
                    name: it for name, it in record.items() if name != "title" or not is_untitled
                }
                return [self._without_words(record, "extra")]
            case "delete":
                self._deleted.add(record["id"])
            case "restore":
                self._deleted.discard(record["id"])
        return [record]

    def _was_title(self, record: Json) -> bool:
        is_spared = f"title {self.path.stem}" in self.wish.spared
        return not is_spared and self.wish.is_in(record.get("title"))

    def _message(self, record: Json) -> Json:
        id = record.get("id", "")
        self._places.setdefault(id, len(self._places))
        is_gone = id in self.haul.messages
        for value in texts_in(record.get("state")):
            self._values.setdefault(value, is_gone)
        if is_gone or id in self.haul.dropped.get(self.path, ()):
            self.erased.add(id)
            outline = {name: record[name] for name in _OUTLINE if name in record}
            return outline | {"text": "", "hidden": True}
        if recollection := record.get("recollection"):
            record = record | {"recollection": self._recollection(recollection)}
        return self._without_words(self._without_words(record, "extra"), "state")

    def _is_retold_in(self, summary: Json) -> bool:
        """Each summary is written from the one before, and from the messages that it adds."""
        end = self._places.get(summary.get("through", ""), len(self._places))
        is_covered = any(self._places[id] <= end for id in self.erased - self._deleted)
        text = summary.get("text")
        return bool(text) and (is_covered or "summary" in self.lost or self.wish.is_in(text))

    def _without_words(self, record: Json, name: str) -> Json:
        """Notes and variables lose only the texts that hold the words."""

        def is_tainted(text: str) -> bool:
            is_given = name == "state" and self._values.get(text, False)
            if found := bool(text) and (is_given or self.wish.is_in(text)):
                self.lost["notes"] = text
            return found

        return record | {name: _blanked(record[name], is_tainted)} if name in record else record

    def without_quotes(self, record: Json) -> list[Json]:
        if record.get("actor") == self.haul.character and (quoted := record.get("recollection")):
            return [record | {"recollection": self._recollection(quoted)}]
        return [record]

    def _recollection(self, recollection: Json) -> Json:
        lines = [self._line(it) for it in recollection["lines"] if not self._is_gone(it)]
        if lines == recollection["lines"] and not self.wish.is_in(recollection.get("note")):
            return recollection
        return {"lines": lines, "ms": recollection["ms"]}

    def _is_gone(self, line: Json) -> bool:
        haul, item = self.haul, line.get("item")
        is_erased = item in haul.touched or item in haul.erased_before
        return is_erased or line["message"] in haul.messages or self.wish.is_in(line["text"])

    def _line(self, line: Json) -> Json:
        is_led = line["message"] in self.haul.followers or self.wish.is_in(line.get("lead"))
        dropped = {"lead"} if is_led else set()
        # Which memory `since` quotes is not recorded.
        dropped |= {"since"} if self.haul.items else set()
        return {name: it for name, it in line.items() if name not in dropped}


def _blanked(value: Any, is_tainted: Callable[[str], bool]) -> Any:
    if isinstance(value, dict):
        return {name: _blanked(each, is_tainted) for name, each in value.items()}
    if isinstance(value, list):
        return [_blanked(each, is_tainted) for each in value]
    return "" if isinstance(value, str) and is_tainted(value) else value


def losses_in(path: Path, haul: Haul, wish: Wish) -> Lost:
    """What rewriting would take besides messages and the title. It changes nothing."""
    log = _Log(path, haul, wish)
    for record in filter(None, (record for _line, record in lines_of(path))):
        log.amend(record)
    return log.lost


def rewrite_scene(path: Path, haul: Haul, wish: Wish) -> None:
    """A member's replies in a scene's chat quote what they recalled from their own memory."""
    rewrite(path, _Log(path, haul, wish).without_quotes, haul, wish)


def rewrite_chat(path: Path, haul: Haul, wish: Wish) -> None:
    log = _Log(path, haul, wish)

    def closing(data: bytes) -> list[Json]:
        (replay := Replay()).take(data if log.erased else b"")
        return list(_closing(replay.tree, log.erased))

    rewrite(path, log.amend, haul, wish, closing)


def _closing(tree: Tree, erased: Set[str]) -> Iterator[Json]:
    """Deletes the erased messages, without cutting off what can be reached only past them."""
    gone = {tree.nodes[id] for id in erased if id in tree.nodes} - tree.deleted
    leading_on: set[int] = set()
    for node in range(len(tree.ids) - 1, 0, -1):
        if node in leading_on or not (node in gone or node in tree.deleted):
            leading_on |= {node, tree.parents[node]}
    for node in sorted(gone):
        others = [it for it in tree.siblings(node) if it != node and it in leading_on]
        # Between alternatives that go on, an empty message stays as the place to swipe.
        if not (others and node in leading_on):
            yield {"op": "delete", "id": tree.ids[node]}
            if others and tree.follows[tree.parents[node]] == node:
                yield {"op": "select", "id": tree.ids[others[-1]]}
