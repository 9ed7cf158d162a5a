"""What each MVU command does to `stat_data`."""

import json
from copy import deepcopy
from datetime import UTC, datetime, timedelta
from typing import Any

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.scripting.literals import is_number, rounded, to_number
from nagori.scripting.mvu_commands import Command
from nagori.scripting.mvu_schema import Rules, Schema, rules_at, take_marks, templated
from nagori.scripting.paths import get_path, has_path, index_in, merged, set_path

MAX_PATH = 40


class Refusal(NagoriError):
    """Why a command was skipped. It has changed nothing."""


class Variables:
    """Changes the `values` that it is given."""

    def __init__(self, values: dict[str, Any], schema: Schema) -> None:
        self.values = values
        self.schema = schema
        self.changes: dict[str, Any] = {}
        """`old->new (reason)` at each path that was set, which status panels show."""

    def apply(self, command: Command) -> None:
        path = command.path
        if path[:1] == ["stat_data"] and "stat_data" not in self.values:
            path = path[1:]
        if len(path) > MAX_PATH or (path[-1:] == ["length"] and self._in_list(path)):
            raise Refusal(_("There is no such variable."))
        match command.verb, command.arguments:
            case "set", [*_old, new]:
                self._set(path, new, command.reason)
            case "add", [amount]:
                current = get_path(self.values, self._target(path, strict=False))
                self._set(path, _sum(current, amount), command.reason, strict=False)
            case "insert", [value]:
                self._insert(path, None, value)
            case "insert", [key, value]:
                self._insert(path, _as_key(key), value)
            case "remove", [] if path:
                self._remove(path[:-1], path[-1])
            case "remove", [which]:
                self._remove(path, _member(self._existing(path), which))
            case _:
                raise Refusal(_("It could not be understood."))

    def _in_list(self, path: list[str]) -> bool:
        return isinstance(get_path(self.values, path[:-1]), list)

    def _existing(self, path: list[str]) -> Any:
        if not has_path(self.values, path):
            raise Refusal(_("There is no such variable."))
        return get_path(self.values, path)

    def _target(self, path: list[str], strict: bool) -> list[str]:
        """Older cards keep `[value, "description"]`, and mean the value."""
        match self._existing(path):
            case [value, str()] if not strict and not isinstance(value, list):
                return [*path, "0"]
        return path

    def _set(self, path: list[str], new: Any, reason: str, strict: bool | None = None) -> None:
        if strict is None:
            # Two strings may also be a plain list, which is what a new list must mean.
            is_list = isinstance(new, list) and isinstance(get_path(self.values, [*path, "0"]), str)
            strict = is_list or bool(self.schema.get("strictSet"))
        target = self._target(path, strict)
        old = get_path(self.values, target)
        if is_number(old) and isinstance(new, str):
            new = _number(new)
        if path:
            set_path(self.values, target, new)
            self._note(path, f"{_shown(old)}->{_shown(new)} {f'({reason})' if reason else ''}")
        elif isinstance(new, dict):
            self.values = new
        else:
            raise Refusal(_("The value is of the wrong kind."))

    def _note(self, path: list[str], change: str) -> None:
        nested: Any = change
        for key in reversed(path):
            nested = {key: nested}
        self.changes = merged(self.changes, nested)

    def _rules(self, path: list[str]) -> Rules:
        return rules_at(self.schema, self.values, path)

    def _insert(self, path: list[str], key: str | None, value: Any) -> None:
        holder = self._existing(path)
        rules = self._rules(path)
        is_known_key = isinstance(holder, dict) and key in holder
        if not (rules.extensible or is_known_key or holder is None):
            raise Refusal(_("The card does not allow adding to it."))
        if holder is None:
            holder = [] if key == "-" or (key is None and not isinstance(value, dict)) else {}
        member = templated(value, deepcopy(rules.node.get("template")), self.schema)
        if isinstance(holder, list):
            index = len(holder) if key in (None, "-") else int(_number(key))
            holder.insert(max(-len(holder), min(index, len(holder))), member)
        elif isinstance(holder, dict) and key is not None:
            holder[key] = member
        elif isinstance(holder, dict) and isinstance(value, dict):
            holder.update(merged(holder, value))
        else:
            raise Refusal(_("The value is of the wrong kind."))
        if path:
            set_path(self.values, path, holder)
        self._learn_marks(path)

    def _learn_marks(self, path: list[str]) -> None:
        """A new member, or its template, may bring marks of its own."""
        marks = take_marks(get_path(self.values, path))
        if marks and self.schema:
            for end in range(len(path), 0, -1):
                in_list = self._in_list(path[:end])
                marks = (
                    {"elementType": marks} if in_list else {"properties": {path[end - 1]: marks}}
                )
            self.schema = merged(self.schema, marks)

    def _remove(self, path: list[str], key: str) -> None:
        holder = self._existing(path)
        index = index_in(holder, key) if isinstance(holder, list) else None
        if index is None and not (isinstance(holder, dict) and key in holder):
            raise Refusal(_("There is no such variable."))
        rules = self._rules(path)
        if rules.requires(key):
            raise Refusal(_("The card does not allow removing it."))
        del holder[key if index is None else index]


def _member(holder: Any, which: Any) -> str:
    """The key of the member that a number names by place, and anything else by key or value."""
    if isinstance(holder, list) and not is_number(which):
        return str(holder.index(which)) if which in holder else ""
    is_place = isinstance(holder, dict) and is_number(which) and str(which) not in holder
    if is_place and (index := index_in(list(holder), str(which))) is not None:
        return str(list(holder)[index])
    return _as_key(which)


def _as_key(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).strip('"')


def _number(value: Any) -> float:
    number = to_number(value.strip()) if isinstance(value, str) else value
    if number is None or not is_number(number):
        raise Refusal(_("The value is not a number."))
    return number


def _sum(current: Any, amount: Any) -> Any:
    try:
        if is_number(current):
            return rounded(current + _number(amount))
        moment = datetime.fromisoformat(str(current).replace("/", "-"))
        if to_number(current) is not None:
            raise ValueError(current)
        # A story's clock has no zone, so one without is not shifted by the computer's.
        moment = moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
        moment += timedelta(milliseconds=_number(amount))
    except (ValueError, OverflowError):
        raise Refusal(_("Only a number or a date can be added to.")) from None
    return f"{moment.isoformat(timespec='milliseconds')}Z"
