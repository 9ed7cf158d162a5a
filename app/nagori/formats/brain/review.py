"""Comparing a returned hand-off with the one that was sent, by Mem-Forever's rules."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from nagori.domain.handoffs import LISTS
from nagori.domain.i18n import _
from nagori.formats.brain.blocks import Block, by_identity, is_block, lines_of, parse
from nagori.formats.brain.secrets import scan

Level = Literal["reject", "flag", "transition", "add"]
Verdict = Literal["rejected", "owner", "clean"]

_REQUIRED = {
    "PROGRESS": ("date", *LISTS),
    "FACT": ("key", "value", "conf"),
    "DECIDE": ("what", "why", "context"),
    "LESSON": ("id", "type", "scope", "conf"),
    "BOUNDARY": ("never", "scope"),
}
_WATCHED = {"FACT": ("value",), "DECIDE": ("why", "context")}
_LONG_WORD = re.compile(r"[a-z][a-z0-9_-]{4,}")
_MEANT_AS_BLOCK = re.compile(r"[\W\d]{0,12}?[:：]{2}[A-Z]+ ?[{｛]")


class Finding(NamedTuple):
    level: Level
    text: str


def verdict_of(findings: Sequence[Finding]) -> Verdict:
    levels = {finding.level for finding in findings}
    return "rejected" if "reject" in levels else "owner" if levels - {"add"} else "clean"


def overlaid(baseline: str, candidate: str) -> str:
    """The baseline with the candidate's blocks in place of, or after, its own."""
    lines, old = lines_of(baseline), parse(baseline)
    ending = found[0] if (found := re.search(r"\r\n?|\n", baseline)) else "\n"
    new = by_identity(parse(candidate))
    edits = [
        (block.start, block.start + len(block.lines), new.pop(identity).lines)
        for identity, block in by_identity(old).items()
        if identity in new
    ]
    end = old[-1].start + len(old[-1].lines) if old else len(lines)
    edits.append((end, end, tuple(line for block in new.values() for line in block.lines)))
    is_unended = bool(lines) and not lines[-1].endswith(("\r", "\n"))
    if is_unended:
        lines[-1] += ending
    for start, stop, written in reversed(edits):
        lines[start:stop] = [line + ending for line in written]
    return "".join(lines).removesuffix(ending * is_unended)


def lost_lines(text: str) -> list[int]:
    """The numbers of the lines that begin like a block, yet count as prose."""
    numbered = enumerate(lines_of(text), 1)
    return [at for at, line in numbered if _MEANT_AS_BLOCK.match(line) and not is_block(line)]


def review(baseline: str, candidate: str) -> list[Finding]:
    """For an overlay, pass what `overlaid` gives as the candidate."""
    secret = _("Line {line} seems to hold a password or a key.")
    hits = scan(candidate, is_listed_only=True)
    findings = [Finding("reject", secret.format(line=hit.line)) for hit in hits]
    before, after = parse(baseline), parse(candidate)
    if not after:
        return [*findings, Finding("reject", _("It holds no blocks."))]
    old, new = by_identity(before), by_identity(after)
    progress = new.get(("PROGRESS", ""))
    for block in after:
        if block.name != "PROGRESS" or block is progress:
            findings += _faults(block)
    findings += _of_boundaries(before, after)
    for identity, block in old.items():
        if block.name != "BOUNDARY":
            findings += _compared(block, new.get(identity))
    if progress:
        nevers = [it.fields.get("never", "") for it in (*before, *after) if it.name == "BOUNDARY"]
        findings += _of_progress(old.get(("PROGRESS", "")), progress, nevers)
    added = (block for identity, block in new.items() if identity not in old)
    news = (_("New: {block}").format(block=_named(it)) for it in added if it is not progress)
    return findings + [Finding("add", text) for text in news]


def kind_of(block: Block) -> str:
    kinds = {
        "STATE": _("State"),
        "PROGRESS": _("Progress"),
        "FACT": _("Fact"),
        "DECIDE": _("Decision"),
        "LESSON": _("Lesson"),
        "GENE": _("Trait"),
        "BOUNDARY": _("Boundary"),
    }
    return kinds.get(block.name, block.name)


def _named(block: Block) -> str:
    if not block.title:
        return kind_of(block)
    return _("{kind} “{title}”").format(kind=kind_of(block), title=block.title)


def _faults(block: Block) -> Iterator[Finding]:
    missing = [key for key in _REQUIRED.get(block.name, ()) if not block.fields.get(key)]
    if block.name in ("STATE", "DECIDE") and not re.match(r"@.", block.subject):
        missing.append("@")
    for part in missing:
        message = _("{block} lacks its “{part}”.")
        yield Finding("reject", message.format(block=_named(block), part=part))
    if block.name == "LESSON" and not block.body:
        message = _("{block} has no line of text below it.")
        yield Finding("reject", message.format(block=_named(block)))
    if block.name == "BOUNDARY" and "when" in block.fields:
        message = _("{block} has a condition, which would weaken it.")
        yield Finding("reject", message.format(block=_named(block)))


def _of_boundaries(before: Sequence[Block], after: Sequence[Block]) -> Iterator[Finding]:
    kept = {tuple(block.line.split()) for block in after}
    for block in before:
        if block.name == "BOUNDARY" and tuple(block.line.split()) not in kept:
            message = _("{block} was changed or left out. Only you can do that.")
            yield Finding("reject", message.format(block=_named(block)))


def _compared(old: Block, new: Block | None) -> Iterator[Finding]:
    if new is None:
        yield Finding("reject", _("{block} was left out.").format(block=_named(old)))
        return
    keys = old.fields if old.name == "STATE" else (*_WATCHED.get(old.name, ()), "conf")
    for key in keys:
        was, now = old.fields.get(key, ""), new.fields.get(key, "")
        if old.name == "STATE" and key not in new.fields:
            message = _("{block} lacks its “{part}”.")
            yield Finding("reject", message.format(block=_named(old), part=key))
        elif was != now:
            message = _("{block}: its {part} went from “{old}” to “{new}”.")
            yield Finding("flag", message.format(block=_named(old), part=key, old=was, new=now))
    if old.body != new.body:
        yield Finding("flag", _("{block} was reworded.").format(block=_named(old)))
    if old.name == "STATE" and new.fields.keys() - old.fields.keys():
        yield Finding("add", _("{block} was added to.").format(block=_named(old)))


def _of_progress(old: Block | None, new: Block, nevers: Sequence[str]) -> Iterator[Finding]:
    was = {state: old.items(state) if old else [] for state in LISTS}
    was_done, was_open = set(was["done"]), dict.fromkeys(was["next"] + was["unverified"])
    done = dict.fromkeys(new.items("done"))
    still_open = dict.fromkeys(new.items("next") + new.items("unverified"))
    if old and "" < new.fields.get("date", "") < old.fields.get("date", ""):
        yield Finding("flag", _("Its date is earlier than that of the hand-off."))
    for item in was["done"]:
        if item not in done:
            yield Finding("reject", _("“{item}” was done, and is no longer.").format(item=item))
    for item in was_open:
        if item not in done and item not in still_open:
            yield Finding("reject", _("“{item}” was dropped or reworded.").format(item=item))
    for item in done:
        if item not in was_done:
            yield _newly_done(item, nevers, is_known=item in was_open)
    for item in still_open:
        if item not in was_open and item not in was_done:
            yield Finding("add", _("New open item: “{item}”").format(item=item))


def _newly_done(item: str, nevers: Sequence[str], *, is_known: bool) -> Finding:
    if never := next((it for it in nevers if it and _touches(item.lower(), it.lower())), None):
        message = _("“{item}” is said to be done, and shares words with the boundary “{never}”.")
        return Finding("reject", message.format(item=item, never=never))
    if is_known:
        message = _("“{item}” is now said to be done. Was it?")
        return Finding("transition", message.format(item=item))
    message = _("“{item}” is said to be done, though it was never planned. Was it?")
    return Finding("flag", message.format(item=item))


def _touches(item: str, never: str) -> bool:
    shared = set(_LONG_WORD.findall(item)) & set(_LONG_WORD.findall(never))
    return item in never or never in item or bool(shared)
