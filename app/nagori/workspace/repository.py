"""Calling the system's git. A repository may come from anyone, so reading obeys none of it."""

import asyncio
import os
import shutil
from dataclasses import dataclass, replace

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.workspace.commands import environment, run_program
from nagori.workspace.folder import Folder
from nagori.workspace.output import cleaned

LARGEST_ANSWER = 16_000_000
PATIENCE = 60

_INERT = (
    "core.fsmonitor=",
    f"core.hooksPath={os.devnull}",
    "core.quotePath=false",
    "log.showSignature=false",
    "color.ui=false",
)
# A partial clone would fetch what it lacks, through a program of its own choosing.
_READ_ONLY = {"GIT_OPTIONAL_LOCKS": "0", "GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1"}
_ELSEWHERE = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_LITERAL_PATHSPECS", "GIT_CONFIG")


class NoRepositoryError(NagoriError):
    """The folder could be made one."""


@dataclass(frozen=True)
class Repository:
    folder: Folder
    settings: tuple[str, ...] = _INERT
    prefix: str = ""
    """The way from the repository's top to the project."""

    @classmethod
    async def of(cls, folder: Folder) -> "Repository":
        plain = cls(folder)
        missing = NoRepositoryError(_("{name} is not a git repository.").format(name=folder.name))
        try:
            place = await plain.text("rev-parse", "--is-inside-work-tree", "--show-prefix")
        except NagoriError as error:
            raise (missing if "not a git repository" in str(error) else error) from None
        is_inside, _end, prefix = place.partition("\n")
        if is_inside != "true":
            raise missing
        keys = (await plain.read("config", "--list", "--name-only", "-z")).split(b"\0")
        filters = {os.fsdecode(it).rpartition(".")[0] for it in keys if it.startswith(b"filter.")}
        if any("=" in name for name in filters):
            raise NagoriError(_("The repository has a filter that cannot be switched off."))
        parts = ("clean=", "smudge=", "process=", "required=false")
        off = (f"{name}.{part}" for name in sorted(filters) for part in parts)
        return replace(plain, settings=(*_INERT, *off), prefix=prefix.removesuffix("\n"))

    async def text(self, *words: str, fine: tuple[int, ...] = (0,)) -> str:
        return (await self.read(*words, fine=fine)).decode(errors="replace")

    async def read(self, *words: str, fine: tuple[int, ...] = (0,)) -> bytes:
        options = [word for setting in self.settings for word in ("-c", setting)]
        return await self._run([*options, *words], _READ_ONLY | {"LC_ALL": "C"}, fine, PATIENCE)

    async def write(self, *words: str) -> None:
        """As in the user's terminal, with their hooks, filters and signing."""
        await self._run(list(words), {}, (0,), None)

    async def head(self) -> str:
        """Empty before the first commit."""
        return (await self.text("rev-parse", "-q", "--verify", "HEAD", fine=(0, 1))).strip()

    async def _run(
        self, words: list[str], extra: dict[str, str], fine: tuple[int, ...], seconds: float | None
    ) -> bytes:
        if not (program := await asyncio.to_thread(git_program)):
            raise NagoriError(_("Git is not installed, or is not on the PATH."))
        answer, errors = _Bounded(), _Bounded()
        variables = environment(_ELSEWHERE) | {"GIT_TERMINAL_PROMPT": "0"} | extra
        # What git tidies in the background would be ended with the call.
        call = [program, "--no-pager", "-c", "gc.auto=0", "-c", "maintenance.auto=false", *words]
        sinks = (answer.add, errors.add)
        code, _left = await run_program(call, self.folder.root, variables, *sinks, seconds=seconds)
        if code is None:
            raise NagoriError(_("Git did not answer in {seconds} seconds.").format(seconds=seconds))
        if code not in fine:
            said = cleaned((errors + answer)[-2000:].decode(errors="replace")).strip()
            raise NagoriError(_("Git failed: {cause}").format(cause=said or code))
        if len(answer) > LARGEST_ANSWER:
            raise NagoriError(_("Git's answer is too long to show."))
        return bytes(answer)


class _Bounded(bytearray):
    def add(self, data: bytes) -> None:
        if len(self) <= LARGEST_ANSWER:
            self.extend(data)


def git_program() -> str | None:
    # By whole paths, since Windows would look in the current folder first.
    places = filter(os.path.isabs, os.get_exec_path())
    name = "git.exe" if os.name == "nt" else "git"
    return next(filter(None, (shutil.which(f"{it}{os.sep}{name}") for it in places)), None)
