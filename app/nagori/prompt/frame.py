"""The text around the history: the preset, filled from the card, and the features' pieces."""

import re
from collections.abc import Iterator, Sequence
from typing import get_args

from msgspec.structs import replace

from nagori.domain.pieces import Piece, Segment
from nagori.prompt.macros import MacroScene, expand, tidy
from nagori.prompt.preset import Preset, PresetPrompt

_EXAMPLE_START = re.compile("<START>", re.IGNORECASE)
_SEGMENTS = get_args(Segment)


class Example(Piece, frozen=True, kw_only=True):
    """One block of example dialogue, sent only while there is room."""


def frame(preset: Preset, scene: MacroScene, pieces: Sequence[Piece]) -> list[Piece]:
    """Every piece that does not depend on the turn, expanded and in order."""
    # The history is the chat's alone, so the nearest place for a piece is just above it.
    given = [
        replace(piece, segment="above") if piece.segment == "history" else piece
        for piece in (expanded(piece, scene) for piece in pieces)
    ]
    ordered = sorted(
        (*_preset_pieces(preset, scene), *given),
        key=lambda piece: (_SEGMENTS.index(piece.segment), piece.order),
    )
    opening = Piece(text=expand(preset.new_chat_prompt, scene), origin="preset", segment="above")
    ordered.insert(sum(map(is_leading, ordered)), opening)
    return [piece for piece in ordered if piece.text.strip()]


def is_leading(piece: Piece) -> bool:
    return piece.segment in ("before", "above")


def expanded(piece: Piece, scene: MacroScene) -> Piece:
    return replace(piece, text=expand(piece.text, scene), macros=False) if piece.macros else piece


def _preset_pieces(preset: Preset, scene: MacroScene) -> Iterator[Piece]:
    side: Segment = "before"
    for prompt in preset.prompts:
        if prompt.identifier == "chatHistory":
            side = "after"
        elif prompt.identifier == "dialogueExamples":
            for text in _examples(preset, scene):
                yield Example(text=text, origin="character", segment=side, role=prompt.role)
        elif not prompt.injection_trigger or "normal" in prompt.injection_trigger:
            origin, text = _fill(prompt, preset, scene)
            yield Piece(text=text, origin=origin, segment=_segment(prompt, side), role=prompt.role)


def _segment(prompt: PresetPrompt, side: Segment) -> Segment:
    if prompt.injection_position != 1:
        return side
    return "above" if prompt.injection_depth else "below"


def _fill(prompt: PresetPrompt, preset: Preset, scene: MacroScene) -> tuple[str, str]:
    """Whose text stands at this place of the preset, and that text."""
    card = scene.card
    markers = {
        "charDescription": ("character", card.description, ""),
        "charPersonality": ("character", card.personality, preset.personality_format),
        "scenario": ("character", card.scenario, preset.scenario_format),
        "personaDescription": ("persona", scene.persona.description, ""),
    }
    if prompt.identifier in markers:
        origin, field, wrapper = markers[prompt.identifier]
        return origin, expand(wrapper or tidy(field), scene) if tidy(field) else ""
    text = expand(prompt.content, scene)
    overrides = {"main": card.system_prompt, "jailbreak": card.post_history_instructions}
    override = tidy(overrides.get(prompt.identifier, ""))
    if override and not prompt.forbid_overrides:
        return "character", expand(override, scene, original=text)
    return "preset", text


def _examples(preset: Preset, scene: MacroScene) -> list[str]:
    heading = expand(preset.new_example_chat_prompt, scene)
    blocks = map(str.strip, _EXAMPLE_START.split(expand(tidy(scene.card.mes_example), scene)))
    return [f"{heading}\n{block}".strip() for block in blocks if block]
