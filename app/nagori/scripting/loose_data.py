"""Data as card authors and models write it: JSON5, YAML or slightly broken JSON."""

import json
import re
import textwrap
from contextlib import suppress
from itertools import count
from typing import TYPE_CHECKING, Any

from nagori.scripting.js_regex import characters
from nagori.scripting.literals import MAX_NESTING, parse_value, to_number

if TYPE_CHECKING:
    from collections.abc import Iterator

    from yaml import Node

MAX_LENGTH = 1_000_000
MAX_REPAIRED_LENGTH = 50_000
MAX_VALUES = 200_000

_FENCE = re.compile(r"\A\s*```[\w-]*[ \t]*|```\s*\Z")
_YAML_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}


def unfenced(text: str) -> str:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    return textwrap.dedent(_FENCE.sub("", text)).strip()


def read_data(text: str) -> Any:
    """Raises `ValueError` if `text` cannot be read in any of the ways."""
    text = unfenced(text)
    if len(text) <= MAX_LENGTH:
        for read in (parse_value, _from_yaml, _repaired):
            with suppress(ValueError, RecursionError):
                return read(text)
    raise ValueError(text[:80])


def _repaired(text: str) -> Any:
    if not text.startswith(("{", "[")) or len(text) > MAX_REPAIRED_LENGTH:
        raise ValueError(text[:80])
    import json_repair

    # Parsed again, so that the same limits hold.
    return parse_value(json.dumps(json_repair.loads(text)))


def _from_yaml(text: str) -> Any:
    import yaml

    try:
        node = yaml.compose(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(text[:80]) from error
    return node and _built(node, 0, count())


def _built(node: "Node", depth: int, values: "Iterator[int]") -> Any:
    """By YAML 1.2, as cards expect: PyYAML's own 1.1 would read `no` and `12:30` as numbers."""
    import yaml

    if depth > MAX_NESTING or next(values) > MAX_VALUES:
        raise ValueError(depth)
    if isinstance(node, yaml.ScalarNode):
        if node.style:
            return characters(node.value)
        number = to_number(node.value)
        return _YAML_WORDS.get(node.value.lower(), node.value) if number is None else number
    if isinstance(node, yaml.SequenceNode):
        return [_built(item, depth + 1, values) for item in node.value]
    if not all(isinstance(key, yaml.ScalarNode) for key, _value in node.value):
        raise ValueError(depth)
    built = {characters(key.value): _built(value, depth + 1, values) for key, value in node.value}
    return built.pop("<<") | built if isinstance(built.get("<<"), dict) else built
