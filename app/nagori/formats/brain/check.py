"""Whether a folder is a sound brain, by the rules of Mem-Forever's `check`."""

import json
import re
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.progress import Progress, Report, unreported
from nagori.domain.shortening import first_few
from nagori.formats.brain import frontmatter, secrets
from nagori.formats.brain.folder import (
    CARD,
    GUIDE,
    INDEX,
    LISTING,
    LOG,
    Files,
    read_folder,
    text_of,
)
from nagori.formats.faults import FileFault, shown

LONGEST_GUIDE = 2000

_FOLDERS = ("soul/", "memory/", "handoff/")
_NO_TEXT = (
    b"age-encryption.org/",
    b"\x89PNG",
    b"\xff\xd8\xff",
    b"GIF8",
    b"%PDF",
    b"PK\3\4",
    b"\x1f\x8b",
)


class Finding(NamedTuple):
    path: str
    message: str
    line: int = 0
    is_error: bool = True

    def __str__(self) -> str:
        return f"{shown(self.path)}{f':{self.line}' * bool(self.line)}: {self.message}"


def check_folder(root: Path, report: Report = unreported) -> list[Finding]:
    if not root.is_dir():
        raise NagoriError(_("{folder} is not a folder.").format(folder=root))
    files = read_folder(root, report)
    missing = [it for it in _FOLDERS if not (root / it).is_dir()]
    return [
        *_of_index(files),
        *_of_log(files),
        *_of_guides(files),
        *(Finding(it, _("It is missing."), is_error=False) for it in missing),
        *(it for path in files if _needs_type(path) for it in _of_page(path, files[path])),
        *secrets_in(list(files.items()), report, is_listed_only=True),
    ]


def told(findings: list[Finding]) -> str:
    errors = sum(finding.is_error for finding in findings)
    message = _("Errors: {errors}. Warnings: {warnings}.")
    return message.format(errors=errors, warnings=len(findings) - errors)


def secrets_in(
    files: list[tuple[str, bytes]], report: Report = unreported, *, is_listed_only: bool = False
) -> Iterator[Finding]:
    """A file is told by its content, so no name and no stray byte hides its text."""
    for done, (path, data) in enumerate(files):
        if done % 200 == 0:
            report(Progress(_("Looking for secrets"), done, len(files)))
        text = (
            "" if data.startswith(_NO_TEXT) else data.decode(json.detect_encoding(data), "replace")
        )
        for hit in secrets.scan(text, is_listed_only=is_listed_only):
            message = _("It looks like a secret ({kind}).").format(kind=hit.kind)
            yield Finding(secrets.redacted(path), message, hit.line)


def refuse_secrets(findings: Iterable[Finding], advice: str) -> None:
    if found := [str(it) for it in findings]:
        raise NagoriError("\n".join([advice, *first_few(found, 20)]))


def _needs_type(path: str) -> bool:
    return path.startswith(_FOLDERS) and path.endswith(".md") and path != LISTING


def _page(data: bytes) -> frontmatter.Page:
    try:
        return frontmatter.read(data.decode())
    except UnicodeError:
        raise FileFault(_("It is not UTF-8 text.")) from None


def _of_index(files: Files) -> Iterator[Finding]:
    try:
        if INDEX not in files:
            yield Finding(INDEX, _("It is missing."))
        elif not _page(files[INDEX]).text("okf_version"):
            yield Finding(INDEX, _("Its frontmatter has no “{key}”.").format(key="okf_version"))
    except FileFault as fault:
        yield Finding(INDEX, str(fault))


def day_in(heading: str) -> date | None:
    try:
        return date.fromisoformat(heading) if re.fullmatch(r"\d{4}-\d\d-\d\d", heading) else None
    except ValueError:
        return None


def _of_log(files: Files) -> Iterator[Finding]:
    try:
        lines, above = text_of(files[LOG]).split("\n"), date.max
    except (KeyError, UnicodeError):
        yield Finding(LOG, _("It is not UTF-8 text.") if LOG in files else _("It is missing."))
        return
    for number, line in enumerate(lines, 1):
        if not line.startswith("## "):
            continue
        if not (day := day_in(line[3:].strip())):
            yield Finding(LOG, _("The heading is not a date such as 2026-03-01."), number)
        elif day > above:
            yield Finding(LOG, _("The newest date must come first."), number)
        above = day or above


def _of_guides(files: Files) -> Iterator[Finding]:
    for path in (GUIDE, CARD):
        if path not in files:
            yield Finding(path, _("It is missing."), is_error=False)
        elif len(files[path]) > LONGEST_GUIDE:
            yield Finding(path, _("It is over 2,000 bytes."), is_error=False)


def _of_page(path: str, data: bytes) -> Iterator[Finding]:
    lacking = _("Its frontmatter has no “{key}”.")
    try:
        page = _page(data)
    except FileFault as fault:
        yield Finding(path, str(fault))
        return
    if not page.fields.get("type"):
        yield Finding(path, lacking.format(key="type"))
    if "generated" in page.fields and not page.text("generated", "by"):
        yield Finding(path, lacking.format(key="generated.by"), is_error=False)
