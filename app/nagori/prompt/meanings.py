"""What each built-in macro means. A new macro is one more entry in `MACROS`."""

import re
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta, timezone
from enum import Enum, auto
from random import Random
from typing import Any

from msgspec import Struct

from nagori.prompt import variables
from nagori.prompt.clock import read_moment, spell_duration, spell_moment, spell_offset
from nagori.prompt.examples import START, blocks_of
from nagori.prompt.macro_scene import MacroScene
from nagori.prompt.macro_syntax import SEPARATOR
from nagori.prompt.variables import Variables, spell
from nagori.scripting.paths import get_path

MAX_DICE = 100
FIRST_INCLUDED = "firstincludedmessageid"
STAND_INS = {"summary": ""}
"""Macros of SillyTavern's extensions. The user's or a feature's of the same name comes first."""

_DICE = re.compile(r"(?:(\d{0,3})d)?(\d{1,9})([+-]\d{1,9})?", re.IGNORECASE)
_COMMA = re.compile(r"(?<!\\),")
_COUNT = re.compile(r"[0-9]{1,4}")
_ZONE = re.compile(r"UTC([+-](?:1?[0-9]|2[0-3]|0[0-9]))", re.IGNORECASE)


class Effect(Enum):
    TRIM = auto()
    """Remove the line breaks on both sides."""


class Call(Struct, frozen=True, kw_only=True):
    """One use of a macro, its arguments already expanded."""

    arguments: tuple[str, ...]
    scene: MacroScene
    variables: Variables
    globals: Variables
    data: Variables
    outlets: Mapping[str, str]
    quote: Callable[[str], str]
    """Expands a field of the card or the persona."""
    chance: Callable[[bool], Random]
    """Luck that lasts for the chat if asked to, and is otherwise new each time."""
    take_original: Callable[[], str | None]

    @property
    def whole(self) -> str:
        """The arguments as one, for a macro whose only argument may hold `::`."""
        return SEPARATOR.join(self.arguments)


Meaning = Callable[[Call], str | Effect | None]
"""Gives a macro's value, or `None` to leave it as written."""


def _fact(read: Callable[[MacroScene], object]) -> Meaning:
    """A macro without arguments, whose value is final."""
    return lambda call: None if call.arguments else spell(read(call.scene))


def _field(read: Callable[[MacroScene], str]) -> Meaning:
    """A macro without arguments, whose value may hold more macros."""
    return lambda call: None if call.arguments else call.quote(read(call.scene))


def _given(meaning: Meaning) -> Meaning:
    """A macro that needs an argument."""
    return lambda call: meaning(call) if call.arguments else None


def _counted(meaning: Callable[[Call, int], str], default: int) -> Meaning:
    def counted(call: Call) -> str | None:
        count = call.whole or str(default)
        return meaning(call, int(count)) if _COUNT.fullmatch(count) else None

    return counted


def _greeting(call: Call, index: int) -> str:
    card = call.scene.card
    return call.quote("".join((card.first_mes, *card.alternate_greetings)[index : index + 1]))


def _examples(call: Call) -> str:
    blocks = blocks_of(call.quote(call.scene.card.mes_example))
    return "".join(f"{START}\n{block}\n" for block in blocks)


def _choose(call: Call, *, lasting: bool) -> str | None:
    choices = call.arguments
    if len(choices) == 1:
        choices = tuple(each.strip().replace("\\,", ",") for each in _COMMA.split(choices[0]))
    return call.chance(lasting).choice(choices) if choices else None


def _roll(call: Call) -> str | None:
    dice = _DICE.fullmatch(call.whole.replace(" ", ""))
    if not dice:
        return None
    count, sides, bonus = int(dice[1] or 1), int(dice[2]), int(dice[3] or 0)
    if count > MAX_DICE or not sides:
        return None
    return str(sum(call.chance(False).choices(range(1, sides + 1), k=count)) + bonus)


def _clock(pattern: str, *, last: bool = False) -> Meaning:
    def read(scene: MacroScene) -> str:
        moment = scene.now - scene.idle if last and scene.idle else scene.now
        return spell_moment(moment, pattern, scene.language)

    return _fact(read)


def _time(call: Call) -> str:
    moment: datetime = call.scene.now
    if zone := _ZONE.fullmatch(call.whole):
        moment = moment.astimezone(timezone(timedelta(hours=int(zone[1]))))
    return spell_moment(moment, "LT", call.scene.language)


def _time_difference(call: Call) -> str | None:
    match [read_moment(text, call.scene.now) for text in call.arguments]:
        case [datetime() as left, datetime() as right]:
            return spell_offset(left - right)
    return None


def _variable_macros(scope: str, holder: Callable[[Call], Variables]) -> dict[str, Meaning]:
    def changing(change: Callable[[Variables, str, str], str]) -> Meaning:
        def meaning(call: Call) -> str | None:
            if len(call.arguments) < 2:
                return None
            change(holder(call), call.arguments[0], SEPARATOR.join(call.arguments[1:]))
            return ""

        return meaning

    def delete(call: Call) -> str:
        holder(call).pop(call.whole, None)
        return ""

    has = _given(lambda call: spell(call.whole in holder(call)))
    return {
        f"get{scope}var": _given(lambda call: variables.read(holder(call), call.whole)),
        f"set{scope}var": changing(variables.write),
        f"add{scope}var": changing(variables.add),
        f"inc{scope}var": _given(lambda call: variables.add(holder(call), call.whole, "1")),
        f"dec{scope}var": _given(lambda call: variables.add(holder(call), call.whole, "-1")),
        f"has{scope}var": has,
        f"{scope}varexists": has,
        f"delete{scope}var": _given(delete),
        f"flush{scope}var": _given(delete),
    }


def _public(value: Any) -> Any:
    """Without the keys, such as `$meta`, that steer updates and are not for reading."""
    if isinstance(value, dict):
        return {key: _public(each) for key, each in value.items() if not key.startswith("$")}
    return list(map(_public, value)) if isinstance(value, list) else value


def _outlined(value: object) -> str:
    if not isinstance(value, dict | list):
        return spell(value)
    import yaml

    return yaml.safe_dump(value, allow_unicode=True, sort_keys=False, width=1 << 30).rstrip()


def _path_macros(scope: str, holder: Callable[[Call], Variables]) -> dict[str, Meaning]:
    def reading(form: Callable[[object], str]) -> Meaning:
        return _given(lambda call: form(_public(get_path(holder(call), call.whole))))

    return {f"get_{scope}_variable": reading(spell), f"format_{scope}_variable": reading(_outlined)}


def _aliased(table: Mapping[str, Meaning]) -> dict[str, Meaning]:
    return {name: meaning for names, meaning in table.items() for name in names.split()}


_PEOPLE: dict[str, Meaning] = {
    "user notchar": _fact(lambda scene: scene.persona.name),
    "char": _fact(lambda scene: scene.card.spoken_name),
    "group groupnotmuted charifnotgroup": _fact(lambda it: it.group or it.card.spoken_name),
    "persona": _field(lambda scene: scene.persona.description),
    "description chardescription": _field(lambda scene: scene.card.description),
    "personality charpersonality": _field(lambda scene: scene.card.personality),
    "scenario charscenario": _field(lambda scene: scene.card.scenario),
    "greeting charfirstmessage": _counted(_greeting, 0),
    "mesexamples": lambda call: None if call.arguments else _examples(call),
    "mesexamplesraw": _field(lambda scene: scene.card.mes_example),
    "charprompt": _field(lambda scene: scene.card.system_prompt),
    "charinstruction charjailbreak": _field(lambda scene: scene.card.post_history_instructions),
    "chardepthprompt": _field(lambda scene: scene.depth_prompt),
    "creatornotes charcreatornotes": _field(lambda scene: scene.card.creator_notes),
    "charversion char_version version": _fact(lambda scene: scene.card.character_version),
    "original": lambda call: call.take_original(),
}
_CHAT: dict[str, Meaning] = {
    "lastmessage": _fact(lambda scene: scene.last_message),
    "lastusermessage": _fact(lambda scene: scene.last_user_message),
    "lastcharmessage": _fact(lambda scene: scene.last_char_message),
    "lastmessageid": _fact(lambda scene: scene.length - 1 if scene.length else ""),
    "allchatrange": _fact(lambda scene: f"0-{scene.length - 1}" if scene.length else ""),
    "authorsnote": _field(lambda scene: scene.note),
    "charauthorsnote": _field(lambda scene: scene.character_note),
    "defaultauthorsnote": _field(lambda scene: scene.default_note),
    "lastswipeid": _fact(lambda scene: scene.swipes or ""),
    "currentswipeid": _fact(lambda scene: scene.swipe or ""),
    FIRST_INCLUDED: _fact(lambda scene: scene.first_included if scene.length else ""),
    "outlet": _given(lambda call: call.outlets.get(call.whole, "")),
    "model": _fact(lambda scene: scene.model),
    "lastgenerationtype": _fact(lambda scene: scene.trigger),
    "maxcontext maxcontexttokens": _fact(lambda scene: scene.context),
    "maxresponse maxresponsetokens": _fact(lambda scene: scene.reply_tokens),
    "maxprompt maxprompttokens": _fact(lambda scene: scene.context - scene.reply_tokens),
    "ismobile": _fact(lambda scene: False),
    "hasextension": _given(lambda call: "false"),
}
_TIME: dict[str, Meaning] = {
    "time": _time,
    "date": _clock("LL"),
    "weekday": _clock("dddd"),
    "isotime": _clock("HH:mm"),
    "isodate current_date": _clock("YYYY-MM-DD"),
    "lasttime": _clock("HH:mm", last=True),
    "lastdate": _clock("LL", last=True),
    "datetimeformat": _given(
        lambda call: spell_moment(call.scene.now, call.whole, call.scene.language)
    ),
    "idleduration": _fact(lambda scene: spell_duration(scene.idle)),
    "idle_duration": _fact(lambda scene: spell_offset(-scene.idle) if scene.idle else "just now"),
    "timediff": _time_difference,
}
_TEXT: dict[str, Meaning] = {
    "newline": _counted(lambda call, count: "\n" * count, 1),
    "space": _counted(lambda call, count: " " * count, 1),
    # The box is empty by the time that a prompt is made, and no service here takes banned words.
    "noop input": _fact(lambda scene: ""),
    "banned": _given(lambda call: ""),
    "trim": lambda call: call.whole if call.arguments else Effect.TRIM,
    "reverse": _given(lambda call: call.whole[::-1]),
    "random": lambda call: _choose(call, lasting=False),
    "pick": lambda call: _choose(call, lasting=True),
    "roll": _roll,
}

MACROS: dict[str, Meaning] = {
    **_aliased(_PEOPLE | _CHAT | _TIME | _TEXT),
    **_variable_macros("", lambda call: call.variables),
    **_variable_macros("global", lambda call: call.globals),
    **_path_macros("message", lambda call: call.data),
    **_path_macros("chat", lambda call: call.variables),
    **_path_macros("global", lambda call: call.globals),
}
"""By name, in lower case."""
