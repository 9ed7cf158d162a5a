"""Keeping passwords, keys, and card and ID numbers out of the ledger, whoever proposes them."""

from typing import Any

import msgspec
from msgspec.structs import replace

from nagori.domain.memory import Add, Change, Edit, Refusal, Step

_SAID = ("text", "title", "cells", "extra")


def discreet(change: Change) -> Change:
    return replace(
        change,
        steps=tuple(map(_step, change.steps)),
        refused=tuple(Refusal(_masked(it.call), it.cause) for it in change.refused),
        note=_masked(change.note),
    )


def _step(step: Step) -> Step:
    if isinstance(step, Add):
        return Add(replace(step.item, **_said_by(step.item)))
    return replace(step, **_said_by(step)) if isinstance(step, Edit) else step


def _said_by(record: msgspec.Struct) -> dict[str, Any]:
    return {name: _masked(getattr(record, name)) for name in _SAID}


def _masked(value: Any) -> Any:
    from nagori.recall.masking import mask_secrets

    if isinstance(value, dict):
        return {key: _masked(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_masked, value))
    return mask_secrets(value) if isinstance(value, str) else value
