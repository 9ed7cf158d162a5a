"""The user's own themes: files that name a shipped theme and change some of its tokens."""

import re
from itertools import count
from pathlib import Path
from typing import Any

import msgspec
from PySide6.QtGui import QColor

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.store.files import read_json, readable_json, reading, replace_file
from nagori.widgets.theme import Theme, themes

MOST_BYTES = 64_000
_COLOUR = re.compile(r"#([0-9a-f]{3}|[0-9a-f]{6}|[0-9a-f]{8})", re.IGNORECASE)
_NOT_COLOURS = ("name", "dark", "code_style")


def theme_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.[jJ][sS][oO][nN]"))


def read_theme(path: Path) -> Theme:
    with reading(path):
        is_huge = path.stat().st_size > MOST_BYTES
    stated = {} if is_huge else read_json(path, dict[str, Any])
    try:
        if is_huge:
            raise NagoriError(_("It is larger than {size} kB.").format(size=MOST_BYTES // 1000))
        return _theme_of({"name": path.stem} | stated)
    except (NagoriError, msgspec.ValidationError) as error:
        message = _("The theme {file} cannot be used. {cause}")
        raise NagoriError(message.format(file=path, cause=error)) from error


def _theme_of(stated: dict[str, Any]) -> Theme:
    base = str(stated.pop("base", "dark" if stated.get("dark", True) else "light")).lower()
    _require("base", base, list(themes()))
    for token, value in stated.items():
        if token not in Theme.__struct_fields__:
            raise NagoriError(_("A theme has no “{name}”.").format(name=token))
        if token not in _NOT_COLOURS:
            _require_colours(token, value if value and isinstance(value, list) else [value])
    tokens = msgspec.convert(msgspec.structs.asdict(themes()[base]) | stated, Theme)
    if "code_style" in stated:
        from pygments.styles import STYLE_MAP

        _require("code_style", tokens.code_style, sorted(STYLE_MAP))
    if "accent" in stated:
        shades = {token: it for token, it in _shades(tokens).items() if token not in stated}
        tokens = msgspec.structs.replace(tokens, **shades)
    return tokens


def _shades(tokens: Theme) -> dict[str, str]:
    """The base's own would keep the hue of the accent that was replaced."""
    accent = QColor(tokens.accent)
    hover = accent.lighter(112) if tokens.dark else accent.darker(118)
    accent.setAlpha(QColor(tokens.accent_wash).alpha())
    return {"accent_hover": hover.name(), "accent_wash": accent.name(QColor.NameFormat.HexArgb)}


def _require(token: str, value: str, allowed: list[str]) -> None:
    if value not in allowed:
        message = _("“{name}” must be one of these: {choices}.")
        raise NagoriError(message.format(name=token, choices=", ".join(allowed)))


def _require_colours(token: str, values: list[Any]) -> None:
    # They are pasted into style sheets, where anything else could name a file.
    for value in values:
        if not (isinstance(value, str) and _COLOUR.fullmatch(value)):
            message = _("“{name}” must be a colour such as #3366cc, not {value}.")
            raise NagoriError(message.format(name=token, value=str(value)[:40]))


def write_theme(folder: Path, tokens: Theme, name: str) -> Path:
    """A new file with all of these tokens, for the user to change."""
    number = next(it for it in count(1) if not (folder / f"theme-{it}.json").exists())
    path, base = folder / f"theme-{number}.json", "dark" if tokens.dark else "light"
    stated = {"base": base} | msgspec.structs.asdict(tokens) | {"name": f"{name} {number}"}
    replace_file(path, readable_json(stated))
    return path
