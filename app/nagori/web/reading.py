"""A page's own words, without its menus and advertisements."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urljoin

import httpx
import trafilatura
from trafilatura.utils import decode_file

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.progress import in_daemon
from nagori.web.fetching import MOST_BYTES, Fetched, fetch
from nagori.web.guard import Guard, host_in

MOST_LINKS = 2000
EXTRACT_SECONDS = 20

_HTML = ("text/html", "application/xhtml+xml", "")
_TEXT = re.compile(r"text/.+|application/(.+\+)?(json|xml|yaml|toml)")
_META = re.compile(rb"""<meta[^>]+charset=["']?([\w-]+)""", re.IGNORECASE)
_AS_BROWSERS_READ = {
    **dict.fromkeys(("gb2312", "gbk"), "gb18030"),
    **dict.fromkeys(("shift_jis", "shift-jis", "x-sjis", "windows-31j"), "cp932"),
    **dict.fromkeys(("iso-8859-1", "us-ascii"), "cp1252"),
    "big5": "cp950",
}


@dataclass(frozen=True)
class Page:
    url: str
    title: str
    text: str
    links: dict[str, str] = field(default_factory=dict)
    """The words of each, by its address."""


async def read(url: httpx.URL, guard: Guard) -> Page:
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
    title, links = " ".join((tree.findtext(".//title") or "").split()), _links(tree, url)
    words = trafilatura.extract(tree, url, output_format="markdown", favor_recall=True)
    return Page(url, title, words or trafilatura.html2txt(text), links)


def _decoded(fetched: Fetched) -> str:
    # trafilatura only guesses, and takes a short page in Big5 for Thai.
    marked = _META.search(fetched.body[:4096]) if fetched.media_type in _HTML else None
    charset = fetched.charset or (marked[1].decode().lower() if marked else "")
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
