"""A project's files as text, and back to bytes with their encoding and line endings kept."""

import json
import os
import re
import shutil
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nagori.domain.chat import new_id
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.store.files import patiently, reading, sync_folder, writing
from nagori.workspace.diffs import differences, lines_of

LARGEST_FILE = 8_000_000

_LINE_END = re.compile(r"\r\n?|\n")


class UndecodableError(NagoriError):
    """The file may well be text, in an encoding that someone has to name."""


@dataclass(frozen=True)
class TextFile:
    """With no arguments, a file that is yet to be written."""

    written: str = ""
    """With its own line endings."""
    encoding: str = "utf-8"

    @cached_property
    def text(self) -> str:
        """With `\\n` for every line ending."""
        return plain_line_ends(self.written)

    @cached_property
    def _ends(self) -> list[str]:
        return _LINE_END.findall(self.written)

    @cached_property
    def line_end(self) -> str:
        """The commonest, which new lines get."""
        return Counter(self._ends or "\n").most_common(1)[0][0]

    @cached_property
    def data(self) -> bytes:
        try:
            return self.written.encode(self.encoding)
        except UnicodeEncodeError as error:
            message = _("The file's encoding, {encoding}, cannot hold the character {character}.")
            character = ascii(error.object[error.start])
            raise NagoriError(message.format(encoding=self.encoding, character=character)) from None

    def saying(self, text: str) -> "TextFile":
        """This file with other text. In one of mixed line endings, its lines keep theirs."""
        text = plain_line_ends(text)
        if len(set(self._ends)) < 2:
            return TextFile(text.replace("\n", self.line_end), self.encoding)
        old, new = lines_of(self.text), lines_of(text)
        ends = dict.fromkeys(range(len(new)), self.line_end)
        for span in (*differences(old, new), *differences(old, new, equal=True)):
            ends.update(zip(span.new, self._ends[span.old.start : span.old.stop], strict=False))
        for at, line in enumerate(new):
            # These two would fuse into one ending.
            if line == ends[at] == "\n" and ends.get(at - 1) == "\r":
                ends[at] = "\r\n"
        lines = (line.replace("\n", ends[at]) for at, line in enumerate(new))
        return TextFile("".join(lines), self.encoding)


def plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: Path) -> bytes:
    with reading(path):
        # Reading a pipe or a device might never end.
        if path.exists() and not path.is_file():
            raise NagoriError(_("{name} is not a file.").format(name=path.name))
        if path.stat().st_size > LARGEST_FILE:
            message = _("{name} is larger than {size} MB, so it was not opened.")
            raise NagoriError(message.format(name=path.name, size=LARGEST_FILE // 1_000_000))
        return path.read_bytes()


def read_text(path: Path, encoding: str = "") -> TextFile:
    return decoded(read_bytes(path), path.name, encoding)


def decoded(data: bytes, name: str, encoding: str = "") -> TextFile:
    """Unicode, unless an encoding is named. What would not be saved back the same is refused."""
    codec = encoding or json.detect_encoding(data)
    if b"\0" in data and not (encoding.startswith("utf-") or codec in ("utf-16", "utf-32")):
        raise NagoriError(_("{name} is a binary file, so it was not opened.").format(name=name))
    try:
        if (file := TextFile(data.decode(codec), codec)).data == data:
            return file
    except (UnicodeError, LookupError):
        pass
    message = _("{name} is not {encoding} text, so it was not opened. Name its encoding.")
    raise UndecodableError(message.format(name=name, encoding=codec.upper()))


def write_bytes(path: Path, data: bytes) -> None:
    """Replace a file in one step, keeping its rights. `path` must not be a link."""
    draft = path.with_name(f".{new_id()}.tmp")
    with writing(path):
        if path.exists() and not os.access(path, os.W_OK):
            raise NagoriError(_("{name} is read-only.").format(name=path.name))
        try:
            with draft.open("xb") as file:
                if path.exists():
                    shutil.copymode(path, draft)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            patiently(lambda: draft.replace(path))
        except BaseException:
            with suppress(OSError):
                draft.unlink()
            raise
    sync_folder(path.parent)
