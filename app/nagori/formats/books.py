"""World books of every app, brought to SillyTavern's standalone shape."""

from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Struct

from nagori.domain.i18n import _
from nagori.domain.lore import Book, Entry
from nagori.formats.book_dialects import standalone_entry
from nagori.formats.book_entry import complete, from_card, to_card
from nagori.formats.faults import FileFault
from nagori.formats.loose import as_label, as_list, as_name, as_object, as_text
from nagori.formats.shapes import Fields, whole

MAX_ENTRIES = 100_000

# Left in place, these would make SillyTavern convert an exported book a second time.
_SIGNS = ("lorebookVersion", "kind", "type", "ver", "spec")


class BookFile(Struct, frozen=True):
    name: str
    document: dict[str, Any]
    """SillyTavern's standalone shape. Every entry converts to an `Entry`."""
    warnings: tuple[str, ...] = ()

    @property
    def counts(self) -> dict[str, int]:
        return {"entries": len(self.document["entries"])}


def is_book(document: Any) -> bool:
    fields = as_object(document)
    return "entries" in fields or "lorebookVersion" in fields or _is_wrapped(fields)


def _is_wrapped(fields: Fields) -> bool:
    labelled = (
        as_label(fields.get("type")) == "risu" or as_label(fields.get("spec")) == "lorebook_v3"
    )
    return labelled and "entries" not in fields


def read_book(document: Fields, fallback_name: str) -> BookFile:
    listed = _unwrap(document).get("entries")
    if not isinstance(listed, dict | list):
        raise FileFault(_("It is labelled as a world book, but holds no list of entries."))
    check_entries(len(listed))
    if listed and not any(isinstance(each, dict) for each in as_list(listed)):
        raise FileFault(_("Its “entries” are not those of a world book."))
    book = standalone(document)
    return BookFile(as_name(book.get("name")) or fallback_name, book)


def check_entries(count: int) -> None:
    if count > MAX_ENTRIES:
        message = _("Its world book has more than {limit} entries, the most that Nagori imports.")
        raise FileFault(message.format(limit=MAX_ENTRIES))


def standalone(document: Fields) -> Fields:
    """Any book in the standalone shape. Doing it again changes nothing."""
    book = _unwrap(document)
    if signs := {name: book.pop(name) for name in _SIGNS if name in book}:
        book["converted_from"] = signs
    listed = book.get("entries")
    places = listed if isinstance(listed, dict) else dict(enumerate(as_list(listed)))
    entries = []
    for place, entry in places.items():
        if as_object(entry).get("mode") == "folder":
            book["folders"] = [*as_list(book.get("folders")), entry]
        elif entry is not None:
            entries.append({"uid": place} | complete(standalone_entry(_as_entry(entry))))
    return book | {"entries": _numbered(entries)}


def book_of(name: str, document: Fields) -> Book:
    """The book in a standalone document, even one that was edited by hand."""
    try:
        entries = msgspec.convert(document.get("entries"), dict[str, Entry])
        if all(uid == str(entry.uid) for uid, entry in entries.items()):
            return Book(name, tuple(entries.values()))
    except msgspec.ValidationError:
        pass
    entries = msgspec.convert(standalone(document)["entries"], dict[str, Entry])
    return Book(name, tuple(entries.values()))


def embedded_book(card_document: Fields) -> Fields | None:
    """The card's own book in the standalone shape, if it has one."""
    book = as_object(as_object(card_document.get("data")).get("character_book"))
    if not book:
        return None
    listed = [_as_entry(each) for each in as_list(book.get("entries")) if each is not None]
    entries = ({"uid": place} | from_card(entry) for place, entry in enumerate(listed))
    return book | {"entries": _numbered(entries)}


def world_of(card_document: Fields) -> str:
    """The name of the stored book that the card is linked to."""
    return as_text(as_object(as_object(card_document.get("data")).get("extensions")).get("world"))


def with_book(card_document: Fields, book: Fields) -> Fields:
    """A copy of the card with this standalone book as its own."""
    book = standalone(book)
    embedded = book | {"entries": [to_card(entry) for entry in book["entries"].values()]}
    data = as_object(card_document.get("data")) | {"character_book": embedded}
    repeated = {"character_book": embedded} if "character_book" in card_document else {}
    return card_document | repeated | {"data": data}


def with_linked_book(card_document: Fields, book: Fields) -> Fields:
    """The card with the book that it names as its own. A copy that is up to date is left be."""
    own = embedded_book(card_document)
    if own and book_of("", own).entries == book_of("", book).entries:
        return card_document
    return with_book(card_document, book | {"name": world_of(card_document)})


def _unwrap(document: Fields) -> Fields:
    """A copy of the book's own fields. Risu's and V3's files hold them under `data`."""
    book = dict(document)
    if _is_wrapped(book):
        inner = book.pop("data", None)
        book |= inner if isinstance(inner, dict) else {"entries": inner}
    return book


def _as_entry(value: Any) -> Fields:
    return value if isinstance(value, dict) else {"content": as_text(value)}


def _numbered(entries: Iterable[Fields]) -> dict[str, Fields]:
    """The entries by `uid`. One whose number is taken, or is none, gets the next free one."""
    wishes = [(whole(entry["uid"]), entry) for entry in entries]
    last = max((uid for uid, _entry in wishes if uid is not None), default=-1)
    numbered: dict[str, Fields] = {}
    for uid, entry in wishes:
        if uid is None or str(uid) in numbered:
            uid = last = last + 1
        numbered[str(uid)] = entry | {"uid": uid}
    return numbered
