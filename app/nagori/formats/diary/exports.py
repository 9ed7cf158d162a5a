"""Finding what a data export holds, zipped or not, and reading it a piece at a time."""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Literal

from nagori.domain.i18n import _
from nagori.formats.diary.notes import is_note
from nagori.formats.faults import MEGABYTE, FileFault, check_size, naming, shown
from nagori.formats.loose import MAX_DOCUMENT_BYTES

MAX_EXPORT_BYTES = 8192 * MEGABYTE
HEAD_BYTES = 256 * 1024
MOST_LOOKED_AT = 2000

Shape = Literal["conversations", "day one", "text"]

_CONVERSATIONS = re.compile(
    r'\s*(?:\[\s*|\{\s*"conversations"\s*:\s*\[\s*)?\{(?=.*?'
    r'(?<!\\)"(?:mapping"\s*:\s*\{.{0,500}?"(?:parent|children|message)"\s*:'
    r'|chat_messages"\s*:\s*\[))',
    re.DOTALL,
)
_OPENING = re.compile(r'\s*(?:\[|\{\s*"conversations"\s*:\s*\[)')
_DAY_ONE = re.compile(r'\s*\{(?=.*?"entries"\s*:\s*\[)(?=.*?"creationDate"\s*:)', re.DOTALL)
_DAY_ONE_TEXT = re.compile(r"\s*\t(?:Date|日期|日付)[:：]\t")
_BETWEEN = re.compile(r"[\s,]*")
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


@dataclass(frozen=True)
class Member:
    name: str
    size: int
    open: Callable[[], IO[bytes]]
    shape: Shape


def find_export(path: Path, opened: ExitStack) -> list[Member]:
    """Empty unless it is an export of ChatGPT's, Claude's or Day One's. A zip stays `opened`."""
    with naming(path), unzipping():
        if path.is_dir():
            files = sorted(path.glob("*.[jJ][sS][oO][nN]"))[:MOST_LOOKED_AT]
            return [member for file in files for member in _loose(file)]
        if not path.is_file():
            return []
        if not zipfile.is_zipfile(path):
            return list(_loose(path))
        # Any other zip is for the other importers, to read or to refuse in their own words.
        with ExitStack() as trying, suppress(*_ZIP_FAULTS, ValueError, OSError):
            if members := list(_zipped(trying.enter_context(zipfile.ZipFile(path)), trying)):
                opened.push(trying.pop_all())
                return members
        return []


@contextmanager
def unzipping() -> Iterator[None]:
    try:
        yield
    except _ZIP_FAULTS as error:
        raise FileFault(_("The zip is damaged or locked. Download it again.")) from error


def _loose(path: Path) -> Iterator[Member]:
    def opening() -> IO[bytes]:
        return path.open("rb")

    with suppress(OSError):
        if path.is_file() and (shape := _shape_of(opening)) and shape != "text":
            yield Member(shown(path.name), path.stat().st_size, opening, shape)


def _zipped(
    archive: zipfile.ZipFile, opened: ExitStack, *, is_inner: bool = False
) -> Iterator[Member]:
    for info in sorted(archive.infolist(), key=lambda it: it.filename):
        name = PurePosixPath(info.filename.lower())
        is_talk = name.name.startswith("conversations")
        is_near = len(name.parts) <= 2 and not name.name.startswith(".")
        if name.suffix == ".zip" and is_talk and not is_inner:
            check_size(info.file_size, MAX_EXPORT_BYTES)
            inner = opened.enter_context(zipfile.ZipFile(opened.enter_context(archive.open(info))))
            yield from _zipped(inner, opened, is_inner=True)
        elif (is_talk or is_near) and (name.suffix == ".json" or is_note(name)):
            opening = partial(archive.open, info)
            if shape := _shape_of(opening):
                yield Member(PurePosixPath(info.filename).name, info.file_size, opening, shape)


def _shape_of(opening: Callable[[], IO[bytes]]) -> Shape | None:
    with opening() as file:
        head = file.read(HEAD_BYTES)
    text = head.decode(json.detect_encoding(head), "replace")
    if _CONVERSATIONS.match(text) and re.search(r'"(?:create_time|created_at)"\s*:', text):
        return "conversations"
    return "day one" if _DAY_ONE.match(text) else "text" if _DAY_ONE_TEXT.match(text) else None


def conversations_in(member: Member) -> Iterator[tuple[str, int]]:
    """The JSON of each, and how many bytes have been read. The whole is never held at once."""
    check_size(member.size, MAX_EXPORT_BYTES)
    with member.open() as file:
        encoding = json.detect_encoding(file.read(4))
    with member.open() as file, io.TextIOWrapper(file, encoding) as text:
        held = text.read(MEGABYTE)
        opening = _OPENING.match(held)
        at = opening.end() if opening else 0
        while not held.startswith("]", at := _past_commas(held, at)):
            if end := _end_of_value(held, at):
                yield held[at:end], file.tell()
                if not opening:
                    return
                at = end
                continue
            check_size(len(held) - at, MAX_DOCUMENT_BYTES)
            if not (more := text.read(max(MEGABYTE, len(held) - at))):
                raise FileFault(_("It is cut short or damaged. The chats before that came in."))
            held, at = held[at:] + more, 0


def _past_commas(text: str, at: int) -> int:
    found = _BETWEEN.match(text, at)
    return found.end() if found else at


def _end_of_value(text: str, at: int) -> int:
    """Zero if no whole value starts here."""
    try:
        return json.JSONDecoder(strict=False).raw_decode(text, at)[1]
    except (ValueError, RecursionError):
        return 0
