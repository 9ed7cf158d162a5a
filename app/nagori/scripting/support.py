"""What an imported file uses that Nagori does not run."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from nagori.domain.i18n import _
from nagori.domain.shortening import first_few
from nagori.scripting.literals import STRING
from nagori.scripting.sandbox import javascript
from nagori.scripting.template_entries import role_of
from nagori.scripting.template_syntax import code_in, has_template

MAX_NAMES = 8
TEMPLATE_CALLS = re.compile(
    r"(get|set|inc|dec|del|ins)var|(get|set|inc|dec|del|insert)(Local|Global|Message)Var"
    r"|print|define|getwi|getWorldInfo|evalTemplate|getChatMessages?|matchChatMessages"
    r"|injectPrompt|(get|has)PromptsInjected|parseJSON|_"
)
_LANGUAGE = re.compile(
    r"if|for|while|switch|catch|function|return|typeof|await|async|of|in|else|void|delete|case"
    r"|throw|new|do|super|yield|eval|parse(Int|Float)|is(NaN|Finite)|(en|de)codeURI(Component)?"
    r"|[A-Z]\w*"
)
_NOT_CODE = re.compile(rf"//[^\n]*|/\*.*?(?:\*/|\Z)|{STRING}|(?<=[(=,:])\s?/[^/\n]+/", re.S)
_WORD = re.compile(r"(?<![\w$.])(function\s+)?([A-Za-z_$][\w$]*)(\s*\((?![^()]*\)\s*\{))?")
_DEFINED = re.compile(r"""define\(\s*["'`]([\w$]+)""")
_CBS = re.compile(
    r"\{\{(#(?:if|if_pure|when|each|pure|func)\b|\? |(?:calc|equal|not_equal|greater|less|raw|img"
    r"|image|asset|emotion|audio|video|bg|button|settempvar|gettempvar|setdefaultvar)(?=::))"
)
_MVU_LOADER = re.compile(r"""\s*import\s*['"][^'"]*MagVarUpdate[^'"]*['"];?\s*""")
_PAGE_SCRIPT = re.compile(r"<script\b", re.I)
_WEB_RESOURCE = re.compile(r"""(?:\bsrc\s*=|url\(|@import|\.load\()\s*["']?https?://""", re.I)


def unsupported_in(document: dict[str, Any]) -> tuple[str, ...]:
    """Sentences about a card, preset or world book, as its JSON stands."""
    objects = [it for it in _everything(document) if isinstance(it, dict)]
    texts = [it for it in _everything(document) if isinstance(it, str)]
    return (
        *_scripts(objects),
        *_risu(objects, texts),
        *_templates(objects, texts),
        *_html(objects),
    )


def _everything(value: Any) -> Iterator[Any]:
    waiting = [value]
    while waiting:
        yield (value := waiting.pop())
        if isinstance(value, dict | list):
            waiting += reversed(value.values() if isinstance(value, dict) else value)


def _listed(sentence: str, names: Iterable[str]) -> Iterator[str]:
    if unique := [name[:60] for name in dict.fromkeys(names)]:
        shown = first_few(unique, MAX_NAMES)
        yield sentence.format(names=", ".join(shown))


def _scripts(objects: list[dict[str, Any]]) -> Iterator[str]:
    holders = [it.get(key) for it in objects for key in ("tavern_helper", "TavernHelper_scripts")]
    scripts = [
        (str(it.get("name") or "?"), it["content"])
        for it in _everything(holders)
        if isinstance(it, dict) and isinstance(it.get("content"), str) and it.get("enabled", True)
    ]
    # MVU itself is built in, so the line that loads it is not missed.
    names = [name for name, code in scripts if code.strip() and not _MVU_LOADER.fullmatch(code)]
    yield from _listed(_("These Tavern Helper scripts are kept but not run: {names}."), names)
    if any("registerMvuSchema" in code for _name, code in scripts):
        yield _("Its Zod schema is not run, so variables get no limits or defaults from it.")


def _risu(objects: list[dict[str, Any]], texts: list[str]) -> Iterator[str]:
    extensions = [it["risuai"] for it in objects if isinstance(it.get("risuai"), dict)]
    if any(it.get("triggerscript") for it in extensions):
        yield _("Its RisuAI triggers are kept but not run.")
    if any(it.get("backgroundHTML") for it in extensions):
        yield _("Its RisuAI background page is kept but not shown.")
    tags = [f"{{{{{name.strip()}}}}}" for text in texts for name in _CBS.findall(text)]
    # SillyTavern has an `{{#if}}` of its own.
    tags = [tag for tag in tags if extensions or tag != "{{#if}}"]
    yield from _listed(_("These RisuAI tags are left as text: {names}."), tags)


def _templates(objects: list[dict[str, Any]], texts: list[str]) -> Iterator[str]:
    entries = [
        (str(it.get("comment") or it.get("name") or "?"), it["content"])
        for it in objects
        if isinstance(it.get("content"), str)
    ]
    titles = [title for title, text in entries if role_of(title, text) in ("render", "inject")]
    yield from _listed(_("These template entries are kept but not run: {names}."), titles)
    pieces = [code for text in dict.fromkeys(texts) if has_template(text) for code in code_in(text)]
    yield from _listed(_("These template calls are not run: {names}."), _unknown_calls(pieces))


def _unknown_calls(pieces: list[str]) -> Iterator[str]:
    """A name that is only ever called, and never declared or passed, must come from outside."""
    code = "\n".join(_NOT_CODE.sub(" ", piece) for piece in pieces)
    words = _WORD.findall(code)
    own = {name for declared, name, called in words if declared or not called}
    own.update(_DEFINED.findall("\n".join(pieces)))
    for _declared, name, _called in words:
        if not (name in own or TEMPLATE_CALLS.fullmatch(name) or _LANGUAGE.fullmatch(name)):
            yield name
    for name in dict.fromkeys(re.findall(r"(?<![\w$.])_\.(\w+)\(", code)):
        if not re.search(rf"\b{name}\b", javascript("lodash.js")):
            yield f"_.{name}"
    yield from re.findall(r"\b(SillyTavern|TavernHelper|faker)\.", code)


def _html(objects: list[dict[str, Any]]) -> Iterator[str]:
    pages = [
        (str(it.get("scriptName") or "?"), it["replaceString"])
        for it in objects
        if isinstance(it.get("replaceString"), str) and not it.get("disabled")
    ]
    yield from _listed(
        _("These panels have scripts, which run only if you allow them: {names}."),
        (name for name, html in pages if _PAGE_SCRIPT.search(html)),
    )
    yield from _listed(
        _("These panels use pictures or code from the web, which are never fetched: {names}."),
        (name for name, html in pages if _WEB_RESOURCE.search(html)),
    )
