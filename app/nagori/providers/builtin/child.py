"""The app's end of a worker process.

Its pipes are read in threads, since asyncio's subprocesses are reported to crash qasync on Windows.
"""

import asyncio
import re
import signal
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress

import msgspec

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.progress import Progress, Report
from nagori.providers.builtin import worker
from nagori.providers.builtin.jobs import FROZEN_FLAG, Advanced, Done, Failed, Job, Reply

_LLAMA_ERROR = re.compile(r"^[\d.]+ E (.+)|(GGML_ASSERT.+)")
_ILLEGAL_INSTRUCTION = (-signal.SIGILL, 0xC000001D)


class RefusedError(NagoriError):
    """The hub will not give this model, though it may give another."""


class Child:
    """A worker that does one job on the model called `name`."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._process: subprocess.Popen[bytes] | None = None
        self._log: deque[str] = deque(maxlen=200)
        self._log_reader = threading.Thread(target=self._read_log, daemon=True)
        # `end` may come while another thread is still launching.
        self._guard = threading.Lock()
        self._ended = False

    @property
    def alive(self) -> bool:
        return self._process is not None and self._process.poll() is None

    async def run(self, job: Job, report: Report) -> Done:
        """Wait for the job's result. The worker is ended on any failure or cancellation."""
        try:
            await asyncio.to_thread(self._launch, job)
            while isinstance(reply := await asyncio.to_thread(self._receive), Advanced):
                label = _(reply.label).format(name=self._name)
                report(Progress(label, reply.done, reply.total, reply.unit))
            if isinstance(reply, Failed):
                message = _(reply.template).format(name=self._name, **reply.values)
                raise RefusedError(message) if reply.refused else NagoriError(message)
        except BaseException:
            await self.end()
            raise
        return reply

    async def end(self) -> None:
        await asyncio.shield(asyncio.to_thread(self._kill))

    def _launch(self, job: Job) -> None:
        with self._guard:
            if self._ended:
                return
            try:
                self._process = process = _spawn()
            except OSError as error:
                message = _("The built-in model could not be started: {cause}")
                raise NagoriError(message.format(cause=error)) from error
            self._log_reader.start()
            assert process.stdin
            # If it has died already, `_receive` says why.
            with suppress(OSError):
                process.stdin.write(msgspec.json.encode(job) + b"\n")
                process.stdin.flush()

    def _receive(self) -> Reply:
        assert self._process and self._process.stdout
        line = self._process.stdout.readline()
        if not line.endswith(b"\n"):
            code = self._process.wait()
            self._log_reader.join()
            raise NagoriError(self._explain_exit(code))
        reply: Reply = msgspec.json.decode(line, type=Reply)
        return reply

    def _read_log(self) -> None:
        assert self._process and self._process.stderr
        for line in self._process.stderr:
            if text := line.decode(errors="replace").strip():
                self._log.append(text)

    def _kill(self) -> None:
        with self._guard:
            self._ended = True
            if self._process is not None:
                # Leaving the block closes the pipes and reaps the process.
                with self._process as process:
                    process.kill()
                    # On Windows that ends a venv's stub, so tell the interpreter behind it too.
                    assert process.stdin
                    with suppress(OSError):
                        process.stdin.close()
                    self._log_reader.join()

    def _explain_exit(self, code: int) -> str:
        if code in _ILLEGAL_INSTRUCTION:
            return _("This computer's processor is too old to run the built-in model.")
        # llama.cpp's first error is the reason; the rest is the failure travelling upwards.
        reason = next(filter(None, map(_LLAMA_ERROR.search, self._log)), None)
        if reason:
            cause = reason[1] or reason[2]
        elif code < 0:
            cause = signal.strsignal(-code) or str(code)
        else:
            cause = self._log[-1] if self._log else hex(code)
        return _(
            "{name} could not be loaded ({cause}). The file may be damaged or unsupported, or "
            "memory may be short. Try another model or a shorter context."
        ).format(name=self._name, cause=cause)


def _spawn() -> subprocess.Popen[bytes]:
    frozen = getattr(sys, "frozen", False)
    # -P keeps a stray module in the working folder from being imported. Importing `worker` for
    # its name is also how PyInstaller learns what the worker needs.
    arguments = [FROZEN_FLAG] if frozen else ["-P", "-m", worker.__name__]
    return subprocess.Popen(
        [sys.executable, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # Either of these also keeps the terminal's Ctrl+C, which is meant for the app, away.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
