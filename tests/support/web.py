"""A small web on loopback: a site, a SearXNG that searches it, and a proxy."""

import json
import select
import socket
from contextlib import closing
from dataclasses import dataclass, field
from urllib.parse import parse_qs, urlsplit

import pytest

from nagori.web import guard, options
from tests.support.scripted import LoopbackServer, QuietHandler


def article(title, *paragraphs, head=""):
    body = "".join(f"<p>{it}</p>" for it in paragraphs)
    return (
        f"<!doctype html><html><head>{head}<title>{title}</title></head><body>"
        '<nav><a href="/about">About us</a></nav>'
        f"<article><h1>{title}</h1>{body}</article><footer>All rights reserved</footer>"
        "</body></html>"
    )


@dataclass
class Served:
    body: str | bytes = ""
    type: str = "text/html; charset=utf-8"
    status: int = 200
    headers: dict = field(default_factory=dict)
    stalls: bool = False


def redirect(to):
    return Served(status=302, headers={"Location": to})


TEA = {
    "/sencha": article(
        "Brewing sencha",
        "Sencha is steamed within hours of picking, which keeps the leaf green and grassy.",
        "Brew it at 70 degrees for one minute, since boiling water draws out its bitterness.",
        'The shaded kind is described under <a href="gyokuro">gyokuro</a>, and wants more care.',
    ),
    "/gyokuro": article(
        "Gyokuro, the shaded tea",
        "Gyokuro is shaded for twenty days before the harvest, which raises its theanine.",
        "Brew it at 50 degrees for two minutes, with little water and plenty of leaf.",
    ),
}


class Site(LoopbackServer):
    """Serves `pages` by path, and has SearXNG's route, which finds those in `listed`."""

    def __init__(self, pages=TEA):
        super().__init__(_Handler)
        self.pages, self.listed = dict(pages), [it for it in pages if it in TEA]
        self.server = self.origin.removeprefix("http://")
        self.requests, self.headers, self.posted = [], [], []

    def answer(self, target):
        parts = urlsplit(target)
        if parts.path == "/search" and "/search" not in self.pages:
            return self._search(parse_qs(parts.query))
        page = self.pages.get(parts.path, Served("No such page", status=404))
        return page if isinstance(page, Served) else Served(page)

    def _search(self, query):
        def result(path):
            title = self.pages[path].partition("<title>")[2].partition("<")[0]
            opening = self.pages[path].partition("<p>")[2].partition("<")[0]
            return {"url": self.origin + path, "title": title, "content": opening, "score": 1.0}

        if query.get("format") != ["json"]:
            return Served(article("SearXNG"))
        answer = {"query": query["q"][0], "results": list(map(result, self.listed))}
        return Served(json.dumps(answer | {"unresponsive_engines": []}), "application/json")

    def open_to(self, companion, *, agreed=True):
        """Make it the search service and an allowed address."""
        companion.preferences.set(options.ENGINE, options.SEARXNG)
        companion.preferences.set(options.SEARXNG_URL, self.origin)
        companion.preferences.set(options.PROXY, "direct")
        companion.preferences.set(options.SHOWN, False)
        companion.web.allow(self.server)
        companion.web.agree(companion.web.service * agreed)


class _Handler(QuietHandler):
    def do_GET(self):
        site = self.server.owner
        site.requests.append(self.path)
        site.headers.append(self.headers)
        page = site.answer(self.path)
        self.send_response(page.status)
        for name, value in {"Content-Type": page.type, **page.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(page.body.encode() if isinstance(page.body, str) else page.body)
        if page.stalls:
            site.closing.wait()

    def do_POST(self):
        self.server.owner.posted.append(self.rfile.read(int(self.headers["Content-Length"])))
        self.do_GET()


class Socks(LoopbackServer):
    """A SOCKS5 proxy that notes the name it is asked for, and always leads to one site."""

    def __init__(self, site):
        super().__init__(_SocksHandler)
        self.site, self.asked = site, []
        self.url = self.origin.replace("http", "socks5")


class _SocksHandler(QuietHandler):
    def handle(self):
        near, proxy = self.connection, self.server.owner
        near.recv(16)
        near.sendall(b"\5\0")
        proxy.asked.append(near.recv(512)[5:-2].decode())
        near.sendall(b"\5\0\0\1" + bytes(6))
        port = urlsplit(proxy.site.origin).port
        with closing(socket.create_connection(("127.0.0.1", port))) as far:
            while (ready := select.select([near, far], [], [], 5)[0]) and (
                piece := ready[0].recv(65536)
            ):
                (far if ready[0] is near else near).sendall(piece)


@pytest.fixture
def site(monkeypatch):
    """With it no name resolves and no address is public, so only allowed servers are reached."""
    monkeypatch.setattr(guard, "look_up", lambda host: [])
    monkeypatch.setattr(guard, "is_public", lambda address: False)
    with Site() as server:
        yield server
