"""The data folder, the models on disk, and git. All of this blocks."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from nagori.companion.doctor.finding import Area, Finding
from nagori.companion.doctor.logs import check_logs
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import N_, _
from nagori.domain.model import BUILT_IN
from nagori.providers.builtin import catalogue
from nagori.providers.builtin.runner import own_gguf
from nagori.senses.hearing.options import SPEECH_MODEL
from nagori.store.characters import read_characters
from nagori.store.files import NewerError, refuse_newer
from nagori.store.home import Home
from nagori.store.keys import advice_on_keys, key_names
from nagori.store.mcp import read_entries
from nagori.store.settings import Settings, format_of, read_settings, settings_path
from nagori.workspace.repository import git_program

LITTLE_ROOM = 500_000_000

_RUNTIMES = {
    "xllamacpp": N_("The built-in model"),
    "faster_whisper": N_("Dictation"),
    "onnxruntime": N_("Recall by meaning"),
}


def check_home(home: Home) -> Iterator[Finding]:
    yield (room := _room("data", home.root, "NAGORI_HOME"))
    if (logs := _room("data", home.root / "logs", "NAGORI_HOME")).state == "fault" != room.state:
        yield logs
    try:
        refuse_newer(settings_path(home), format_of(home))
    except NewerError as error:
        yield _unreadable(error)
        return
    yield from map(_unreadable, read_characters(home)[1])
    for read in (lambda: read_settings(home), lambda: read_entries(home.mcp_servers)):
        try:
            read()
        except NagoriError as error:
            yield _unreadable(error)
    try:
        key_names(home)
    except NagoriError as error:
        text = str(error).removesuffix(f" {advice_on_keys()}")
        yield Finding("data", "fault", "unreadable-keys", text, advice_on_keys())
    yield from check_logs(home)


def _unreadable(fault: NagoriError) -> Finding:
    if isinstance(fault, NewerError):
        mend = _("Install the newer version again. Leave the data folder as it is.")
        return Finding("data", "fault", "newer", str(fault), mend)
    mend = _("Correct the file, restore a backup, or move the file out of the data folder.")
    return Finding("data", "fault", "unreadable", str(fault), mend)


def _room(area: Area, folder: Path, variable: str) -> Finding:
    """A folder that is not made yet is judged by the one that will hold it."""
    there = next(it for it in (folder, *folder.parents) if os.path.lexists(it))
    try:
        with tempfile.TemporaryFile(dir=there, buffering=0) as file:
            file.write(b"Nagori")
        free = shutil.disk_usage(there).free
    except OSError as error:
        text = _("Nothing can be saved in {folder}: {cause}.")
        mend = _("Check the free space and the folder's rights, or name another in {variable}.")
        text = text.format(folder=folder, cause=error.strerror)
        return Finding(area, "fault", "unwritable", text, mend.format(variable=variable))
    text = _("{folder} has {free} GB free.").format(folder=folder, free=f"{free / 1e9:,.1f}")
    if free < LITTLE_ROOM:
        return Finding(area, "warning", "little-room", text, _("Free some space on that disk."))
    return Finding(area, "ok", "room", text)


def check_models(settings: Settings) -> Iterator[Finding]:
    yield _room("models", catalogue.models_folder(), "NAGORI_MODELS")
    for package, use in _RUNTIMES.items():
        if not find_spec(package):
            text = _("{use} needs {package}, which is not installed.")
            mend = _("Install Nagori again. Intel Macs and Windows on ARM may have to go without.")
            text = text.format(use=_(use), package=package)
            yield Finding("models", "warning", f"no-{package}", text, mend)
    kinds = (catalogue.encoders().values(), catalogue.hearing_models().values())
    for entry in filter(catalogue.is_ready, (*catalogue.catalogue(), *kinds[0], *kinds[1])):
        yield _downloaded(entry)
    for source in settings.sources:
        if source.protocol == BUILT_IN:
            yield from _built_in(source.model)
    chosen = settings.get(SPEECH_MODEL)
    if chosen not in catalogue.hearing_models() and not Path(chosen).is_dir():
        text = _("The speech model's folder {folder} is missing.").format(folder=chosen)
        yield Finding("models", "fault", "no-folder", text, _("Choose another in “Dictation…”."))


def _downloaded(entry: catalogue.Entry) -> Finding:
    """Hashing gigabytes would take too long. A file that was cut short is told by its size."""
    path = catalogue.model_file(entry)
    size = path.stat().st_size
    # Converting to 8 bits leaves a quarter of a model at the least.
    if size > entry.size / 8 if entry.needs_converting else size == entry.files[0].size:
        return Finding(
            "models", "ok", "downloaded", _("{name} is downloaded.").format(name=entry.name)
        )
    text = _("The file of {name} is damaged.").format(name=entry.name)
    mend = _("Delete {file}. It is downloaded again when it is needed.").format(file=path)
    return Finding("models", "fault", "damaged", text, mend)


def _built_in(model: str) -> Iterator[Finding]:
    if entries := [it for it in catalogue.catalogue() if model in ("", it.id)]:
        if not any(map(catalogue.is_ready, entries)):
            text = _("{name} is not downloaded yet.").format(name=entries[0].name)
            mend = _("Send a message while you are online, and it is fetched ({size} GB).")
            mend = mend.format(size=f"{entries[0].size / 1e9:.1f}")
            yield Finding("models", "warning", "not-downloaded", text, mend)
        return
    try:
        name = own_gguf(model).name
    except NagoriError as error:
        yield Finding("models", "fault", "no-gguf", str(error), _("Choose another in “Sources…”."))
    else:
        yield Finding("models", "ok", "own-gguf", _("{name} is a model file.").format(name=name))


def check_git() -> Iterator[Finding]:
    if version := _git_version():
        yield Finding("git", "ok", "git", version)
    else:
        text = _("Git was not found, or does not run. Only a project's git tools need it.")
        mend = {
            "win32": _("Install it from git-scm.com, then restart Nagori."),
            "darwin": _("Run “xcode-select --install” in a terminal."),
        }.get(sys.platform, _("Install the package git, then restart Nagori."))
        yield Finding("git", "warning", "no-git", text, mend)


def _git_version() -> str:
    if not (program := git_program()):
        return ""
    try:
        flags = getattr(subprocess, "CREATE_NO_WINDOW", 0)
        ran = subprocess.run(
            [program, "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=10,
            check=True,
            creationflags=flags,
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return ran.stdout.decode(errors="replace").strip()
