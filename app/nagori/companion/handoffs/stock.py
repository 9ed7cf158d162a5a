"""What the hand-off pages of one version of a brain say. All of this blocks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from nagori.companion.handoffs.merging import BLANK, Gist, gist_of, merged
from nagori.domain.errors import NagoriError
from nagori.domain.handoffs import Boundary, Handoff, project_key
from nagori.domain.i18n import _
from nagori.formats.brain.blocks import Block, parse, safe
from nagori.formats.brain.folder import Files, text_of
from nagori.formats.brain.handoff import is_template, read_page
from nagori.formats.brain.memory_file import id_for
from nagori.formats.brain.review import lost_lines

FOLDER = "handoff/"
ARCHIVE = "handoff/archive/"

Identity = tuple[str, Gist]
"""A closed hand-off is known by its project and what it says, since each home names its file."""


class Page(NamedTuple):
    handoff: Handoff
    boundaries: Mapping[str, Boundary]
    """By `mark_of` each."""

    @property
    def identity(self) -> Identity:
        return project_key(self.handoff.project), gist_of(self.handoff)


@dataclass
class Stock:
    pages: dict[str, Page] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)

    @cached_property
    def open(self) -> dict[str, Handoff]:
        """By project."""
        found: dict[str, Handoff] = {}
        for handoff in (it.handoff for it in self.pages.values() if not it.handoff.is_closed):
            key = project_key(handoff.project)
            found[key] = merged(BLANK, found[key], handoff) if key in found else handoff
        return {key: it for key, it in found.items() if not it.is_blank}

    @cached_property
    def closed(self) -> dict[Identity, Handoff]:
        pages = (it for it in self.pages.values() if it.handoff.is_closed)
        return {it.identity: it.handoff for it in pages if not it.handoff.is_blank}

    @cached_property
    def boundaries(self) -> dict[str, Boundary]:
        return {mark: it for page in self.pages.values() for mark, it in page.boundaries.items()}


def is_page(path: str) -> bool:
    return path.startswith(FOLDER) and path.endswith(".md")


def stock_of(files: Files, older: Stock | None = None) -> Stock:
    """A page that was damaged since `older` removes nothing: it says what it said there."""
    stock = Stock()
    for path in sorted(filter(is_page, files)):
        before = older.pages.get(path) if older else None
        try:
            stock.pages[path] = _page(path, text_of(files[path]), before)
        except (NagoriError, UnicodeError) as error:
            is_binary = isinstance(error, UnicodeError)
            stock.faults[path] = _("It is not UTF-8 text.") if is_binary else str(error)
            stock.pages |= {path: before} if before else {}
    return stock


def _page(path: str, text: str, before: Page | None) -> Page:
    handoff, blocks, is_archived = read_page(text), parse(text), path.startswith(ARCHIVE)
    if before and not before.handoff.is_blank:
        has_progress = any(it.name == "PROGRESS" for it in blocks)
        had_items = before.handoff.items
        if (had_items and not has_progress) or _has_lost_lines(text):
            raise NagoriError(_("A block in it is missing or malformed."))
        if not re.search(r"(?m)^project:", text):
            handoff = replace(handoff, project=before.handoff.project)
    # One that stands only in the archive was lifted by its owner.
    found = boundaries_in(() if is_archived else blocks, "", handoff.project)
    handoff = replace(handoff, is_closed=handoff.is_closed or is_archived)
    return Page(handoff, {mark_of(it): it for it in found})


def _has_lost_lines(text: str) -> bool:
    """The notes may quote whatever they like."""
    return bool(lost_lines(text.partition("\n## ")[0]))


def joined(fork: Stock, ours: Stock, theirs: Stock) -> Stock:
    """Its `open` and `closed` are those of both. It has no pages."""
    stock = Stock()
    stock.open = {
        key: merged(*(it.open.get(key, BLANK) for it in (fork, ours, theirs)))
        for key in ours.open | theirs.open
    }
    stock.closed = {
        identity: it
        for identity, it in (ours.closed | theirs.closed).items()
        if identity not in fork.closed or (identity in ours.closed and identity in theirs.closed)
    }
    return stock


def boundaries_in(blocks: Sequence[Block], character: str, project: str) -> Iterator[Boundary]:
    """A condition is dropped, and one whose project is unknown holds in all: neither weakens it."""
    for block in blocks:
        if block.name == "BOUNDARY" and block.value("never") and not is_template(block):
            is_local = block.value("scope").lower() == "project"
            never = block.title.replace("¦", "|")
            yield Boundary(never=never, project=project * is_local, character=character)


def mark_of(boundary: Boundary) -> str:
    return id_for(project_key(boundary.project), safe(boundary.never))
