"""The child process: reads one job, does it, and never outlives the app."""

import os
import threading
import time
from collections.abc import Callable
from typing import BinaryIO, NoReturn

import msgspec

from nagori.domain.i18n import N_
from nagori.providers.builtin.jobs import Advance, Advanced, Done, Fetch, Job, JobError, Reply

_MOST_THREADS = 16


def main() -> NoReturn:
    orders, send = take_pipes()

    job: Job = msgspec.json.decode(orders.readline(), type=Job)
    watchdog = threading.Thread(target=_exit_with_parent, args=(orders,), daemon=True)
    watchdog.start()
    try:
        if isinstance(job, Fetch):
            from nagori.providers.builtin.fetch import fetch

            fetch(job, paced(send))
            send(Done())
        else:
            from nagori.providers.builtin.llama import serving

            with serving(job) as done:
                send(done)
                watchdog.join()
    except JobError as error:
        send(error.reply)
    except Exception as error:
        message = N_("{name} could not be prepared: {cause}")
        send(JobError(message, cause=f"{type(error).__name__}: {error}").reply)
    os._exit(0)


def take_pipes() -> tuple[BinaryIO, Callable[[Reply], None]]:
    """Move the app's pipes off the standard streams, which native code uses as it likes."""
    orders, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # On Windows, loading a DLL can hang while another thread waits on standard input.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def send(reply: Reply) -> None:
        replies.write(msgspec.json.encode(reply) + b"\n")
        replies.flush()

    return orders, send


def paced(send: Advance) -> Advance:
    """Pass on each step's first and last report, and ten a second in between."""
    label, due = "", 0.0

    def advance(step: Advanced) -> None:
        nonlocal label, due
        if step.label != label or step.done == step.total or time.monotonic() >= due:
            label, due = step.label, time.monotonic() + 0.1
            send(step)

    return advance


def threads_to_use() -> int:
    chosen = os.environ.get("NAGORI_THREADS", "")
    if chosen.isdecimal() and int(chosen) > 0:
        return int(chosen)
    # Threads wait for each other at every step, so one that shares a core slows them all.
    return min(max((os.cpu_count() or 1) // 2, 1), _MOST_THREADS)


def _exit_with_parent(orders: BinaryIO) -> NoReturn:
    # However the app ends, and on every system, its end of the pipe is closed.
    try:
        os.read(orders.fileno(), 1)
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
