"""A report to send with a bug: one JSON file, built from an allow-list.

Nothing is copied and then cleaned. Each value is a number, a truth, a time, or a word that was
found in Nagori's own code or data, so no key, name, path or sentence can be among them.
"""

import logging
import platform
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from nagori.companion import options
from nagori.companion.doctor.examining import settings_if_readable
from nagori.companion.doctor.finding import Finding
from nagori.companion.security import options as security
from nagori.domain.audit import Sent
from nagori.domain.chat import now
from nagori.domain.logs import MODULES
from nagori.domain.model import BUILT_IN, PROTOCOLS, Source
from nagori.domain.settings import Setting
from nagori.features.files import options as files
from nagori.memory import options as memory
from nagori.memory.facts import options as facts
from nagori.memory.musing import options as musing
from nagori.providers.builtin.catalogue import catalogue
from nagori.providers.hosts import looks_local
from nagori.providers.services import service_of
from nagori.senses import speech_options as speech
from nagori.senses.hearing import options as hearing
from nagori.senses.screen import options as screen
from nagori.store.files import FORMAT, readable_json, replace_file
from nagori.store.home import Home
from nagori.store.ring import RING, Entry
from nagori.store.settings import Settings

LATEST_REQUESTS = 50

_DECLARING = (options, security, files, memory, facts, musing, speech, hearing, screen)
_PACKAGES = (
    *("nagori", "PySide6-Essentials", "qasync", "httpx", "msgspec", "mcp", "dulwich", "keyring"),
    *("xllamacpp", "faster-whisper", "onnxruntime", "quickjs-ng", "live2d-py"),
)
_COUNTED = {
    "characters": "characters/*/card.json",
    "chats": "characters/*/chats/*.jsonl",
    "ledgers": "characters/*/memory/ledger/*.jsonl",
    "world_books": "worldbooks/*.json",
    "presets": "presets/*.json",
    "regex_sets": "regex/*.json",
}


def pack_report(
    path: Path,
    home: Home,
    findings: Sequence[Finding],
    sent: Sequence[Sent],
    more_settings: Iterable[Setting[Any]] = (),
) -> None:
    """`sent` has the newest first. This blocks."""
    settings = settings_if_readable(home) or Settings()
    report = {
        "format": FORMAT,
        "made": now(),
        "system": _system(),
        "versions": _versions(),
        "checks": [{"area": it.area, "state": it.state, "code": it.code} for it in findings],
        "settings": _changed(settings, more_settings),
        "sources": [_source(it, settings) for it in settings.sources],
        "files": {name: _weighed(home.root, pattern) for name, pattern in _COUNTED.items()},
        "requests": [
            {"at": it.at, "purpose": it.purpose, "size": it.size, "pictures": it.pictures}
            for it in sent[:LATEST_REQUESTS][::-1]
        ],
        "log": list(map(_logged, RING.entries)),
    }
    replace_file(path, readable_json(report))


def _numbers(version: str) -> str:
    """Whoever builds a kernel or a package can put a name after these."""
    return re.split(r"[^\d.]", version)[0]


def _system() -> dict[str, object]:
    release = platform.version() if sys.platform == "win32" else platform.release()
    return {
        "platform": sys.platform,
        "release": _numbers(release),
        "machine": platform.machine(),
        "python": platform.python_version(),
        "frozen": bool(getattr(sys, "frozen", False)),
    }


def _versions() -> dict[str, str]:
    versions = {}
    for package in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[package] = _numbers(metadata.version(package))
    return versions


def _changed(settings: Settings, more: Iterable[Setting[Any]]) -> dict[str, object]:
    """Switches, numbers and fixed choices. A setting that takes free text is left out."""
    declared = [it for module in _DECLARING for it in vars(module).values()]
    declared += [*options.WORLD_SETTINGS, *(it.switch for it in MODULES), *more]
    return {
        it.key: settings.values[it.key]
        for it in declared
        if isinstance(it, Setting) and (it.choices or not isinstance(it.default, str))
        if it.accepts(settings.values.get(it.key))
    }


def _source(source: Source, settings: Settings) -> dict[str, object]:
    """Not the model's name: a fine-tuned one has its owner's in it, and a file has a path."""
    uses = {"replies": options.SOURCE, "memory": options.MEMORY_SOURCE}
    return {
        "protocol": source.protocol if source.protocol in (*PROTOCOLS, BUILT_IN) else None,
        "service": service_of(source).id,
        "built_in_model": next((it.id for it in catalogue() if it.id == source.model), None),
        "context": source.context,
        "is_local": looks_local(source.url),
        "has_own_proxy": bool(source.proxy),
        "key_from_variable": bool(source.key_env),
        "used_for": [use for use, setting in uses.items() if settings.get(setting) == source.name],
    }


def _weighed(root: Path, pattern: str) -> dict[str, int]:
    sizes = []
    for path in root.glob(pattern):
        with suppress(OSError):
            sizes.append(path.stat().st_size)
    return {"count": len(sizes), "bytes": sum(sizes), "largest": max(sizes, default=0)}


def _logged(entry: Entry) -> dict[str, object]:
    outline, level = entry.outline, logging.getLevelName(entry.level)
    told = {"at": entry.at, "level": level, "module": entry.module, "place": outline.place}
    return told | {name: it for name in ("text", "failures") if (it := getattr(outline, name))}
