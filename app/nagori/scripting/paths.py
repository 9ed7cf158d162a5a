"""Paths into JSON data, spelt as lodash spells them: `a.b[0]["c d"]`."""

import re
from collections.abc import Sequence
from typing import Any

Path = str | Sequence[str]

_STEP = re.compile(
    r"""\[\s*(["'])(.*?)(?<!\\)\1\s*\]|\[([^\[\]]*)\]|(["'])([^"']*)\4(?=[.\[]|$)|([^.\[\]]+)"""
)
_MISSING = object()


def split_path(path: Path) -> list[str]:
    if not isinstance(path, str):
        return list(path)
    return [
        re.sub(r"\\(.)", r"\1", step[2]) if step[1] else step[5] or step[6] or step[3] or ""
        for step in _STEP.finditer(path)
    ]


def index_in(items: list[Any], key: str) -> int | None:
    """The existing place in `items` that `key` names."""
    is_index = key.isascii() and key.isdigit() and len(key) < 10
    return int(key) if is_index and int(key) < len(items) else None


def get_path(value: Any, path: Path, default: Any = None) -> Any:
    """What lies at `path`; an empty one names `value` itself."""
    for key in _keys(value, path):
        if isinstance(value, dict) and key in value:
            value = value[key]
        elif isinstance(value, list) and (index := index_in(value, key)) is not None:
            value = value[index]
        elif isinstance(value, list) and key == "length":
            value = len(value)
        else:
            return default
    return value


def has_path(value: Any, path: Path) -> bool:
    return get_path(value, path, _MISSING) is not _MISSING


def set_path(root: dict[str, Any], path: Path, new: Any) -> None:
    """Put `new` at `path`, making containers on the way. An index past a list's end appends."""
    keys = _keys(root, path)
    holder: Any = root
    for key, following in zip(keys, [*keys[1:], None], strict=False):
        child = new if following is None else get_path(holder, [key])
        if following is not None and not isinstance(child, dict | list):
            child = [] if following == "0" else {}
        if isinstance(holder, dict):
            holder[key] = child
        elif (index := index_in(holder, key)) is not None:
            holder[index] = child
        else:
            holder.append(child)
        holder = child


def merged(base: Any, over: Any) -> Any:
    """`over` laid on `base`, key by key at every depth; lists are replaced. Changes neither."""
    if not (isinstance(base, dict) and isinstance(over, dict)):
        return over
    return base | {key: merged(base.get(key), value) for key, value in over.items()}


def _keys(value: Any, path: Path) -> list[str]:
    is_one_key = isinstance(path, str) and isinstance(value, dict) and path in value
    return [str(path)] if is_one_key else split_path(path)
