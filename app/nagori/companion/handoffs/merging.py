"""Joining two versions of a hand-off, given the one that both came from."""

from collections.abc import Mapping

from msgspec.structs import replace

from nagori.domain.handoffs import Handoff
from nagori.formats.brain.blocks import prose

BLANK = Handoff(project="")

Gist = tuple[frozenset[tuple[str, str]], frozenset[tuple[str, str]], str]


def gist_of(handoff: Handoff) -> Gist:
    """What two homes must agree on. Dates, evidence and order are each home's own."""
    return frozenset(_states(handoff).items()), frozenset(handoff.blocks.items()), handoff.notes


def merged(base: Handoff, ours: Handoff, theirs: Handoff) -> Handoff:
    """Where two edits clash ours counts, and their block is kept among the notes."""
    states = _each(_states(base), _states(ours), _states(theirs))
    standing = [it for it in (*theirs.items, *ours.items) if states.get(it.key) == it.state]
    items = {it.key: it for it in standing}
    blocks = _each(base.blocks, ours.blocks, theirs.blocks)
    rivals = (
        prose(text)
        for name, text in theirs.blocks.items()
        if text not in (base.blocks.get(name), blocks.get(name))
    )
    claims = (it for it in theirs.claimed_by if it not in base.claimed_by)
    dated = [it for it in (ours, theirs) if not it.is_blank] or [theirs]
    return replace(
        max(dated, key=lambda it: it.updated),
        project=ours.project or theirs.project,
        claimed_by=tuple(dict.fromkeys((*ours.claimed_by, *claims))),
        items=tuple(items[key] for key in states),
        blocks=blocks,
        notes="\n\n".join([_notes(base.notes, ours.notes, theirs.notes), *rivals]).strip(),
    )


def _states(handoff: Handoff) -> dict[str, str]:
    return {it.key: it.state for it in handoff.items if it.state != "removed"}


def _each(
    base: Mapping[str, str], ours: Mapping[str, str], theirs: Mapping[str, str]
) -> dict[str, str]:
    """An edit counts over a removal, since it is work that the remover had not seen."""
    kept = {}
    for name in {**ours, **theirs}:
        was, mine, other = base.get(name), ours.get(name), theirs.get(name)
        if value := other if mine == was else mine if other == was else mine or other:
            kept[name] = value
    return kept


def _notes(base: str, ours: str, theirs: str) -> str:
    if ours == base or theirs == base:
        return theirs if ours == base else ours
    known = {*base.split("\n"), *ours.split("\n")}
    return "\n".join([ours, *(it for it in theirs.split("\n") if it not in known)]).strip()
