"""Revoking in the security centre while the thing is at work."""

import json
import sys

from nagori.domain.model import ToolCall
from tests.features.test_mcp import approved
from tests.support.agent import YES, native
from tests.support.driver import until
from tests.support.mcp_server import by_command, is_alive
from tests.support.projects import is_running
from tests.support.scripted import Reply
from tests.ui.test_security import gone, show


def calling(tool):
    return Reply(tool_calls=(ToolCall(tool, f"kitchen__{tool}", "{}"),))


async def test_a_server_ends_in_the_middle_of_a_call(app, model):
    await approved(app, by_command())
    model.script = [calling("about"), calling("hang"), "It went away."]
    reply = await app.companion.replies.send(app.navigator.chat, "Go.")
    await until(lambda: len(reply.message.tool_uses) == 2, 20)
    pids = json.loads(reply.message.tool_uses[0].result)["pids"]
    await show(app, "security")
    await app.sees("Running")
    await app.click("Revoke: kitchen")
    await gone(app, "Revoke: kitchen")
    await until(lambda: not app.companion.replies.live and not any(map(is_alive, pids)))
    assert reply.message.tool_uses[1].outcome == "failed"


async def test_a_running_command_ends_when_its_tool_is_switched_off(app, model, tmp_path):
    companion, code = (
        app.companion,
        "import os, time; print(os.getpid(), flush=True); time.sleep(60)",
    )
    (folder := tmp_path / "garden").mkdir()
    character = companion.characters[app.navigator.chat.character]
    chat = await companion.chats.start(character, project=str(folder))
    model.script = [native("run_command", command=f'"{sys.executable}" -c "{code}"')]
    reply = await companion.replies.send(chat, "Go.")
    (await until(lambda: companion.approvals.waiting.get(chat.id))).answer(YES)
    pid = int(await until(lambda: reply.message.tool_uses and reply.message.tool_uses[0].result))
    await show(app, "security")
    await app.click("Switch off: Run commands")
    await until(lambda: app.named("Allow: Run commands"))
    await until(lambda: not companion.replies.live)
    assert not is_running(pid)
