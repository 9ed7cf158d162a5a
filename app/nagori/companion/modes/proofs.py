"""Checking the evidence for a step against what the chat's tools really did."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile

from nagori.domain.chat import Message
from nagori.domain.features import Turn
from nagori.domain.i18n import _
from nagori.domain.modes import PROOFS, Proof
from nagori.prompt.story import backwards
from nagori.workspace.evidence import Deeds, NoEvidenceError
from nagori.workspace.projects import Projects

LOOK_BACK = 1000
_KITS = {"web": ("web", "browsing"), "slides": ("slides",)}


def checked(proof: Proof, cited: str, turn: Turn, reply: Message, projects: Projects) -> str:
    """What was found to be so, or nothing if there is only the model's word. This blocks."""
    if proof == "stated":
        return ""
    replies = [
        it
        for it in (*_earlier_in_step(turn), reply)
        if not it.changed_files or projects.checkpoint(it.id).fate == "made"
    ]
    if proof in ("file", "command"):
        return _deed(Deeds(replies), proof, cited)
    kits = _KITS.get(proof, ())
    names = {name for name, kit in turn.duty.kits.items() if kit in kits}
    names |= {"record_handoff"} if proof == "handoff" else set()
    uses = (use for it in replies for use in it.tool_uses if use.outcome == "done")
    if not any(use.tool in names for use in uses):
        raise NoEvidenceError(f"no {proof} tool has succeeded in this step")
    return _(PROOFS[proof])


def _earlier_in_step(turn: Turn) -> Iterator[Message]:
    since, latest = turn.duty.since, islice(backwards(turn.history, turn.length), LOOK_BACK)
    return reversed(list(takewhile(lambda it: not since or it.at >= since, latest)))


def _deed(deeds: Deeds, proof: Proof, cited: str) -> str:
    """Models wrap what they cite in a sentence, with backticks around it."""
    for quoted in re.findall(r"`([^`\n]+)`", cited)[:20]:
        with suppress(NoEvidenceError):
            return _of_kind(deeds, proof, quoted)
    return _of_kind(deeds, proof, cited)


def _of_kind(deeds: Deeds, proof: Proof, cited: str) -> str:
    found = deeds.evidence(cited)
    if found.kind != proof:
        raise NoEvidenceError(f"this step needs a {proof}, and `{cited}` is a {found.kind}")
    return found.what
