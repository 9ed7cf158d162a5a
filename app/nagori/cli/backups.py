"""`nagori backup` and `nagori restore`."""

import getpass
import os
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from nagori.cli.console import Console
from nagori.companion.companion import Companion
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.progress import Report
from nagori.store.home import Home
from nagori.store.overhaul import Overhaul

if TYPE_CHECKING:
    from nagori.cli.arguments import Commands
    from nagori.store.backups.comparing import Preview
    from nagori.store.backups.contents import Backup
    from nagori.store.backups.points import Point


def add_backups(commands: "Commands", path: Callable[[str], Path]) -> None:
    command = commands.add_parser("backup", help=_("save everything but your keys as one zip"))
    command.set_defaults(run=back_up)
    command.add_argument("file", metavar="FILE", type=path)
    command = commands.add_parser("restore", help=_("go back to a backup"))
    command.set_defaults(run_alone=restore)
    about = _("a zip, or a folder of automatic backups")
    command.add_argument("file", metavar="FILE", type=path, help=about)
    for flag, about in (
        ("--preview", _("only say what would change")),
        ("--yes", _("do not ask first")),
        ("--with-permissions", _("restore its permissions too")),
        ("--list", _("list the folder's backups")),
    ):
        command.add_argument(flag, action="store_true", help=about)
    about = _("take this one of the folder's backups, not the newest")
    command.add_argument("--at", metavar="NAME", default="", help=about)
    about = _("the variable with the passphrase")
    command.add_argument("--passphrase-env", metavar="VAR", default="", help=about)


async def back_up(companion: Companion, flags: Namespace, console: Console) -> None:
    with companion.jobs.watched() as report:
        await companion.backups.save_zip(flags.file, report)
    console.out(_("Saved {file}.").format(file=flags.file) + "\n")


def restore(flags: Namespace, console: Console) -> None:
    from nagori.cli.overhaul import carry_out
    from nagori.store.backups import restoring
    from nagori.store.backups.comparing import compare
    from nagori.store.backups.points import REASONS

    def work(home: Home, report: Report) -> str:
        with _opened(flags) as backup:
            preview = compare(home, backup, report)
            if flags.preview:
                return _spelled(preview, flags)
            console.err(_spelled(preview, flags))
            if (preview.lost or preview.changed) and not (flags.yes or _agrees(console)):
                raise NagoriError(_("It was cancelled."))
            return restoring.restore(home, backup, report, granting=flags.with_permissions)

    if flags.list:
        for _folder, it in _points_in(flags.file):
            when = f"{it.at.astimezone():%Y-%m-%d %H:%M}"
            console.out(f"{it.name}\t{when}\t{_(REASONS[it.reason])}\n")
    else:
        carry_out(Overhaul(_("Restore a backup"), work), console)


def _is_attended() -> bool:
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr and sys.stderr.isatty())


def _agrees(console: Console) -> bool:
    """A script is not asked: it has said what it wants, and what is replaced is backed up."""
    if not _is_attended():
        return True
    console.err(_("Type y to restore it."))
    return sys.stdin.readline().strip().casefold() in ("y", "yes")


def _points_in(folder: Path) -> "list[tuple[Path, Point]]":
    """The newest first: by date between depots, and by number within one."""
    from nagori.store.backups.depot import points_in
    from nagori.store.backups.keeping import depots_in

    depots = [[(it, point) for point in points_in(it)] for it in depots_in(folder)]
    newest = sorted(filter(None, depots), key=lambda points: points[0][1].at, reverse=True)
    return [each for points in newest for each in points]


def _opened(flags: Namespace) -> "AbstractContextManager[Backup]":
    from nagori.store.backups.archive import open_archive
    from nagori.store.backups.depot import Depot, is_encrypted

    if not flags.file.is_dir():
        return open_archive(flags.file)
    for folder, point in _points_in(flags.file):
        if flags.at in ("", point.name):
            passphrase = _passphrase(flags) if is_encrypted(folder) else ""
            return nullcontext(Depot.unlock(folder, passphrase).open(point))
    raise NagoriError(_("{folder} has no such backup. Try --list.").format(folder=flags.file))


def _passphrase(flags: Namespace) -> str:
    if given := os.environ.get(flags.passphrase_env):
        return given
    if _is_attended():
        return getpass.getpass(_("Passphrase") + ": ")
    raise NagoriError(_("These backups are encrypted. Give the passphrase with --passphrase-env."))


def _spelled(preview: "Preview", flags: Namespace) -> str:
    from nagori.store.backups.wording import effects, permissions

    sections = effects(preview)
    if granted := permissions(preview):
        left_out = _("Permissions that are left out, unless you add --with-permissions")
        sections[_("Permissions") if flags.with_permissions else left_out] = granted
    blocks = ["\n  ".join([heading, *lines]) for heading, lines in sections.items()]
    title = _("The backup of {time}").format(time=f"{preview.at.astimezone():%Y-%m-%d %H:%M}")
    return "\n".join([title, *(blocks or [_("Nothing would change.")])])
