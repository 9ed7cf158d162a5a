"""No new way out of the process can be added without deciding who may use it and who logs it."""

import ast
import inspect
import re
from functools import cache
from pathlib import Path

import nagori
from nagori.companion.sources import Connection, Sources

PACKAGE = Path(nagori.__file__).parent
CLIENTS = (
    *("httpx", "httpx2", "httpcore", "aiohttp", "requests", "urllib3", "urllib.request"),
    *("http.client", "socket", "ssl", "smtplib", "websockets", "asyncio.open_connection"),
    *("PySide6.QtNetwork", "openai", "anthropic", "discord", "telegram", "mcp", "playwright"),
    *("ddgs", "dulwich.client", "dulwich.porcelain", "nagori.providers.connections"),
)
"""Whoever uses one of these must see to the sent log."""
LOGGING_CLIENTS = (
    *("nagori.providers.client", "nagori.providers.link"),
    *("nagori.web.fetching", "nagori.web.searching", "nagori.web.reading"),
)
WAYS_OUT = {
    "reached only through a Connection, which asks the gate": "companion.sources providers.client "
    "providers.link providers.listing providers.connections providers.discovery",
    "their features reach out, so a local-only character has none": "web. features.web. "
    "providers.mcp.",
    "Bot.require and Bot.send ask the gate": "bots.",
    "Studio asks the gate before each picture": "companion.pictures.studio providers.pictures.",
    "Sync asks the gate before it pushes": "store.git_remote",
    "they carry no character's words": "providers.builtin. companion.doctor.sources",
    "they only listen": "server.listening server.mcp.tools",
}
"""The modules that can reach a network, by why that is safe."""
LOGGED_BY = {
    "providers.link": "providers.client providers.connections providers.builtin.llama "
    "companion.doctor.sources",
    "providers.builtin.child": "providers.builtin.download",
    "providers.mcp.link": "providers.mcp.session providers.mcp.transports",
    "providers.pictures.service": "companion.pictures.studio",
    "web.fetching": "web.guard web.reading features.web.outing",
    "web.gate": "web.browser web.tab",
    "bots.telegram": "bots.bot bots.telegram_text",
    "server.mcp.answering": "server.mcp.tools",
}
"""The modules that use a client and log nothing, by the module that logs it for them."""
NOBODYS = {
    "companion.sources",
    "companion.privacy",
    "ui.model_picker",
    "ui.speech.speech",
    "companion.pictures.studio",
}
"""Those that may say that a request carries no character's words."""


@cache
def sources():
    paths = PACKAGE.rglob("*.py")
    return {
        ".".join(it.relative_to(PACKAGE).with_suffix("").parts): it.read_text("utf-8")
        for it in paths
    }


def names_in(source):
    """What it imports, and the dotted names that it spells, also as text."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (it.name for it in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{it.name}" for it in node.names)
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            yield f"{node.value.id}.{node.attr}" if node.value.id == "asyncio" else ""
        elif isinstance(node, ast.Constant) and str(node.value).startswith("nagori."):
            yield node.value


def reaches_out(source, libraries=CLIENTS + LOGGING_CLIENTS):
    prefixes = tuple(f"{it}." for it in libraries)
    may = any(it.rpartition(".")[2] in source for it in libraries)
    return may and any(f"{it}.".startswith(prefixes) for it in names_in(source))


@cache
def ways_out():
    return {name: source for name, source in sources().items() if reaches_out(source)}


def using(word):
    return {name for name, source in sources().items() if word in source}


def test_every_module_that_can_reach_a_network_is_accounted_for():
    """If this fails, go through `Sources.connect` or `Privacy.check`, and say so in WAYS_OUT."""
    known = tuple(" ".join(WAYS_OUT.values()).split())
    found = list(ways_out())
    assert [it for it in found if not it.startswith(known)] == []
    assert [it for it in known if not any(each.startswith(it) for each in found)] == []
    for new in ("import httpx", "from urllib import request", "asyncio.open_connection(a)"):
        assert reaches_out(new)


def test_every_module_that_uses_a_client_is_logged():
    """If this fails, `record` a `Sent`, or name in LOGGED_BY the module that does."""
    logging = {name for name, it in sources().items() if re.search(r"\brecord\(\s*Sent\(", it)}
    users = {name for name, source in ways_out().items() if reaches_out(source, CLIENTS)}
    users.remove("server.listening")  # It binds a port on loopback, and connects to nothing.
    assert LOGGED_BY.keys() <= logging
    assert users - logging == set(" ".join(LOGGED_BY.values()).split())


def test_only_a_connection_holds_a_model_client_and_it_asks_the_gate_first():
    assert using("ModelClient(") == using("._model_client") == {"companion.sources"}
    assert {it for it in using(" Connection(") if "sources" in sources()[it]} == {
        "companion.sources"
    }
    assert not using("connection._client") | using("sources._client")
    for name, method in inspect.getmembers(Connection, inspect.isfunction):
        source = "" if name.startswith("__") else inspect.getsource(method)
        if "self._client" in source and name not in ("models", "handling"):
            assert 0 < source.find("self._gate()") < source.find("self._client"), name


def test_a_connection_must_be_told_whose_words_it_carries():
    whose = inspect.signature(Sources.connect).parameters["whose"]
    assert whose.default is inspect.Parameter.empty
    assert using("NOBODY") & using("nagori.domain.privacy") == NOBODYS
