"""The child process that hears: does jobs in turn, and never outlives the app."""

import os
import threading
from queue import SimpleQueue
from typing import BinaryIO, NoReturn

import msgspec

from nagori.domain.i18n import N_
from nagori.providers.builtin.jobs import Advance, Done, JobError
from nagori.providers.builtin.worker import paced, take_pipes
from nagori.senses.hearing.jobs import Job, Recognise, Transcribe


def main() -> NoReturn:
    os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_OFFLINE"] = "1"
    orders, send = take_pipes()
    waiting: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_read_until_parent_ends, args=(orders, waiting), daemon=True).start()

    while True:
        try:
            result = _do(msgspec.json.decode(waiting.get(), type=Job), paced(send))
            send(Done(result=msgspec.Raw(msgspec.json.encode(result))))
        except JobError as error:
            send(error.reply)
        except Exception as error:
            message = N_("{name} failed while listening: {cause}")
            send(JobError(message, cause=f"{type(error).__name__}: {error}").reply)


def _do(job: Job, advance: Advance) -> object:
    from nagori.senses.hearing.recogniser import recogniser_for
    from nagori.senses.hearing.recording import transcribe
    from nagori.senses.hearing.sound import from_pcm

    if isinstance(job, Transcribe):
        return transcribe(job, advance)
    recogniser = recogniser_for(job.ears, advance)
    return recogniser.phrase(from_pcm(job.pcm)) if isinstance(job, Recognise) else None


def _read_until_parent_ends(orders: BinaryIO, waiting: SimpleQueue[bytes]) -> NoReturn:
    try:
        for line in orders:
            waiting.put(line)
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
