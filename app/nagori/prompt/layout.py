"""The five-segment rebuild. It has two steps, since recall must know what history is visible."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice, takewhile

from msgspec import Struct
from msgspec.structs import replace

from nagori.domain.chat import Transcript
from nagori.domain.model import PromptMessage, Role
from nagori.domain.pieces import Piece, Segment
from nagori.prompt.budget import NOTE_EDGES, share_context
from nagori.prompt.frame import Example, expanded, frame, is_leading
from nagori.prompt.history import Attached, fit_history, newest_first
from nagori.prompt.macros import MacroScene
from nagori.prompt.preset import Preset
from nagori.prompt.tokens import message_tokens


class Part(Struct, frozen=True):
    """A piece as it is sent. The whole history is one part, without its text."""

    segment: Segment
    origin: str
    role: Role
    text: str
    tokens: int
    per_turn: bool = False


class Plan(Struct, frozen=True, kw_only=True):
    """A prompt that lacks only this turn's notes."""

    scene: MacroScene
    leading: tuple[Part, ...]
    chat: tuple[PromptMessage, ...]
    chat_tokens: int
    trailing: tuple[Part, ...]
    history: range
    note_tokens: int
    """Room for the text of the notes, as `estimate_tokens` counts it."""
    reply_tokens: int
    """The allowance that was asked for, or less if the context is too small for it."""

    @property
    def first_visible(self) -> int:
        return self.history.start


class Prompt(Struct, frozen=True, kw_only=True):
    messages: tuple[PromptMessage, ...]
    parts: tuple[Part, ...]
    history: range
    """The positions that were sent, but for hidden and empty messages."""
    tokens: int
    reply_tokens: int
    """The longest reply that the request may ask for."""


def plan_prompt(
    *,
    preset: Preset,
    scene: MacroScene,
    history: Transcript,
    length: int,
    pieces: Sequence[Piece],
    context: int,
    reply_tokens: int,
    attached: Attached,
) -> Plan:
    """Lay out the preset, the stable `pieces` and what fits of the first `length` messages.

    Raises `PromptTooLongError` when the fixed text or the newest message cannot fit.
    """
    framing = frame(preset, scene, pieces)
    backwards = newest_first(history, length, attached)
    newest = list(islice(backwards, 1))
    budget = share_context(
        context=context,
        reply=reply_tokens,
        fixed=sum(message_tokens(each.text) for each in framing if not isinstance(each, Example)),
        newest=sum(said.tokens for said in newest),
    )
    chat, whole = fit_history(chain(newest, backwards), budget.history)
    chat_tokens = sum(said.tokens for said in chat)
    # The room that a departing block frees is the next turns' to fill, not the examples'.
    framing = _fit_examples(framing, budget.history - chat_tokens if whole else 0)
    return Plan(
        scene=scene,
        leading=tuple(_part(piece) for piece in framing if is_leading(piece)),
        chat=tuple(said.message for said in chat),
        chat_tokens=chat_tokens,
        trailing=tuple(_part(piece) for piece in framing if not is_leading(piece)),
        history=range(chat[0].position if chat else length, length),
        note_tokens=budget.notes,
        reply_tokens=budget.reply,
    )


def finish_prompt(plan: Plan, notes: Sequence[Piece], *, compact: bool) -> Prompt:
    """Add the `notes` that fit, after the history. `compact` shapes it for a small model."""
    trailing = (
        *(part for part in plan.trailing if part.segment == "below"),
        *_fit_notes(plan, notes),
        *(part for part in plan.trailing if part.segment == "after"),
    )
    leading = _messages(plan.leading)
    if compact:
        leading = _merge_system(leading)
        repeating, changing = _tuck_in(plan.chat, _messages(trailing))
    else:
        repeating, changing = list(plan.chat), _messages(trailing)
    parts = (*plan.leading, Part("history", "chat", "user", "", plan.chat_tokens), *trailing)
    return Prompt(
        messages=(*_end_stable(leading), *_end_stable(repeating), *changing),
        parts=parts,
        history=plan.history,
        tokens=sum(part.tokens for part in parts),
        reply_tokens=plan.reply_tokens,
    )


def _part(piece: Piece) -> Part:
    return Part(piece.segment, piece.origin, piece.role, piece.text, message_tokens(piece.text))


def _fit_examples(framing: Iterable[Piece], room: int) -> list[Piece]:
    kept = []
    for piece in framing:
        if isinstance(piece, Example):
            room -= message_tokens(piece.text)
            if room < 0:
                continue
        kept.append(piece)
    return kept


def _fit_notes(plan: Plan, notes: Sequence[Piece]) -> list[Part]:
    kept = []
    room = plan.note_tokens + NOTE_EDGES
    for note in sorted(notes, key=lambda note: note.order):
        part = replace(_part(expanded(note, plan.scene)), segment="below", per_turn=True)
        if part.text.strip() and part.tokens <= room:
            room -= part.tokens
            kept.append(part)
    return kept


def _messages(parts: Iterable[Part]) -> list[PromptMessage]:
    return [PromptMessage(part.role, part.text) for part in parts]


def _joined(messages: Iterable[PromptMessage]) -> str:
    return "\n\n".join(message.text for message in messages if message.text)


def _merge_system(leading: list[PromptMessage]) -> list[PromptMessage]:
    system = list(takewhile(lambda message: message.role == "system", leading))
    return (
        [PromptMessage("system", _joined(system)), *leading[len(system) :]] if system else leading
    )


def _tuck_in(
    chat: Sequence[PromptMessage], trailing: list[PromptMessage]
) -> tuple[list[PromptMessage], list[PromptMessage]]:
    """Move `trailing` into the last user message; return what will repeat and what will not.

    Small models answer whatever they read last, and many templates refuse a late system message.
    """
    asides = [message for message in trailing if message.role != "assistant"]
    prefills = [message for message in trailing if message.role == "assistant"]
    if not asides:
        return list(chat), prefills
    for at in reversed(range(len(chat))):
        if chat[at].role == "user":
            asking = replace(chat[at], text=_joined((*asides, chat[at])))
            return list(chat[:at]), [asking, *chat[at + 1 :], *prefills]
    return list(chat), [PromptMessage("user", _joined(asides)), *prefills]


def _end_stable(messages: list[PromptMessage]) -> list[PromptMessage]:
    return [*messages[:-1], replace(messages[-1], ends_stable=True)] if messages else []
