"""`nagori mcp` as a real process, beside whatever else wants the home."""

import asyncio
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from nagori.cli import borrowing
from nagori.cli.overhaul import carry_out
from nagori.companion.companion import Companion
from nagori.domain.chat import Scope
from nagori.memory.options import MEANING
from nagori.providers.builtin.catalogue import encoders, model_file
from nagori.server.mcp import snippets
from nagori.server.mcp.errands import Recall, Where
from nagori.store.home import Home
from nagori.store.overhaul import Overhaul
from tests.support.homes import tavern_log, until
from tests.support.hub import folder, hub  # noqa: F401
from tests.support.mcp_client import other_tool, owning
from tests.support.tiny_bert import tiny_bert  # noqa: F401

QUESTION = Recall(client="Test", started=Where(), asked=Where(), query="tea", limit=1)


async def test_it_works_while_an_owner_comes_and_goes(bare):
    home = Home(bare.home)
    launch = snippets.launch_for(home, Scope("hotaru"))
    entry = json.loads(snippets.for_vs_code(launch))["servers"]["nagori"]
    # The client's folder is a project, whose files must not stand in for Python's own.
    (bare.folder / "argparse.py").write_text("raise SystemExit(9)")
    bare.home.mkdir()
    await Companion(home).characters.default()
    command = [entry["command"], *entry["args"]]
    async with other_tool(home, command=command, cwd=bare.folder, mode="legacy") as tool:
        await tool.call("remember", text="Drinks oolong tea.")
        companion = Companion(home)
        async with owning(companion):
            # As with the window, a call can come before anything has been read.
            early = asyncio.create_task(tool.recalled("oolong"))
            await until(lambda: companion.jobs._tasks)
            await companion.open()
            assert await early == ["Drinks oolong tea."]
            await companion.facts.add(Scope("hotaru"), "Plays the cello.")
            await companion.close()
        assert await tool.recalled("cello") == ["Plays the cello."]
        told = await tool.call("update_handoff", next=["Tune it"])
    assert told["handoff"]["project"] == str(bare.folder.resolve())
    assert told["handoff"]["updated_by"] == "Claude Code (MCP)"


async def test_a_long_call_gives_way_and_is_answered_afterwards(tmp_path, monkeypatch, capsys):
    home, tries, real = Home(tmp_path / "home"), [], borrowing.answer

    async def endless_at_first(companion, errand):
        tries.append(errand)
        return await (real(companion, errand) if len(tries) > 1 else asyncio.Event().wait())

    monkeypatch.setenv("NAGORI_HOME", str(home.root))
    monkeypatch.setattr(borrowing, "answer", endless_at_first)
    call = asyncio.create_task(borrowing.Courier(home).send(QUESTION))
    await until(lambda: tries)
    overhaul = Overhaul("Restore", lambda _home, _report: f"Done after {len(tries)}")
    await asyncio.to_thread(carry_out, overhaul, told := borrowing._Reply())
    assert told.result == "Done after 1\n"
    assert json.loads(await call)["hits"] == [] and len(tries) == 2
    assert not capsys.readouterr().out


@pytest.mark.slow
async def test_recall_by_meaning_needs_no_window(hub, bare, tiny_bert):  # noqa: F811
    shutil.copytree(tiny_bert, model_file(encoders()["english"]).parent)
    lines = ("my kitten sleeps under the piano", "railway late", "noodles for lunch")
    bare.run("import", tavern_log(bare.folder / "log.jsonl", *lines), "--character", "Mira")
    bare.run("recall", "--character", "Mira", "train", "--vectors")
    (bare.home / "settings.json").write_text(json.dumps({"values": {MEANING.key: True}}))
    courier = borrowing.Courier(Home(bare.home))
    for _call in range(2):
        [hit] = json.loads(await courier.send(replace(QUESTION, query="train")))["hits"]
        assert hit["text"] == lines[1]


@pytest.mark.slow
async def test_clients_and_commands_run_side_by_side(shell):
    home, log = Home(shell.home), tavern_log(shell.folder / "a.jsonl", "I keep bees.", "Lovely.")
    zipped, stop = shell.folder / "all.zip", asyncio.Event()
    await asyncio.to_thread(shell.run, "import", log, "--character", "Mira")

    async def pester(name):
        async with other_tool(home, "--character", "Mira", name=name) as tool:
            await tool.call("remember", text="Sells honey.")
            while not stop.is_set():
                assert "I keep bees." in await tool.recalled("bees")
            return (await tool.recalled("honey")).count("Sells honey.")

    clients = [asyncio.create_task(pester(name)) for name in ("one", "two", "three")]
    await until(lambda: any("honey" in it.read_text() for it in home.root.rglob("ledger/*")))
    for command in (
        ("chat", "--character", "Mira", "-m", "Hello"),
        ("import", log, "--character", "Ren"),
        ("backup", zipped),
        ("restore", zipped, "--yes"),
    ):
        await asyncio.to_thread(shell.run, *command)
    stop.set()
    assert await asyncio.gather(*clients) == [1, 1, 1]


@pytest.mark.slow
def test_only_protocol_goes_to_standard_output_and_qt_stays_out(bare):
    bare.env["PYTHONPROFILEIMPORTTIME"] = "1"
    bare.home.mkdir()
    (bare.home / "settings.json").write_text("{")
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "raw", "version": "1"}
    recall = {"name": "recall", "arguments": {"query": "乌龙茶"}}

    def say(method, params, **id):
        bare.tell(server, json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **id}))
        return json.loads(server.stdout.readline())["result"] if id else None

    server = bare.start("mcp")
    errors = ThreadPoolExecutor(1).submit(server.stderr.read)
    say("initialize", hello, id=1)
    say("notifications/initialized", {})
    assert "settings.json" in say("tools/call", recall, id=2)["content"][0]["text"]
    (bare.home / "settings.json").unlink()
    assert say("tools/call", recall, id=3)["structuredContent"]["hits"] == []
    server.stdin.close()
    assert (server.stdout.read(), server.wait()) == ("", 0)
    assert "nagori.server" in errors.result() and "PySide6" not in errors.result()
