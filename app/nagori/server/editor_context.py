"""What an editor has open, as attachments: no macro runs in those, and none is taken for a fact."""

import asyncio
from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from nagori.companion.companion import Companion
from nagori.domain.chat import Attachment, Scope
from nagori.domain.i18n import _
from nagori.prompt.tokens import estimate_tokens
from nagori.store.characters import write_attachment
from nagori.store.chat import Chat
from nagori.workspace.boundaries.checks import by_files
from nagori.workspace.diffs import lines_of
from nagori.workspace.folder import is_sensitive
from nagori.workspace.text_files import plain_line_ends

LONGEST_TEXT = 2_000_000
MOST_PROBLEMS = 200
FILE_SHARE, SELECTION_SHARE, PROBLEMS_SHARE = 0.25, 0.2, 0.08
"""Of the model's context."""

Line = Annotated[int, Field(ge=1, description="Counted from 1.")]
Text = Annotated[str, Field(max_length=LONGEST_TEXT)]


class Diagnostic(BaseModel):
    line: Line
    severity: Literal["error", "warning", "information", "hint"]
    message: Annotated[str, Field(max_length=2000)]
    source: Annotated[str, Field(max_length=200)] = ""


class OpenFile(BaseModel):
    name: Annotated[str, Field(min_length=1, max_length=4096, description="From the folder.")]
    text: Annotated[Text, Field(description="As it is in the editor, saved or not.")] = ""
    unsaved: bool = False
    line: Annotated[Line, Field(description="Of the cursor, or where the selection starts.")] = 1
    selection: Text = ""
    diagnostics: Annotated[list[Diagnostic], Field(max_length=MOST_PROBLEMS)] = []

    @property
    def path(self) -> str:
        return self.name.replace("\\", "/")


async def is_withheld(companion: Companion, scope: Scope, name: str) -> bool:
    """A file that the agent could not read unasked must not go along just because it is open."""
    boundaries = await companion.projects.boundaries_in(scope)
    return is_sensitive(name) or bool(by_files(boundaries, {name: "read"}))


async def attached(companion: Companion, chat: Chat, file: OpenFile) -> list[Attachment]:
    context = companion.sources.for_replies.context

    def store() -> list[Attachment]:
        parts = (
            _whole(file, int(context * FILE_SHARE)),
            _selected(file, int(context * SELECTION_SHARE)),
            _problems(file, int(context * PROBLEMS_SHARE)),
        )
        return [
            write_attachment(companion.home, chat.character, name, "text/plain", text.encode())
            for name, text in parts
            if text.strip()
        ]

    return await asyncio.to_thread(store)


def _whole(file: OpenFile, tokens: int) -> tuple[str, str]:
    """Of a long file, the lines around the cursor."""
    lines = lines_of(plain_line_ends(file.text))
    kept = _around(lines, min(file.line, len(lines)) - 1, tokens)
    notes = [_span(kept.start + 1, len(kept))] * (len(kept) < len(lines))
    notes += [_("unsaved")] * file.unsaved
    return " · ".join([file.path, *notes]), "".join(lines[kept.start : kept.stop])


def _selected(file: OpenFile, tokens: int) -> tuple[str, str]:
    lines = lines_of(plain_line_ends(file.selection))
    kept = lines[: len(_around(lines, 0, tokens))]
    title = " · ".join([_("Selection"), PurePosixPath(file.path).name, _span(file.line, len(kept))])
    # One line of minified code can be longer than all the room.
    text = "".join(kept) or "".join(lines[:1])[:tokens]
    return title, text + "…" * (len(kept) < len(lines))


def _problems(file: OpenFile, tokens: int) -> tuple[str, str]:
    worst_first = sorted(
        file.diagnostics, key=lambda it: (it.severity != "error", abs(it.line - file.line))
    )
    lines = [
        f"{file.path}:{it.line}: {it.severity}: {it.message}{f' ({it.source})' * bool(it.source)}\n"
        for it in worst_first
    ]
    kept = lines[: len(_around(lines, 0, tokens))]
    return _("Problems"), "".join(kept) + "…" * (len(kept) < len(lines))


def _span(first: int, count: int) -> str:
    if count <= 1:
        return _("line {line}").format(line=first)
    return _("lines {first}–{last}").format(first=first, last=first + count - 1)


def _around(lines: list[str], middle: int, tokens: int) -> range:
    """As many lines as fit, the nearest first."""
    kept = []
    for at in sorted(range(len(lines)), key=lambda at: abs(at - middle)):
        if (tokens := tokens - estimate_tokens(lines[at])) < 0:
            break
        kept.append(at)
    return range(min(kept, default=0), max(kept, default=-1) + 1)
