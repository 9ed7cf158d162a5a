"""Finding plugins, and the record of which the owner has approved. Nothing here runs one."""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib import metadata
from pathlib import Path

from msgspec import Struct

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.plugins import ENTRY_POINTS, Found, Manifest
from nagori.store.files import (
    FORMAT,
    Version,
    move,
    read_json,
    readable_json,
    reading,
    refuse_newer,
    remove_file,
    replace_file,
    replacing,
    writing,
)
from nagori.store.home import Home

MANIFEST, DATA = "plugin.json", "data"
MOST_FILES, MOST_BYTES = 20_000, 1_000_000_000

_REBUILT = {"node_modules", ".venv", "__pycache__", ".git"}
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}
"""A file manager leaves these in a folder that is merely looked at."""


class Permit(Struct, frozen=True, omit_defaults=True):
    digest: str
    off: bool = False


class _Permits(Struct):
    format: int = FORMAT
    approved: dict[str, Permit] = {}


def read_permits(home: Home) -> dict[str, Permit]:
    if not (path := home.plugin_permits).exists():
        return {}
    refuse_newer(path, read_json(path, Version).format)
    return read_json(path, _Permits).approved


def write_permits(home: Home, permits: dict[str, Permit]) -> None:
    replace_file(home.plugin_permits, readable_json(_Permits(approved=permits)))


def find_plugins(home: Home) -> dict[str, Found]:
    """By id. One that cannot be read is listed with its fault."""
    with reading(home.plugins):
        folders = sorted(it for it in home.plugins.glob("[!.]*") if it.is_dir())
    # A loaded package's folder is on the path too, and it is found below, with its folder.
    places = [it for it in sys.path if Path(it).parent != home.plugins]
    found = {it.id: it for it in _packages_in(places) if not it.fault}
    for folder in folders:
        try:
            plugin = read_plugin(folder)
            if plugin.id in found:
                raise NagoriError(_("Another plugin has the id {id}.").format(id=plugin.id))
        except NagoriError as error:
            plugin = Found(id=f"/{folder.name}", name=folder.name, folder=folder, fault=str(error))
        found[plugin.id] = plugin
    return found


def read_plugin(folder: Path) -> Found:
    with reading(folder):
        is_program = (folder / MANIFEST).exists()
        plugin = _program(folder) if is_program else _package(folder)
        if plugin is None:
            message = _(
                "{folder} holds neither a plugin.json nor an installed package of features."
            )
            raise NagoriError(message.format(folder=folder))
        if plugin.fault:
            raise NagoriError(plugin.fault)
        return replace(plugin, folder=folder, digest=_digest_of(folder))


def _program(folder: Path) -> Found:
    manifest = read_json(folder / MANIFEST, Manifest, lambda: _("Mend it in an editor."))
    if (folder / manifest.runtime.path).resolve() not in map(Path.resolve, _files_of(folder)):
        message = _("Its entry, {entry}, is not one of the files in its folder.")
        raise NagoriError(message.format(entry=manifest.runtime.entry))
    return Found(
        id=manifest.id,
        name=manifest.name,
        version=manifest.version,
        description=manifest.description,
        manifest=manifest,
    )


def _package(folder: Path) -> Found | None:
    """What it depends on lies beside it, and may be damaged with no harm."""
    return min(_packages_in([str(folder)]), key=lambda it: bool(it.fault), default=None)


def _packages_in(places: Iterable[str]) -> Iterator[Found]:
    for package in metadata.distributions(path=list(places)):
        try:
            if found := _features_in(package):
                yield found
        except (OSError, ValueError, TypeError, KeyError) as error:
            fault = _("It could not be loaded: {cause}").format(cause=f".dist-info: {error!r}")
            yield Found(id="", name="", fault=fault)


def _features_in(package: metadata.Distribution) -> Found | None:
    if not (entries := tuple(it.value for it in package.entry_points.select(group=ENTRY_POINTS))):
        return None
    if not package.name:
        raise KeyError("Name")
    # RECORD has the hash of every file that was installed.
    contents = repr((package.version, entries, package.read_text("RECORD")))
    return Found(
        id=f"package:{package.name}",
        name=package.name,
        version=package.version or "",
        description=next(iter(package.metadata.get_all("Summary") or ()), ""),
        entries=entries,
        digest=hashlib.sha256(contents.encode()).hexdigest(),
    )


def _files_of(folder: Path) -> list[Path]:
    """Its code: not what it stores, nor what an installer can make again."""
    files: list[Path] = []
    size = 0
    for place, folders, names in os.walk(folder):
        left_out = _REBUILT | ({DATA} if Path(place) == folder else set())
        folders[:] = [name for name in folders if name not in left_out]
        paths = (Path(place, name) for name in names if name not in _LITTER)
        files += (here := [it for it in paths if it.is_file()])
        size += sum(it.stat().st_size for it in here)
        if len(files) > MOST_FILES or size > MOST_BYTES:
            message = _("{folder} is too large for a plugin: over 20,000 files, or 1 GB.")
            raise NagoriError(message.format(folder=folder))
    return sorted(files)


def _digest_of(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in _files_of(folder):
        with path.open("rb") as file:
            name = os.fsencode(path.relative_to(folder).as_posix())
            digest.update(name + b"\0" + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def copy_plugin(home: Home, source: Path) -> str:
    """Copy a folder into `plugins`, whole or not at all, and return the plugin's id."""
    plugin = read_plugin(source)
    target = home.plugins / plugin.id.rpartition(":")[2]
    if target.exists() or plugin.id in find_plugins(home):
        raise NagoriError(_("{name} is here already.").format(name=plugin.name))
    draft, litter = home.plugins / ".adding", shutil.ignore_patterns("__pycache__", ".git")
    remove_file(draft)
    with writing(draft):
        shutil.copytree(source, draft, symlinks=True, ignore=litter, copy_function=_copy_synced)
    move(draft, target)
    return plugin.id


def _copy_synced(source: str, target: str) -> None:
    with Path(source).open("rb") as original, replacing(Path(target)) as copy:
        shutil.copyfileobj(original, copy)
    shutil.copymode(source, target)
