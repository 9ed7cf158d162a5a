"""A hand-off as a brain's Markdown page, and back."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime

from msgspec.structs import replace

from nagori.domain.chat import now
from nagori.domain.handoffs import LISTS, Boundary, Evidence, Handoff, Item, project_name
from nagori.formats.brain import blocks, frontmatter
from nagori.formats.brain.blocks import NONE, Block
from nagori.formats.brain.secrets import hidden, redacted

_EVIDENCE = "## Evidence"
_NOTES = "## Notes"
_BECAUSE = " ⇐ "
_PLACEHOLDER = re.compile(r"<[^<>]*>|YYYY-MM-DD")
_SPELLED = {"command": "passed: {}", "file": "changed: {}", "owner": "the owner's word"}


def blocks_of(handoff: Handoff, boundaries: Sequence[Boundary]) -> str:
    lists: dict[str, str] = {
        state: blocks.listed(it.text for it in handoff.listed(state)) for state in LISTS
    }
    progress = blocks.write("PROGRESS", {"date": f"{handoff.updated:%Y-%m-%d}", **lists})
    nevers = (
        blocks.write(
            "BOUNDARY", {"never": it.never, "scope": "project" if it.project else "global"}
        )
        for it in boundaries
    )
    return "\n".join([progress, *handoff.blocks.values(), *dict.fromkeys(nevers)]) + "\n"


def page_of(handoff: Handoff, boundaries: Sequence[Boundary], name: str = "current") -> str:
    project = project_name(handoff.project)
    fields: dict[str, frontmatter.Writable] = {
        "type": "handoff",
        "name": f"handoff-{name}",
        "description": f"Where work on {project} stopped." if project else "Where work stopped.",
        "project": project or NONE,
        "opened": handoff.opened.isoformat(timespec="seconds"),
        "agent": handoff.agent or NONE,
        "status": handoff.status,
        "claimed_by": handoff.claimed_by,
        "generated": {"by": "nagori", "at": handoff.updated.isoformat(timespec="seconds")},
    }
    sections = [blocks_of(handoff, boundaries)]
    if notes := blocks.prose(handoff.notes).strip():
        sections.append(f"{notes}\n" if notes.startswith("## ") else f"{_NOTES}\n\n{notes}\n")
    if proofs := [_proof(it.text, it.evidence) for it in handoff.listed("done") if it.evidence]:
        sections.append("\n".join([_EVIDENCE, "", *filter(None, proofs), ""]) * any(proofs))
    return frontmatter.write(fields, "\n" + "\n".join(filter(None, sections)))


def carried_item(item: Item) -> Item:
    return replace(item, text=blocks.safe_item(hidden(item.text)))


def carried_page(handoff: Handoff, boundaries: Sequence[Boundary], name: str) -> str:
    """With no secrets. Each part loses its own, so that none takes its neighbour along."""
    handoff = replace(
        handoff,
        items=tuple(map(carried_item, handoff.items)),
        blocks={key: hidden(text) for key, text in handoff.blocks.items()},
        notes=hidden(handoff.notes),
    )
    nevers = [replace(it, never=hidden(it.never)) for it in boundaries]
    return redacted(page_of(handoff, nevers, name))


def as_carried(handoff: Handoff) -> Handoff:
    """As another home reads it."""
    return read_page(carried_page(handoff, (), "current"))


def _proof(item: str, evidence: Evidence) -> str:
    what = _SPELLED.get(evidence.kind, "{}").format(" ".join(evidence.what.split()))
    return f"- {item}{_BECAUSE}{hidden(what)}" if what else ""


def read_page(text: str) -> Handoff:
    """Its project is a bare name. What an untouched template holds is left out."""
    page = frontmatter.read(text)
    found = blocks.parse(page.body)
    progress = next((it for it in found if it.name == "PROGRESS"), None)
    dates = (page.text("generated", "at"), progress.value("date") if progress else "")
    updated = _moment(*dates, page.text("opened"))
    notes, proofs = _sections(page.body, found)
    return Handoff(
        project=project_name(_given(page.text("project"))),
        opened=_moment(page.text("opened"), updated.isoformat()),
        updated=updated,
        agent=_given(page.text("agent")),
        claimed_by=tuple(filter(_given, page.texts("claimed_by"))),
        is_closed=page.text("status").lower() == "closed",
        items=tuple(
            Item(it.text, "done", Evidence("import", proofs.get(it.text, "")))
            if it.state == "done"
            else it
            for it in items_in(found)
            if _given(it.text)
        ),
        blocks=others_in(it for it in found if not is_template(it)),
        notes=notes,
    )


def items_in(found: Sequence[Block]) -> list[Item]:
    """An item that stands in two lists is taken from the first."""
    items: dict[str, Item] = {}
    for progress in [it for it in found if it.name == "PROGRESS"][:1]:
        for item in (
            Item(blocks.safe_item(it), state) for state in LISTS for it in progress.items(state)
        ):
            items.setdefault(item.key, item)
    return list(items.values())


def others_in(found: Iterable[Block]) -> dict[str, str]:
    """The blocks that Nagori carries as they are written, by identity."""
    return {
        " ".join(identity): "\n".join((block.line, *block.lines[1:]))
        for identity, block in blocks.by_identity(found).items()
        if block.name not in ("PROGRESS", "BOUNDARY")
    }


def is_template(block: Block) -> bool:
    return any(map(_PLACEHOLDER.fullmatch, (block.subject, *block.fields.values())))


def _given(text: str) -> str:
    return "" if text == NONE or _PLACEHOLDER.fullmatch(text) else text


def _moment(*spellings: str) -> datetime:
    for spelling in spellings:
        with suppress(ValueError, OverflowError, OSError):
            moment = datetime.fromisoformat(spelling.upper().replace("/", "-"))
            return (moment if moment.tzinfo else moment.astimezone()).replace(microsecond=0)
    return now().replace(microsecond=0)


def _sections(body: str, found: Sequence[Block]) -> tuple[str, dict[str, str]]:
    """The notes, and the evidence by item."""
    taken = {block.start + at for block in found for at in range(len(block.lines))}
    lines = (line for at, line in enumerate(blocks.lines_of(body)) if at not in taken)
    notes, proofs = list[str](), dict[str, str]()
    for section in re.split(r"(?m)^(?=## )", "".join(lines))[1:]:
        heading, _break, text = section.partition("\n")
        pairs = [it[2:].partition(_BECAUSE) for it in text.split("\n") if it.strip()]
        if heading.strip() == _EVIDENCE and all(because for _item, because, _what in pairs):
            proofs |= {item: what for item, _because, what in pairs}
        elif _given(text.strip().removeprefix("- ")):
            notes.append(text if heading.strip() == _NOTES and not notes else section)
    return "".join(notes).strip(), proofs
