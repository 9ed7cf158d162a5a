"""Regex scripts, SillyTavern's and Risu's."""

import re
from typing import Any

import msgspec
from msgspec import Struct

from nagori.domain.i18n import _, ngettext
from nagori.domain.scripts import Placement, RegexScript
from nagori.formats.faults import FileFault
from nagori.formats.loose import as_flag, as_label, as_list, as_name, as_object, as_text
from nagori.formats.shapes import Fields, by_default, conform, defaults_of, one_of, whole

MAX_SCRIPTS = 10_000

_DEFAULTS = defaults_of(RegexScript())
_COERCIONS = by_default(_DEFAULTS) | {
    "trimStrings": lambda value: [as_text(each) for each in as_list(value)],
    "placement": lambda value: [n for n in map(whole, as_list(value)) if n is not None],
    "substituteRegex": one_of(range(3), {"false": 0, "true": 1}),
    "minDepth": whole,
    "maxDepth": whole,
}
_BOTH = [Placement.USER.value, Placement.REPLY.value]
_RISU_STAGES: dict[str, Fields] = {
    "editinput": {"placement": [Placement.USER.value]},
    "editoutput": {"placement": [Placement.REPLY.value]},
    "editprocess": {"placement": _BOTH, "promptOnly": True},
    "editdisplay": {"placement": _BOTH, "markdownOnly": True},
}


class RegexFile(Struct, frozen=True):
    name: str
    document: dict[str, Any]
    """The scripts, under `scripts`."""
    warnings: tuple[str, ...] = ()

    @property
    def counts(self) -> dict[str, int]:
        return {"scripts": len(self.document["scripts"])}


def is_regex(document: Any) -> bool:
    return as_label(as_object(document).get("type")) == "regex" or any(
        map(_is_script, _listed(document))
    )


def read_regex(document: Any, fallback_name: str) -> RegexFile:
    listed = _listed(document)
    if len(listed) > MAX_SCRIPTS:
        message = _("It holds more than {limit} regex scripts, the most that Nagori imports.")
        raise FileFault(message.format(limit=MAX_SCRIPTS))
    if not listed:
        raise FileFault(_("It is labelled as regex scripts, but holds none."))
    for number, item in enumerate(listed, 1):
        if not _is_script(item):
            raise FileFault(_("Item {number} is not a regex script.").format(number=number))
    scripts = stored_scripts(listed)
    name = as_name(scripts[0]["scriptName"]) if len(scripts) == 1 else ""
    return RegexFile(name or fallback_name, {"scripts": scripts}, risu_warnings(listed))


def stored_scripts(items: object) -> list[Fields]:
    """Either app's scripts in SillyTavern's shape, with unknown fields kept."""
    listed: list[Any] = [items] if _is_script(items) else as_list(items)
    scripts = (_from_risu(each) if _is_risu(each) else each for each in listed)
    return [conform(each, _COERCIONS, _DEFAULTS) for each in scripts if isinstance(each, dict)]


def scripts_of(items: object) -> tuple[RegexScript, ...]:
    """The scripts in a list, whatever state it is in."""
    return msgspec.convert(stored_scripts(items), tuple[RegexScript, ...])


def risu_warnings(items: list[Any]) -> tuple[str, ...]:
    count = sum(_is_risu(each) and _is_action(each) for each in items)
    message = ngettext(
        "{count} Risu script uses an @@ action, which Nagori does not run. It is switched off.",
        "{count} Risu scripts use @@ actions, which Nagori does not run. They are switched off.",
        count,
    )
    return (message.format(count=count),) if count else ()


def _listed(document: Any) -> list[Any]:
    if isinstance(document, list):
        return document
    fields = as_object(document)
    if "findRegex" in fields:
        return [fields]
    return as_list(fields.get("data" if as_label(fields.get("type")) == "regex" else "scripts"))


def _is_script(item: Any) -> bool:
    return "findRegex" in as_object(item) or _is_risu(item)


def _is_risu(item: Any) -> bool:
    return isinstance(item, dict) and "findRegex" not in item and item.keys() >= {"in", "out"}


def _is_action(script: Fields) -> bool:
    return as_text(script["out"]).startswith("@@")


def _from_risu(script: Fields) -> Fields:
    # Besides letters, Risu's flags may hold orders to itself in angle brackets.
    stated = re.sub("<[^<>]*>", "", as_text(script.get("flag")))
    letters = "".join(letter for letter in "dgimsuy" if letter in stated)
    flags = letters if as_flag(script.get("ableFlag")) and script.get("flag") else "g"
    pattern, stage = as_text(script["in"]), _RISU_STAGES.get(as_label(script.get("type")), {})
    replacement = re.sub(r"\$&|\{\{data\}\}", "{{match}}", as_text(script["out"]))
    return {
        "scriptName": script.get("comment"),
        "findRegex": f"/{pattern}/{flags}" if pattern else "",
        "replaceString": replacement.replace("$n", "\n"),
        "disabled": not stage or _is_action(script),
        **stage,
        "risu": script,
    }
