"""What `{{macros}}` mean. A new macro is one more entry in `MACROS`."""

import re
import zlib
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from enum import Enum, auto
from random import Random

from msgspec import Struct

from nagori.domain.people import Card, Persona
from nagori.prompt.clock import spell_date, spell_duration, spell_time, spell_weekday
from nagori.prompt.macro_syntax import SEPARATOR, Macro, Node, parse

MAX_GROWTH = 1_000_000
"""Characters that the macros of one text may read and write. Later ones stay as written."""
MAX_DICE = 100

_HEAD = re.compile(r"([A-Za-z][\w-]*)(?:\s*:|\s|$)(.*)", re.DOTALL | re.ASCII)
_DICE = re.compile(r"(?:(\d{0,3})d)?(\d{1,9})([+-]\d{1,9})?", re.IGNORECASE)
_COMMA = re.compile(r"(?<!\\),")


class MacroScene(Struct, frozen=True):
    """All that macros can see. The same scene always gives the same text."""

    card: Card
    persona: Persona
    now: datetime
    model: str = ""
    seed: str = ""
    """Names the chat, so that `pick` chooses alike all through it."""
    last_message: str = ""
    idle: timedelta | None = None


class Effect(Enum):
    TRIM = auto()
    """Remove the line breaks on both sides."""


class Call(Struct, frozen=True):
    """One use of a macro, its arguments already expanded."""

    expansion: "Expansion"
    arguments: tuple[str, ...]
    place: str
    """Tells this use from every other, in any text."""

    @property
    def scene(self) -> MacroScene:
        return self.expansion.scene

    def chance(self, *, lasting: bool = False) -> Random:
        """A source of luck that is new each turn, or else lasts for the chat."""
        moment = "" if lasting else self.scene.now.isoformat()
        return Random(f"{self.scene.seed}/{self.place}/{moment}")


Meaning = Callable[[Call], str | Effect | None]
"""Gives a macro's value, or `None` to leave it as written."""


def expand(text: str, scene: MacroScene, *, original: str = "") -> str:
    """Replace the macros in `text`, inner ones first. Unknown and malformed ones stay.

    `original` is the preset's text that `text` overrides.
    """
    return Expansion(scene, original).expand(text)


def tidy(field: str) -> str:
    """A card's field as a prompt takes it."""
    return field.replace("\r", "").strip()


class Expansion:
    """The state of one call to `expand`."""

    def __init__(self, scene: MacroScene, original: str) -> None:
        self.scene = scene
        self._original = original
        self._allowance = MAX_GROWTH
        self._quoting: set[str] = set()

    def expand(self, text: str) -> str:
        return self._render(parse(text), zlib.crc32(text.encode(errors="replace")))

    def quote(self, field: str) -> str:
        """Expand a field that a macro names. Within itself a field is empty."""
        if field in self._quoting:
            return ""
        self._allowance -= len(field)
        self._quoting.add(field)
        text = self.expand(tidy(field))
        self._quoting.remove(field)
        return text

    def take_original(self) -> str:
        original, self._original = self._original, ""
        return original

    def _render(self, nodes: Iterable[Node], checksum: int) -> str:
        runs: list[list[str]] = [[]]
        for node in nodes:
            value = node if isinstance(node, str) else self._evaluate(node, checksum)
            if value is Effect.TRIM:
                runs.append([])
            else:
                runs[-1].append(value)
        first, *rest = map("".join, runs)
        if not rest:
            return first
        middle = (run.strip("\r\n") for run in rest[:-1])
        return "".join((first.rstrip("\r\n"), *middle, rest[-1].lstrip("\r\n")))

    def _evaluate(self, macro: Macro, checksum: int) -> str | Effect:
        if isinstance(macro.body[0], str) and macro.body[0].lstrip().startswith("//"):
            return ""
        written = [self._render(nodes, checksum) for nodes in _split(macro.body)]
        value = self._look_up(written, f"{checksum}:{macro.position}")
        if value is None:
            return "{{" + SEPARATOR.join(written) + "}}"
        if isinstance(value, str):
            self._allowance -= len(value)
        return value

    def _look_up(self, written: list[str], place: str) -> str | Effect | None:
        head = _HEAD.match(written[0].strip())
        meaning = MACROS.get(head[1].lower()) if head else None
        if not head or not meaning or self._allowance <= 0:
            return None
        # Older cards put a space or one colon before the first argument.
        arguments = [head[2], *written[1:]] if head[2] else written[1:]
        return meaning(Call(self, tuple(map(str.strip, arguments)), place))


def _split(body: Iterable[Node]) -> list[list[Node]]:
    """Cut at the separators that the author wrote, never at one inside an inner macro's value."""
    groups: list[list[Node]] = [[]]
    for node in body:
        first, *rest = node.split(SEPARATOR) if isinstance(node, str) else (node,)
        groups[-1].append(first)
        groups.extend([text] for text in rest)
    return groups


def _fact(read: Callable[[MacroScene], str | Effect]) -> Meaning:
    """A macro without arguments, whose value is final."""
    return lambda call: None if call.arguments else read(call.scene)


def _field(read: Callable[[MacroScene], str]) -> Meaning:
    """A macro without arguments, whose value may hold more macros."""
    return lambda call: None if call.arguments else call.expansion.quote(read(call.scene))


def _choose(call: Call, *, lasting: bool) -> str | None:
    choices = call.arguments
    if len(choices) == 1:
        choices = tuple(each.strip().replace("\\,", ",") for each in _COMMA.split(choices[0]))
    return call.chance(lasting=lasting).choice(choices) if choices else None


def _roll(call: Call) -> str | None:
    dice = _DICE.fullmatch(SEPARATOR.join(call.arguments).replace(" ", ""))
    if not dice:
        return None
    count, sides, bonus = int(dice[1] or 1), int(dice[2]), int(dice[3] or 0)
    if count > MAX_DICE or not sides:
        return None
    return str(sum(call.chance().choices(range(1, sides + 1), k=count)) + bonus)


MACROS: dict[str, Meaning] = {
    "user": _fact(lambda scene: scene.persona.name),
    "char": _fact(lambda scene: scene.card.spoken_name),
    "persona": _field(lambda scene: scene.persona.description),
    "description": _field(lambda scene: scene.card.description),
    "personality": _field(lambda scene: scene.card.personality),
    "scenario": _field(lambda scene: scene.card.scenario),
    "greeting": _field(lambda scene: scene.card.first_mes),
    "mesexamples": _field(lambda scene: scene.card.mes_example),
    "mesexamplesraw": _field(lambda scene: scene.card.mes_example),
    "charprompt": _field(lambda scene: scene.card.system_prompt),
    "charinstruction": _field(lambda scene: scene.card.post_history_instructions),
    "creatornotes": _field(lambda scene: scene.card.creator_notes),
    "charversion": _fact(lambda scene: scene.card.character_version),
    "original": lambda call: call.expansion.take_original(),
    "model": _fact(lambda scene: scene.model),
    "lastmessage": _fact(lambda scene: scene.last_message),
    "time": _fact(lambda scene: spell_time(scene.now)),
    "date": _fact(lambda scene: spell_date(scene.now)),
    "weekday": _fact(lambda scene: spell_weekday(scene.now)),
    "isotime": _fact(lambda scene: f"{scene.now:%H:%M}"),
    "isodate": _fact(lambda scene: scene.now.date().isoformat()),
    "idleduration": _fact(lambda scene: spell_duration(scene.idle)),
    "idle_duration": _fact(lambda scene: spell_duration(scene.idle)),
    "newline": _fact(lambda scene: "\n"),
    "space": _fact(lambda scene: " "),
    "noop": _fact(lambda scene: ""),
    "trim": _fact(lambda scene: Effect.TRIM),
    "random": lambda call: _choose(call, lasting=False),
    "pick": lambda call: _choose(call, lasting=True),
    "roll": _roll,
}
"""By name, in lower case."""
