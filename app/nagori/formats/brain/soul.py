"""The two souls: the owner's profile, and the agent's persona with what it has learned.

Each paragraph or block of them is a passage. One that shows a memory is claimed for it in the
frontmatter, so that taking it out is told from never having shown it.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from hashlib import sha256
from typing import NamedTuple

from nagori.formats.brain import blocks, frontmatter
from nagori.formats.brain.frontmatter import Writable
from nagori.formats.brain.memory_file import id_for, page_of, uncommented

PERSONA = ("description", "personality", "scenario", "first_mes", "mes_example")
"""The fields of a card that say who the agent is. None of them is a prompt or a script."""

_CLAIMS = "nagori_shows"
_MARKED = re.compile(r"<!-- nagori:(\w+) -->\n?(.*?)\n?<!-- /nagori:\1 -->", re.DOTALL)
_PART = re.compile(
    r"^##\s.*(?:part\s(?:one|two|1|2)\b|第[一二]部).*$", re.IGNORECASE | re.MULTILINE
)
_PLACEHOLDER = re.compile(r"<[^<>\n]+>")


class Soul(NamedTuple):
    name: str = ""
    persona: Mapping[str, str] = {}
    """By a card's field. The owner has only a description."""
    passages: Sequence[str] = ()
    claims: Mapping[str, str] = {}
    """By a memory's id, the `id_for` of the passage that showed it."""
    version: int = 0


def read(text: str, *, is_agent: bool) -> Soul:
    page = page_of(text)
    persona = {key: it for key, it in _MARKED.findall(page.body) if key in PERSONA and it}
    body = _MARKED.sub("", page.body)
    name = re.search(r"^# (.*)", body, re.MULTILINE)
    if is_agent:
        first, body = _parts(body)
        unmarked = uncommented(re.sub(r"^# .*", "", first, count=1, flags=re.MULTILINE)).strip()
        if _says_something(unmarked):
            persona["description"] = f"{persona.get('description', '')}\n\n{unmarked}".strip()
    passages = list(dict.fromkeys(passages_in(body)))
    if page.text("status") == "template" and not passages:
        return Soul()
    claims = dict(it.rpartition("=")[::2] for it in page.texts(_CLAIMS))
    version = int(it) if re.fullmatch(r"[0-9]{1,9}", it := page.text("soul_version")) else 0
    return Soul(name[1].strip() if name else "", persona, passages, claims, version)


def _parts(body: str) -> tuple[str, str]:
    parts = _PART.split(body, maxsplit=2)
    if len(parts) == 3:
        return parts[0] + parts[1], parts[2]
    lines, found = blocks.lines_of(text := "".join(parts)), blocks.parse(text)
    cut = found[0].start if found else len(lines)
    return "".join(lines[:cut]), "".join(lines[cut:])


def _says_something(text: str) -> bool:
    """Headings and a template's `<placeholders>` do not."""
    return bool(re.search(r"\w", _PLACEHOLDER.sub("", re.sub(r"(?m)^#+[^\S\n].*", "", text))))


def passages_in(body: str) -> Iterator[str]:
    """Each line of a GENE is a passage of its own, under the block's first line."""
    body = re.sub(r"(?m)^(?:#+[^\S\n].*|```.*)$", "", uncommented(body))
    lines, done = blocks.lines_of(body), 0
    for block in blocks.parse(body):
        yield from _paragraphs("".join(lines[done : block.start]))
        done = block.start + len(block.lines)
        if any(_PLACEHOLDER.fullmatch(it) for it in (block.subject, *block.fields.values())):
            continue
        if block.name == "GENE":
            yield from (f"{block.line}\n  {line}" for line in block.body)
        else:
            yield "\n".join([block.line, *block.body])
    yield from _paragraphs("".join(lines[done:]))


def _paragraphs(text: str) -> Iterator[str]:
    return (it.strip() for it in re.split(r"\n\s*\n", text) if _says_something(it))


def write_owner(soul: Soul) -> str:
    fields: dict[str, Writable] = {"type": "profile", "name": "soul"}
    fields |= {"description": "Who the owner is, and how they like things done", "status": "stable"}
    return _written(fields, soul, [*_marked(soul.persona), *_grouped(soul.passages)])


def write_agent(soul: Soul, updated: date) -> str:
    persona = _marked(soul.persona)
    fields: dict[str, Writable] = {
        "type": "profile",
        "name": "agent-soul",
        "description": "Who the agent is, and what it has learned",
        "status": "stable",
        "soul_id": id_for(soul.name),
        "soul_version": str(soul.version),
        "soul_sha256": sha256("\n\n".join(persona).encode()).hexdigest(),
        "updated": updated.isoformat(),
    }
    parts = ["## Part one: the persona", *persona, "## Part two: lessons and traits"]
    return _written(fields, soul, [*parts, *_grouped(soul.passages)])


def _written(fields: dict[str, Writable], soul: Soul, parts: Iterable[str]) -> str:
    claims = {_CLAIMS: [f"{id}={mark}" for id, mark in soul.claims.items()]} if soul.claims else {}
    title = [f"# {soul.name}"] if soul.name else []
    return frontmatter.write(fields | claims, "\n\n".join([*title, *parts]) + "\n")


def _marked(persona: Mapping[str, str]) -> list[str]:
    held = (key for key in PERSONA if persona.get(key))
    return [f"<!-- nagori:{key} -->\n{persona[key]}\n<!-- /nagori:{key} -->" for key in held]


def _grouped(passages: Iterable[str]) -> list[str]:
    groups: dict[str, list[str]] = {}
    for passage in passages:
        head, *body = passage.split("\n", 1) if passage.startswith("::GENE{") else [passage]
        groups.setdefault(head, [head]).extend(body)
    return ["\n".join(lines) for lines in groups.values()]
