import asyncio
import sys
import threading
from types import SimpleNamespace

import pytest

from nagori.companion.plugins import packages
from nagori.domain.model import ToolCall
from nagori.store.plugins import find_plugins
from nagori.store.shipped import shipped
from tests.support.plugins import approve, write_package
from tests.support.scripted import Reply

FEATURE = """
    import asyncio, sys
    from nagori.domain.features import Feature
    from nagori.domain.pieces import Piece

    class Made(Feature):
        id, title = {id!r}, "Made"

        async def pieces(self, turn):
            {first}
            return [Piece(text="Made it", origin=self.id, segment="before")]
"""


TOOL = """
    import asyncio, sys
    from nagori.domain.features import Feature, Tool
    from nagori.domain.model import ToolSpec

    async def run(call):
        {body}

    class Made(Feature):
        id, title, tools = "made", "Made", [Tool(ToolSpec({name!r}, "Works.", {schema}), run)]
"""


def tool(body="return 'Done'", name="work", schema="{'type': 'object'}"):
    return TOOL.format(body=body, name=name, schema=schema)


def code(id="made", first="pass"):
    return FEATURE.format(id=id, first=first)


async def test_an_entry_point_adds_a_feature_once_approved(house, tmp_path):
    sys.path.append(str(write_package(tmp_path / "site", "installed", code())))
    await house.companion.plugins.refresh()
    assert "installed" not in sys.modules
    await approve(house.companion, "package:installed")
    await house.restart()
    assert "Made it" in await house.prompt_for("Hello")
    plugins = house.companion.plugins
    await plugins.switch(plugins.all["package:installed"], on=False)
    assert "Made it" not in await house.prompt_for("Hello")


async def test_the_example_from_a_folder_of_its_own(house, tmp_path):
    example = shipped("resources", "plugins", "dice", "nagori_dice.py").read_text()
    folder = write_package(tmp_path / "dice", "nagori_dice", example, "Dice")
    plugin = await approve(house.companion, await house.companion.plugins.add(folder))
    await house.companion.plugins.refresh()
    assert list(house.companion.plugins.all.values()) == [plugin]
    house.model.script += [Reply(tool_calls=(ToolCall("1", "roll_die", '{"sides": 6}'),))]
    assert "The die shows" in await house.prompt_for("Roll for me")

    (plugin.found.folder / "nagori_dice.py").write_text(example + "\n# changed")
    assert "Restart Nagori" in (await approve(house.companion, plugin.found.id)).fault


@pytest.mark.parametrize(
    ("module", "source", "cause"),
    [
        ("raising", "import nowhere", "nowhere"),
        ("leaving", "raise SystemExit", "SystemExit"),
        ("shapeless", "class Made: pass", "not a Feature"),
        ("usurping", code(id="recall"), "Another feature has the id recall"),
        ("misnaming", tool(name="roll a die"), "'roll a die' is badly declared"),
        ("unsendable", tool(schema="{'enum': {1}}"), "'work' is badly declared"),
        ("hanging", code(first="await asyncio.sleep(60)"), "did not answer"),
        ("exiting", code(first="sys.exit()"), "tried to end Nagori"),
    ],
)
async def test_a_faulty_one_is_stopped_and_costs_no_reply(
    house, monkeypatch, module, source, cause
):
    monkeypatch.setattr(packages, "HOOK_SECONDS", 0.05)
    write_package(house.home.plugins / module, module, source)
    before = list(house.companion.features)
    plugin = await approve(house.companion, f"package:{module}")
    assert "Hello" in await house.prompt_for("Hello")
    assert plugin.status == "failed" and cause in plugin.fault
    assert house.companion.features == before


async def loaded(house, module, source):
    write_package(house.home.plugins / module, module, source)
    return await approve(house.companion, f"package:{module}")


@pytest.mark.parametrize(
    ("module", "body", "cause"),
    [
        ("quitter", "sys.exit(3)", "tried to end"),
        ("idler", "await asyncio.sleep(60)", "not answer"),
    ],
)
async def test_a_tool_that_exits_or_hangs_is_stopped(house, monkeypatch, module, body, cause):
    monkeypatch.setattr(packages, "TOOL_SECONDS", 0.05)
    plugin = await loaded(house, module, tool(body))
    house.model.script += [Reply(tool_calls=(ToolCall("1", "work", "{}"),))]
    assert "plugin was stopped" in await house.prompt_for("Work")
    assert cause in plugin.fault


async def test_the_wait_for_the_owner_is_no_hang(house, monkeypatch):
    monkeypatch.setattr(packages, "TOOL_SECONDS", 0.05)
    plugin = await loaded(house, "asker", tool("return await call.ask(None)"))
    [offered] = await plugin.features[0].offered(None)
    call = packages.Call(None, "", {}, 100, lambda _ask: asyncio.sleep(0.15, "once"), print)
    assert await offered.run(call) == "once"


async def test_its_own_cancelled_work_stops_no_reply(house):
    await loaded(house, "leaky", code(first="(it := asyncio.Future()).cancel(); await it"))
    assert "Hello" in await house.prompt_for("Hello")


async def test_what_it_prints_stays_out_of_results(house, capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdout", sys.stdout)
    await loaded(house, "chatty", code(first="print('hook')") + "\n    print('load')")
    await house.prompt_for("Hello")
    print("result")
    printed = capsys.readouterr()
    assert printed.out == "result\n" and printed.err.startswith("load\nhook\n")


async def test_only_a_turn_waits_for_one_that_loads_slowly(house, monkeypatch):
    gate = threading.Event()
    monkeypatch.setitem(sys.modules, "gate", SimpleNamespace(wait=gate.wait))
    gate.set()
    await loaded(house, "slow", code() + "\n        def __init__(self): __import__('gate').wait(9)")
    gate.clear()
    await house.restart()
    assert "made" not in [it.id for it in house.companion.features]
    asyncio.get_running_loop().call_later(0.2, gate.set)
    assert "Made it" in await house.prompt_for("Hello")


@pytest.mark.parametrize(
    ("file", "content"),
    [("entry_points.txt", b"[nagori.features]\nx"), ("METADATA", b"\xff"), ("METADATA", b"")],
)
async def test_damaged_metadata_spares_the_others(house, file, content):
    for module in ("bad", "good"):
        write_package(house.home.plugins / module, module, code())
    (house.home.plugins / "bad" / "bad-1.0.dist-info" / file).write_bytes(content)
    found = find_plugins(house.home)
    assert "dist-info" in found["/bad"].fault and not found["package:good"].fault
