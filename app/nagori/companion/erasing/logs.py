"""Rewriting chats' logs and the ledger without what is erased."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nagori.companion.erasing.finding import Haul
from nagori.companion.erasing.lines import Json, rewrite
from nagori.companion.erasing.wish import Wish
from nagori.domain.memory import Change, Erase
from nagori.store.ledger import Ledger

BLANK = "…"
_OUTLINE = ("op", "id", "parent", "role", "speaker", "at", "revision", "usage", "ending")
"""An erased message keeps its line, since later ones follow it and records are counted."""


def _is_tainted(haul: Haul, wish: Wish, line: str) -> bool:
    return wish.is_in(line) or any(id in line for id in (*haul.messages, *haul.items))


@dataclass
class _Log:
    haul: Haul
    wish: Wish
    is_titled_by_it: bool
    met: dict[str, None] = field(default_factory=dict)

    def amend(self, record: Json) -> list[Json]:
        match record.get("op"):
            case "message" if record.get("id") in self.haul.messages:
                self.met[record["id"]] = None
                return [{name: record[name] for name in _OUTLINE if name in record} | {"text": ""}]
            case "message" if recollection := record.get("recollection"):
                return [record | {"recollection": self._recollection(recollection)}]
            case "summary" if self.met or self.wish.is_in(record.get("text")):
                return [{"op": "summary"}]
            case "chat" if self.is_titled_by_it or self.wish.is_in(record.get("title")):
                return [{name: it for name, it in record.items() if name != "title"}]
        return [record]

    def _recollection(self, recollection: Json) -> Json:
        lines = [self._line(it) for it in recollection["lines"] if not self._is_gone(it)]
        if lines == recollection["lines"] and not self.wish.is_in(recollection.get("note")):
            return recollection
        return {"lines": lines, "ms": recollection["ms"]}

    def _is_gone(self, line: Json) -> bool:
        is_erased = line.get("item") in self.haul.touched or line["message"] in self.haul.messages
        return is_erased or self.wish.is_in(line["text"])

    def _line(self, line: Json) -> Json:
        is_led = line["message"] in self.haul.followers or self.wish.is_in(line.get("lead"))
        # Which memory `since` quotes is not recorded.
        dropped = {"lead"} if is_led else set()
        dropped |= {"since"} if self.haul.items else set()
        return {name: it for name, it in line.items() if name not in dropped}


def rewrite_chat(path: Path, haul: Haul, wish: Wish) -> None:
    log = _Log(haul, wish, path in haul.opened)
    rewrite(
        path,
        log.amend,
        lambda line: _is_tainted(haul, wish, line),
        lambda: [{"op": "delete", "id": id} for id in log.met],
    )


def rewrite_ledger(folder: Path, haul: Haul, wish: Wish) -> None:
    gone = haul.gone
    named = {
        (change.universe, change.audience)
        for change in Ledger(folder).changes
        if any(item.id in gone for item in change.added())
    }
    # Written first: once their lines are gone, nothing could say which items these were.
    erasure = (Erase(tuple(sorted(gone))),)
    if named:
        notes = [Change(by="user", universe=id, audience=to, steps=erasure) for id, to in named]
        Ledger(folder).append(notes)
    for path in folder.glob("*.jsonl"):
        rewrite(
            path, lambda it: _change(it, haul, wish), lambda line: _is_tainted(haul, wish, line)
        )


def _change(change: Json, haul: Haul, wish: Wish) -> list[Json]:
    if any(source.get("message") in haul.messages for source in change.get("sources", ())):
        return []
    before = change.get("steps", [])
    steps = [kept for step in before if (kept := _step(step, haul))]
    if steps == before and not wish.is_in(change.get("note"), change.get("refused")):
        return [change]
    bare = {name: it for name, it in change.items() if name not in ("note", "refused")}
    return [bare | {"steps": steps}] if steps else []


def _step(step: Json, haul: Haul) -> Json | None:
    item: Any = step.get("item")
    id = item["id"] if isinstance(item, dict) else item
    if id in haul.items or (id in haul.spoiled and step["op"] == "edit"):
        return None
    if id in haul.spoiled and step["op"] == "add":
        # A basis that nothing has keeps it stale, whatever made it so.
        blank = {"title": "", "text": BLANK, "cells": {}, "extra": {}, "basis": {BLANK: ""}}
        return step | {"item": item | blank}
    return step
