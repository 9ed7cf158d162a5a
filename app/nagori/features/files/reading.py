"""The tools that only look: at files, at search results and at git."""

import asyncio
from collections.abc import Iterable
from fnmatch import fnmatch
from itertools import islice

from nagori.domain.errors import NagoriError
from nagori.domain.features import Call
from nagori.domain.i18n import _
from nagori.domain.progress import Report, in_thread
from nagori.features.files.bench import Bench, Target
from nagori.features.files.briefing import guide_in
from nagori.features.files.declaring import tool
from nagori.features.files.options import GIT, READ
from nagori.prompt.tokens import estimate_tokens
from nagori.workspace import git
from nagori.workspace.diffs import lines_of
from nagori.workspace.listing import entries, walk
from nagori.workspace.search import search_meaning, search_text
from nagori.workspace.text_files import TextFile, read_text

MOST_NAMES = 500
MOST_MATCHES = 100
MOST_PASSAGES = 8
MATCH_CHARACTERS = 200


async def text_of(target: Target, encoding: str) -> TextFile:
    if not await asyncio.to_thread(target.path.exists):
        raise NagoriError(_("There is no file called {name}.").format(name=target.name))
    return await asyncio.to_thread(read_text, target.path, encoding)


@tool(READ, body="path")
async def read_file(
    bench: Bench, call: Call, path: str, offset: int = 1, limit: int = 2000, encoding: str = ""
) -> str:
    """Read a text file, from line `offset`. Name an encoding only if it is not Unicode."""
    call.show(title=_("Read {name}").format(name=path))
    await bench.may_read(call, target := await bench.target(path))
    file = await text_of(target, encoding)
    guides = await asyncio.to_thread(_new_guides, bench, target, call.room // 4)
    room = call.room - estimate_tokens(guides) - 80
    lines, first = await asyncio.to_thread(lines_of, file.text), max(1, offset)
    taken = _fitting(lines[first - 1 :][: limit if limit > 0 else None], room)
    last = first + len(taken) - 1
    bench.known.read(call, target.name, file.data, range(first, last + 1), len(lines))
    more = f"\n[Clipped. Read on with offset={last + 1}.]" * (last < len(lines))
    page = f"{target.name}, lines {first}-{last} of {len(lines)}:\n{''.join(taken)}{more}"
    page = page if taken else f"{target.name} has {len(lines)} lines."
    return f"{guides}\n\n{page}" if guides else page


def _fitting(lines: list[str], room: int) -> list[str]:
    for count, line in enumerate(lines):
        if (room := room - estimate_tokens(line)) < 0 and count:
            return lines[:count]
    return lines


def _new_guides(bench: Bench, target: Target, tokens: int) -> str:
    """Those of the subfolders above a file. The root's own is in the prompt."""
    root = bench.folder.root
    above = [it for it in reversed(target.path.parents) if root in it.parents]
    places = [place for place in above if place not in bench.shown]
    bench.shown.update(places)
    guides = (guide_in(bench.projects, bench.folder, place, tokens) for place in places)
    return "\n\n".join(filter(None, guides))


async def _place(bench: Bench, call: Call, path: str) -> Target:
    await bench.may_read(call, target := await bench.target(path))
    if not await asyncio.to_thread(target.path.exists):
        raise NagoriError(_("There is no file called {name}.").format(name=target.name))
    return target


def _under(target: Target) -> str:
    return "" if target.name == "." else target.name


def _listed(lines: Iterable[str], most: int) -> str:
    found = list(islice(lines, most + 1))
    more = [f"[Clipped after {most}. Narrow it down to see the rest.]"] * (len(found) > most)
    return "\n".join(found[:most] + more) or "Nothing was found."


@tool(READ, body="path", aliases=("search_by_name",))
async def list_files(
    bench: Bench, call: Call, path: str = ".", recursive: bool = False, pattern: str = ""
) -> str:
    """List a folder, or find the files under it whose names match a pattern such as *.py."""
    call.show(title=_("List {name}").format(name=pattern or path))
    under = _under(await _place(bench, call, path))
    wanted = f"*{pattern.replace('**/', '')}".lower() + "*" * ("*" not in pattern)

    def names() -> Iterable[str]:
        if recursive or pattern:
            return (name for name in walk(bench.folder, under) if fnmatch(name.lower(), wanted))
        found = entries(bench.folder, under)
        return (it.name + "/" * it.is_folder + " (ignored)" * it.ignored for it in found)

    return await asyncio.to_thread(lambda: _listed(names(), MOST_NAMES))


@tool(READ, body="pattern")
async def search_files(
    bench: Bench, call: Call, pattern: str, path: str = ".", regex: bool = False, glob: str = ""
) -> str:
    """Find the lines that hold some text or match a regex, in any letter case."""
    call.show(title=_("Search for {query}").format(query=pattern))
    under, is_quotable = _under(await _place(bench, call, path)), await bench.quotable(call)

    def search(report: Report) -> str:
        found = search_text(
            bench.folder, pattern, regex=regex, glob=glob, under=under, report=report
        )
        lines = (
            f"{it.name}:{it.line}: {it.text[max(0, it.start - 80) :][:MATCH_CHARACTERS]}"
            for it in found
            if is_quotable(it.name)
        )
        return _listed(lines, MOST_MATCHES)

    return await in_thread(search)


@tool(READ, body="query")
async def smart_search(bench: Bench, call: Call, query: str, path: str = ".") -> str:
    """Find the passages most relevant to a few words, when you do not know the exact text."""
    call.show(title=_("Search for {query}").format(query=query))
    under, is_quotable = _under(await _place(bench, call, path)), await bench.quotable(call)
    found = await in_thread(
        lambda report: search_meaning(
            bench.folder, query, limit=MOST_PASSAGES, under=under, report=report
        )
    )
    passages = (f"{it.name}:{it.line}:\n{it.text}\n" for it in found if is_quotable(it.name))
    return _listed(passages, MOST_PASSAGES)


@tool(GIT)
async def git_status(bench: Bench, call: Call) -> str:
    """The branch, and the files that differ from the last commit."""
    call.show(title="git status")
    status = await git.status(bench.folder)
    changes = [f"{it.state}: {it.name}" for it in status.changes] or ["Nothing has changed."]
    return _listed([f"On branch {status.branch}", *changes], MOST_NAMES)


@tool(GIT, body="path")
async def git_diff(bench: Bench, call: Call, path: str = ".") -> str:
    """The changes since the last commit."""
    call.show(title=f"git diff {path}")
    await bench.may_read(call, target := await bench.target(path, follow=False))
    is_quotable = await bench.quotable(call)

    def is_withheld(name: str) -> bool:
        return name != target.name and bench.is_open(name) and not is_quotable(name)

    diff = await git.diff(
        bench.folder, _under(target), with_sensitive=target.is_guarded, is_withheld=is_withheld
    )
    return diff or "Nothing has changed."


@tool(GIT, body="path")
async def git_log(bench: Bench, call: Call, path: str = ".", count: int = 20) -> str:
    """The latest commits."""
    call.show(title=f"git log {path}")
    under = _under(await bench.target(path, follow=False))
    return await git.log(bench.folder, min(max(1, count), 200), under) or "There are no commits."


TOOLS = (read_file, list_files, search_files, smart_search, git_status, git_diff, git_log)
