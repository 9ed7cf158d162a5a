"""Gathering a character from the home, to write her card to one file."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO

from nagori.domain.i18n import _
from nagori.domain.people import Character
from nagori.domain.progress import Progress, Report
from nagori.formats.assets import Asset
from nagori.formats.books import with_linked_book
from nagori.formats.card import as_v3
from nagori.formats.card_export import Container, write_card_file
from nagori.formats.tavern_folder import pieces_of
from nagori.store.characters import asset_path, read_belongings, read_card_document
from nagori.store.documents import Document
from nagori.store.files import reading
from nagori.store.home import Home


def write_character_file(
    file: IO[bytes],
    home: Home,
    character: Character,
    book: Document | None,
    container: Container,
    report: Report,
) -> None:
    """Write the card as it now stands. A file of it that has gone is left out, and stays cited.

    `book` is the stored one that the card names, which is used in place of the card's own.
    """
    names = read_belongings(home, character.id).files
    paths = {place: asset_path(home, character.id, name) for place, name in names.items()}
    sizes = {path: path.stat().st_size for path in paths.values() if path.is_file()}
    label, total, done = _("Exporting {name}").format(name=character.name), sum(sizes.values()), 0

    def read(path: Path) -> Iterator[bytes]:
        nonlocal done
        for piece in pieces_of(path):
            done += len(piece)
            report(Progress(label, min(done, total), total, "bytes"))
            yield piece

    assets = {
        place: Asset(path.name, sizes[path], partial(read, path))
        for place, path in paths.items()
        if path in sizes
    }
    portrait = None
    if character.portrait:
        with reading(character.portrait):
            portrait = character.portrait.read_bytes()
    document, _warnings = as_v3(read_card_document(home, character.id))
    if book:
        document = with_linked_book(document, book.data)
    write_card_file(file, container, document, portrait, assets)
