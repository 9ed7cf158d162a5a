"""From records to the hand-offs that they add up to."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from nagori.domain.handoffs import Handoff, Item, Record


def folded(project: str, records: Sequence[Record], stands: Callable[[str], bool]) -> Handoff:
    """`stands` says whether what a reply did with its tools still counts as evidence."""
    told = [it for it in records if it.items or it.blocks or it.notes is not None]
    if not told:
        return Handoff(project=project)
    items = {item.key: item for record in told for item in record.items}
    blocks = {name: text for record in told for name, text in record.blocks.items()}
    return Handoff(
        project=project,
        opened=min(it.opened or it.at for it in told).replace(microsecond=0),
        updated=max(it.at for it in told),
        agent=told[-1].by,
        claimed_by=tuple(dict.fromkeys(name for it in records for name in it.claims)),
        is_closed=records[-1].closes,
        items=tuple(_weighed(item, stands) for item in items.values()),
        blocks={name: text for name, text in blocks.items() if text},
        notes=next((it.notes for it in reversed(told) if it.notes is not None), ""),
    )


def _weighed(item: Item, stands: Callable[[str], bool]) -> Item:
    proof = item.evidence
    is_proven = proof is not None and (not proof.reply or stands(proof.reply))
    return replace(item, state="unverified") if item.state == "done" and not is_proven else item


def closed_runs(records: Sequence[Record]) -> Iterator[list[Record]]:
    run: list[Record] = []
    for record in records:
        if record.is_apart:
            yield [record]
            continue
        run.append(record)
        if record.closes:
            yield run
            run = []


def changed_items(handoff: Handoff, items: Sequence[Item]) -> tuple[Item, ...]:
    """Those that say something new, each in the words that the hand-off has for it already."""
    known, changed = {it.key: it for it in handoff.items}, {}
    for item in items:
        old = known.get(item.key)
        if old is None or old.state != item.state:
            changed[item.key] = replace(item, text=old.text) if old else item
    return tuple(changed.values())
