"""A book while it is being edited. An entry is replaced whole, never changed in place."""

from typing import Any

from nagori.domain.i18n import _
from nagori.formats.book_entry import complete

Fields = dict[str, Any]

TITLE_CHARACTERS = 120


class Draft:
    def __init__(self, data: Fields) -> None:
        """`data` is in the standalone shape, with every entry complete."""
        self._data = data
        self.entries: dict[str, Fields] = dict(data["entries"])
        self._deleted: list[tuple[int, str, Fields]] = []
        self._last_uid = max((entry["uid"] for entry in self.entries.values()), default=-1)

    def data(self) -> Fields:
        return self._data | {"entries": dict(self.entries)}

    def differs(self) -> bool:
        return bool(self.entries != self._data["entries"])

    def matching(self, query: str) -> list[str]:
        """The uids of the entries that hold every word, in the order that their author chose."""
        words = query.casefold().split()
        found = [uid for uid, entry in self.entries.items() if not words or _holds(entry, words)]
        return sorted(found, key=lambda uid: _place(self.entries[uid]))

    def add(self) -> str:
        last = max(map(_place, self.entries.values()), default=-1)
        return self._insert(complete({"displayIndex": int(last) + 1}))

    def duplicate(self, uid: str) -> str:
        entry = self.entries[uid]
        title = _("{name} (copy)").format(name=title_of(entry))
        return self._insert(entry | {"comment": title, "displayIndex": _place(entry)})

    def _insert(self, entry: Fields) -> str:
        self._last_uid += 1
        self.entries[str(self._last_uid)] = entry | {"uid": self._last_uid}
        return str(self._last_uid)

    def delete(self, uid: str) -> None:
        self._deleted.append((list(self.entries).index(uid), uid, self.entries.pop(uid)))

    @property
    def last_deleted(self) -> Fields | None:
        return self._deleted[-1][2] if self._deleted else None

    def undelete(self) -> str:
        at, uid, entry = self._deleted.pop()
        listed = list(self.entries.items())
        self.entries = dict([*listed[:at], (uid, entry), *listed[at:]])
        return uid


def title_of(entry: Fields) -> str:
    text = entry["comment"].strip() or ", ".join(entry["key"]) or entry["content"]
    return " ".join(text[:TITLE_CHARACTERS].split()) or _("New entry")


def mode_of(entry: Fields) -> str:
    if (entry.get("condition") or {}).get("tests"):
        return "dynamic"
    return "always" if entry["constant"] else "keys"


def _place(entry: Fields) -> float:
    place = entry.get("displayIndex")
    return place if isinstance(place, int | float) else int(entry["uid"])


def _holds(entry: Fields, words: list[str]) -> bool:
    parts = (entry["comment"], *entry["key"], *entry["keysecondary"], entry["content"])
    text = "\n".join(parts).casefold()
    return all(word in text for word in words)
