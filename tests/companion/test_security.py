"""Whatever is revoked can no longer act."""

import asyncio
import json
import sys
import threading

import keyring.errors
import pytest
from msgspec.structs import replace

from nagori.companion.musing import idle
from nagori.companion.narration import SpeechService
from nagori.companion.security import acting, listening, secrets
from nagori.domain.errors import NagoriError
from nagori.domain.handoffs import Boundary
from nagori.domain.privacy import NOBODY
from nagori.domain.tools import Answer
from nagori.features.files.options import ACCEPT_EDITS
from nagori.memory.musing.options import IDLE, IDLE_MINUTES
from nagori.senses import speech_options as speech
from nagori.store.keys import read_key
from nagori.workspace.projects import CommandRules
from tests.companion.test_watching import watch  # noqa: F401
from tests.features.test_mcp import KEY, approved, begin, by_address
from tests.support.agent import NO, Agent, native
from tests.support.brains import Computer, git_server
from tests.support.grants import approvals, logged_bytes, revoke, sent, titles
from tests.support.homes import until
from tests.support.mcp_server import by_command, is_alive, served
from tests.support.projects import is_running
from tests.support.scripted import Reply


@pytest.fixture
async def agent(house, tmp_path):
    return await Agent(house, tmp_path / "garden").open({"a.py": "x = 1\n"})


def keys(companion):
    return secrets.keys(companion, SpeechService(companion))


async def test_switching_commands_off_ends_the_running_one_and_can_be_taken_back(agent):
    code = "import os, time; print(os.getpid(), flush=True); time.sleep(60)"
    agent.model.script = [native("run_command", command=f'"{sys.executable}" -c "{code}"')]
    reply = await agent.house.replies.send(agent.chat, "Go.")
    await until(lambda: reply.message.tool_uses and reply.message.tool_uses[0].result)
    pid = int(reply.message.tool_uses[0].result)
    await revoke(acting.tools, agent.companion, "Run commands")
    assert not agent.house.replies.live and not is_running(pid)
    assert "switched off" in await agent.do(native("run_command", command="echo 1 > b"), "Oh.")
    assert "b" not in agent.files()
    [off] = [it for it in await acting.tools(agent.companion) if not it.end]
    await off.restore()
    await agent.do(native("run_command", command="echo 1 > b"), "Done.")
    assert "b" in agent.files()


async def test_what_was_allowed_in_advance_asks_again(agent):
    companion, write = agent.companion, native("write_file", path="b.py", content="y")
    companion.preferences.set(ACCEPT_EDITS, True)
    await companion.projects.keep_rules(CommandRules(allow={str(agent.folder.root): ["echo"]}))
    await revoke(acting.tools, companion, "Accept edits without asking")
    await revoke(acting.command_rules, companion, "echo")
    agent.answers = [NO, NO]
    await agent.do(write, native("run_command", command="echo hi"), "Fine.")
    assert [it.kind for it in agent.asked] == ["write", "command"] and "b.py" not in agent.files()


async def test_the_rest_of_a_replys_edits_can_be_withdrawn_while_it_runs(agent):
    second = native("write_file", "Next.", path="c.py", content="z")
    second.hold_after = 1
    agent.model.script = [native("write_file", path="b.py", content="y"), second, "Fine."]
    agent.answers = [Answer(True, always=True), NO]
    reply = await agent.house.replies.send(agent.chat, "Go.")
    await until(lambda: len(agent.model.requests) == 2)
    await revoke(acting.tools, agent.companion, "Accept the rest of this reply's edits")
    second.release.set()
    await reply.result()
    assert set(agent.files()) == {"a.py", "b.py"}


async def test_lifting_a_guard_warns_first(agent):
    companion = agent.companion
    await companion.projects.keep_rules(CommandRules(deny=["echo"]))
    await companion.projects.boundaries.put(Boundary(never="touch b", paths=("b",)))
    for guard in (*await acting.command_rules(companion), *await acting.boundaries(companion)):
        assert guard.warning
        await guard.revoke()
    await agent.do(native("run_command", command="echo 1 > b"), "Done.")
    assert "b" in agent.files()


@pytest.mark.slow
async def test_a_revoked_server_ends_and_stays_blocked(house):
    server = await approved(house, by_command())
    await (await begin(house, "about")).result()
    pid = json.loads(house.model.requests[-1]["messages"][-1]["content"])["pids"][0]
    await revoke(acting.mcp_servers, house.companion, "kitchen: add")
    assert (await (await begin(house, "add", a=1, b=2)).result()).tool_uses[0].outcome == "denied"
    await revoke(acting.mcp_servers, house.companion, "kitchen")
    assert not is_alive(pid) and server.status == "blocked" and not server.entry.always
    await house.restart()
    assert await house.companion.mcp.offered() == []
    assert await titles(acting.mcp_servers, house.companion) == []


async def test_mcp_calls_are_logged_without_arguments_and_their_key_is_forgotten(house):
    with served(KEY) as kitchen:
        await approved(house, by_address(kitchen.url))
        await (await begin(house, "add", a=314159, b=2)).result()
        connect, _asked, call, _told = await sent(house.companion)
        assert (connect.purpose, call.purpose, call.tool) == ("connect", "tool", "add")
        assert call.host in kitchen.url and call.size == len('{"a": 314159, "b": 2}')
        assert (await approvals(house.companion))[-1][1:] == (
            "allowed", "setting", "Always allow this tool"
        )  # fmt: skip
        assert b'"a"' not in logged_bytes(house.home) and KEY.encode() not in logged_bytes(
            house.home
        )
        assert KEY not in repr(await keys(house.companion))
        await revoke(keys, house.companion, "kitchen")
        kitchen.requests.clear()
        assert await house.companion.mcp.offered() == [] and not kitchen.requests
    assert KEY not in (house.home.root / "keys.json").read_text()


@pytest.mark.parametrize("variable", ["", "SOME_KEY"])
async def test_a_forgotten_key_stops_its_reply_and_is_never_sent_again(
    house, monkeypatch, variable
):
    sources = house.companion.sources
    monkeypatch.setenv("SOME_KEY", KEY)
    await sources.save(house.source(key_env=variable), "" if variable else KEY)
    held, chat = await sources.connect(sources.for_replies, whose=NOBODY), await house.say("Hi.")
    await house.chats.say(chat, "More.")
    reply, _release = await house.hold(chat, "A long answer", 3)
    assert KEY in str(house.model.headers[-1]) and KEY not in repr(await keys(house.companion))
    await revoke(keys, house.companion, "main")
    assert reply.message.ending == "stopped"
    with pytest.raises(NagoriError, match="needs a key"):
        await held.ask("Still there?", 8)
    await house.restart()
    await house.say("Hello?")
    assert KEY not in str(house.model.headers[-1]) and await keys(house.companion) == []


async def test_a_keyring_that_keeps_the_key_is_not_passed_over(house, monkeypatch):
    def refuse(*_names):
        raise keyring.errors.PasswordDeleteError

    monkeypatch.setattr(keyring, "get_password", lambda _it, name: KEY * name.startswith("main"))
    monkeypatch.setattr(keyring, "delete_password", refuse)
    with pytest.raises(NagoriError, match="kept the key"):
        await revoke(keys, house.companion, "main")


async def test_passwords_in_addresses_and_the_speech_key_are_listed_and_forgotten(house):
    companion, service = house.companion, SpeechService(house.companion)
    url = f"{house.model.url}?api-version=1&key=hunter2"
    source = replace(house.source(), url=url, proxy="socks5://me:hunter2@127.0.0.1:9")
    await companion.sources.save(source)
    companion.preferences.set(speech.SERVICE_URL, house.model.url)
    companion.preferences.set(speech.ENGINE, "service")
    await service.keep_key(KEY)
    grants = await secrets.keys(companion, service)
    assert len(grants) == 2 and "hunter2" not in repr(grants)
    for grant in grants:
        await grant.revoke()
    await revoke(listening.background, companion, "A speech service")
    left = companion.sources.for_replies
    assert (left.url, left.proxy) == (f"{house.model.url}?api-version=1", "socks5://127.0.0.1:9")
    assert "hunter2" not in (house.home.root / "settings.json").read_text()
    assert not await service.key() and not await SpeechService(companion).key()
    assert companion.preferences.get(speech.ENGINE) == "system"


@pytest.mark.parametrize("title", ["Watch the screen", "Privacy: Passive"])
async def test_no_picture_goes_once_the_screen_is_revoked(watch, title):  # noqa: F811
    await watch.see()
    assert await watch.say() == 1 == (await sent(watch.companion))[-1].pictures
    await watch.see(200)
    await revoke(listening.screen, watch.companion, title)
    await watch.see(90)
    assert await watch.say() == 0 == (await sent(watch.companion))[-1].pictures


async def test_idle_work_is_cut_off_in_the_middle(house, monkeypatch):
    monkeypatch.setattr(idle, "MINUTE", 0.01)
    companion = house.companion
    companion.preferences.set(IDLE_MINUTES, 1)
    companion.preferences.set(IDLE, True)
    companion.musing.idle.attend()
    house.model.script = ["I see.", Reply("The bees", hold_after=1)]
    await house.say("I keep bees.")
    await until(lambda: len(house.model.requests) == 2)
    await revoke(listening.background, companion, "Work when idle")
    await until(lambda: not companion.musing.idle.is_working)
    await asyncio.sleep(0.1)
    assert [it.purpose for it in await sent(companion)] == ["reply", "memory"]


async def test_a_brains_remote_is_logged_and_revoked_in_the_middle_of_a_sync(tmp_path, model):
    desk, requests, hold = await Computer(tmp_path / "desk", model).set_up(), [], threading.Event()
    companion = desk.companion
    hold.set()
    with git_server(
        tmp_path / "remote", KEY, lambda it: requests.append(it) or not hold.wait(9)
    ) as url:
        host = url.split("/")[2]
        await desk.link(url, KEY)
        await desk.learn("Keeps bees.")
        await desk.sync()
        fetch, push = await sent(companion)
        assert (fetch.purpose, push.purpose, push.host) == ("fetch", "push", host)
        assert push.size > 1000 and await titles(keys, companion) == [host]
        hold.clear()
        requests.clear()
        syncing = asyncio.create_task(desk.sync())
        await until(lambda: requests)
        await revoke(listening.brains, companion, host)
        assert syncing.cancelled()
        hold.set()
        await asyncio.sleep(0.2)
        await desk.learn("Has a cat.")
        await desk.sync()
        assert len(requests) == 1 and desk.file_saying("Has a cat.")
    assert not read_key(desk.home, f"brain/remote/{url}")
    await companion.close()


async def test_the_vaults_key_and_its_recipients_can_be_dropped(tmp_path, model):
    vault = pytest.importorskip("nagori.formats.brain.vault")
    pytest.importorskip("pyrage")
    desk = await Computer(tmp_path / "desk", model).set_up()
    other = vault.recipient_of(vault.new_identity())
    await desk.companion.sources.save(desk.source(), KEY)
    await desk.link()
    await desk.sync()
    await desk.brains.seal_keys(desk.scope, [other])
    await revoke(listening.brains, desk.companion, other)
    await revoke(keys, desk.companion, "This computer's vault key")
    assert (await desk.brains.link_of(desk.scope)).recipients == ()
    with pytest.raises(NagoriError):
        await desk.brains.take_keys(desk.scope)
    await desk.companion.close()
