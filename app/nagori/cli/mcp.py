"""`nagori mcp` and `nagori vscode`."""

import os
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from nagori.cli.console import Console
from nagori.domain.i18n import _
from nagori.store.home import Home

if TYPE_CHECKING:
    from nagori.cli.arguments import Commands


def add_other_tools(commands: "Commands", path: Callable[[str], Path]) -> None:
    command = commands.add_parser("mcp", help=_("share your memory with other AI tools"))
    command.set_defaults(run_alone=serve)
    about = _("reach only this character's memory")
    command.add_argument("--character", metavar="NAME", default="", help=about)
    about = _("reach only this universe")
    command.add_argument("--universe", metavar="NAME", default="", help=about)
    about = _("the project's folder, if not the current one")
    command.add_argument("--project", metavar="DIR", default="", help=about)
    command = commands.add_parser("vscode", help=_("save the extension for VS Code"))
    command.set_defaults(run_alone=save_extension)
    command.add_argument("file", metavar="FILE", type=path, nargs="?", default="nagori.vsix")


def serve(flags: Namespace, _console: Console) -> None:
    from nagori.cli.borrowing import Courier
    from nagori.server.mcp.errands import Where
    from nagori.server.mcp.tools import server_for

    started = Where(flags.character, flags.universe, _project(flags.project))
    server_for(started, Courier(Home.default()).send).run("stdio")


def _project(given: str) -> str:
    # An editor with no folder open leaves its variable as it is.
    if given and "${" not in given:
        return str(Path(given).expanduser().absolute())
    folder = Path(os.environ.get("CLAUDE_PROJECT_DIR") or Path.cwd())
    return "" if given or folder in (Path.home(), folder.parent) else str(folder)


def save_extension(flags: Namespace, console: Console) -> None:
    from nagori.server.vsix import save_vsix

    save_vsix(flags.file)
    console.out(_("Saved {file}.").format(file=flags.file) + "\n")
