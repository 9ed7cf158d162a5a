"""A message as it is shown."""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from nagori.domain.chat import Message
from nagori.domain.scripts import RegexScript
from nagori.domain.tags import without_tags
from nagori.prompt.macros import Expander, MacroScene
from nagori.prompt.story import data_of
from nagori.prompt.workings import placement_of, templates_for
from nagori.scripting.mvu import PLACEHOLDER
from nagori.scripting.regex_scripts import run_scripts
from nagori.scripting.templates import has_template

BOOKKEEPING = ("UpdateVariable", "initvar")
"""Blocks that an MVU card's replies and greetings hold for the program alone."""

_VARIABLE = re.compile(r"\{\{(?:get|format)_(?:message|chat|global)_variable::[^{}]*\}\}", re.I)


def for_display(
    message: Message,
    text: str,
    depth: int,
    scene: MacroScene,
    scripts: Sequence[RegexScript],
    on_fault: Callable[[str], None],
) -> str:
    """`text` after the display's scripts, with the message's own variables. This blocks."""
    macros = Expander(replace(scene, state=message.state or scene.state))
    macros.data = dict(data_of(message))
    is_reply = message.role == "assistant"
    if is_reply and message.parent is None and not message.model:
        text = macros.expand(text)
    wants_panel = is_reply and "stat_data" in macros.data and PLACEHOLDER not in text
    shown = run_scripts(
        f"{text}\n\n{PLACEHOLDER}" if wants_panel else text,
        scripts,
        placement=placement_of(message),
        view="display",
        depth=depth,
        expand=macros.expand,
        on_fault=on_fault,
    )
    if has_template(shown) and not has_template(text):
        shown = templates_for(macros, on_fault).render(shown, message.speaker)
    shown = _VARIABLE.sub(lambda found: macros.expand(found[0]), shown)
    if not is_reply:
        return shown
    bare = without_tags(shown, BOOKKEEPING).replace(PLACEHOLDER, "")
    return shown if bare == shown else bare.rstrip()
