"""Reading a file that the user brings, told by its content and never by its name."""

import io
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.progress import Progress, Report, unreported
from nagori.formats import png
from nagori.formats.books import BookFile, is_book, read_book
from nagori.formats.card import CardFile, is_card, read_card
from nagori.formats.card_png import read_card_png
from nagori.formats.chat_line import is_line
from nagori.formats.chat_log import MAX_LOG_BYTES, ChatFile, Numbered, is_header, read_chat_log
from nagori.formats.faults import FileFault, check_size
from nagori.formats.kinds import refuse_binary, refuse_document
from nagori.formats.loose import MAX_DOCUMENT_BYTES, parse_json
from nagori.formats.presets import PresetFile, is_preset, read_preset
from nagori.formats.regex import RegexFile, is_regex, read_regex

__all__ = ["BookFile", "CardFile", "ChatFile", "Found", "PresetFile", "RegexFile", "read_file"]

Found = CardFile | ChatFile | PresetFile | BookFile | RegexFile

_HEAD_BYTES = 1024
_LINES_PER_REPORT = 1000


def read_file(path: Path, report: Report = unreported) -> Found:
    """The card or chat in `path`. Anything else raises a `NagoriError` naming file and fault.

    `report` hears of progress, and may raise to cancel.
    """
    try:
        return _read(path, report)
    except FileFault as fault:
        cause = str(fault)
    except UnicodeError:
        cause = _("It is not UTF-8 text. If it is a card or a chat log, save it again as UTF-8.")
    except OSError as error:
        # Not the system's doing, so `report` raised it to cancel.
        if error.errno is None:
            raise
        cause = _("It cannot be opened: {cause}.").format(cause=error.strerror)
    raise NagoriError(_("Cannot import {file}. {cause}").format(file=_name(path.name), cause=cause))


def _name(name: str) -> str:
    """A file's name need not be valid Unicode, but stored and shown text must be."""
    return name.encode(errors="replace").decode()


def _read(path: Path, report: Report) -> Found:
    status = path.stat()
    if not path.is_file():
        raise FileFault(_("It is a folder or a device, not a file."))
    label = _("Reading {file}").format(file=_name(path.name))
    name = _name(path.stem).strip() or _name(path.name)

    def advance(done: int) -> None:
        report(Progress(label, done, status.st_size, "bytes"))

    advance(0)
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        file.seek(0)
        if head.startswith(png.SIGNATURE):
            check_size(status.st_size, png.MAX_PNG_BYTES)
            found: Found = read_card_png(file.read(), name)
        elif refusal := refuse_binary(path, head):
            raise FileFault(refusal)
        else:
            check_size(status.st_size, MAX_LOG_BYTES)
            saved = datetime.fromtimestamp(status.st_mtime).astimezone()
            with io.TextIOWrapper(file, json.detect_encoding(head)) as text:
                found = _read_text(text, status.st_size, name, saved, lambda: advance(file.tell()))
    advance(status.st_size)
    return found


def _read_text(
    text: io.TextIOWrapper, size: int, name: str, saved: datetime, advance: Callable[[], None]
) -> Found:
    opening = [line for _number, line in islice(_lines(text), 2)]
    text.seek(0)
    if not opening:
        raise FileFault(_("It is empty."))
    if _opens_log(opening):
        return read_chat_log(_records(text, advance), fallback_name=name, saved=saved)
    if not opening[0].lstrip().startswith(("{", "[")):
        raise FileFault(_("It is neither a character card (PNG or JSON) nor a chat log (JSONL)."))
    check_size(size, MAX_DOCUMENT_BYTES)
    document = parse_json(text.read())
    if is_card(document):
        return read_card(document, name)
    if is_preset(document):
        return read_preset(document, name)
    if is_book(document):
        return read_book(document, name)
    if is_regex(document):
        return read_regex(document, name)
    if isinstance(document, list) and any(map(is_line, document[:2])):
        return read_chat_log(enumerate(document, 1), fallback_name=name, saved=saved)
    raise FileFault(refuse_document(document))


def _opens_log(opening: list[str]) -> bool:
    """Whether these first lines are a log's. One will do, since the other may be damaged."""
    if opening[0].lstrip().startswith("["):
        return False
    for line in opening:
        with suppress(FileFault):
            record = parse_json(line)
            if is_line(record) or (is_header(record) and not is_card(record)):
                return True
    return False


def _lines(text: io.TextIOWrapper) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    for number, line in enumerate(iter(lambda: text.readline(MAX_DOCUMENT_BYTES + 1), ""), 1):
        check_size(len(line), MAX_DOCUMENT_BYTES)
        if content := line.rstrip():
            yield number, content


def _records(text: io.TextIOWrapper, advance: Callable[[], None]) -> Iterator[Numbered]:
    for count, (number, line) in enumerate(_lines(text), 1):
        if count % _LINES_PER_REPORT == 0:
            advance()
        yield number, parse_json(line, number)
