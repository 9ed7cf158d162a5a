"""A period of the diary as a book: one HTML page that needs nothing else, or Markdown."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from html import escape
from itertools import groupby
from typing import TYPE_CHECKING, Literal

from nagori.domain.i18n import _
from nagori.domain.progress import Progress, Report
from nagori.formats.diary.book_style import STYLE

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

LeafKind = Literal["entry", "private", "summary", "journal", "message"]

_BOOK_LEVELS = 4
"""Of headings: the book, a month, a day and an entry. A writer's own come below those."""
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_MARKUP = re.compile(r"[\\`*_\[\]<>#&|~!]")
_TASK = re.compile(r"<li>((?:\n<p>)?)\[([ xX])\] ")
_CODE_OR_LIVE = re.compile(
    r"\\.|(?<!`)(`+)(?!`)[^|]{1,500}?(?<!`)\1(?!`)|(?P<live><(?=[A-Za-z/!?])|!(?=\[))"
)


@dataclass(frozen=True)
class Leaf:
    kind: LeafKind
    day: date
    title: str
    """For a message, its speaker."""
    text: str
    id: str = ""
    chat: str = ""
    is_users: bool = False


@dataclass(frozen=True)
class Book:
    title: str
    subtitle: str
    leaves: Sequence[Leaf]
    """The oldest first."""
    language: str
    spell_month: Callable[[date], str]
    spell_day: Callable[[date], str]

    def days(self, report: Report) -> Iterator[tuple[date, bool, list[Leaf]]]:
        """Each with whether it opens a month."""
        month, done = None, 0
        for day, grouped in groupby(self.leaves, lambda leaf: leaf.day):
            report(Progress(_("Making the book"), done, len(self.leaves)))
            yield day, month != day.replace(day=1), (leaves := list(grouped))
            month, done = day.replace(day=1), done + len(leaves)


@cache
def _parser() -> "MarkdownIt":
    """Raw HTML stays text, and no picture is fetched."""
    from markdown_it import MarkdownIt

    return MarkdownIt("js-default", {"breaks": True}).disable("image")


def html_book(book: Book, report: Report) -> Iterator[str]:
    yield (
        f'<!doctype html>\n<html lang="{escape(book.language.replace("_", "-"))}">\n'
        f'<meta charset="utf-8">\n<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(book.title)}</title>\n<style>{STYLE}</style>\n"
        f"<header><h1>{escape(book.title)}</h1><p>{escape(book.subtitle)}</p></header>\n"
    )
    months = list(dict.fromkeys(leaf.day.replace(day=1) for leaf in book.leaves))
    if len(months) > 1:
        yield from _contents(book, months)
    yield "<main>\n"
    for day, opens_month, leaves in book.days(report):
        if opens_month:
            yield f'<h2 id="m{day.replace(day=1)}">{escape(book.spell_month(day))}</h2>\n'
        yield f'<section><h3><time datetime="{day}">{escape(book.spell_day(day))}</time></h3>\n'
        yield from map(_html_leaf, leaves)
        yield "</section>\n"
    yield "</main>\n</html>\n"


def _contents(book: Book, months: Sequence[date]) -> Iterator[str]:
    """Past a year of months, a row of numbers for each year."""
    if len(months) <= 12:
        links = (f'<a href="#m{it}">{escape(book.spell_month(it))}</a>' for it in months)
        yield f"<nav>{''.join(links)}</nav>\n"
        return
    yield '<nav class="years">'
    for year, its_months in groupby(months, lambda month: month.year):
        yield f"<b>{year}</b>"
        for it in its_months:
            about = f'title="{escape(book.spell_month(it))}" style="grid-column: {it.month + 1}"'
            yield f'<a href="#m{it}" {about}>{it.month}</a>'
    yield "</nav>\n"


def _html_leaf(leaf: Leaf) -> str:
    parser = _parser()
    tokens = parser.parse(leaf.text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, int(token.tag[1]) + _BOOK_LEVELS)}"
    title = f"<h4>{escape(leaf.title)}</h4>" if leaf.title.strip() else ""
    body = parser.renderer.render(tokens, parser.options, {})
    body = _TASK.sub(lambda it: f'<li class="task">{it[1]}{"☐" if it[2] == " " else "☑"} ', body)
    kind = leaf.kind + " mine" * leaf.is_users
    return f'<article class="{kind}" dir="auto">{title}<div>{body}</div></article>\n'


def markdown_book(book: Book, report: Report) -> Iterator[str]:
    yield f"# {_literal(book.title)}\n\n{_literal(book.subtitle)}\n"
    for day, opens_month, leaves in book.days(report):
        yield f"\n## {book.spell_month(day)}\n" * opens_month + f"\n### {book.spell_day(day)}\n"
        for leaf in leaves:
            title, lines = _literal(leaf.title), _contained(leaf.text)
            if leaf.kind in ("entry", "private"):
                yield f"\n#### {title}\n" * bool(title) + "\n" + "\n".join(lines) + "\n"
            else:
                yield f"\n> **{title}**\n>\n" + "".join(f"> {line}\n" for line in lines)


def _literal(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def _contained(text: str) -> list[str]:
    """Its lines, such that no tag or picture is live and nothing spills into the next entry."""
    lines = re.split(r"\r\n?|\n", text.strip("\r\n"))
    code: set[int] = set()
    closing: list[str] = []
    for token in _parser().parse("\n".join(lines)):
        first, end = token.map or (0, 0)
        if token.type in ("fence", "code_block"):
            code.update(range(first, end))
            is_open = end - first < len(token.content.splitlines()) + 2
            if token.type == "fence" and token.level == 0 and is_open:
                closing = [token.markup]
        elif token.type == "heading_open" and token.markup.startswith("#"):
            deeper = "#" * min(6, len(token.markup) + _BOOK_LEVELS)
            lines[first] = lines[first].replace(token.markup, deeper, 1)
    return [it if at in code else _inert(it) for at, it in enumerate(lines)] + closing


def _inert(line: str) -> str:
    return _CODE_OR_LIVE.sub(lambda it: {"<": "&lt;", "!": "&#33;"}.get(it["live"], it[0]), line)
