"""Each source is asked for its list of models, which costs no tokens."""

import asyncio
import os

from nagori.companion.doctor.finding import Finding, State
from nagori.companion.options import SOURCE
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.model import BUILT_IN, Source
from nagori.providers.connections import Connections
from nagori.providers.faults import Fault
from nagori.providers.link import Link
from nagori.providers.listing import list_models
from nagori.providers.services import service_of
from nagori.store.home import Home
from nagori.store.keys import read_key
from nagori.store.settings import Settings

SOURCE_SECONDS = 15
_NO_LIST = (404, 405, 501)


async def check_sources(home: Home, settings: Settings) -> list[Finding]:
    findings, connections = [], Connections()
    if settings.get(SOURCE) not in [it.name for it in settings.sources]:
        mend = _("Choose one in “Sources…”, or with “nagori source add”.")
        findings.append(Finding("sources", "warning", "none", _("No source is chosen."), mend))
    try:
        checks = (_check(home, it, connections) for it in settings.sources)
        return [*findings, *await asyncio.gather(*checks)]
    finally:
        await connections.aclose()


async def _check(home: Home, source: Source, connections: Connections) -> Finding:
    try:
        state, code, text, mend = await _ask(home, source, connections)
    except NagoriError as error:
        state, code, text, mend = "fault", "settings", _("It cannot be used."), str(error)
    return Finding("sources", state, code, f"{source.name}: {text}", mend)


async def _ask(home: Home, source: Source, connections: Connections) -> tuple[State, str, str, str]:
    if source.protocol == BUILT_IN:
        return "ok", "built-in", _("It runs on this computer. See “Models”."), ""
    if source.key_env and source.key_env not in os.environ:
        text = _("The variable {name} is not set.").format(name=source.key_env)
        return (
            "fault",
            "no-variable",
            text,
            _("Set it before Nagori starts, or store the key in “Sources…”."),
        )
    key = (
        os.environ[source.key_env]
        if source.key_env
        else await asyncio.to_thread(read_key, home, source.name)
    )
    link = await Link.open(source, key, connections)
    if service_of(source).needs_key and not (key.strip() or link.local):
        return "fault", "no-key", _("It has no key."), _("Add one in “Sources…”.")
    try:
        async with asyncio.timeout(SOURCE_SECONDS):
            listed = [it.id for it in await list_models(link)]
    except TimeoutError:
        return _failed(link, Fault("unreachable", _("it took too long")))
    except Fault as fault:
        return _failed(link, fault)
    # Ollama lists a model with its tag; a local server with one model answers to any name.
    is_offered = {source.model, f"{source.model}:latest"} & {*listed}
    if is_offered or (link.local and len(listed) == 1 and source.protocol != "ollama"):
        return "ok", "answers", _("It answers, and offers its model."), ""
    text = _("It answers, but does not list “{model}”.").format(model=source.model)
    return "warning", "unlisted", text, _("If replies fail, choose another model in “Sources…”.")


def _failed(link: Link, fault: Fault) -> tuple[State, str, str, str]:
    code = f"{fault.kind}-{int(fault.status)}" if fault.status else fault.kind
    if fault.status in _NO_LIST:
        mend = _(
            "Check the address, or try it with “Test” in “Sources…”, which costs a few tokens."
        )
        return "warning", code, _("It answers, but has no list of models."), mend
    advice, _break, details = str(link.explain(fault)).partition("\n")
    return "fault", code, f"{_('It cannot be used.')} {details}".strip(), advice
