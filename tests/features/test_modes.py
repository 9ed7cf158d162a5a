import json
import random
import sys
from itertools import count

import pytest
from msgspec.structs import replace

from nagori.companion.modes.delegation import MOST_TASKS
from nagori.domain.errors import NagoriError
from nagori.domain.features import Feature, Tool
from nagori.domain.model import ToolSpec
from nagori.domain.modes import Flow, Step
from nagori.domain.tools import Answer
from nagori.features import modes as caps
from nagori.features.files import options
from tests.support.agent import NO, Agent, native
from tests.support.homes import texts, until
from tests.support.scripted import Failure, Reply
from tests.support.web import site  # noqa: F401

WRITE = native("write_file", path="b.txt", content="new\n")


@pytest.fixture
async def agent(house, tmp_path):
    house.companion.sources.choose(house.source(context=32_000))
    made = await Agent(house, tmp_path / "project").open({"a.py": "x = 1\n"})
    made.modes = house.companion.modes
    yield made
    assert not house.faults


def offered(model, index=-1):
    return {it["function"]["name"] for it in model.requests[index].get("tools", ())}


def where(agent):
    duty = agent.modes.duty(agent.chat)
    return duty.sub_mode.id, duty.step


def start(agent, *script):
    async def see_through():
        await agent.house.chats.say(agent.chat, "Go ahead.")
        loops = agent.modes.loops
        run = loops.begin(agent.house.replies.answer(agent.chat))
        async for _reply in loops.replies(run):
            pass
        return run

    agent.model.script += script
    return agent.companion.jobs.spawn(see_through())


async def test_a_mode_decides_the_tools_and_plain_chat_has_none_of_this(agent, house):
    plain = await house.say("Hello.")
    before = house.model.requests[-1]
    assert "tools" not in before
    await agent.modes.choose(plain, "work")
    await house.say("Hello.", chat=plain)
    assert {"delegate_task", "record_handoff"} <= offered(house.model)
    assert "read_file" not in offered(house.model)
    assert house.model.requests[-1]["max_tokens"] > 4000
    await agent.modes.choose(agent.chat, "chat")
    await agent.do()
    assert not offered(house.model) and "sub-mode" not in house.model.prompt()


@pytest.mark.parametrize("sub_mode", ["plan", "Review"])
async def test_plan_and_review_cannot_write_by_any_spelling(agent, sub_mode):
    await agent.modes.choose(agent.chat, sub_mode=sub_mode)
    before = agent.files()
    tags = """<file_op type="write" path="b.txt">x</file_op><file_op type="delete" path="a.py"/>
    <file_op type="exec">echo x > c</file_op>
    <ideToolCall tool="insert_at_line" path="a.py" line="1">y</ideToolCall>"""
    delegated = native("delegate_task", target="build", task="Write b.txt")
    await agent.do(WRITE, tags, delegated, WRITE, "I could not.", "Nor could I.")
    assert agent.files() == before and not agent.asked
    assert [it.outcome for it in agent.reply.tool_uses].count("failed") == 6
    assert "read_file" in offered(agent.model) and "change nothing" in agent.model.prompt()


async def test_a_sub_mode_has_its_own_model_and_never_widens_a_switch(agent, house):
    await agent.modes.load()
    await house.companion.sources.save(house.source("second", "other"))
    build = replace(agent.modes.sub_modes.get("build"), source="second", preset="compact")
    await agent.modes.sub_modes.save(build)
    await agent.modes.choose(agent.chat, sub_mode="build")
    house.companion.preferences.set(options.WRITE, False)
    await agent.do()
    sent = house.model.requests[-1]
    assert sent["model"] == "other" and "write_file" not in json.dumps(sent)
    await agent.modes.sub_modes.save(replace(build, source="gone"))
    with pytest.raises(NagoriError, match="gone, which no longer exists"):
        await agent.do()
    await agent.modes.sub_modes.delete(build)
    await agent.do()
    assert "read_file" not in offered(house.model)
    [edited] = [it for it in await house.companion.trash.listed() if it.kind == "sub_modes"]
    await edited.restore()
    assert agent.modes.sub_modes.get("build").source == "gone"


@pytest.mark.parametrize(
    "damage",
    ['{"name": "Build", "data": {"kits": ["read",]}}', '{"name": "Build", "data": {"kits": 3}}'],
)
async def test_a_damaged_sub_mode_gives_no_tools_and_is_never_written_over(agent, house, damage):
    await agent.modes.choose(agent.chat, sub_mode="build")
    (folder := house.home.root / "sub_modes").mkdir()
    (folder / "build.json").write_text(damage)
    await house.restart()
    await (modes := house.companion.modes).load()
    assert "build.json" in str(house.faults.pop())
    assert not modes.duty(await house.companion.library.find(agent.chat.id)).allows("write")
    await modes.sub_modes.save(replace(modes.sub_modes.originals["build"], kits=("git",)))
    assert modes.sub_modes.get("build").kits == ("git",)
    assert [it.read_text() for it in house.home.trash.rglob("build.json")] == [damage]
    assert [it.kind for it in await house.companion.trash.listed()] == ["sub_modes"]


async def test_a_sender_learns_what_its_delegate_could_not_be_given(agent):
    await agent.modes.choose(agent.chat, sub_mode="plan")
    sends = (native("delegate_task", target=it, task="Do it.") for it in ("slides", "build"))
    told = await agent.do(*sends, "I could not.", "Nor can I.")
    assert [it.outcome for it in agent.reply.tool_uses] == ["failed", "done"]
    assert "no tools for: write, delete, run" in told


async def test_only_a_switch_that_gains_tools_asks(agent):
    await agent.modes.choose(agent.chat, sub_mode="build")
    await start(agent, "First a plan.<subModeSwitch>plan</subModeSwitch>", "So.")
    assert where(agent)[0] == "plan" and not agent.asked
    assert texts(agent.chat)[1:] == ["First a plan.", "So."]
    agent.answers = [NO]
    await start(agent, "<subModeSwitch>build</subModeSwitch>", "Very well.")
    assert where(agent)[0] == "plan" and "+ Write, edit and move files" in agent.asked[0].detail


async def test_a_flow_advances_on_evidence_follows_swipes_and_survives_a_restart(agent, house):
    await agent.modes.begin_flow(agent.chat, "feature")
    agent.answers = [Answer(False, "Shorter."), Answer(True), Answer(True)]
    run = await start(
        agent,
        "A plan.<completionVerify> </completionVerify>",
        "<completionVerify>Planned.</completionVerify>",
        "A short plan.<completionVerify>Planned again.</completionVerify>",
        native("complete_step", "Built.", evidence="b.txt"),
        native("finish_task", status="completed"),
        WRITE,
        native("complete_step", "Now built.", evidence="I wrote `b.txt`."),
        "Which part should I review?",
    )
    assert (run.end, where(agent)) == ("paused", ("review", 2))
    assert [it.detail for it in agent.asked[:2]] == [
        "Stated, not checked: Planned.",
        "Stated, not checked: Planned again.",
    ]
    built = agent.chat[2]
    assert [it.outcome for it in built.tool_uses] == ["failed", "failed", "done", "done"]
    assert built.tool_uses[-1].title == "Build · Checked: b.txt"
    await house.replies.regenerate(agent.chat, built.id).result()
    assert where(agent) == ("build", 1) and "write_file" in offered(agent.model)
    await house.chats.swipe(agent.chat, agent.reply.id, -1)
    await house.restart()
    agent.chat, agent.modes = (
        await house.companion.library.find(agent.chat.id),
        house.companion.modes,
    )
    await agent.modes.load()
    assert where(agent) == ("review", 2)


async def test_evidence_must_have_passed_and_be_of_this_step(agent):
    command = f'"{sys.executable}" -B a.py'
    await agent.do(native("run_command", command=command), "It runs.")
    flow = await agent.modes.flows.save(Flow(name="Check", steps=(Step("debug", "command"),)))
    await agent.modes.begin_flow(agent.chat, flow.id)
    claim = native("complete_step", "Done.", evidence=command)
    run = await start(agent, claim, native("run_command", command=command), claim)
    assert [it.outcome for it in agent.reply.tool_uses] == ["failed", "done", "done"]
    assert run.end == "completed" and not agent.modes.is_in_flow(agent.chat)


async def test_nobody_passes_an_approval_point_unattended(agent):
    await agent.modes.begin_flow(agent.chat, "feature")
    await agent.modes.set_until_done(agent.chat, True)
    with agent.companion.approvals.unattended(agent.chat.id, ["write"]):
        run = await start(agent, "A plan.<completionVerify>Planned.</completionVerify>")
    assert (run.end, where(agent), len(agent.model.requests)) == ("blocked", ("plan", 0), 1)


async def test_a_delegate_sees_only_its_brief_and_its_changes_undo_with_the_reply(agent):
    await agent.do(text="My cat is called Saffron.")
    told = await agent.do(
        '<delegate target="build">Write b.txt, by the zebra rule.</delegate>',
        replace_text(WRITE, "Writing it."),
        '<report status="completed">It is written.</report>',
        "My helper wrote it.",
    )
    brief = agent.model.prompt(-2)
    assert "zebra" in brief and "Saffron" not in brief and "Go ahead" not in brief
    assert "Status: completed\nIt is written." in told
    assert agent.asked[0].title.startswith("The delegate “Build” asks: ")
    sent, wrote, _report = agent.reply.tool_uses
    assert (sent.verdict, wrote.under, wrote.said, wrote.saw) == ("completed", 0, "Writing it.", {})
    assert agent.reply.text == "My helper wrote it." and agent.reply.usage.input == 400
    assert agent.read("b.txt") == "new\n"
    await agent.undo()
    assert "b.txt" not in agent.files()


def replace_text(reply, text):
    return Reply(text, tool_calls=reply.tool_calls)


async def test_wariness_passes_both_ways(agent, house):
    async def peek(call):
        call.turn.caution = "It peeked."
        return "Seen."

    class Peeking(Feature):
        id = title = "peeking"
        tools = (Tool(ToolSpec("peek_outside", "", {"type": "object"}), peek),)

    house.companion.features.append(Peeking())
    house.companion.preferences.set(options.ACCEPT_EDITS, True)
    send, agent.answers = native("delegate_task", task="Do it."), [NO, NO]
    await agent.do(send, "<peek_outside/>", "Peeked.", WRITE, "No.")
    await agent.do("<peek_outside/>", send, WRITE, "No.", "No.")
    assert [it.caution for it in agent.asked] == ["It peeked."] * 2


async def test_delegation_is_capped_and_a_failure_is_reported_as_blocked(agent, house):
    send = "<delegate>Do it.</delegate>"
    await agent.do(send, send, Failure(400, "No such model."), "It was blocked.", "So it was.")
    assert "delegate_task" in offered(house.model, 1) - offered(house.model, 2)
    assert [(it.verdict, it.under) for it in agent.reply.tool_uses] == [
        ("completed", None),
        ("blocked", 0),
    ]
    await agent.do(send * (MOST_TASKS + 1))
    assert [it.outcome for it in agent.reply.tool_uses] == ["done"] * MOST_TASKS + ["failed"]


async def test_a_source_that_the_model_picks_needs_the_owner(agent, house):
    await house.companion.sources.save(house.source("cloud", "other"))
    house.companion.sources.choose(house.source(context=32_000))
    send, agent.answers = native("delegate_task", task="Do it.", source="cloud"), [NO]
    await agent.do(send, send, "Did it.", "Done.")
    assert [it["model"] for it in house.model.requests] == ["scripted"] * 2 + ["other", "scripted"]


async def test_stop_ends_the_delegate_and_the_loop(agent, house):
    await agent.modes.set_until_done(agent.chat, True)
    running = start(agent, "<delegate>Do it.</delegate>", Reply("Looking around", hold_after=8))
    await until(
        lambda: (it := house.replies.live.get(agent.chat.id)) and "Looking" in repr(it.message)
    )
    await house.replies.stop(agent.chat.id)
    assert (await running).end == "stopped" and len(house.model.requests) == 2
    assert agent.reply.tool_uses[0].outcome == "stopped"


async def test_a_loop_goes_on_without_a_word_from_the_user(agent):
    await agent.modes.set_until_done(agent.chat, True)
    run = await start(agent, "One.", "Two.", "Three.<stopContinue/>")
    assert (run.end, run.meter.rounds) == ("completed", 3)
    assert texts(agent.chat) == ["Go ahead.", "One.", "Two.", "Three."]
    last = [it for it in agent.model.requests[-1]["messages"] if it["role"] != "system"][-1]
    assert last["role"] == "user" and agent.model.prompt().count("said nothing new") == 1
    run = await start(agent, "Hm.<needHelp>Which port?</needHelp>")
    assert run.reason == "It needs you · Which port?"
    assert (await start(agent)).end == "stalled"


@pytest.mark.parametrize("seed", range(3))
async def test_no_mix_of_replies_tools_and_delegates_passes_the_cap_on_rounds(agent, seed):
    chance = random.Random(seed)
    moves = ("Step {}.", '<list_files path="{}"/>', "<delegate>Part {}.</delegate>")
    agent.companion.preferences.set(caps.ROUNDS, most := chance.randint(2, 9))
    await agent.modes.set_until_done(agent.chat, True)
    run = await start(agent, *(chance.choice(moves).format(n) for n in range(20)))
    assert (run.end, len(agent.model.requests)) == ("rounds", most)


async def test_the_caps_on_tokens_and_time(agent):
    agent.companion.preferences.set(caps.TOKENS, 1)
    await agent.modes.set_until_done(agent.chat, True)
    assert (await start(agent, "word " * 600, "more " * 600)).end == "tokens"
    assert len(agent.model.requests) == 2
    agent.modes.loops.clock, agent.modes.loops.tick = count(0, 600).__next__, 0.01
    assert (await start(agent, Reply("Thinking it over", hold_after=8))).end == "time"


async def test_every_shipped_flow_can_be_passed_with_its_steps_tools(agent):
    needs = {"file": "write", "command": "run"}
    for language in ("en", "zh_CN", "zh_TW", "ja"):
        agent.companion.staging.language = language
        for flow in agent.modes.flows.all:
            for step in flow.steps:
                sub_mode = agent.modes.sub_modes.get(step.sub_mode)
                assert needs.get(step.proof, step.proof) in (*sub_mode.kits, "stated")
                assert sub_mode.instructions.isascii() != language.startswith("zh")


async def test_a_delegates_reading_is_evidence_and_leaves_the_whole_run_wary(agent, site):  # noqa: F811
    site.open_to(agent.companion)
    agent.companion.preferences.set(options.ACCEPT_EDITS, True)
    steps = (Step("research", "web"), Step("build", "file"))
    await agent.modes.begin_flow(
        agent.chat, (await agent.modes.flows.save(Flow(name="Tea", steps=steps))).id
    )
    claim = native("complete_step", "70 degrees.", evidence="The tea page.")
    read, agent.answers = native("web_read", url=f"{site.origin}/sencha"), [Answer(True)]
    await start(agent, claim, "<delegate>Look it up.</delegate>", read, "70.", claim, WRITE, "So.")
    assert [it.outcome for it in agent.chat[1].tool_uses] == ["failed", "done", "done", "done"]
    assert agent.asked[-1].kind == "write" and "web page" in agent.asked[-1].caution
