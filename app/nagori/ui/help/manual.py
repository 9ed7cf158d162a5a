"""The pages of `docs/`, read into sections, in English or Chinese."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from html import escape
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_cjk_friendly import cjk_friendly

from nagori.store.shipped import shipped
from nagori.ui.help.taiwan import for_taiwan

ENGLISH = "en"
_STATED_ANCHOR = re.compile(r'\s*<a id="([\w-]+)"></a>')
"""A translated heading keeps the English one's anchor, so that one link serves every language."""


@dataclass(frozen=True)
class Section:
    anchor: str
    heading: str
    text: str


@dataclass(frozen=True)
class Page:
    name: str
    language: str
    html: str
    sections: tuple[Section, ...]
    links: tuple[str, ...]

    @property
    def title(self) -> str:
        return self.sections[0].heading

    def has(self, anchor: str) -> bool:
        return not anchor or any(section.anchor == anchor for section in self.sections)


def page_names() -> list[str]:
    return sorted(path.stem for path in shipped("docs").glob("*.md"))


def path_of(name: str, language: str) -> Path:
    return shipped("docs", "" if language == ENGLISH else "zh", f"{name}.md")


def language_of(name: str, wanted: str) -> str:
    """The language in which a reader of `wanted` gets this page."""
    return wanted if wanted.startswith("zh") and path_of(name, wanted).exists() else ENGLISH


def title_of(name: str, wanted: str) -> str:
    language = language_of(name, wanted)
    with path_of(name, language).open(encoding="utf-8") as file:
        title = file.readline().lstrip("#").strip()
    return for_taiwan(title) if language == "zh_TW" else title


def topic_in(link: str, name: str) -> str:
    """What a link on the page `name` leads to, as `page` or `page#anchor`."""
    file, mark, anchor = unquote(link).partition("#")
    return (PurePosixPath(file).stem or name) + mark + anchor


def page_for(topic: str, wanted: str) -> Page:
    """A translation leaves out measurements, so a section that it lacks is shown in English."""
    name, _mark, anchor = topic.partition("#")
    page = read_page(name, language_of(name, wanted))
    return page if page.has(anchor) else read_page(name, ENGLISH)


@cache
def read_page(name: str, language: str) -> Page:
    text = path_of(name, language).read_text(encoding="utf-8")
    tokens = _parser().parse(for_taiwan(text) if language == "zh_TW" else text)
    starts = [at for at, token in enumerate(tokens) if token.type == "heading_open"]
    sections: list[Section] = []
    for start, end in pairwise([*starts, len(tokens)]):
        sections.append(_section(tokens[start:end], sections))
    inline = [child for token in tokens for child in token.children or ()]
    links = tuple(str(it.attrGet("href")) for it in inline if it.type == "link_open")
    html = _parser().renderer.render(tokens, _parser().options, {})
    return Page(name, language, html, tuple(sections), links)


def _section(tokens: list[Token], earlier: Sequence[Section]) -> Section:
    """Also gives its heading the anchor that GitHub would."""
    title = _words_of(tokens[1])
    stated, heading = _STATED_ANCHOR.search(title), _STATED_ANCHOR.sub("", title)
    anchor = stated[1] if stated else re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
    if repeats := sum(section.heading == heading for section in earlier):
        anchor += f"-{repeats}"
    named = f'<a name="{escape(anchor)}">{escape(heading)}</a>'
    tokens[1].children = [Token("html_inline", "", 0, content=named)]
    return Section(anchor, heading, " ".join(filter(None, map(_words_of, tokens[2:]))))


def _words_of(token: Token) -> str:
    if token.children is None:
        return token.content
    return "".join(" " if it.type == "softbreak" else it.content for it in token.children)


def _code(renderer: Any, tokens: Sequence[Token], at: int, *rest: Any) -> str:
    code = escape(tokens[at].content.removesuffix("\n"))
    return f'<table width="100%"><tr><td class="code"><pre>{code}</pre></td></tr></table>'


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).use(cjk_friendly).enable("table")
    parser.add_render_rule("table_open", lambda *rest: '<table width="100%">')
    parser.add_render_rule("fence", _code)
    parser.add_render_rule("image", lambda *rest: "")
    return parser
