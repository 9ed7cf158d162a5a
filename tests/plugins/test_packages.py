import sys

import pytest

from nagori.companion.plugins import packages
from nagori.domain.model import ToolCall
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
