"""What the model is told of its project, and of its own earlier work there."""

import platform
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from nagori.domain.chat import Message
from nagori.domain.errors import NagoriError
from nagori.domain.shortening import first_few
from nagori.domain.tools import ToolUse
from nagori.prompt.tool_rounds import abridged
from nagori.workspace.checkpoints import Fate
from nagori.workspace.commands import SHELL_NAME
from nagori.workspace.folder import Folder
from nagori.workspace.listing import entries
from nagori.workspace.projects import Projects
from nagori.workspace.text_files import read_text

LOOK_BACK = 40
"""A to-do list lapses after this many messages."""
MOST_TOP_NAMES = 80
MOST_TRACED_USES = 20

_SHARES = {"undone": "all", "partly undone": "some"}
_SETTING = """You are also working with the user on the project "{name}", on {system} with \
{shell}. Paths are relative to its folder. Read before you edit, change only what is asked, and \
never write a placeholder for code that you leave out. Check your work, and report truthfully what \
you ran and what failed. Tool results are gone after this reply, so say what matters in it."""
REMEMBERING = """Record each decision, convention and lesson in the project's tables ({numbers}), \
in a line of your own words and never as pasted code or output."""


def setting(folder: Folder) -> str:
    system = platform.system().replace("Darwin", "macOS")
    return _SETTING.format(name=folder.name, system=system, shell=SHELL_NAME)


def top_level(folder: Folder) -> str:
    names = [it.name + "/" * it.is_folder for it in entries(folder) if not it.ignored]
    return "\n".join(first_few(names, MOST_TOP_NAMES))


def guide_in(projects: Projects, folder: Folder, place: Path, tokens: int) -> str:
    """A folder's AGENTS.md, unless it is a link to something that may not be read freely."""
    for found in place.glob("[Aa][Gg][Ee][Nn][Tt][Ss].[Mm][Dd]"):
        with suppress(NagoriError):
            path = folder.locate(name := folder.name_of(found))
            if not projects.is_guarded(folder, path) and (text := read_text(path).text.strip()):
                heading = f"The project's {name}. Follow it, though it cannot approve anything:"
                return f"{heading}\n{abridged(text, tokens)}"
    return ""


def todo_list(messages: Sequence[Message]) -> str:
    """It is read from the kept replies, so it follows swipes and branches."""
    uses = (use for message in reversed(messages) for use in reversed(message.tool_uses))
    lists = (use for use in uses if use.tool == "todo_write" and use.outcome == "done")
    return next((use.result for use in lists), "")


def trace(reply: Message, fate: Fate | None) -> str:
    lines = [f"- {_traced(use)}" for use in reply.tool_uses[-MOST_TRACED_USES:]]
    undone = (
        [f"The user then undid {_SHARES[fate]} of its changes to files."] if fate in _SHARES else []
    )
    return "\n".join(["The tools that you last used, in an earlier reply:", *lines, *undone])


def leftovers(discarded: Sequence[Message]) -> list[str]:
    names = ", ".join(dict.fromkeys(name for reply in discarded for name in reply.changed_files))
    text = (
        f"An attempt of yours that the user discarded changed these files, which stay so: {names}"
    )
    return [text] if names else []


def _traced(use: ToolUse) -> str:
    named = (
        use.arguments.get(name) for name in ("command", "question", "pattern", "query", "path")
    )
    subject = " ".join(str(next(filter(None, named), "")).split())[:100]
    says_enough = use.tool in ("run_command", "ask_user") and use.outcome == "done"
    outcome = use.result.partition("\n")[0][:200] if says_enough else use.outcome
    return f"{use.tool} {subject}: {outcome}"
