"""Telling a brain or Claude Code's memory from other files, and reading no more of it than that."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from nagori.domain.i18n import _
from nagori.domain.progress import Report
from nagori.formats.brain.folder import (
    AGENT,
    INDEX,
    LISTING,
    OLD_NOTES,
    OWNER,
    TABLES,
    read_folder,
    read_one,
)

_PAGES = ("claude.md", "claude.local.md", "memory.md")
_READ = ("memory/", "soul/", "handoff/")
_NEVER = ("env", "vault", "log")
_HEAD_BYTES = 8192
_TYPED = re.compile(
    r"""---\s*\n(?:(?!---).*\n)*? *type: *["']?(?:user|feedback|project|reference)\b""", re.I
)


@dataclass(frozen=True)
class Source:
    path: Path
    shape: Literal["brain", "memories", "project", "file"]

    def read(self, report: Report) -> dict[str, bytes]:
        if self.shape == "file":
            return {self.path.name: read_one(self.path.parent, self.path.name)}
        return read_folder(self.path, report, self._is_read)

    def _is_read(self, path: str) -> bool:
        if self.shape == "project":
            return path.lower() in _PAGES
        if self.shape == "memories":
            return path.lower().endswith(".md")
        if path.endswith("/"):
            return path.startswith(_READ) or path in ("rules/", ".ilang/")
        return path in (TABLES, *OLD_NOTES) or (
            path.startswith(_READ) and path.lower().endswith(".md")
        )

    def is_notes(self, path: str) -> bool:
        """Whether it holds many memories."""
        if self.shape == "brain":
            is_other_soul = path.startswith("soul/") and path not in (OWNER, AGENT)
            return path in OLD_NOTES or is_other_soul
        return path.lower() in _PAGES

    def is_memory(self, path: str) -> bool:
        is_within = self.shape != "brain" or (path.startswith("memory/") and path != LISTING)
        return is_within and not self.is_notes(path)

    def left_out(self) -> Iterator[str]:
        held = (it for it in _NEVER if self.shape == "brain" and (self.path / it).is_dir())
        return (_("{folder}/, which holds no memories").format(folder=it) for it in held)


def find_source(path: Path) -> Source | None:
    """This blocks."""
    if not path.is_dir():
        is_ours = path.name.lower() in _PAGES or _TYPED.match(_head(path))
        return Source(path, "file") if is_ours and path.is_file() else None
    marks = (OWNER, AGENT, *OLD_NOTES)
    if "okf_version" in _head(path / INDEX) or any((path / it).is_file() for it in marks):
        return Source(path, "brain")
    for folder in (path, path / "memory"):
        pages = sorted(folder.glob("*.[mM][dD]"))
        if any(it.name.lower() == "memory.md" or _TYPED.match(_head(it)) for it in pages):
            return Source(folder, "memories")
    is_project = any(it.name.lower() in _PAGES for it in path.glob("*.[mM][dD]"))
    return Source(path, "project") if is_project else None


def _head(path: Path) -> str:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                head = file.read(_HEAD_BYTES)
            return head.decode(json.detect_encoding(head), "replace").replace("\r", "\n")
    return ""
