"""Two homes that share one brain, and a git server on the loopback."""

import base64
import threading
from contextlib import contextmanager
from datetime import date
from wsgiref.simple_server import WSGIRequestHandler, make_server

import pytest
from dulwich.repo import Repo
from dulwich.server import DictBackend
from dulwich.web import make_wsgi_chain

from nagori.domain.chat import Scope
from nagori.domain.memory import Add, Edit, Item, Trash
from nagori.domain.people import Card
from nagori.features.facts import GETTING_ACQUAINTED
from nagori.memory import places
from nagori.memory.facts.options import AUTOMATIC
from tests.support.homes import Household

DAY = date(2025, 3, 1)


def fact(text, **fields):
    return Item(
        **{"place": places.FOREVER, "day": DAY, "text": text, "category": "custom"} | fields
    )


class Computer(Household):
    async def set_up(self, card=None):
        await self.open()
        self.companion.sources.choose(self.source())
        self.companion.preferences.set(AUTOMATIC, False)
        self.companion.preferences.set(GETTING_ACQUAINTED, False)
        self.scope = Scope((await self.companion.characters.save(card or Card(name="Mira"))).id)
        self.folder = self.home.root.with_name(f"{self.home.root.name} 脳")
        return self

    @property
    def brains(self):
        return self.companion.brains

    async def link(self, remote="", token=None):
        await self.brains.link(self.scope, self.folder, str(remote), token)

    async def sync(self):
        return await self.brains.sync(self.scope)

    async def conflicts(self):
        return await self.brains.conflicts(self.scope)

    async def memory(self):
        return await self.companion.memories.of(self.scope)

    async def words(self):
        return sorted(item.words for item in (await self.memory()).live.values())

    async def do(self, *steps):
        return await self.companion.memories.change(self.scope, *steps)

    async def learn(self, text, **fields):
        await self.do(Add(item := fact(text, **fields)))
        return item.id

    async def reword(self, id, text):
        await self.do(Edit(id, text=text))

    async def delete(self, id):
        await self.do(Trash(id))

    def file_saying(self, text):
        pages = (it for it in self.folder.glob("memory/*.md") if it.name != "MEMORY.md")
        [path] = [it for it in pages if text in it.read_text("utf-8")]
        return path


@pytest.fixture
async def computers(tmp_path, model):
    both = [await Computer(tmp_path / name, model).set_up() for name in ("desk", "laptop")]
    yield both
    for each in both:
        await each.companion.close()
        assert not each.faults


@pytest.fixture
async def pair(computers, tmp_path):
    for each in computers:
        await each.link(tmp_path / "remote.git")
    return computers


async def sync(*computers):
    for each in computers:
        await each.sync()


class _Quiet(WSGIRequestHandler):
    def log_message(self, *arguments):
        pass


@contextmanager
def git_server(folder, token, gate=lambda request: None):
    """Gives the address. `gate` may answer a request with a status instead."""
    wanted = "Basic " + base64.b64encode(f"git:{token}".encode()).decode()
    with Repo.init_bare(folder, mkdir=True, default_branch=b"trunk") as repo:
        git = make_wsgi_chain(DictBackend({"/brain.git": repo}))

        def app(request, respond):
            is_known = request.get("HTTP_AUTHORIZATION") == wanted
            if status := gate(request) if is_known else "401 Unauthorized":
                respond(status, [])
                return []
            return git(request, respond)

        with make_server("127.0.0.1", 0, app, handler_class=_Quiet) as server:
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            yield f"http://127.0.0.1:{server.server_port}/brain.git"
            server.shutdown()
