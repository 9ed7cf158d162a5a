"""What to paste into another tool so that it starts `nagori mcp`."""

import json
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from nagori.domain.chat import Scope
from nagori.store.home import Home


@dataclass(frozen=True)
class Launch:
    command: str
    args: tuple[str, ...]
    home: str
    """Always named, since a client hands its servers hardly any of the user's variables."""


def launch_for(home: Home, scope: Scope) -> Launch:
    """It names ids, which outlast a renaming."""
    command, *args = own_command()
    args += ["mcp", f"--character={scope.character}", f"--universe={scope.universe}"]
    return Launch(command, tuple(args), str(home.root))


def own_command() -> list[str]:
    """On Windows, the window's own program has no standard streams, but the one beside it has."""
    program = Path(sys.executable)
    twins = {"Nagori.exe": "nagori-cli.exe", "pythonw.exe": "python.exe"}
    command = str(program.with_name(twins.get(program.name, program.name)))
    # Without -P, a project's own json.py would be imported from the client's folder.
    return [command] if getattr(sys, "frozen", False) else [command, "-P", "-m", "nagori"]


def for_claude_code(launch: Launch, *, on_windows: bool = sys.platform == "win32") -> str:
    """A command. `--env` takes any number of values, so another flag has to follow it."""
    quoted = _for_windows if on_windows else shlex.quote
    flags = ["--env", f"NAGORI_HOME={launch.home}", "--transport", "stdio", "--scope", "user"]
    # PowerShell would keep a bare -- for itself.
    dashes = '"--"' if on_windows else "--"
    start = map(quoted, (launch.command, *launch.args))
    return " ".join(["claude mcp add", *map(quoted, flags), "nagori", dashes, *start])


def _for_windows(word: str) -> str:
    """Alike for cmd, PowerShell and Git Bash. No path there can hold a double quote."""
    is_plain = word.replace("-", "").replace("=", "").isalnum()
    return word if is_plain else f'"{word}"'


def for_cursor(launch: Launch) -> str:
    """Cursor does not start a server in the project's folder."""
    return _config("mcpServers", launch, "--project", "${workspaceFolder}")


def for_vs_code(launch: Launch) -> str:
    return _config("servers", launch)


def _config(key: str, launch: Launch, *more: str) -> str:
    entry = {
        "type": "stdio",
        "command": launch.command,
        "args": [*launch.args, *more],
        "env": {"NAGORI_HOME": launch.home},
    }
    fields = (f'      "{name}": {json.dumps(it, ensure_ascii=False)}' for name, it in entry.items())
    return "\n".join(
        ["{", f'  "{key}": {{', '    "nagori": {', ",\n".join(fields), "    }", "  }", "}"]
    )
