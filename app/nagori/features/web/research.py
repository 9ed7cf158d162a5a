"""The tools that search and read."""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from nagori.domain.errors import NagoriError
from nagori.domain.features import Call, Tool
from nagori.domain.i18n import _
from nagori.domain.progress import in_daemon
from nagori.features.web.kit import FRAME_TOKENS, Kit
from nagori.prompt.pages import fenced, fitting
from nagori.web.guard import host_in, web_address
from nagori.web.options import READING

if TYPE_CHECKING:
    from nagori.web.reading import Page

LONGEST_QUERY = 400
MOST_KEPT = 8

_CITE = "Read the pages that matter with web_read. Cite what you use by its number, such as [{}]."


class Research(Kit):
    switch = READING
    _pages: "dict[str, Page]"

    def tools(self) -> list[Tool]:
        self._pages = {}
        return [self.tool(self.web_search, "query"), self.tool(self.web_read, "url")]

    async def web_search(self, call: Call, query: str, within: str = "") -> str:
        """Search the web. Put nothing private in the query. within: day, month or year."""
        from nagori.web.searching import PERIODS

        if not 0 < len(query := " ".join(query.split())) <= LONGEST_QUERY:
            raise NagoriError(f"A query has 1 to {LONGEST_QUERY} characters.")
        if within and within not in PERIODS:
            raise NagoriError(f"within is one of: {', '.join(PERIODS)}.")
        call.show(title=_("Search the web for “{query}”").format(query=query))
        await self.outing.clear_query(call, query)
        self.check_switch(call)
        if not (hits := await self.access.search(query, within)):
            return "Nothing was found. Try other words."
        call.turn.has_read_web = True
        sources = [self.outing.source(it.url or "", it.title or "", is_read=False) for it in hits]
        call.show(sources=tuple(sources))
        share = max(40, (call.room - FRAME_TOKENS) // len(hits))
        entries = (
            fitting(f"[{source.number}] {source.url}\n{source.title}\n{hit.content}", share)
            for source, hit in zip(sources, hits, strict=True)
        )
        return "\n".join([fenced("\n\n".join(entries)), _CITE.format(sources[0].number)])

    async def web_read(self, call: Call, url: str, start: int = 0, links: bool = False) -> str:
        """Read a web page's text, from the character start. With links, list its links instead."""
        address = web_address(url).copy_with(fragment=None)
        call.show(title=_("Read {address}").format(address=host_in(address) + address.path))
        if not (page := self._pages.get(str(address))):
            await self.outing.clear_address(call, address)
            self.check_switch(call)
            # trafilatura takes a second to import.
            await in_daemon(lambda: import_module("nagori.web.reading"))
            from nagori.web.reading import read

            page = await read(address, self.access.guard())
            await in_daemon(partial(self.outing.learn, page.links))
            kept = [*self._pages.items(), (str(address), page), (page.url, page)]
            self._pages = dict(kept[-MOST_KEPT:])
        if links:
            text = (
                "\n".join(f"{words}: {link}" for link, words in page.links.items()) or "No links."
            )
        elif not (text := page.text.strip()):
            raise NagoriError(_("The page has no text to read. It may need a browser."))
        return await self.shown(call, page, text, start, "web_read")
