"""Making a brain's hand-off pages say what this home's do, once it has taken theirs in."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from nagori.companion.handoffs.carrying import UNDATED, free_path, slug_of
from nagori.companion.handoffs.merging import gist_of
from nagori.companion.handoffs.stock import ARCHIVE, FOLDER, Page, Stock, stock_of
from nagori.domain.handoffs import Boundary, project_key
from nagori.domain.i18n import _
from nagori.formats.brain.folder import Files
from nagori.formats.brain.handoff import page_of


@dataclass
class Filing:
    """Each home words a page its own way, so pages that say the right thing are left alone."""

    files: dict[str, bytes]
    """All of the brain, which `run` changes."""
    pages: Files
    base: Stock
    held: Collection[str]
    """The marks of the boundaries that this home had at the last sync."""

    def __post_init__(self) -> None:
        self.own, self._filed = stock_of(self.pages), stock_of(self.files, self.base)
        self._lifted = set(self.held) - self.own.boundaries.keys()
        self._current = {
            path: page
            for path, page in self._filed.pages.items()
            if not path.startswith(ARCHIVE) and (page.boundaries or not page.handoff.is_blank)
        }
        self.rivals: list[tuple[str, bytes]] = []
        self.warnings: list[str] = []

    def run(self) -> None:
        damaged = [path for path in self._filed.faults if path in self._filed.pages]
        for path in damaged:
            self.rivals.append((path, self.files.pop(path)))
        faults = self._filed.faults.items()
        self.warnings += (f"{path}: {it}" for path, it in faults if path not in self.base.faults)
        self._file_closed()
        erased = dict(self._missing_boundaries())
        message = _("The boundary “{what}” was missing from the brain, and was put back.")
        self.warnings += (
            message.format(what=it.never) for m, it in erased.items() if m in self.held
        )
        if damaged or erased or self._is_behind():
            self._file_open()

    def _file_closed(self) -> None:
        filed = set()
        for path, page in self._filed.pages.items():
            if path.startswith(ARCHIVE) and path in self.files:
                filed.add(page.identity)
                if page.identity in self.base.closed and page.identity not in self.own.closed:
                    del self.files[path]
        for path, page in self.own.pages.items():
            if page.handoff.is_closed and page.identity not in filed:
                self.files[free_path(self.files, path.removesuffix(".md"))] = self.pages[path]

    def _missing_boundaries(self) -> Iterator[tuple[str, Boundary]]:
        for mark, it in self.own.boundaries.items():
            is_on_each = all(mark in page.boundaries for page in self._current.values())
            if mark not in self._filed.boundaries or not (it.project or is_on_each):
                yield mark, it

    def _is_behind(self) -> bool:
        ours, filed = self.own.open, self._filed.open
        return (
            {key: gist_of(it) for key, it in ours.items()}
            != {key: gist_of(it) for key, it in filed.items()}
            or any(set(it.claimed_by) - set(filed[key].claimed_by) for key, it in ours.items())
            or any(page.handoff.is_closed for page in self._current.values())
            or not self._lifted.isdisjoint(self._filed.boundaries)
        )

    def _file_open(self) -> None:
        """A boundary that only another home holds stays, unless it has just been lifted here."""
        others = [
            it
            for mark, it in self._filed.boundaries.items()
            if mark not in self._lifted and mark not in self.own.boundaries
        ]
        for path in self._current:
            self.files.pop(path, None)
        everywhere = [it for it in self.own.boundaries.values() if not it.project]
        for path, page in self._open_pages(others).items():
            if path in self.files and path in self._filed.faults:
                self.rivals.append((path, self.files[path]))
            keys = ("", project_key(page.handoff.project))
            if (more := [it for it in others if project_key(it.project) in keys]) or (
                path not in self.pages
            ):
                boundaries = [*everywhere, *page.boundaries.values(), *more]
                name = path.removeprefix(FOLDER).removesuffix(".md").lower()
                self.files[path] = page_of(page.handoff, boundaries, name).encode()
            else:
                self.files[path] = self.pages[path]

    def _open_pages(self, others: Collection[Boundary]) -> dict[str, Page]:
        """There is always one, so that an emptied hand-off does not look like a lost folder."""
        pages = {path: it for path, it in self.own.pages.items() if not it.handoff.is_closed}
        for project in [it.project for it in others if it.project] or [""] * (not pages):
            if all(
                project_key(it.handoff.project) != project_key(project) for it in pages.values()
            ):
                path = free_path(pages, FOLDER + (slug_of(project) if pages else "CURRENT"))
                pages[path] = Page(replace(UNDATED, project=project), {})
        return pages
