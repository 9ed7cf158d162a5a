"""A page's own words, without its menus and advertisements."""

import asyncio
import codecs
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin

import httpx
import trafilatura
from trafilatura.settings import Extractor
from trafilatura.utils import decode_file

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.progress import in_daemon
from nagori.web.fetching import MOST_BYTES, Fetched, fetch
from nagori.web.guard import Guard, host_in, web_address

MOST_LINKS = 2000
EXTRACT_SECONDS = 20
MOST_FORWARDS = 2
SHORTEST_ARTICLE = 30
"""Characters. Below it trafilatura takes the menus too, and its own 250 is a lot of Chinese."""

_HTML = ("text/html", "application/xhtml+xml", "")
_TEXT = re.compile(r"text/.+|application/(.+\+)?(json|xml|yaml|toml)")
_META = re.compile(rb"""<meta[^>]+charset=["']?([\w-]+)""", re.IGNORECASE)
_FORWARD = re.compile(
    r"""\s*[0-5](?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE
)
_PUBLISHED = '//meta[@property="article:published_time" or @itemprop="datePublished"]/@content'
_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_AS_BROWSERS_READ = {
    **dict.fromkeys(("gb2312", "gbk"), "gb18030"),
    **dict.fromkeys(("shift_jis", "shift-jis", "x-sjis", "windows-31j"), "cp932"),
    **dict.fromkeys(("iso-8859-1", "us-ascii"), "cp1252"),
    "big5": "cp950",
    "euc-kr": "cp949",
}


@dataclass(frozen=True)
class Page:
    url: str
    title: str
    text: str
    links: dict[str, str] = field(default_factory=dict)
    """The words of each, by its address."""
    forward: str = ""
    """Where a browser would go on to at once, by a `meta` refresh."""


async def read(url: httpx.URL, guard: Guard) -> Page:
    for _hop in range(MOST_FORWARDS + 1):
        page = await _read_once(url, guard)
        if page.forward in ("", page.url):
            break
        url = web_address(page.forward)
    return page


async def _read_once(url: httpx.URL, guard: Guard) -> Page:
    fetched = await fetch(url, guard, "page", _check_type)
    try:
        return await asyncio.wait_for(in_daemon(lambda: page_in(fetched)), EXTRACT_SECONDS)
    except TimeoutError:
        raise NagoriError(_("{host} took too long to answer.").format(host=host_in(url))) from None


def _check_type(media_type: str) -> None:
    if media_type not in _HTML and not _TEXT.fullmatch(media_type):
        message = _("Only web pages and plain text can be read, and this is {kind}.")
        raise NagoriError(message.format(kind=media_type[:60]))


def page_in(fetched: Fetched) -> Page:
    url, text = str(fetched.url), _decoded(fetched).removeprefix("\ufeff")
    if "\0" in text[:1000]:
        _check_type("application/octet-stream")
    if fetched.media_type not in _HTML:
        return Page(url, "", text.replace("\r\n", "\n"))
    # It takes a fragment for no HTML at all.
    tree = trafilatura.load_html(text if "<html" in text[:50].lower() else f"<html>{text}")
    if tree is None:
        return Page(url, "", "")
    title = _first(tree, "//title[not(ancestor::svg)]/text()") or _first(tree, "//h1//text()")
    links, forward, published = _links(tree, url), _forward(tree, url), _first(tree, _PUBLISHED)
    how = Extractor(output_format="markdown", recall=True, url=url)
    how.min_extracted_size = SHORTEST_ARTICLE
    words = trafilatura.extract(tree, options=how) or trafilatura.html2txt(text)
    # Without it, old news reads as today's.
    dated = f"Published: {published[:10]}\n\n" if published and words else ""
    return Page(url, title, dated + words, links, forward)


def _first(tree: Any, path: str) -> str:
    return next(filter(None, (" ".join(it.split()) for it in tree.xpath(path))), "")


def _forward(tree: Any, url: str) -> str:
    """One inside `noscript` only leads to a complaint about scripts."""
    refresh = "//meta[translate(@http-equiv, 'REFSH', 'refsh')='refresh'][not(ancestor::noscript)]"
    found = _FORWARD.match(_first(tree, f"{refresh}/@content"))
    with suppress(ValueError):
        return urljoin(url, found[1].strip()) if found else ""
    return ""


def _decoded(fetched: Fetched) -> str:
    # trafilatura only guesses, and takes a short page in Big5 for Thai.
    marked = _META.search(fetched.body[:4096]) if fetched.media_type in _HTML else None
    # A mark that could be read as ASCII is not in UTF-16, whatever it says.
    own = marked[1].decode().lower().replace("utf-16", "utf-8") if marked else ""
    by_bom = next((name for bom, name in _BOMS.items() if fetched.body.startswith(bom)), "")
    charset = by_bom or fetched.charset or own
    try:
        return fetched.body.decode(_AS_BROWSERS_READ.get(charset, charset), errors="replace")
    except (LookupError, ValueError):
        return decode_file(fetched.body, MOST_BYTES)


def _links(tree: Any, url: str) -> dict[str, str]:
    links: dict[str, str] = {}
    base = next(iter(tree.xpath("//base/@href")), "")
    for anchor in tree.xpath("//a[@href]")[:MOST_LINKS]:
        with suppress(ValueError):
            address = urljoin(urljoin(url, base), anchor.get("href").strip()).partition("#")[0]
            if address.startswith(("http://", "https://")) and not links.get(address):
                links[address] = " ".join(anchor.text_content().split())[:100]
    return links
