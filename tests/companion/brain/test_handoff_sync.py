import random
import shutil

import pytest
from dulwich.repo import Repo
from msgspec.structs import replace

from nagori.companion.handoffs import relaying
from nagori.domain.errors import NagoriError
from nagori.domain.handoffs import Boundary, Evidence, Item
from nagori.formats.brain.check import check_folder
from tests.support.agent import Agent, native
from tests.support.brains import sync


class Desk:
    """One home's hand-off for a project."""

    def __init__(self, home, project):
        self.home, self.handoffs = home, home.companion.handoffs
        self.scope = replace(home.scope, project=project)
        self.page = home.folder / "handoff" / "CURRENT.md"

    async def put(self, state, *texts):
        proof = Evidence("owner") if state == "done" else None
        await self.handoffs.change(self.scope, items=tuple(Item(it, state, proof) for it in texts))

    async def items(self):
        items = (await self.handoffs.current(self.scope)).items
        return {it.text: it.state for it in items if it.state != "removed"}

    async def archive(self):
        closed = await self.handoffs.archive(self.scope)
        return {frozenset(it.text for it in each.items if it.state != "removed") for each in closed}

    async def nevers(self):
        return [it.never for it in await self.handoffs.boundaries.holding(self.scope)]

    def rewrite(self, old, new):
        text = self.page.read_text("utf-8")
        assert old in text
        self.page.write_text(text.replace(old, new), "utf-8")


@pytest.fixture
def desks(pair):
    return Desk(pair[0], "/code/shop"), Desk(pair[1], "D:\\Shop")


async def settled(pair):
    """Both have synced, no conflict is left, and another round commits nothing."""

    def heads():
        for each in pair:
            with Repo(each.folder) as repo:
                yield repo.head()

    await sync(*pair, *pair)
    await sync(pair[0])
    before = set(heads())
    await sync(*pair)
    assert set(heads()) == before and len(before) == 1
    assert not await pair[0].conflicts()
    assert not [it for it in check_folder(pair[0].folder) if it.is_error]


async def test_what_the_owner_takes_back_travels_and_stays_taken_back(pair, desks):
    desk, laptop = desks
    await desk.put("done", "add b")
    await desk.put("next", "fix tpyo")
    await sync(*pair)
    await desk.put("next", "add b", "fix typo")
    await desk.put("removed", "fix tpyo")
    await laptop.put("next", "add c")
    await settled(pair)
    planned = dict.fromkeys(("add b", "fix typo", "add c"), "next")
    assert await desk.items() == await laptop.items() == planned


async def test_an_undo_and_a_swipe_travel(pair, desks, tmp_path):
    agent = await Agent(pair[0], tmp_path / "shop").open({"a.py": ""})
    desk, laptop = Desk(pair[0], agent.chat.info.scope.project), desks[1]
    await agent.do(native("write_file", path="b.py", content="y"), "Ok.")
    wrote = agent.reply
    await agent.do(native("record_handoff", done=["add b => b.py"]), "Ok.")
    await sync(*pair)
    await agent.undo(wrote)
    await laptop.put("next", "add c")
    await sync(*pair, *pair)
    assert await desk.items() == await laptop.items() == {"add b": "unverified", "add c": "next"}
    agent.model.script.append("Nothing.")
    await pair[0].replies.regenerate(agent.chat).result()
    await settled(pair)
    assert await desk.items() == await laptop.items() == {"add c": "next"}


async def test_another_ai_s_rewrite_counts_but_its_done_is_marked(pair, desks, tmp_path):
    agent = await Agent(pair[0], tmp_path / "shop").open({"a.py": ""})
    desk = Desk(pair[0], agent.chat.info.scope.project)
    await desk.put("next", "add tax", "fix typo", "rest")
    await pair[0].sync()
    desk.rewrite("done:none|next:add tax; fix typo; rest", "done:rest|next:add 10% tax")
    await pair[0].sync()
    assert await desk.items() == {"rest": "done", "add 10% tax": "next"}
    await agent.do("Ok.")
    assert "- rest [said to be done elsewhere, not checked here]" in agent.model.prompt()


@pytest.mark.parametrize("harm", ["wrapped", "emptied", "folder", "bom"])
async def test_a_page_that_is_damaged_or_only_saved_again_removes_nothing(pair, desks, harm):
    desk, laptop = desks
    await desk.put("next", "one")
    await sync(*pair)
    if harm == "wrapped":
        laptop.rewrite("|next:", "\n|next:")
    elif harm == "folder":
        shutil.rmtree(laptop.page.parent)
    else:
        saved = b"\xef\xbb\xbf" + laptop.page.read_bytes().replace(b"\n", b"\r\n")
        laptop.page.write_bytes(saved * (harm == "bom"))
    await desk.put("next", "two")
    await sync(*pair, *pair)
    assert await desk.items() == await laptop.items() == {"one": "next", "two": "next"}
    assert len(await pair[0].conflicts()) == (harm == "wrapped")


@pytest.mark.parametrize("carry_on", [False, True])
@pytest.mark.parametrize("later", [(), ("two",)])
async def test_closing_leaves_the_other_home_s_new_work_open(pair, desks, carry_on, later):
    desk, laptop = desks
    await desk.put("next", "one")
    await sync(*pair)
    undo = await desk.handoffs.close(desk.scope, carry_on=carry_on)
    await laptop.put("next", *later)
    await settled(pair)
    assert set(await desk.items()) == set(await laptop.items()) == {*later, *["one"] * carry_on}
    assert await desk.archive() == await laptop.archive() == {frozenset(["one"])}
    await undo()
    await settled(pair)
    assert set(await laptop.items()) == {"one", *later} and not await laptop.archive()


async def test_of_two_edits_to_a_block_or_to_the_notes_neither_is_lost(pair, desks):
    for each, said in zip(desks, ("red", "blue"), strict=True):
        blocks = {"FACT hue": f"::FACT{{key:hue|value:{said}|conf:tentative}}"}
        await each.handoffs.change(each.scope, blocks=blocks, notes=f"Mind the {said} one.")
    await settled(pair)
    for each in desks:
        handoff = await each.handoffs.current(each.scope)
        assert "blue" in handoff.blocks["FACT hue"]
        assert all(it in handoff.notes for it in ("value:red", "the red one", "the blue one"))


async def test_a_boundary_that_is_erased_from_the_page_is_put_back(pair, desks):
    desk, laptop = desks
    await desk.put("next", "one")
    await desk.handoffs.set_boundary(Boundary(never="run `a | sh`", project=desk.scope.project))
    await pair[0].sync()
    desk.rewrite("::BOUNDARY{never:run `a ¦ sh`|scope:project}\n", "")
    assert "put back" in (await pair[0].sync()).warnings[0]
    await settled(pair)
    assert await desk.nevers() == await laptop.nevers() == ["run `a | sh`"]


async def test_a_boundary_lifted_in_one_home_stays_in_the_brain_for_the_other(pair, desks):
    desk, laptop = desks
    await desk.handoffs.set_boundary(boundary := Boundary(never="rebase"))
    await sync(*pair)
    await desk.handoffs.lift_boundary(boundary)
    await settled(pair)
    await desk.put("next", "one")
    await pair[0].sync()
    assert (await desk.nevers(), await laptop.nevers()) == ([], ["rebase"])
    assert "never:rebase" in desk.page.read_text("utf-8")


async def test_secrets_stay_in_the_home_that_has_them_and_double_nothing(pair, desks):
    desk, laptop = desks
    texts = [
        "set JWT_SECRET=abcd1234efgh5678",
        "数据库密码是Tr0ub4dor3",
        "my password is swordfish",
    ]
    await desk.put("next", *texts)
    await desk.handoffs.change(desk.scope, notes="See /root/project2/app now.")
    await desk.handoffs.set_boundary(Boundary(never="edit /root/project2/db/"))
    await sync(*pair)
    page = laptop.page.read_text("utf-8")
    assert not any(it in page for it in ("abcd1234", "Tr0ub", "swordfish", "project2"))
    await laptop.put("done", "数据库密码是••••")
    laptop.rewrite(" now.", " today.")
    await settled(pair)
    assert await desk.items() == dict(zip(texts, ("next", "done", "next"), strict=True))
    assert (await desk.handoffs.current(desk.scope)).notes == "See /root/project2/app today."
    assert await desk.nevers() == ["edit /root/project2/db/"]
    with pytest.raises(NagoriError, match="Nothing was copied"):
        await relaying.message(desk.handoffs, desk.scope)


@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(it, marks=pytest.mark.slow) for it in range(2, 20))]
)
async def test_two_homes_converge_and_no_item_is_lost(pair, seed):
    chance = random.Random(seed)
    desks = [[Desk(home, name) for home in pair] for name in ("shop", "blog")]
    written, removed = set(), set()
    for step in range(45):
        desk = chance.choice(chance.choice(desks))
        deed = chance.choice(["add", "add", "move", "remove", "close", "bind", "sync", "sync"])
        held = sorted(await desk.items())
        if deed == "sync":
            await desk.home.sync()
        elif deed == "bind":
            project = chance.choice(["", desk.scope.project])
            await desk.handoffs.set_boundary(Boundary(never=f"deed {step}", project=project))
        elif deed == "add" or not held:
            await desk.put("next", text := f"item {step}")
            written.add(text)
        elif deed == "move":
            await desk.put(chance.choice(["done", "next", "unverified"]), chance.choice(held))
        elif deed == "remove":
            await desk.put("removed", text := chance.choice(held))
            removed.add(text)
        else:
            await desk.handoffs.close(desk.scope, carry_on=chance.random() < 0.5)
    await settled(pair)
    kept = set()
    for one, other in desks:
        assert await one.items() == await other.items()
        assert await one.archive() == await other.archive()
        assert sorted(await one.nevers()) == sorted(await other.nevers())
        kept = kept.union(await one.items(), *await one.archive())
    assert written - removed <= kept
