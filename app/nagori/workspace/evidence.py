"""What a chat's tools really did, against which a claim of "done" is checked."""

import re
from collections.abc import Iterable

from nagori.domain.chat import Message
from nagori.domain.errors import NagoriError
from nagori.domain.handoffs import Evidence
from nagori.workspace.denials import program_name

PASSED = "Exit code 0."

_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
_HIDES_FAILURE = re.compile(r"[|;\n]|(?<![&>])&(?![&>])|^!")
_ALWAYS_PASSES = frozenset(
    {
        ":",
        "cat",
        "cd",
        "date",
        "dir",
        "echo",
        "exit",
        "ls",
        "printf",
        "pwd",
        "sleep",
        "true",
        "type",
    }
)
_ASKS_ABOUT = frozenset({"--version", "--help"})
_LEAD = re.compile(r"^(?:(?:command|file|ran|changed|passed)\s*:|\$ )\s*", re.IGNORECASE)


class NoEvidenceError(NagoriError):
    """Says why, for the model."""


def _checks_nothing(command: str) -> bool:
    program, *rest = command.split() or [":"]
    return program_name(program) in _ALWAYS_PASSES or not _ASKS_ABOUT.isdisjoint(rest)


class Deeds:
    def __init__(self, replies: Iterable[Message]) -> None:
        """The replies are those that are kept and not undone, oldest first."""
        self._runs: dict[str, Evidence | None] = {}
        self._files: dict[str, Evidence] = {}
        for reply in replies:
            for use in reply.tool_uses:
                self._files |= {name: Evidence("file", name, reply.id) for name in use.changed}
                if use.tool == "run_command" and use.outcome == "done":
                    command = str(use.arguments.get("command", "")).strip()
                    # Only its last run counts: a test that passed and then failed is failing.
                    passed = Evidence("command", command, reply.id)
                    self._runs[command] = passed if use.result.startswith(PASSED) else None

    def evidence(self, cited: str) -> Evidence:
        """For a command exactly as it was run, or the name of a changed file."""
        cited = _LEAD.sub("", cited.strip().strip("`")).strip().strip("`")
        if not cited:
            raise NoEvidenceError("no evidence was given")
        if found := self._files.get(cited.replace("\\", "/").removeprefix("./")):
            return found
        command = next((it for it in self._runs if it.split() == cited.split()), None)
        if command is None:
            raise NoEvidenceError(f"`{cited}` is no command that ran or file that changed here")
        if not (passed := self._runs[command]):
            raise NoEvidenceError(f"the last run of `{command}` did not pass")
        bare = _QUOTED.sub("x", command)
        if _HIDES_FAILURE.search(bare):
            raise NoEvidenceError("`|`, `;`, `&` or a line break can hide a failure; run it alone")
        if all(map(_checks_nothing, bare.split("&&"))):
            raise NoEvidenceError(f"`{command}` checks nothing")
        return passed
