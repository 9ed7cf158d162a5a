"""Regex scripts, by SillyTavern's rules."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Protocol

from nagori.domain.i18n import _
from nagori.domain.logs import REGEX
from nagori.domain.scripts import Placement, RegexScript, View
from nagori.scripting.js_regex import JsPattern, Runaway, characters
from nagori.scripting.regex_syntax import PatternError

MAX_OUTPUT = 4_000_000
"""Characters that a script may grow a text to."""

_DELIMITED = re.compile(r"/(.+)/([a-zA-Z]*)")
# Other dialects' flags make a pattern invalid; any other ending is part of a bare pattern.
_FLAG_LETTERS = frozenset("dgimsuvyxXUAJ")
_INSERT = re.compile(r"\$([0-9]{1,9})|\$<([^>$]+)>|\{\{match\}\}", re.I)
_ESCAPES = {ord(sign): f"\\{sign}" for sign in ".^$*+?{}[]\\/|()"} | {
    ord(control): f"\\{letter}" for control, letter in zip("\n\r\t\v\f", "nrtvf", strict=True)
}


class Expand(Protocol):
    def __call__(self, text: str, escape: Callable[[str], str] | None = None, /) -> str:
        """Expand macros, passing each one's value through `escape`."""


class _TooLong(Exception):
    pass


def run_scripts(
    text: str,
    scripts: Sequence[RegexScript],
    *,
    placement: Placement,
    view: View,
    depth: int | None = None,
    edited: bool = False,
    expand: Expand,
    on_fault: Callable[[str], None],
) -> str:
    """Run the scripts that apply, each on the last one's output.

    A faulty script changes nothing, and `on_fault` hears the same sentence for every text.
    """
    for script in scripts:
        if text and _applies(script, placement, view, edited) and _reaches(script, depth):
            text = _run(script, text, expand, on_fault)
    return text


def script_fault(script: RegexScript) -> str:
    """Why the script's pattern is not valid, or nothing."""
    source = script.find_regex
    if script.substitute_regex:
        source = re.sub(r"\{\{[^{}]*\}\}", "x", source)
    pattern = _compiled(source)
    return pattern if isinstance(pattern, str) else ""


def _applies(script: RegexScript, placement: Placement, view: View, edited: bool) -> bool:
    if script.disabled or placement not in script.placement or (edited and not script.run_on_edit):
        return False
    if view == "stored":
        return not (script.markdown_only or script.prompt_only)
    return script.prompt_only if view == "prompt" else script.markdown_only


def _reaches(script: RegexScript, depth: int | None) -> bool:
    if depth is None:
        return True
    too_deep = script.max_depth is not None and 0 <= script.max_depth < depth
    return not too_deep and (script.min_depth is None or depth >= script.min_depth)


def _run(script: RegexScript, text: str, expand: Expand, on_fault: Callable[[str], None]) -> str:
    source = script.find_regex
    if script.substitute_regex:
        source = expand(source, _escaped if script.substitute_regex == 2 else None)
    pattern = _compiled(source)
    if isinstance(pattern, JsPattern):
        try:
            return _replaced(script, pattern, text, expand)
        except Runaway:
            message = _("The regex script “{name}” took too long and was stopped.")
        except _TooLong:
            message = _("The regex script “{name}” wrote too much text and was stopped.")
    elif pattern:
        message = _("The regex script “{name}” was skipped. {reason}")
    else:
        return text
    REGEX.note("The script %s failed on %s characters", script.script_name, len(text))
    on_fault(message.format(name=script.script_name or script.find_regex[:40], reason=pattern))
    return text


def _escaped(value: str) -> str:
    return value.translate(_ESCAPES)


@lru_cache(maxsize=2048)
def _compiled(written: str) -> JsPattern | str:
    """The pattern, or why there is none. As in SillyTavern, only the first line counts."""
    line = re.split(r"[\r\n]", written.lstrip("\r\n"))[0]
    found = _DELIMITED.match(line)
    try:
        if found and _FLAG_LETTERS.issuperset(found[2]):
            return JsPattern(found[1], found[2])
        return JsPattern(line) if line else ""
    except PatternError as error:
        return str(error)


@lru_cache(maxsize=256)
def _template(replacement: str) -> tuple[list[tuple[str, int | str]], str]:
    """Pairs of plain text and the group that follows it, then the last plain text."""
    pairs: list[tuple[str, int | str]] = []
    at = 0
    for found in _INSERT.finditer(replacement):
        pairs.append((replacement[at : found.start()], found[2] or int(found[1] or 0)))
        at = found.end()
    return pairs, replacement[at:]


def _replaced(script: RegexScript, pattern: JsPattern, text: str, expand: Expand) -> str:
    subject = pattern.subject(text)
    matches = pattern.matches(subject)
    if not matches:
        return text
    REGEX.note(
        "The script %s has %s matches in %s characters", script.script_name, len(matches), len(text)
    )
    pairs, tail = _template(script.replace_string)
    trims = [pattern.subject(expand(trim, None)) for trim in script.trim_strings]
    room = max(MAX_OUTPUT - len(subject), 0)
    output: list[str] = []
    at = 0
    for found in matches:
        room += found.end() - found.start()
        filled = ""
        for plain, group in pairs:
            capture = pattern.capture(found, group)
            for trim in trims:
                capture = capture.replace(trim, "")
            filled += plain + capture
            if len(filled) > room:
                raise _TooLong
        # Half an emoji is kept until the end, since the next match may bring the other half.
        filled = characters(filled + tail, "surrogatepass")
        filled = filled and expand(filled, None)
        room -= len(filled)
        if room < 0:
            raise _TooLong
        output += subject[at : found.start()], filled
        at = found.end()
    return characters("".join(output) + subject[at:])
