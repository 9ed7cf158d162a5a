"""`nagori brain`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from nagori.domain.i18n import _

if TYPE_CHECKING:
    from nagori.cli.arguments import Commands


def add_brain(commands: "Commands", path: Callable[[str], Path]) -> None:
    about = _("carry a memory as a folder that other AIs can read")
    verbs = commands.add_parser("brain", help=about).add_subparsers(required=True)
    del verbs
