"""A long page of notes, such as `CLAUDE.md` or a brain of version 1.0, as several memories."""

import re
from collections.abc import Iterator

from nagori.domain.memory import Item
from nagori.formats.brain import frontmatter
from nagori.formats.brain.memory_file import UNDATED, id_for, tidied, uncommented

LONGEST_NOTE = 1200
"""Recall shows no more of one memory, so a longer section is cut between its lines."""

_HEADING = re.compile(r"#{1,6}\s+(.*)")
_LINK = re.compile(r"\s*[-*] \[[^\[\]]*\]\([^()]*\.md\)\s*|\s*@\S+\s*", re.IGNORECASE)
_ENTRY = re.compile(r"\s*[-*] \[.*\]\([^()]*\.md\).*", re.IGNORECASE)
_WRAPPER = re.compile(r"\s*(?:::[A-Z_]+\{|\})\s*")


def notes_in(text: str, *, is_listing: bool) -> Iterator[Item]:
    """Each has no place yet. Lines that only point to other files are left out, never followed.

    In a listing, so are the words after a link, which repeat what its file says.
    """
    for title, lines in _sections(uncommented(frontmatter.split(text)[1]), is_listing):
        for part in _parts(lines):
            if re.search(r"\w", part):
                note = Item(id=id_for(title, part), place="", day=UNDATED, title=title, text=part)
                yield tidied(note)


def _sections(body: str, is_listing: bool) -> Iterator[tuple[str, list[str]]]:
    title, lines, is_code = "", list[str](), False
    for line in body.split("\n"):
        is_code ^= line.lstrip().startswith(("```", "~~~"))
        if not is_code and (heading := _HEADING.fullmatch(line)):
            yield title, lines
            title, lines = heading[1], []
        elif is_listing and not is_code and _ENTRY.fullmatch(line):
            continue
        elif is_code or not (_LINK.fullmatch(line) or _WRAPPER.fullmatch(line)):
            lines.append(line)
    yield title, lines


def _parts(lines: list[str]) -> Iterator[str]:
    part = ""
    for line in lines:
        if len(part) + len(line) > LONGEST_NOTE:
            yield part
            part = ""
        part += line + "\n"
    yield part
