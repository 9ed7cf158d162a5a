"""The text around the history: the preset, filled from the card, the books and the note."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from nagori.domain.i18n import _
from nagori.domain.lore import Position
from nagori.domain.pieces import Segment
from nagori.prompt.examples import USER, blocks_of, turns_of
from nagori.prompt.injections import Injection
from nagori.prompt.lines import (
    ROLES,
    Line,
    Span,
    Spans,
    filled,
    joined,
    rewritten,
    role_numbered,
    trimmed,
)
from nagori.prompt.lore import Lore
from nagori.prompt.preset import EXAMPLES, HISTORY, MAIN, MARKERS, PresetPrompt
from nagori.prompt.workings import Workings

PERSONA_AT_MARKER, PERSONA_OVER_NOTE, PERSONA_UNDER_NOTE, PERSONA_AT_DEPTH = (0, 1), 2, 3, 4
NOTE_AFTER_MAIN, NOTE_IN_CHAT, NOTE_BEFORE_MAIN = 0, 1, 2

_OVERRIDES = {MAIN: "system_prompt", "jailbreak": "post_history_instructions"}
_SLOT = "\ue000\0"
"""Stands for the entries while the macros of `wi_format` run."""


@dataclass(frozen=True)
class Block:
    lines: Sequence[Line]
    is_example: bool = False
    """Sent whole, and only while there is room."""


@dataclass
class Frame:
    before: list[Block] = field(default_factory=list)
    after: list[Block] = field(default_factory=list)
    injections: list[Injection] = field(default_factory=list)
    holds_history: bool = False


class Framer:
    """Fills a preset. Macros set variables, so the order of its steps is SillyTavern's."""

    def __init__(self, workings: Workings, fields: Mapping[str, str], lore: Lore) -> None:
        self._workings, self._fields, self._lore = workings, fields, lore
        self._stage, self._preset = workings.stage, workings.stage.preset
        self._expand = workings.macros.expand
        self._frame = Frame()

    def frame(self) -> Frame:
        trigger = self._stage.scene.trigger
        prompts = [it for it in self._preset.prompts if it.is_for(trigger) or it.identifier == MAIN]
        markers = self._markers()
        texts = [
            self._expand(it.content) if it.is_for(trigger) and it.identifier not in MARKERS else ""
            for it in prompts
        ]
        markers = {name: self._again(spans) for name, spans in markers.items()}
        contents = [
            markers[it.identifier] if it.identifier in markers else self._overridden(it, text)
            for it, text in zip(prompts, texts, strict=True)
        ]
        note = self._note()
        for prompt, spans in zip(prompts, contents, strict=True):
            self._lay(prompt, spans, note)
        self._frame.injections += self._asides(note)
        return self._frame

    def _again(self, spans: Spans) -> Spans:
        return rewritten(spans, lambda span: self._expand(span.text))

    def _markers(self) -> dict[str, Spans]:
        def card(name: str, label: str, wrapper: str = "") -> Spans:
            text = self._fields[name]
            return (Span(self._expand(wrapper) if text and wrapper else text, "character", label),)

        at_marker = self._stage.scene.persona.position in PERSONA_AT_MARKER
        return {
            "worldInfoBefore": self._wrapped(self._lore.at(Position.BEFORE_CHARACTER)),
            "worldInfoAfter": self._wrapped(self._lore.at(Position.AFTER_CHARACTER)),
            "charDescription": card("character_description", _("Description")),
            "scenario": card("scenario", _("Scenario"), self._preset.scenario_format),
            "charPersonality": card(
                "character_personality", _("Personality"), self._preset.personality_format
            ),
            "personaDescription": self._persona() if at_marker else (),
        }

    def _persona(self) -> Spans:
        text = self._fields["persona_description"]
        return (Span(text, "persona", self._stage.scene.persona.name),) if text else ()

    def _wrapped(self, entries: Spans) -> Spans:
        if not entries or not self._preset.wi_format.strip():
            return entries
        wrapper = self._expand(self._preset.wi_format.replace("{0}", _SLOT))
        first, *rest = ([Span(text, "preset")] if text else [] for text in wrapper.split(_SLOT))
        return joined((first, *(group for edge in rest for group in (entries, edge))), "")

    def _overridden(self, prompt: PresetPrompt, text: str) -> Spans:
        override = self._fields.get(_OVERRIDES.get(prompt.identifier, ""))
        label = prompt.name or prompt.identifier
        if override and not prompt.forbid_overrides and prompt.is_for(self._stage.scene.trigger):
            return (Span(self._expand(override, original=text), "character", label),)
        return (Span(text, "preset", label),)

    def _note(self) -> Spans:
        if not self._stage.note_is_due():
            return ()
        position = self._stage.scene.persona.position
        return joined(
            (
                self._persona() if position == PERSONA_OVER_NOTE else (),
                self._lore.at(Position.NOTE_TOP),
                (Span(self._stage.note_text, "note"),),
                self._lore.at(Position.NOTE_BOTTOM),
                self._persona() if position == PERSONA_UNDER_NOTE else (),
            )
        )

    def _lay(self, prompt: PresetPrompt, spans: Spans, note: Spans) -> None:
        frame = self._frame
        side: Segment = "after" if frame.holds_history else "before"
        blocks = frame.after if frame.holds_history else frame.before
        if prompt.identifier == HISTORY:
            frame.holds_history = True
        elif prompt.identifier == EXAMPLES:
            blocks += (Block([it.placed(side) for it in lines], True) for lines in self._examples())
        elif prompt.injection_position == 1:
            place = (prompt.role, prompt.injection_depth, prompt.injection_order)
            frame.injections += (
                Injection(self._workings.rendered(self._again(line.spans)), *place, True)
                for line in self._with_note(prompt, spans, note)
            )
        else:
            lines = self._with_note(prompt, spans, note)
            rendered = (Line(line.role, self._workings.rendered(line.spans)) for line in lines)
            blocks.append(Block([line.placed(side) for line in filled(rendered)]))

    def _with_note(self, prompt: PresetPrompt, spans: Spans, note: Spans) -> list[Line]:
        own, placed = Line(prompt.role, spans), self._stage.note
        if prompt.identifier != MAIN or placed.position not in (NOTE_AFTER_MAIN, NOTE_BEFORE_MAIN):
            return [own]
        aside = Line(role_numbered(placed.role), self._again(note))
        return [own, aside] if placed.position == NOTE_AFTER_MAIN else [aside, own]

    def _asides(self, note: Spans) -> Iterator[Injection]:
        """The injections that are not the preset's."""
        placed, card, persona = (
            self._stage.note,
            self._stage.depth_prompt,
            self._stage.scene.persona,
        )
        reminder = Span(self._fields["character_depth_prompt"], "character", _("Character's note"))
        asides = [
            (note if placed.position == NOTE_IN_CHAT else (), placed.role, placed.depth),
            ((reminder,), ROLES.index(card.role), card.depth),
        ]
        if persona.position == PERSONA_AT_DEPTH:
            asides.append((self._persona(), persona.role, persona.depth))
        for spans, role, depth in (*asides, *self._lore.in_chat()):
            finished = self._workings.rendered(self._again(trimmed(spans)))
            yield Injection(finished, role_numbered(role), depth)

    def _examples(self) -> Iterator[list[Line]]:
        scene = self._stage.scene
        user, character = scene.persona.name, scene.card.spoken_name
        heading = self._workings.line(self._preset.new_example_chat_prompt, apart=True)
        sources = (
            *reversed(self._again(self._lore.at(Position.BEFORE_EXAMPLES))),
            Span(self._fields["examples"], "character", _("Example dialogue")),
            *self._again(self._lore.at(Position.AFTER_EXAMPLES)),
        )
        for source in self._workings.rendered(sources):
            for block in blocks_of(source.text.replace("\r", "")):
                turns = (
                    Line(
                        "system",
                        (Span(text, source.origin, source.label),),
                        name,
                        user if name == USER else character,
                    )
                    for name, text in turns_of(block, user=user, character=character)
                )
                yield filled((heading, *turns))
