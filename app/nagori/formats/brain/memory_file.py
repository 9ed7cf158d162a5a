"""One memory as one Markdown file. What only Nagori needs stands under `nagori` at its top."""

import json
import math
import re
from collections.abc import Callable, Iterator, Mapping
from datetime import date
from hashlib import blake2b
from typing import Any, NamedTuple, TypeVar
from unicodedata import normalize

import yaml
from msgspec.structs import replace

from nagori.domain.i18n import _
from nagori.domain.memory import Item
from nagori.formats.brain import frontmatter, secrets
from nagori.formats.brain.frontmatter import Page, Writable
from nagori.formats.faults import FileFault
from nagori.formats.loose import parse_json

T = TypeVar("T")

UNDATED = date.min
LONGEST_FILE = 1_000_000
LONGEST_HOOK = 100

_OWN = "nagori"
_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_LINE_END = re.compile(r"\r\n?|\n")
_BREAKS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\s]+")


class MemoryFile(NamedTuple):
    item: Item
    """If another program wrote it, it has no place, and may be `UNDATED`."""
    kind: str
    """Mem-Forever's `type`: user, feedback, project or reference."""
    fields: Mapping[str, Any]
    columns: Mapping[str, str]

    @property
    def is_ours(self) -> bool:
        return bool(self.item.place)


def id_for(*content: str) -> str:
    """The same words give the same id in any home, however their lines are broken."""
    words = normalize("NFC", "\0".join(map(one_line, content)))
    return blake2b(words.encode(errors="replace"), digest_size=8).hexdigest()


def one_line(text: str) -> str:
    return _BREAKS.sub(" ", text).strip()


def tidied(item: Item) -> Item:
    """As its file gives it back: without what names this home's messages, or stray white space."""
    cells = {
        one_line(key): _trimmed(cell)
        for key, cell in item.cells.items()
        if cell.strip("\0").strip()
    }
    lines = {name: one_line(getattr(item, name)) for name in ("title", "category", "subtype")}
    local: dict[str, Any] = {"basis": {}, "quotes": (), "origins": (), "recalled": 0}
    return replace(item, text=_trimmed(item.text), cells=cells, trashed=None, **lines, **local)


def _trimmed(text: str) -> str:
    return "\n".join(line.rstrip() for line in _LINE_END.split(text.replace("\0", "").strip()))


def without_secrets(item: Item, columns: Mapping[str, str]) -> Item:
    def cell(key: str) -> str:
        # Under a column called Token, a value is a secret that is none by itself.
        text = secrets.redacted(item.cells[key])
        is_labelled = secrets.scan(f"{_name_of(key, columns)}: {text}")
        return "[REDACTED value ...]" if is_labelled else text

    if not secrets.scan("\n".join([item.title, _body(item, columns), _extra(item)])):
        return item
    extra = {k: v for k, v in item.extra.items() if not secrets.scan(_as_json({k: v}))}
    title, text = secrets.redacted(item.title), secrets.redacted(item.text)
    return replace(
        item, title=title, text=text, cells={k: cell(k) for k in item.cells}, extra=extra
    )


def _as_json(value: object) -> str:
    return _BREAKS.sub(_escaped, json.dumps(value, ensure_ascii=False))


def _escaped(found: re.Match[str]) -> str:
    return "".join(it if it == " " else f"\\u{ord(it):04x}" for it in found[0])


def _extra(item: Item) -> str:
    return _as_json(item.extra) if item.extra else ""


def hook_of(item: Item) -> str:
    # By its words alone, a thing to avoid would read as a wish.
    words = "To avoid: " * (item.subtype == "avoid") + one_line(item.words)
    hook = words if len(words) <= LONGEST_HOOK else words[:LONGEST_HOOK].rstrip() + "…"
    # Joining cells can set a label beside a value.
    return "…" if secrets.scan(f'{hook}"') else hook


def name_for(item: Item) -> str:
    """Lower case, short, and unlike any other memory's."""
    start = "-".join(re.findall(r"[^\W_]+", hook_of(item).lower()))[:32].strip("-")
    name = f"{start}-{id_for(item.id)[:8]}"
    return name if start and not secrets.scan(f"{name}.md") else id_for(item.id)


def _name_of(key: str, columns: Mapping[str, str]) -> str:
    return secrets.redacted(one_line(columns.get(key, "")) or key)


def _body(item: Item, columns: Mapping[str, str]) -> str:
    cells = (
        f"- {_name_of(key, columns)}: " + cell.replace("\n", "\n  ")
        for key, cell in item.cells.items()
    )
    return "\n\n".join(filter(None, ["\n".join(cells), item.text])) + "\n"


def write(file: MemoryFile) -> str:
    """Another program's `fields` stay, as far as the subset can say them."""
    item = file.item
    is_described = bool(item.title) and item.title == one_line(str(file.fields.get("description")))
    own: dict[str, Writable] = {
        "id": item.id,
        "place": item.place,
        "day": item.day.isoformat(),
        "title": "" if is_described else item.title,
        "titled": "true" * is_described,
        "table": item.table,
        "keys": list(item.cells),
        "columns": [_name_of(key, file.columns) for key in item.cells],
        "category": item.category,
        "subtype": item.subtype,
        "weight": "" if item.weight == 1 else repr(item.weight),
        "pinned": "true" * item.pinned,
        "until": item.until.isoformat() if item.until else "",
        "recalled": item.last_recalled.isoformat() if item.last_recalled else "",
        "replaces": item.replaces,
        "extra": _extra(item),
    }
    fields = {"type": file.kind, "name": name_for(item), "description": ""}
    fields |= dict(_sayable(file.fields)) | {"type": file.kind}
    fields |= {"description": item.title if is_described else hook_of(item)}
    stated = {key: value for key, value in own.items() if value}
    return frontmatter.write({**fields, _OWN: stated}, _body(item, file.columns))


def _sayable(fields: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in fields.items():
        if not re.fullmatch(r"\w[\w .-]*", key) or secrets.scan(f"{key}: {value}"):
            continue
        if isinstance(value, dict):
            yield key, dict(_sayable(value))
        elif all(isinstance(it, str) for it in value):
            yield key, value


def page_of(text: str) -> Page:
    """Other programs write any YAML, or no frontmatter at all."""
    head, body = frontmatter.split(text)
    try:
        return Page({}, body) if head is None else frontmatter.read(text)
    except FileFault as fault:
        try:
            if any(isinstance(it, yaml.AliasToken) for it in yaml.scan("\n".join(head or ()))):
                raise fault from None
            fields = yaml.load("\n".join(head or ()), yaml.BaseLoader)
        except (yaml.YAMLError, RecursionError):
            raise fault from None
    return Page(fields, body) if isinstance(fields, dict) else Page({}, text)


def uncommented(text: str) -> str:
    return _COMMENT.sub("", text)


def read(text: str) -> MemoryFile:
    if len(text) > LONGEST_FILE:
        raise FileFault(_("It is too long for one memory."))
    page = page_of(text)
    kind = page.text("metadata", "type") or page.text("type")
    if not (_ID.fullmatch(page.text(_OWN, "id")) and page.text(_OWN, "place")):
        return MemoryFile(_foreign(page), kind, page.fields, {})
    own = Page(it if isinstance(it := page.fields[_OWN], dict) else {}, "")
    columns = dict(zip(own.texts("keys"), own.texts("columns"), strict=False))
    cells, rest = _cells(page.body, columns)
    item = Item(
        id=own.text("id"),
        place=own.text("place"),
        day=_parsed(own, "day", date.fromisoformat) or UNDATED,
        text=rest,
        title=page.text("description") if _is_on(own, "titled") else own.text("title"),
        table=own.text("table"),
        cells=cells,
        category=own.text("category"),
        subtype=own.text("subtype"),
        weight=1.0 if (weight := _parsed(own, "weight", _weight)) is None else weight,
        pinned=_is_on(own, "pinned"),
        until=_parsed(own, "until", date.fromisoformat),
        last_recalled=_parsed(own, "recalled", date.fromisoformat),
        replaces=tuple(own.texts("replaces")),
        extra=_parsed(own, "extra", _object) or {},
    )
    return MemoryFile(tidied(item), kind, page.fields, columns)


def _foreign(page: Page) -> Item:
    title, text = page.text("description"), page.body
    item = tidied(Item(place="", day=UNDATED, title=title, text=text))
    if not uncommented(item.text).strip() or item.text == item.title:
        item = replace(item, title="", text=item.title)
    return replace(item, id=id_for(item.title, item.text))


def _is_on(own: Page, key: str) -> bool:
    return own.text(key).lower() in ("true", "yes", "on")


def _parsed(own: Page, key: str, parse: Callable[[str], T]) -> T | None:
    try:
        return parse(text) if (text := own.text(key)) else None
    except (ValueError, FileFault):
        raise FileFault(_("Its “{key}” cannot be read.").format(key=f"{_OWN}.{key}")) from None


def _weight(text: str) -> float:
    if not math.isfinite(weight := float(text)):
        raise ValueError(text)
    return weight


def _object(text: str) -> dict[str, Any]:
    if not isinstance(value := parse_json(text), dict):
        raise ValueError(text)
    return value


def _cells(body: str, columns: Mapping[str, str]) -> tuple[dict[str, str], str]:
    """The first list item that is named after each column, with its indented lines."""
    cells: dict[str, str] = {}
    for key, name in columns.items():
        listed = rf"^[-*] {re.escape(name)}: ?(.*(?:\n+  .*)*)\n?"
        if found := re.search(listed, body, re.MULTILINE):
            cells[key] = found[1].replace("\n  ", "\n")
            body = body[: found.start()] + body[found.end() :]
    return cells, body
