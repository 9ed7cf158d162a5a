"""The variable updates in a reply, in either of MVU's two grammars."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, Literal, NamedTuple

from nagori.scripting.literals import STRING, parse_value
from nagori.scripting.loose_data import read_data, unfenced
from nagori.scripting.paths import split_path

MAX_COMMANDS = 2000
MAX_PATH_LENGTH = 1000

Verb = Literal["set", "add", "insert", "remove", "unreadable"]

_VERBS: dict[str, Verb] = {
    "set": "set",
    "add": "add",
    "insert": "insert",
    "assign": "insert",
    "remove": "remove",
    "unset": "remove",
    "delete": "remove",
}
_PATCH_VERBS: dict[str, Verb] = {
    "replace": "set",
    "delta": "add",
    "insert": "insert",
    "add": "insert",
    "remove": "remove",
}
_CALL = re.compile(rf"_\.({'|'.join(_VERBS)})\(")
_PIECE = re.compile(rf"\\.|{STRING}|{_CALL.pattern}|[()\[\]{{}},]", re.S)
_ENDING = re.compile(r";(?:[ \t]*//(.*))?")
_PATCH_TAG = re.compile(r"<(/?)json_?patch>", re.I)


class Command(NamedTuple):
    verb: Verb
    path: list[str]
    arguments: list[Any]
    written: str
    """What the user is shown if it fails."""
    reason: str = ""


def commands_in(text: str) -> list[Command]:
    """In the order of the text."""
    return list(islice(_commands(text), MAX_COMMANDS + 1))


def _commands(text: str) -> Iterator[Command]:
    at = 0
    opening = None
    # The nearest opening tag counts, since a model may mention one while reasoning.
    for tag in _PATCH_TAG.finditer(text):
        if not tag[1]:
            opening = tag
        elif opening:
            yield from _calls(text[at : opening.start()])
            yield from _patch(text[opening.end() : tag.start()])
            at, opening = tag.end(), None
    yield from _calls(text[at:])


def _calls(text: str) -> Iterator[Command]:
    at = 0
    for call in islice(_CALL.finditer(text), 2 * MAX_COMMANDS):
        if call.start() < at:
            continue
        arguments, end = _arguments(text, call.end())
        if arguments and (ending := _ENDING.match(text, end)):
            at = ending.end()
            path = split_path(_path_text(arguments[0][:MAX_PATH_LENGTH]))
            values = [_value(argument) for argument in arguments[1:]]
            reason = (ending[1] or "").strip()
            yield Command(_VERBS[call[1]], path, values, text[call.start() : end], reason)


def _arguments(text: str, start: int) -> tuple[list[str], int]:
    """A call's arguments as written, and where it ends; none if it never does."""
    arguments = []
    depth = 0
    for piece in _PIECE.finditer(text, start):
        if piece[1]:
            break
        if depth == 0 and piece[0] in (",", ")"):
            arguments.append(text[start : piece.start()].strip())
            start = piece.end()
            if piece[0] == ")":
                return [argument for argument in arguments if argument], start
        else:
            depth += (piece[0] in ("(", "[", "{")) - (piece[0] in (")", "]", "}"))
    return [], start


def _path_text(written: str) -> str:
    value = _value(written)
    return value if isinstance(value, str) else written


def _value(written: str) -> Any:
    try:
        return read_data(written) if written.startswith(("{", "[")) else parse_value(written)
    except ValueError:
        return written.strip("\\\"'` ")


def _patch(body: str) -> Iterator[Command]:
    body = unfenced(body)
    try:
        steps = read_data(f"[{body}\n]" if body.startswith("{") else body)
    except ValueError:
        steps = body
    if isinstance(steps, str):
        yield from list(_calls(body)) or [Command("unreadable", [], [], body)]
        return
    for step in steps if isinstance(steps, list) else [steps]:
        # MVU accepts a move and does nothing with it.
        if step and not (isinstance(step, dict) and step.get("op") == "move"):
            yield _step(step)


def _step(step: Any) -> Command:
    if not isinstance(step, dict) or not isinstance(step.get("path"), str):
        return Command("unreadable", [], [], str(step))
    verb = _PATCH_VERBS.get(str(step.get("op")).lower(), "unreadable")
    pointer = step["path"].removeprefix("/")
    path = [key.replace("~1", "/").replace("~0", "~") for key in pointer.split("/") if pointer]
    arguments = [step["value"]] if "value" in step and verb != "remove" else []
    if verb == "insert" and path and arguments:
        arguments.insert(0, path.pop())
    return Command(verb, path, arguments, f"{step.get('op')} {step['path']}")
