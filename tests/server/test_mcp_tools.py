"""The MCP tools, through the SDK's own client, over a companion that is open."""

import asyncio
import json
import shlex
from contextlib import asynccontextmanager
from datetime import date

import pytest
from mcp import Client
from mcp_types import Implementation
from msgspec.structs import replace

from nagori.companion.security import listening
from nagori.domain import audit
from nagori.domain.audiences import person_audience
from nagori.domain.chat import Scope, now
from nagori.domain.handoffs import Boundary, Item
from nagori.server.mcp import snippets
from nagori.server.mcp.answering import answer
from nagori.server.mcp.errands import Where
from nagori.server.mcp.tools import server_for
from tests.support.homes import house, model  # noqa: F401
from tests.support.mcp_client import OtherTool

KEY = "sk-proj-4fT9aQ2mZx7Lk8Vb3NcR5yWd1HsJ6uEo"


@asynccontextmanager
async def connected(house, name="claude-code", **started):  # noqa: F811
    server = server_for(Where(**started), lambda errand: answer(house.companion, errand))
    async with Client(server, client_info=Implementation(name=name, version="1")) as client:
        yield OtherTool(client)


async def test_recall_gives_dates_and_reasons_and_no_secret(house, monkeypatch):  # noqa: F811
    await house.say(f"My kayak is called Puffin, and its locker key is {KEY}")
    monkeypatch.setattr(audit, "keepers", [(sent := []).append])
    async with connected(house) as tool:
        found = await tool.call("recall", query="What is my kayak called?", limit=1)
        assert "less than or equal to 50" in await tool.refusal("recall", query="a", limit=51)
        hints = {it.name: it.annotations for it in (await tool.client.list_tools()).tools}
    [hit] = found["hits"]
    assert "Puffin" in hit["text"] and KEY not in json.dumps(found)
    assert (found["memory"], hit["kind"], hit["by"]) == ("Mira", "message", "User")
    assert date.fromisoformat(hit["date"]) == now().date() and "kayak" in hit["why"]
    assert [(it.purpose, it.host) for it in sent] == [("sharing", "Claude Code")]
    assert [name for name, it in hints.items() if it.read_only_hint] == ["recall", "read_handoff"]


async def test_only_the_chosen_memory_of_the_owner_is_reached(house):  # noqa: F811
    companion, mira = house.companion, (await house.say("My parrot is green.")).character
    await house.say("My parrot is red.", name="Ren")
    await companion.universes.create(mira, "Sea")
    await house.say("My parrot is blue.", universe="Sea")
    stranger = Scope(mira, audience=person_audience("discord", "7"))
    await companion.facts.add(stranger, "Their parrot is grey.")

    async def colours(tool, **where):
        return [it for it in await tool.recalled("parrot", **where) if "parrot" in it]

    async with connected(house) as tool:
        assert await colours(tool, character="mira") == ["My parrot is green."]
        assert await colours(tool, character="Mira", universe="sea") == ["My parrot is blue."]
        assert await colours(tool, character="Ren") == ["My parrot is red."]
        assert "There are: Mira, Ren" in await tool.refusal("recall", query="a", character="Bo")
        assert "no universe" in await tool.refusal(
            "remember", text="Owns a hat.", character="Mira", universe=stranger.audience
        )
    async with connected(house, character=mira, universe="main") as tool:
        assert await colours(tool, character="Mira") == ["My parrot is green."]
        for where in ({"character": "Ren"}, {"universe": "Sea"}):
            assert "cannot reach another" in await tool.refusal("recall", query="parrot", **where)


async def test_a_fact_is_labelled_kept_once_and_can_be_corrected(house):  # noqa: F811
    companion, scope = house.companion, (await house.start()).info.scope

    async def facts():
        return sorted(it.text for it in (await companion.memories.of(scope)).facts)

    async with connected(house, name="user\n") as tool:
        twins = ("Prefers C++ for games.", "prefers C++ for games", "User prefers C++ for games.")
        told = await asyncio.gather(*(tool.call("remember", text=it) for it in twins))
        assert sorted(it["status"] for it in told) == [*["already_known"] * 2, "remembered"]
        for other in ("The API calls the worker.", "The worker calls the API."):
            await tool.call("remember", text=other)
        await tool.call("remember", text="Prefers C# for games.", replaces=told[0]["id"])
        assert "never remembered" in await tool.refusal("remember", text=f"The key is {KEY}")
        assert "no words" in await tool.refusal("remember", text=" ")
        assert "can be replaced" in await tool.refusal("remember", text="Owns a hat.", replaces="x")
        [hit] = (await tool.call("recall", query="games"))["hits"]
        assert (hit["text"], hit["kind"], hit["by"]) == ("Prefers C# for games.", "fact", "user")
        assert len(await facts()) == 3
        changes = (await companion.memories.history(scope)).changes
        assert {it.by for it in changes} == {"user (MCP)"}
        await companion.memories.undo(scope, changes[-1])
        assert told[0]["text"] in await facts()
        await companion.facts.forget(
            scope, [(await companion.memories.of(scope)).live[told[0]["id"]]]
        )
        assert "forgotten" in await tool.refusal("remember", text=twins[0])


async def test_a_hand_off_takes_only_what_its_review_finds_clean(house, tmp_path):  # noqa: F811
    (shop := tmp_path / "shop").mkdir()
    handoffs = house.companion.handoffs
    scope = replace((await house.start()).info.scope, project=str(shop.resolve()))
    await handoffs.change(scope, items=(Item("Add the cart", "next"), Item("Pay", "next")))
    await handoffs.set_boundary(Boundary(never="force-push"))
    fact = "::FACT{{key:db|value:{}|conf:tentative}}".format
    async with connected(house, project=str(shop)) as tool:
        update = {"done": ["add the cart."], "next": ["Write a; b"], "records": fact("SQLite")}
        told = await tool.call("update_handoff", **update)
        assert told["status"] == "updated" and "until the user marks it" in told["remarks"][0]
        assert (await tool.call("update_handoff", **update))["status"] == "unchanged"
        for bad, cause in (
            ({"done": ["Did a force-push"]}, "rejected"),
            ({"next": ["Force-push the branch"]}, "rejected"),
            ({"next": [f"Use {KEY}"]}, "password or a key"),
            ({"next": ["Ship"], "records": fact("Postgres")}, "only the user can accept"),
            ({"records": "::BOUNDARY{never:test|scope:global}"}, "Only the user"),
            ({"records": "plain words"}, "takes only lines"),
            ({"next": ["Ship"], "project": str(tmp_path / "gone")}, "no folder"),
        ):
            refusal = await tool.refusal("update_handoff", **bad)
            assert cause in refusal and KEY not in refusal
        read = await tool.call("read_handoff", project="SHOP")
        elsewhere = await tool.call("read_handoff", project=str(tmp_path))
    assert read == told["handoff"]
    lists = [read[it] for it in ("done", "next", "unverified", "records", "never")]
    assert lists == [[], ["Pay", "Write a, b"], ["Add the cart"], [fact("SQLite")], ["force-push"]]
    assert (await handoffs.current(scope)).agent == "Claude Code (MCP)"
    assert (elsewhere["next"], elsewhere["other_projects"]) == ([], ["shop"])


async def test_the_security_centre_switches_it_off_and_on(house):  # noqa: F811
    async def grant():
        return next(it for it in await listening.ports(house.companion) if "AI tools" in it.title)

    async with connected(house) as tool:
        await (await grant()).revoke()
        assert "switched off" in await tool.refusal("read_handoff")
        await (await grant()).restore()
        assert await tool.recalled("anything") == []


@pytest.mark.parametrize(
    ("program", "is_frozen", "expected"),
    [
        ("/my env/bin/python", False, ["/my env/bin/python", "-P", "-m", "nagori"]),
        ("/env/pythonw.exe", False, ["/env/python.exe", "-P", "-m", "nagori"]),
        ("/Program Files/Nagori.exe", True, ["/Program Files/nagori-cli.exe"]),
        ("/opt/nagori", True, ["/opt/nagori"]),
    ],
)
def test_the_program_to_start_has_standard_streams(monkeypatch, program, is_frozen, expected):
    monkeypatch.setattr("sys.executable", program)
    monkeypatch.setattr("sys.frozen", is_frozen, raising=False)
    assert [it.replace("\\", "/") for it in snippets.own_command()] == expected


def test_snippets_keep_awkward_paths_whole():
    program, home = r"C:\Program Files\Nagori\nagori-cli.exe", r"D:\我的 data\O'Neil & co"
    launch = snippets.Launch(program, ("mcp", "--universe=Deep sea"), home)
    entry = {"type": "stdio", "command": program, "env": {"NAGORI_HOME": home}}
    assert json.loads(snippets.for_vs_code(launch)) == {
        "servers": {"nagori": entry | {"args": list(launch.args)}}
    }
    assert json.loads(snippets.for_cursor(launch)) == {
        "mcpServers": {
            "nagori": entry | {"args": [*launch.args, "--project", "${workspaceFolder}"]}
        }
    }
    assert snippets.for_claude_code(launch, on_windows=True) == (
        f'claude mcp add --env "NAGORI_HOME={home}" --transport stdio --scope user nagori "--" '
        f'"{program}" mcp "--universe=Deep sea"'
    )
    words = shlex.split(snippets.for_claude_code(launch, on_windows=False))
    assert (words[4], words[-4:]) == (f"NAGORI_HOME={home}", ["--", program, *launch.args])
