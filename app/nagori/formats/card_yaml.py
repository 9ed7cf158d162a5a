"""Cards written as YAML, as text-generation-webui keeps them."""

import json
import re
from typing import Any

from nagori.domain.i18n import _
from nagori.formats.faults import MEGABYTE, FileFault, check_size
from nagori.formats.loose import MAX_NESTING, as_object, parse_json
from nagori.formats.shapes import rename

MAX_YAML_BYTES = 2 * MEGABYTE

_FIELD = r"""^["']?(?:{})["']?[ \t]*:"""
_SIGNS = (_FIELD.format("name|char_name|data"), _FIELD.format("context|greeting|first_mes|spec"))


def is_yaml_card(text: str) -> bool:
    return all(re.search(sign, text, re.MULTILINE) for sign in _SIGNS)


def parse_yaml_card(text: str) -> dict[str, Any]:
    import yaml

    check_size(len(text), MAX_YAML_BYTES)
    try:
        depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            # A few lines of aliases can stand for gigabytes.
            if depth > MAX_NESTING or isinstance(event, yaml.AliasEvent):
                message = _("Its YAML uses aliases, or is nested more than {limit} levels deep.")
                raise FileFault(message.format(limit=MAX_NESTING))
        fields = as_object(yaml.load(text, _text_loader()))
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        mark = getattr(error, "problem_mark", None)
        message = _("Its YAML is damaged or cut short near line {line}.")
        raise FileFault(message.format(line=mark.line + 1 if mark else 1)) from error
    rename(fields, {"context": "description", "greeting": "first_mes"})
    # By way of JSON, which mends the halves of emoji that YAML's escapes leave.
    return as_object(parse_json(json.dumps(fields)))


def _text_loader() -> Any:
    """Reads every value as text, so that a character called No keeps her name. `null` is empty."""
    import yaml

    class Loader(yaml.BaseLoader):
        def construct_scalar(self, node: Any) -> Any:
            is_null = not node.style and node.value in ("null", "~")
            return "" if is_null else super().construct_scalar(node)

    return Loader
