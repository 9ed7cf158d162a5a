"""A page's accessibility tree as text, with a number on each thing that can be used."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin

MOST_NODES = 20_000

_USABLE = {
    *("link", "button", "textbox", "searchbox", "combobox", "listbox", "checkbox", "radio"),
    *("switch", "tab", "menuitem", "menuitemcheckbox", "menuitemradio", "spinbutton", "treeitem"),
}
_WORDLESS = {"text", "generic", "paragraph", "listitem"}
_STATES = ("checked", "selected", "expanded", "disabled")

Node = dict[str, Any]


@dataclass(frozen=True)
class Target:
    """An approval holds only while all of this stays the same."""

    page: str
    ref: str
    """Playwright's name for the element."""
    words: str
    """Its role and name, such as `button "Buy"`."""
    link: str = ""

    @property
    def name(self) -> str:
        """For the owner, to whom a role is jargon, and in English."""
        role, _space, quoted = self.words.partition(" ")
        return quoted[1:-1] or role


@dataclass(frozen=True)
class Line:
    text: str
    target: Target | None = None


def lines_of(tree: list[Node], page: str, passwords: Collection[str]) -> list[Line]:
    lines = []
    for node, base in _walk(tree, page):
        role, name, text = (_plain(node.get(it)) for it in ("role", "name", "text"))
        text = "•••" if text and text in passwords else text
        states = [f"({it})" for it in _STATES if node.get(it)]
        if node.get("ref") and (role in _USABLE or node.get("cursor") == "pointer"):
            inner = "" if role in _USABLE else text or _words_in(node)
            shown = name or _plain(node.get("placeholder")) or inner
            target = Target(page, node["ref"], f'{role} "{shown[:200]}"', _link(node, base))
            value = text * (text != shown)
            lines.append(Line(_joined(target.words, *states, value, target.link[:300]), target))
        elif name or text:
            lines.append(Line(_joined(f"{role}:" * (role not in _WORDLESS), name, text, *states)))
    return lines


def written(lines: list[Line], number: Callable[[Target], int]) -> str:
    return "\n".join(
        # A page's own text must not pass for a target.
        f"@{number(it.target)} {it.text}" if it.target else f"  {it.text}"
        for it in lines
    )


def _walk(tree: list[Node], base: str) -> Iterator[tuple[Node, str]]:
    """Each node in reading order, with the address that its links start from."""
    waiting: list[tuple[Node | str, str]] = [(it, base) for it in reversed(tree)]
    for _count in range(MOST_NODES):
        if not waiting:
            return
        node, base = waiting.pop()
        node = {"role": "text", "text": node} if isinstance(node, str) else node
        yield node, base
        waiting += ((it, node.get("baseURI", base)) for it in reversed(node.get("children", ())))


def _words_in(node: Node) -> str:
    inside = (it for it, _base in _walk([node], "") if it.get("role") != "textbox")
    return _joined(*(_plain(it.get("name") or it.get("text")) for it in inside))


def _link(node: Node, base: str) -> str:
    with suppress(ValueError):
        return _plain(urljoin(base, node["url"])) if node.get("url") else ""
    return ""


def _plain(value: object) -> str:
    return " ".join(str(value or "").split())


def _joined(*parts: str) -> str:
    return " ".join(filter(None, parts))
