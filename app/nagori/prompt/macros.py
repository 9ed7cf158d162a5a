"""Expanding `{{macros}}`: the order, the blocks and the limits. `meanings` has the names."""

import re
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from random import Random

from nagori.prompt import variables
from nagori.prompt.macro_scene import MacroScene
from nagori.prompt.macro_syntax import COMMENT, Macro, Nodes, may_hold_macros, parse
from nagori.prompt.meanings import MACROS, STAND_INS, Call, Effect

__all__ = ["MAX_GROWTH", "Expander", "MacroScene", "expand", "is_built_in", "tidy"]

MAX_GROWTH = 1_000_000
"""Characters that the macros of one text may read and write. Later ones stay as written."""
MAX_TURN_GROWTH = 20 * MAX_GROWTH
MAX_DEPTH = 130
"""Of macros, blocks and quoted fields inside one another."""

Escape = Callable[[str], str]

_INDENT = re.compile(r"^[ \t]*(?=\S)", re.MULTILINE)


def expand(
    text: str, scene: MacroScene, escape: Escape | None = None, *, original: str | None = None
) -> str:
    """Replace the macros in `text`, and forget what they did to variables."""
    return Expander(scene).expand(text, escape, original=original)


def tidy(field: str) -> str:
    """A card's field as a prompt takes it."""
    return field.replace("\r", "").strip()


def is_built_in(name: str) -> bool:
    return name.lower() in (*MACROS, "if", "else", "comment")


class Expander:
    """Expands one text after another. Each sees the variables that the ones before it set."""

    def __init__(self, scene: MacroScene) -> None:
        self.scene = scene
        self.variables = dict(scene.state.variables)
        self.globals = dict(scene.globals)
        self.data = dict(scene.state.data)
        self.outlets: dict[str, str] = {}
        self.draws = 0
        self.called: set[str] = set()
        """The built-in macros that have run."""
        self._allowance = MAX_TURN_GROWTH

    def expand(
        self,
        text: str,
        escape: Escape | None = None,
        *,
        original: str | None = None,
        more: Mapping[str, str] | None = None,
    ) -> str:
        """Replace the macros in `text`, left to right and inner first. Unknown ones stay.

        Each value passes through `escape`. `original` is the preset's text that `text`
        overrides, and `more` holds macros for this text alone.
        """
        if not may_hold_macros(text):
            return text
        allowance = min(MAX_GROWTH, self._allowance)
        expansion = _Expansion(self, allowance, original, more or {})
        expanded = expansion.expand(text, escape)
        self._allowance -= allowance - expansion.allowance
        return expanded


@dataclass
class _Expansion:
    """One call to `Expander.expand`."""

    expander: Expander
    allowance: int
    original: str | None
    more: Mapping[str, str]
    _texts: list[tuple[str, int]] = field(default_factory=list)
    """The text being expanded and those that quote it, each with its checksum."""
    _depth: int = 0

    def expand(self, text: str, escape: Escape | None = None) -> str:
        self._texts.append((text, zlib.crc32(text.encode(errors="replace"))))
        expanded = self._render(parse(text), escape)
        self._texts.pop()
        return expanded

    def _quote(self, field: str) -> str:
        """Expand a field that a macro names. Within itself a field is empty."""
        if any(field == text for text, _checksum in self._texts[1:]):
            return ""
        self.allowance -= len(field)
        return self.expand(field)

    def _render(self, nodes: Iterable[str | Macro], escape: Escape | None = None) -> str:
        runs: list[list[str]] = [[]]
        self._depth += 1
        for node in nodes:
            if isinstance(node, str):
                runs[-1].append(node)
            elif (value := self._evaluate(node)) is Effect.TRIM:
                runs.append([])
            elif value is None:
                runs[-1].append(self._as_written(node))
            else:
                self.allowance -= len(value)
                runs[-1].append(escape(value) if escape else value)
        self._depth -= 1
        first, *rest = map("".join, runs)
        if not rest:
            return first
        middle = (run.strip("\r\n") for run in rest[:-1])
        return "".join((first.rstrip("\r\n"), *middle, rest[-1].lstrip("\r\n")))

    @property
    def _is_spent(self) -> bool:
        return self.allowance <= 0 or self._depth > MAX_DEPTH

    def _as_written(self, macro: Macro) -> str:
        # A known macro's arguments have run already, and must not run twice.
        if self._is_spent or macro.block is not None or self._is_known(macro.name):
            return self._texts[-1][0][macro.start : macro.end]
        return "{{" + self._render(macro.body) + "}}"

    def _is_known(self, name: str) -> bool:
        scene = self.expander.scene
        return any(name in it for it in (MACROS, self.more, scene.own, scene.added, STAND_INS))

    def _evaluate(self, macro: Macro) -> str | Effect | None:
        if self._is_spent or "/" in macro.flags:
            return None
        if macro.name in (COMMENT, "comment", "else"):
            return ""
        if macro.name == "if":
            return self._branch(macro)
        if macro.name.startswith((".", "$")):
            held, name = self._holder(macro.name), macro.name[1:]
            return variables.operate(
                held, name, macro.operator, lambda: self._render(macro.arguments[0])
            )
        if not self._is_known(macro.name):
            return None
        arguments = list(map(self._render, macro.arguments))
        if macro.block is not None:
            arguments.append(self._block(macro.block, macro))
        return self._call(macro.name, tuple(arguments), macro.end)

    def _holder(self, shorthand: str) -> variables.Variables:
        return self.expander.globals if shorthand[0] == "$" else self.expander.variables

    def _call(self, name: str, arguments: tuple[str, ...], place: int) -> str | Effect | None:
        expander, scene = self.expander, self.expander.scene
        if meaning := MACROS.get(name):
            expander.called.add(name)
            return meaning(
                Call(
                    arguments=arguments,
                    scene=scene,
                    variables=expander.variables,
                    globals=expander.globals,
                    data=expander.data,
                    outlets=expander.outlets,
                    quote=lambda field: self._quote(tidy(field)),
                    chance=lambda lasting: self._chance(place, lasting),
                    take_original=self._take_original,
                )
            )
        if arguments:
            return None
        if name in scene.own and name not in self.more:
            return self._quote(scene.own[name])
        return self.more.get(name, scene.added.get(name, STAND_INS.get(name)))

    def _chance(self, place: int, lasting: bool) -> Random:
        scene = self.expander.scene
        self.expander.draws += 1
        moment = "" if lasting else f"{scene.now.isoformat()}/{self.expander.draws}"
        return Random(f"{scene.seed}/{self._texts[-1][1]}:{place}/{moment}")

    def _take_original(self) -> str | None:
        original = self.original
        self.original = original and ""
        return original

    def _block(self, nodes: Nodes, macro: Macro) -> str:
        text = self._render(nodes)
        if "#" in macro.flags:
            return text
        # Every line loses as much indentation as the first has.
        if (indent := _INDENT.search(text)) and indent[0]:
            text = re.sub(rf"(?m)^[ \t]{{1,{len(indent[0])}}}", "", text)
        return text.strip()

    def _branch(self, macro: Macro) -> str | None:
        parts = macro.arguments if macro.block is None else (*macro.arguments, macro.block)
        if len(parts) != 2:
            return None
        condition, content = parts
        names = [node.name if isinstance(node, Macro) else "" for node in content]
        cut = names.index("else") if "else" in names else len(content)
        chosen = content[:cut] if self._holds(condition, macro.end) else content[cut + 1 :]
        return self._block(chosen, macro)

    def _holds(self, condition: Nodes, place: int) -> bool:
        negated = bool(condition) and isinstance(condition[0], str) and condition[0][0] == "!"
        text = self._render(condition)[negated:].strip()
        if re.fullmatch(r"[.$][A-Za-z][\w-]*", text):
            text = variables.read(self._holder(text), text[1:])
        elif isinstance(value := self._call(text.lower(), (), place), str):
            text = value
        return variables.is_true(text) != negated
