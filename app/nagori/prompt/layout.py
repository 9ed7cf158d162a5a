"""The five-segment rebuild. It has two steps, since recall must know what history is visible."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from nagori.domain.errors import NagoriError
from nagori.domain.model import PromptMessage
from nagori.domain.pieces import Piece, Segment
from nagori.domain.state import State
from nagori.prompt.budget import NOTE_EDGES, share_context, share_exactly
from nagori.prompt.frame import Block, Frame, Framer
from nagori.prompt.history import Attached, Hearing, Said, fit_history, newest_first
from nagori.prompt.injections import by_depth, woven
from nagori.prompt.lines import Line, Span, filled, tokens_of
from nagori.prompt.lore import Lore
from nagori.prompt.macros import expand
from nagori.prompt.meanings import FIRST_INCLUDED
from nagori.prompt.reshape import (
    OPENER,
    compacted,
    mode_of,
    post_processed,
    squashed,
    stable,
    with_name_in_text,
)
from nagori.prompt.stage import Stage
from nagori.prompt.workings import Workings
from nagori.prompt.world.scene import Fired

PRESET_ORDER = 100


class Part(Struct, frozen=True, kw_only=True):
    """A run of the request's text, with where it came from."""

    segment: Segment
    origin: str
    label: str
    role: str
    name: str
    text: str
    tokens: int
    glue: str | None
    """What joins it to the part before, in the same message; `None` if it opens a message."""
    position: int | None
    per_turn: bool


class Plan(Struct, frozen=True, kw_only=True):
    """A prompt that lacks only this turn's notes."""

    stage: Stage
    leading: Sequence[Line]
    chat: Sequence[Line]
    below: Sequence[Line]
    after: Sequence[Line]
    closing: Sequence[Line]
    """What asks the model to continue or to impersonate."""
    prefill: Sequence[Line]
    history: range
    said: Sequence[Said]
    """The messages of `chat`, oldest first."""
    history_room: int
    note_tokens: int
    """Room for the text of the notes, as `estimate_tokens` counts it."""
    reply_tokens: int
    """The allowance that was asked for, or less if the context is too small for it."""
    fired: Sequence[Fired]
    state: State | None
    """As the prompt's macros, templates and books leave it."""
    globals: Mapping[str, Any]

    @property
    def first_visible(self) -> int:
        return self.history.start

    @property
    def unseen(self) -> tuple[int, ...]:
        """The positions in `history` that are not sent."""
        if len(self.said) == len(self.history):
            return ()
        return tuple(sorted(set(self.history) - {said.position for said in self.said}))

    @property
    def tokens(self) -> int:
        ending = (*self.after, *self.closing, *self.prefill)
        return tokens_of(chain(self.leading, self.chat, self.below, ending))

    def without(self, gone: Sequence[Said]) -> "Plan":
        """The same layout, less some of its messages."""
        spans = {id(said.line.spans) for said in gone}
        return replace(self, chat=[line for line in self.chat if id(line.spans) not in spans])


class Prompt(Struct, frozen=True, kw_only=True):
    messages: tuple[PromptMessage, ...]
    prefill: str
    parts: tuple[Part, ...]
    """All of `messages`, and then the `prefill`."""
    history: range
    """The positions that were sent, but for hidden and empty messages."""
    tokens: int
    reply_tokens: int
    """The longest reply that the request may ask for."""
    fired: Sequence[Fired]
    compact: bool = False
    notes: Sequence[Piece] = ()


def plan_prompt(
    stage: Stage, *, attached: Attached, pieces: Sequence[Piece] = (), exact: bool = False
) -> Plan:
    """Lay out the preset, the books, the stable `pieces` and what fits of the chat.

    `exact` fills the context as SillyTavern does, with no thought for notes or for caches.
    Raises `PromptTooLongError` when the fixed text or the newest message cannot fit.
    """
    if stage.preset.fault:
        raise NagoriError(stage.preset.fault)
    workings = Workings(stage)
    plan = _plan(workings, attached, pieces, exact)
    if FIRST_INCLUDED in workings.macros.called and plan.history.start:
        # Only a finished plan can tell, so text that asks is laid out a second time.
        scene = replace(stage.scene, first_included=plan.history.start)
        return _plan(Workings(dataclasses.replace(stage, scene=scene)), attached, pieces, exact)
    return plan


def _plan(workings: Workings, attached: Attached, pieces: Sequence[Piece], exact: bool) -> Plan:
    stage = workings.stage
    fields = stage.card_fields(workings.macros)
    hearing = Hearing(workings)
    lore = Lore(workings, fields, hearing.latest)
    first = lore.at_end("before")
    frame = Framer(workings, fields, lore).frame()
    frame.before.insert(0, Block(first))
    frame.after.append(Block(lore.at_end("after")))
    said = newest_first(hearing, workings, attached) if frame.holds_history else iter(())
    return _Planner(workings, frame, pieces).plan(said, lore.fired, exact)


class _Planner:
    def __init__(self, workings: Workings, frame: Frame, pieces: Sequence[Piece]) -> None:
        self._workings, self._stage, preset = workings, workings.stage, workings.stage.preset
        self._pieces = sorted(pieces, key=lambda piece: piece.order)
        self._mode = mode_of(preset.custom_prompt_post_processing)
        self._before = self._around("before", frame.before)
        # The history is the chat's alone, so the nearest place for a piece is just above it.
        above = self._given("above", "history")
        if frame.holds_history:
            above.append(workings.line(preset.new_chat_prompt, apart=True))
        self._before.append(Block([line.placed("above") for line in filled(above)]))
        self._below = self._given("below")
        self._after = self._around("after", frame.after)
        injected = by_depth(frame.injections if frame.holds_history else ())
        self._injected = {depth: self._named(lines) for depth, lines in injected.items()}

    def _given(self, *segments: Segment, early: bool | None = None) -> list[Line]:
        lines = (
            _line(piece, self._workings.macros.expand(piece.text) if piece.macros else piece.text)
            for piece in self._pieces
            if piece.segment in segments and early in (None, piece.order < PRESET_ORDER)
        )
        return self._named(line for line in lines if line.text.strip())

    def _around(self, segment: Segment, blocks: Iterable[Block]) -> list[Block]:
        return [
            Block(self._given(segment, early=True)),
            *(Block(self._named(block.lines), block.is_example) for block in blocks),
            Block(self._given(segment, early=False)),
        ]

    def _named(self, lines: Iterable[Line]) -> list[Line]:
        return _named(self._stage, lines)

    def _named_said(self, said: Said) -> Said:
        [line] = self._named([said.line])
        return replace(said, line=line, tokens=tokens_of([line]))

    def plan(self, backwards: Iterator[Said], fired: Sequence[Fired], exact: bool) -> Plan:
        stage = self._stage
        backwards = map(self._named_said, backwards) if self._mode else backwards
        newest = _up_to_words(backwards)
        closing, prefill = self._ending(newest)
        newest = newest or _up_to_words(backwards)
        reminder = self._named([self._workings.line(stage.preset.send_if_empty, role="user")])
        blocks = (*self._before, *self._after)
        fixed = chain(
            *(block.lines for block in blocks if not block.is_example),
            *self._injected.values(),
            (*self._below, *closing, *prefill, *reminder, *[OPENER] * bool(self._mode)),
        )
        budget = (share_exactly if exact else share_context)(
            context=stage.scene.context,
            reply=stage.scene.reply_tokens,
            fixed=tokens_of(fixed),
            newest=sum(said.tokens for said in newest),
        )
        kept, whole = fit_history(chain(newest, backwards), budget.history, blocks=not exact)
        whole = whole and not stage.cleaned.floor
        # The room that a departing block frees is the next turns' to fill, not the examples'.
        room = budget.history - sum(said.tokens for said in kept) if whole or exact else 0
        chat = woven(self._with_breakpoint([said.line for said in kept]), self._injected)
        if chat and chat[-1].role == "assistant":
            chat += filled(line.placed("below") for line in reminder)
        leading, room = _fit_examples(self._before, room)
        return Plan(
            stage=stage,
            leading=stable(leading),
            chat=chat,
            below=self._below,
            after=_fit_examples(self._after, room)[0],
            closing=closing,
            prefill=prefill,
            history=range(kept[0].position if kept else stage.length, stage.length),
            said=kept,
            history_room=budget.history,
            note_tokens=budget.notes,
            reply_tokens=budget.reply,
            fired=fired,
            state=self._workings.state(),
            globals=self._workings.globals(),
        )

    def _ending(self, newest: list[Said]) -> tuple[list[Line], list[Line]]:
        """The lines that close the prompt, and the prefill. A reply begun leaves `newest`."""
        stage, preset = self._stage, self._stage.preset
        if stage.scene.trigger == "impersonate":
            return filled([self._workings.line(preset.impersonation_prompt).placed("after")]), []
        if stage.scene.trigger != "continue":
            return [], []
        position = stage.length - 1
        [begun] = stage.history.read([position])
        line = Line("assistant", (Span(begun.text, "chat", begun.speaker, position=position),))
        moved = newest.pop(0) if newest and newest[0].position == position else None
        if preset.prefills:
            return [], filled([line.placed("after")])
        if moved:
            # It still counts towards the depths of injections.
            newest.insert(0, Said(position, begun, Line("assistant", ()), 0))
        more = {"lastchatmessage": begun.text.strip()}
        nudge = self._workings.line(preset.continue_nudge_prompt, more=more)
        return filled(it.placed("after") for it in (moved.line if moved else line, nudge)), []

    def _with_breakpoint(self, chat: list[Line]) -> list[Line]:
        """Mark the last message that no injection or script will have moved by the next turn."""
        scripts = [it for it in self._stage.scripts if it.prompt_only and not it.disabled]
        depths = chain(
            self._injected,
            (script.min_depth or 0 for script in scripts),
            (script.max_depth + 1 for script in scripts if script.max_depth is not None),
        )
        cut = len(chat) - max([0, *(depth for depth in depths if depth < len(chat))])
        while cut and chat[cut - 1].is_empty:
            cut -= 1
        return [*stable(chat[:cut]), *chat[cut:]]


def finish_prompt(plan: Plan, notes: Sequence[Piece], *, compact: bool) -> Prompt:
    """Add the `notes` that fit, after the history. `compact` shapes it for a small model."""
    preset = plan.stage.preset
    trailing = (*plan.below, *_fit_notes(plan, notes), *plan.after)
    if compact:
        lines = [*compacted(plan.leading, plan.chat, trailing), *plan.closing]
    else:
        lines = [*plan.leading, *plan.chat, *trailing, *plan.closing]
    if preset.squash_system_messages:
        lines = squashed(lines)
    lines = post_processed(lines, mode_of(preset.custom_prompt_post_processing))
    messages = [line.message() for line in lines]
    if lines and lines[-1].role == "assistant" and lines[-1].spans[-1].origin != "chat":
        messages[-1] = replace(messages[-1], begins_reply=True)
    parts = tuple(part for line in (*lines, *plan.prefill) for part in _parts(line))
    return Prompt(
        messages=tuple(messages),
        prefill="".join(line.text for line in plan.prefill),
        parts=parts,
        history=plan.history,
        tokens=sum(part.tokens for part in parts),
        reply_tokens=plan.reply_tokens,
        fired=plan.fired,
        compact=compact,
        notes=notes,
    )


def _named(stage: Stage, lines: Iterable[Line]) -> list[Line]:
    mode, scene = mode_of(stage.preset.custom_prompt_post_processing), stage.scene
    user, character = scene.persona.name, scene.card.spoken_name
    return [with_name_in_text(line, mode, user=user, character=character) for line in lines]


def _line(piece: Piece, text: str, *, per_turn: bool = False) -> Line:
    span = Span(text, piece.origin, piece.label, piece.segment, per_turn=per_turn)
    return Line(piece.role, (span,))


def _up_to_words(backwards: Iterator[Said]) -> list[Said]:
    """The newest message that is not empty, behind any that are."""
    taken = []
    for said in backwards:
        taken.append(said)
        if said.tokens:
            break
    return taken


def _fit_examples(blocks: Iterable[Block], room: int) -> tuple[list[Line], int]:
    kept: list[Line] = []
    for block in blocks:
        room -= tokens_of(block.lines) if block.is_example else 0
        if room >= 0 or not block.is_example:
            kept += block.lines
    return kept, room


def _fit_notes(plan: Plan, notes: Sequence[Piece]) -> list[Line]:
    kept = []
    room = plan.note_tokens + NOTE_EDGES
    for note in sorted(notes, key=lambda note: note.order):
        text = expand(note.text, plan.stage.scene) if note.macros else note.text
        [line] = _named(plan.stage, [_line(note, text, per_turn=True).placed("below")])
        if text.strip() and (tokens := tokens_of([line])) <= room:
            room -= tokens
            kept.append(line)
    return kept


def _parts(line: Line) -> Iterator[Part]:
    for at, (span, tokens) in enumerate(zip(line.spans, line.costs, strict=True)):
        yield Part(
            segment=span.segment,
            origin=span.origin,
            label=span.label,
            role=line.role,
            name=line.name,
            text=span.text,
            tokens=tokens,
            glue=span.glue if at else None,
            position=span.position,
            per_turn=span.per_turn,
        )
