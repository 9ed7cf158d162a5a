"""The tools that change a file's text. Each shows the owner a diff first."""

import asyncio
import re
from collections.abc import Callable
from functools import partial

from nagori.domain.errors import NagoriError
from nagori.domain.features import Call
from nagori.domain.i18n import _
from nagori.domain.tools import Ask, DeniedError, Hunk
from nagori.features.files.bench import Bench, Target
from nagori.features.files.declaring import tool
from nagori.features.files.options import RETRIES, WRITE
from nagori.workspace.arranging import require_free
from nagori.workspace.contents import Content, FileChange, content_at
from nagori.workspace.diffs import first_shifted, hunks_between, with_hunks
from nagori.workspace.edits import MissError, replaced, with_lines
from nagori.workspace.placeholders import placeholder_in
from nagori.workspace.text_files import TextFile, decoded, plain_line_ends, write_bytes

MOST_KEPT_LINES = 600
"""Of a diff, in the chat's log."""

_FENCED = re.compile(r"\s*```[\w+#.-]*\n(.*?\n)```\s*", re.DOTALL)
_PROSE = (".md", ".mdx", ".markdown")


@tool(WRITE, body="content")
async def write_file(bench: Bench, call: Call, path: str, content: str, encoding: str = "") -> str:
    """Create a file, or replace all of its text."""
    return await _change(bench, call, path, encoding, _whole(path, content), may_create=True)


@tool(WRITE, body="content", is_listed=False)
async def create_file(bench: Bench, call: Call, path: str, content: str = "") -> str:
    await asyncio.to_thread(require_free, (await bench.target(path)).path, path)
    return await _change(bench, call, path, "", _whole(path, content), may_create=True)


@tool(WRITE, aliases=("fuzzy_edit",))
async def edit_file(
    bench: Bench,
    call: Call,
    path: str,
    old_string: str,
    new_string: str,
    replace_all: bool = False,
    encoding: str = "",
) -> str:
    """Replace text in a file. Quote enough of it in old_string to name one place."""
    old, new = plain_line_ends(old_string), plain_line_ends(new_string)
    call.show(title=_("Edit {name}").format(name=path))
    # Whether the text is found says something of what the file holds.
    await bench.may_read(call, await bench.target(path))

    def edit(text: str) -> str:
        return replaced(text, old, new, everywhere=replace_all)

    return await _change(bench, call, path, encoding, edit, finds_its_place=True)


@tool(WRITE, body="new_content", is_listed=False)
async def replace_lines(
    bench: Bench, call: Call, path: str, start_line: int, end_line: int, new_content: str
) -> str:
    edit = partial(with_lines, first=start_line, last=end_line, new=plain_line_ends(new_content))
    return await _change(bench, call, path, "", edit, last_line=max(start_line, end_line))


@tool(WRITE, body="content", is_listed=False)
async def insert_at_line(bench: Bench, call: Call, path: str, line: int, content: str) -> str:
    return await replace_lines.run(bench, call, path, line, line - 1, content)


def _whole(name: str, content: str) -> Callable[[str], str]:
    text = plain_line_ends(content).removeprefix("\ufeff")
    if (fenced := _FENCED.fullmatch(text)) and not name.lower().endswith(_PROSE):
        text = fenced[1]
    # A tag's body seldom has the line feed that the file ended with.
    return lambda old: text + "\n" * (old.endswith("\n") and text[-1:] not in "\n")


async def _change(
    bench: Bench,
    call: Call,
    path: str,
    encoding: str,
    edit: Callable[[str], str],
    *,
    may_create: bool = False,
    finds_its_place: bool = False,
    last_line: int | None = None,
) -> str:
    call.show(title=(_("Write {name}") if may_create else _("Edit {name}")).format(name=path))
    if path.endswith(("/", "\\")):
        raise NagoriError(_("Name a file. Its folders are made along with it."))
    target = await bench.target(path)
    bench.require_saved([target.name])
    if bench.misses[target.name] > call.turn.settings.get(RETRIES):
        message = _("Too many edits of {name} have failed. Stop, and tell the user.")
        raise NagoriError(message.format(name=target.name))
    before = await asyncio.to_thread(content_at, target.path)
    if not (before or may_create):
        raise NagoriError(_("There is no file called {name}.").format(name=target.name))
    if before and not finds_its_place:
        bench.known.require(target.name, before.data, last_line)
    file = TextFile(encoding=encoding or "utf-8")
    if before:
        file = await asyncio.to_thread(decoded, before.data, target.name, encoding)
    try:
        hunks = await asyncio.to_thread(_proposed, file, edit)
    except MissError:
        bench.misses[target.name] += 1
        raise
    if before and not hunks:
        return f"{target.name} has that text already, so nothing was changed."
    return await _settle(bench, call, target, before, file, hunks)


def _proposed(file: TextFile, edit: Callable[[str], str]) -> tuple[Hunk, ...]:
    text = edit(file.text)
    if line := placeholder_in(file.text, text):
        message = _("“{line}” stands for code that was left out. Write the real code instead.")
        raise MissError(message.format(line=line))
    # Before the owner is troubled with what could not be saved.
    _fits = file.saying(text).data
    return hunks_between(file.text, text)


async def _settle(
    bench: Bench,
    call: Call,
    target: Target,
    before: Content | None,
    file: TextFile,
    hunks: tuple[Hunk, ...],
) -> str:
    name, title = target.name, _("Change {name}?") if before else _("Create {name}?")
    always = _("Accept the rest of this reply's edits")
    ask = Ask(kind="write", title=title.format(name=name), path=name, hunks=hunks, always=always)
    answer = await bench.approval(call, ask, {name: "write"}, is_guarded=target.is_guarded)
    chosen = [at for at in range(len(hunks)) if answer.hunks is None or at in answer.hunks]
    if hunks and not chosen:
        raise DeniedError(_("The user declined."))
    data = await asyncio.to_thread(lambda: file.saying(with_hunks(file.text, hunks, chosen)).data)
    change = FileChange(name, before, Content(data, before.mode if before else 0))
    await bench.commit(call, [change], lambda: write_bytes(target.path, data))
    kept = tuple(hunks[at] for at in chosen)
    if line := first_shifted(kept):
        bench.known.shifted(name, line)
    if not target.is_guarded and sum(len(it.lines) for it in kept) <= MOST_KEPT_LINES:
        call.show(hunks=kept)
    if refused := [str(it.old_line) for at, it in enumerate(hunks) if at not in chosen]:
        places = ", ".join(refused)
        return f"Only partly done: the user rejected your changes near line {places} of {name}."
    bench.known.wrote(call, name, before.data if before else None, data)
    signs = [line[0] for hunk in hunks for line in hunk.lines]
    return f"Saved {name}: {signs.count('+')} lines added, {signs.count('-')} removed."


TOOLS = (write_file, create_file, edit_file, replace_lines, insert_at_line)
