"""One run of a plugin's program: its token, its environment, and the watch for its end."""

import asyncio
import os
import secrets
import shutil
import stat
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from io import BufferedReader, FileIO
from pathlib import Path
from typing import cast

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.plugins import Manifest, silent_for
from nagori.domain.progress import to_the_end
from nagori.providers.mcp.log import Log
from nagori.store.files import writing
from nagori.store.plugins import DATA
from nagori.workspace.processes import Family

BASICS = (
    *("PATH", "HOME", "USER", "LANG", "LC_ALL", "TZ", "TMPDIR"),
    *("APPDATA", "LOCALAPPDATA", "PATHEXT", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP"),
    *("USERNAME", "USERPROFILE"),
)
GLANCE_SECONDS = 0.25
FIRST_SECONDS = 2.0
"""Added to the first wait for a sign of life, for the interpreter to start."""
SHORTEST_SECRET = 8


def command_for(folder: Path, manifest: Manifest) -> list[str]:
    runtime = manifest.runtime
    own = [str(folder / runtime.path), *runtime.args]
    if runtime.type == "executable":
        # A zip file or a backup loses the right to be run. Starting it names any other trouble.
        with suppress(OSError):
            if not os.access(program := folder / runtime.path, os.X_OK):
                program.chmod(program.stat().st_mode | stat.S_IXUSR)
        return own
    return [_python_for(folder) if runtime.type == "python" else _installed("node"), *own]


def _python_for(folder: Path) -> str:
    own = folder / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if own.exists():
        return str(own)
    # The packaged app has no interpreter to lend.
    is_frozen = getattr(sys, "frozen", False)
    return _installed("py" if os.name == "nt" else "python3") if is_frozen else sys.executable


def _installed(program: str) -> str:
    if found := shutil.which(program):
        return found
    raise NagoriError(_("It needs {program}, which is not installed.").format(program=program))


class Run:
    def __init__(self, folder: Path, manifest: Manifest, log: Log) -> None:
        self.token = secrets.token_urlsafe(32)
        self._folder, self._manifest, self._log = folder, manifest, log
        self._silence = -FIRST_SECONDS

    def hear(self) -> None:
        self._silence = 0

    async def keep(self, address: str) -> None:
        """Raises with the reason when the program ends or hangs. It has gone by then."""
        starting = asyncio.ensure_future(asyncio.to_thread(self._start, address))
        try:
            raise NagoriError(await self._watch(await asyncio.shield(starting)))
        finally:
            await to_the_end(self._end(starting))

    async def _watch(self, family: Family) -> str:
        patience = self._manifest.heartbeat
        # Glances are counted rather than the clock read, so that a computer's sleep is no hang.
        while (code := family.process.poll()) is None and self._silence <= patience:
            await asyncio.sleep(GLANCE_SECONDS)
            self._silence += GLANCE_SECONDS
        if code is None:
            return silent_for(patience)
        return _("It ended by itself, with code {code}.").format(code=code)

    async def _end(self, starting: "asyncio.Future[Family]") -> None:
        with suppress(NagoriError):
            await asyncio.to_thread((await starting).end)

    def _start(self, address: str) -> Family:
        command, variables = command_for(self._folder, self._manifest), self._environment(address)
        hidden = [self.token, *(variables.get(name, "") for name in self._manifest.env)]
        self._log.mask = lambda line: _masked(line, hidden)
        try:
            family = Family(command, self._folder, variables, subprocess.STDOUT)
        except (OSError, ValueError) as error:
            message = _("The command could not be started: {cause}")
            raise NagoriError(message.format(cause=error)) from None
        output = BufferedReader(cast(FileIO, family.process.stdout))
        threading.Thread(target=self._log.follow, args=(output,), daemon=True).start()
        return family

    def _environment(self, address: str) -> dict[str, str]:
        with writing(data := self._folder / DATA):
            data.mkdir(exist_ok=True)
        allowed = (*BASICS, *self._manifest.env)
        return {name: os.environ[name] for name in allowed if name in os.environ} | {
            "NAGORI_PLUGIN_URL": address,
            "NAGORI_PLUGIN_TOKEN": self.token,
            "NAGORI_PLUGIN_DATA": str(data),
            "PYTHONUNBUFFERED": "1",
            "PYTHONUTF8": "1",
        }


def _masked(line: str, hidden: Sequence[str]) -> str:
    for secret in hidden:
        line = line.replace(secret, "…") if len(secret) >= SHORTEST_SECRET else line
    return line
