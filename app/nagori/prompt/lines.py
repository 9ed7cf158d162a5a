"""The messages of a prompt while it is built. Each run of text keeps its origin to the end."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from nagori.domain.model import Image, PromptMessage
from nagori.domain.pieces import Segment
from nagori.prompt.tokens import estimate_tokens, message_tokens

Speaking = Literal["system", "user", "assistant"]

ROLES: tuple[Speaking, ...] = ("system", "user", "assistant")
"""By SillyTavern's numbers for them."""


def role_numbered(number: int | None) -> Speaking:
    return ROLES[number] if number and 0 < number < len(ROLES) else "system"


class Span(Struct, frozen=True):
    """Text from one origin."""

    text: str
    origin: str
    """A feature's id, or `preset`, `character`, `persona`, `world`, `note` or `chat`."""
    label: str = ""
    segment: Segment = "before"
    glue: str = ""
    """What stands between it and the span before."""
    position: int | None = None
    """Set while the text is exactly that of the chat's message at this place."""
    per_turn: bool = False

    def saying(self, text: str) -> "Span":
        return self if text == self.text else replace(self, text=text, position=None)


Spans = tuple[Span, ...]


class Line(Struct, frozen=True, dict=True):
    """One message."""

    role: Speaking
    spans: Spans
    name: str = ""
    speaker: str = ""
    """Who `name` stands for."""
    images: tuple[Image, ...] = ()
    apart: bool = False
    """It heads a chat or an example, so it is never squashed."""
    ends_stable: bool = False

    @cached_property
    def text(self) -> str:
        return text_of(self.spans)

    @cached_property
    def costs(self) -> list[int]:
        """The tokens of each span. The first also pays for the message's role, name and images."""
        costs = [estimate_tokens(span.glue + span.text) for span in self.spans]
        naming = max(map(estimate_tokens, (self.name, f"{self.speaker}: "))) if self.name else 0
        costs[0] += message_tokens("", len(self.images)) + naming
        return costs

    @cached_property
    def tokens(self) -> int:
        return 0 if self.is_empty else sum(self.costs)

    @property
    def is_empty(self) -> bool:
        return not (self.text or self.images)

    def placed(self, segment: Segment) -> "Line":
        return replace(self, spans=tuple(replace(span, segment=segment) for span in self.spans))

    def message(self) -> PromptMessage:
        return PromptMessage(
            self.role,
            self.text,
            self.name,
            self.images,
            ends_stable=self.ends_stable,
            speaker=self.speaker,
        )


def text_of(spans: Iterable[Span]) -> str:
    return "".join(span.glue + span.text for span in spans)


def tokens_of(lines: Iterable[Line]) -> int:
    return sum(line.tokens for line in lines)


def filled(lines: Iterable[Line]) -> list[Line]:
    return [line for line in lines if not line.is_empty]


def joined(groups: Iterable[Sequence[Span]], glue: str = "\n") -> Spans:
    spans: list[Span] = []
    for first, *rest in filter(None, groups):
        spans += replace(first, glue=glue if spans else ""), *rest
    return tuple(spans)


def rewritten(spans: Iterable[Span], change: Callable[[Span], str]) -> Spans:
    return tuple(span.saying(change(span)) for span in spans)


def trimmed(spans: Sequence[Span]) -> Spans:
    """The spans whose text is that of `spans`, stripped."""
    solid = [at for at, span in enumerate(spans) if span.text.strip()]
    if not solid:
        return ()
    kept = list(spans[solid[0] : solid[-1] + 1])
    kept[0] = replace(kept[0].saying(kept[0].text.lstrip()), glue="")
    kept[-1] = kept[-1].saying(kept[-1].text.rstrip())
    return tuple(kept)
