"""The log modules, the ring, the doctor's checks, and what a report may hold."""

import ast
import asyncio
import json
import logging
import re
from pathlib import Path

import pytest
from msgspec.structs import replace

import nagori
from nagori.companion.doctor import local, sources
from nagori.companion.doctor.finding import Finding
from nagori.companion.doctor.report import pack_report
from nagori.companion.erasing.copies import empty_logs
from nagori.companion.erasing.wish import Wish
from nagori.companion.jobs import explained
from nagori.companion.options import DEFAULT_NOTE, LANGUAGE, SOURCE, TEMPERATURE
from nagori.domain.audit import Sent
from nagori.domain.errors import NagoriError
from nagori.domain.logs import CHAT, MODULES, Public
from nagori.domain.memory import Add
from nagori.domain.model import BUILT_IN, Source
from nagori.domain.people import Card
from nagori.providers.builtin.catalogue import catalogue, model_file
from nagori.store.ring import MOST_ENTRIES, RING
from nagori.store.settings import Settings
from tests.companion.test_watching import watch  # noqa: F401
from tests.support.agent import Agent, native
from tests.support.brains import fact
from tests.support.canned import CannedServer, document, failing
from tests.support.homes import Household
from tests.support.hub import folder, hub  # noqa: F401
from tests.support.scripted import Failure
from tests.support.stories import add_book, add_scripts, script_of


@pytest.fixture
def ring():
    RING.clear()
    is_listening = RING in logging.root.handlers
    logging.root.addHandler(RING)
    yield RING
    if not is_listening:
        logging.root.removeHandler(RING)
    for module in MODULES:
        module.is_on = False


def switch_on(companion, *modules):
    for module in MODULES:
        companion.preferences.set(module.switch, module in modules)


async def test_each_module_logs_while_it_is_on_and_only_then(watch, ring, hub, tmp_path):  # noqa: F811
    house, companion = watch.house, watch.companion
    await add_book(companion, {"content": "Bees hum.", "comment": "Hive"})
    await add_scripts(companion, script_of("Go", "Run", 1, promptOnly=True))
    agent = await Agent(house, tmp_path / "garden").open({"a.py": "x = 1\n"})

    async def live(name):
        ring.clear()
        await watch.see()
        await agent.do(native("write_file", path=name, content="y"), "Done.", text=f"Go {name}")
        await companion.memories.change(agent.chat.info.scope, Add(fact(name)))
        return {it.module for it in ring.entries}

    assert await live("off") == set()
    switch_on(companion, CHAT)
    assert await live("one") == {"chat"}
    switch_on(companion, *MODULES)
    heard = await live("all")
    await companion.hearing.fetch(hub.publish("ears", {"model.gguf": b"GGUF"}))
    assert len(MODULES) == 12 and heard | {ring.entries[-1].module} == {it.id for it in MODULES}
    assert "Entry 0 (Hive) of Lore fired, with 9 characters" in [it.text for it in ring.entries]


def test_the_ring_keeps_the_last_500_and_an_off_module_formats_nothing(ring):
    class Costly:
        def __str__(self):
            raise AssertionError

    CHAT.is_on = False
    CHAT.note("%s", Costly())
    assert ring.entries == []
    CHAT.is_on = True
    for number in range(520):
        CHAT.note("%s %s %s", number, Public("seen"), "private")
    assert len(ring.entries) == MOST_ENTRIES == 500
    assert (ring.entries[0].text, ring.entries[0].outline.text) == ("20 seen private", "20 seen …")


async def test_erasing_empties_the_ring_but_not_the_log_of_what_was_sent(house, ring):
    await house.say("Hello")
    house.companion.events.fault(NagoriError("It quotes the chat."))
    assert ring.entries and await house.companion.audit.read(Sent)
    empty_logs(house.home, Wish(), with_approvals=False)
    assert ring.entries == [] and await house.companion.audit.read(Sent)


def test_the_templates_that_go_into_reports_are_literals():
    names = "CHAT|STREAM|NETWORK|PROMPT|WORLD|REGEX|MEMORY|TOOLS|SCREEN|AUTH|SERVERS|FEATURES"
    texts = (it.read_text("utf-8") for it in Path(nagori.__file__).parent.rglob("*.py"))
    calls = [
        node
        for text in texts
        if "nagori.domain.logs" in text
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Call) and re.fullmatch(rf"({names})\.note", ast.unparse(node.func))
    ]
    assert len(calls) > 20
    for call in calls:
        assert isinstance(call.args[0], ast.Constant) and "%" not in call.args[0].value.replace(
            "%s", ""
        )


async def test_nothing_private_gets_into_a_report(tmp_path, model, ring):
    house = Household(tmp_path / "Users" / "canary-user", model)
    await house.open()
    companion = house.companion
    switch_on(companion, *MODULES)
    url = model.url.replace("//", "//canary:canary-password@")
    source = replace(house.source("canary-name", "ft:canary"), url=url, service="canary")
    await companion.sources.save(source, "canary-key")
    companion.sources.choose(source)
    odd = {"url": "https://canary.invalid/canary", "proxy": "canary", "key_env": "CANARY"}
    companion.sources.update(Source(name="b", protocol="canary", **odd))
    companion.sources.update(Source(name="c", protocol=BUILT_IN, model="/home/canary/a.gguf"))
    companion.preferences.set(TEMPERATURE, 0.5)
    companion.preferences.set(DEFAULT_NOTE["note_prompt"], "canary note")
    await companion.characters.save(Card(name="Canary", description="canary card"))
    await add_book(companion, {"content": "canary", "comment": "canary"}, name="canary")
    await add_scripts(companion, script_of("canary", "canary!", 1), script_of("canary(", "", 1))
    chat = await house.say("canary message", "canary reply", name="Canary")
    await house.chats.rename(chat, "canary title")
    agent = await Agent(house, tmp_path / "canary-project").open({"canary.py": "canary"})
    await agent.do(native("canary_tool"), native("read_file", path="canary.py"), "canary")
    with pytest.raises(NagoriError, match="canary body"):
        await house.say("Hi", Failure(401, "canary body"), chat=chat)
    try:
        try:
            (tmp_path / "canary file").read_text()
        except OSError as error:
            error.add_note("canary note")
            raise ExceptionGroup("canary group", [KeyError("canary")]) from error
    except ExceptionGroup as group:
        companion.events.fault(explained(group))
    logging.getLogger("canary.library").warning("canary")
    logging.getLogger("nagori.store").warning("canary %s", "canary")
    requests = await companion.audit.read(Sent)
    await companion.close()
    stored = json.loads((path := house.home.root / "settings.json").read_text("utf-8"))
    stored["values"] |= {"canary": True, LANGUAGE.key: "canary", "sampling.top_k": "canary"}
    path.write_text(json.dumps(stored))
    findings = [Finding("sources", "fault", "rejected-401", "canary", "canary")]
    pack_report(tmp_path / "report.json", house.home, findings, requests)

    text = (tmp_path / "report.json").read_text("utf-8")
    assert sum("canary" in it.text.lower() for it in ring.entries) > 8
    assert "canary" not in text.lower() and tmp_path.name not in text
    report = json.loads(text)
    assert report["settings"][TEMPERATURE.key] == 0.5 and report["files"]["chats"]["count"] == 3
    assert report["checks"] == [{"area": "sources", "state": "fault", "code": "rejected-401"}]
    assert [it["used_for"] for it in report["sources"]] == [["replies"], [], []]
    assert any(it.get("text", "").startswith("POST to …: HTTP 401") for it in report["log"])
    [failures] = [it["failures"] for it in report["log"] if "failures" in it]
    assert [it["kind"] for it in failures] == ["ExceptionGroup", "KeyError", "FileNotFoundError"]
    assert "test_nothing_private" in failures[0]["frames"][0] and failures[2]["errno"] == 2


@pytest.mark.parametrize(
    ("answer", "state", "code", "advice"),
    [
        (document({"data": [{"id": "m"}, {"id": "n"}]}), "ok", "answers", ""),
        (document({"data": [{"id": "only"}]}), "ok", "answers", ""),
        (document({"data": [{"id": "a"}, {"id": "b"}]}), "warning", "unlisted", "another model"),
        (failing(401, "Bad key sk-canary-123"), "fault", "rejected-401", "paste a new one"),
        (failing(404, "No"), "warning", "rejected-404", "Check the address"),
        (failing(503, "Busy"), "fault", "rejected-503", "Try again"),
        (document(["what"]), "fault", "garbled", "the protocol"),
    ],
)
async def test_a_source_is_checked_by_its_list_of_models(house, answer, state, code, advice):
    with CannedServer() as server:
        server.answers = [answer]
        source = replace(server.source(), model="m")
        await house.companion.sources.save(source, "sk-canary-123")
        settings = Settings(sources=[source], values={SOURCE.key: source.name})
        [found] = await sources.check_sources(house.home, settings)
        assert [it.path.rpartition("/")[2] for it in server.asked] == ["models"]
    assert (found.state, found.code) == (state, code) and advice in found.mend
    assert "canary" not in repr(found)


async def test_sources_that_are_silent_or_set_up_wrongly(house, monkeypatch):
    monkeypatch.setattr(sources, "SOURCE_SECONDS", 0.3)
    held = []
    async with await asyncio.start_server(lambda _in, out: held.append(out), "127.0.0.1") as silent:
        url = f"http://127.0.0.1:{silent.sockets[0].getsockname()[1]}/v1"
        listed = [replace(house.source(), url=url), house.source(key_env="NOT_SET_AT_ALL")]
        listed += [replace(house.source(), url=""), replace(house.source(), protocol="what")]
        found = await sources.check_sources(house.home, Settings(sources=listed))
        for writer in held:
            writer.close()
    assert [it.code for it in found] == [
        "none",
        "unreachable",
        "no-variable",
        "settings",
        "settings",
    ]
    assert all(it.mend for it in found)


def test_missing_and_damaged_models_and_git_are_told(folder, monkeypatch, tmp_path):  # noqa: F811
    def problems(model):
        settings = Settings(sources=[Source(name=BUILT_IN, protocol=BUILT_IN, model=model)])
        return [it.code for it in local.check_models(settings) if it.state != "ok" and it.mend]

    assert "not-downloaded" in problems("") and not folder.exists()
    assert "no-gguf" in problems(str(tmp_path / "gone.gguf"))
    folder.mkdir()
    for entry in catalogue():
        model_file(entry).write_bytes(b"GGUF cut short")
    assert problems("").count("damaged") == len(catalogue())
    monkeypatch.setenv("PATH", str(tmp_path))
    [git] = local.check_git()
    assert git.code == "no-git" and git.mend
