"""From a catalogue entry to a whole model on disk, inside the worker."""

import errno
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from nagori.domain.i18n import N_
from nagori.providers.builtin.catalogue import (
    Entry,
    hub_address,
    is_ready,
    model_file,
    models_folder,
)
from nagori.providers.builtin.download import Count, download, hub_client, size_on_disk, verify
from nagori.providers.builtin.jobs import Advance, Advanced, Fetch, JobError

_CONVERTED_SHARE = 0.54
"""Q8_0 keeps 8.5 bits of each 16-bit weight."""


def fetch(job: Fetch, advance: Advance) -> None:
    folder = models_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with turn_at(folder / f"{job.entry.id}.lock", advance):
            if not is_ready(job.entry):
                _build(job, folder / f"{job.entry.id}.partial", advance)
    except OSError as error:
        if error.errno == errno.ENOSPC:
            message = N_(
                "The disk that holds {folder} is full. Free some space and try again; the "
                "download of {name} will continue where it stopped."
            )
        else:
            message = N_("{name} could not be saved in {folder}: {cause}")
        raise JobError(message, folder=str(folder), cause=error.strerror or str(error)) from error


@contextmanager
def turn_at(path: Path, advance: Advance) -> Iterator[None]:
    """Wait until no other process works on this entry. The lock dies with its holder."""
    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        advance(Advanced(N_("Waiting for another Nagori to download {name}")))
        lock.acquire(poll_interval=0.25)
    try:
        yield
    finally:
        lock.release()


def _build(job: Fetch, partial: Path, advance: Advance) -> None:
    entry = job.entry
    partial.mkdir(exist_ok=True)
    converted = partial / "converted"
    converted.unlink(missing_ok=True)
    _check_space(entry, partial)
    _download_files(job, partial, advance)
    model_file(entry).parent.mkdir(exist_ok=True)
    if entry.needs_converting:
        label = N_("Converting {name}")
        _convert(entry, converted, lambda done, total: advance(Advanced(label, done, total)))
    whole = converted if entry.needs_converting else partial / entry.files[0].name
    with whole.open("ab") as stream:
        os.fsync(stream.fileno())
    whole.replace(model_file(entry))
    shutil.rmtree(partial, ignore_errors=True)


def _convert(entry: Entry, target: Path, count: Callable[[int, int], None]) -> None:
    if entry.hears:
        from nagori.providers.builtin.whisper import convert_into

        convert_into(model_file(entry).parent, target.parent, count).replace(target)
        return
    if entry.encodes:
        from nagori.providers.builtin.bert import convert

        shutil.copy(target.with_name("tokenizer.json"), model_file(entry).parent)
    else:
        from nagori.providers.builtin.convert import convert
    convert(target.parent, target, count)


def _check_space(entry: Entry, partial: Path) -> None:
    needed = entry.size - sum(size_on_disk(partial / file.name) for file in entry.files)
    if entry.needs_converting:
        needed += int(entry.size * _CONVERTED_SHARE)
    free = shutil.disk_usage(partial).free
    if needed > free:
        raise JobError(
            N_("{name} needs {needed} GB, but the disk that holds {folder} has {free} GB free."),
            needed=f"{needed / 1e9:.2f}",
            free=f"{free / 1e9:.2f}",
            folder=str(partial.parent),
        )


def _download_files(job: Fetch, partial: Path, advance: Advance) -> None:
    entry = job.entry
    hub = hub_address()

    def counter(label: str, index: int) -> Count:
        before = sum(file.size for file in entry.files[:index])
        return lambda done: advance(Advanced(label, before + done, entry.size, "bytes"))

    with hub_client(job.proxy) as client:
        for index, file in enumerate(entry.files):
            count = counter(N_("Downloading {name}"), index)
            count(size_on_disk(partial / file.name))
            url = f"{hub}/{entry.repository}/resolve/{entry.revision}/{file.name}"
            download(client, url, file, partial / file.name, count)
    for index, file in enumerate(entry.files):
        verify(file, partial / file.name, counter(N_("Checking {name}"), index))
