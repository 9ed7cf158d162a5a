"""What a card's `$meta` marks allow.

The schema has MVU's own shape, so that one from an imported chat works, but holds only the nodes
that say something.
"""

from typing import Any, NamedTuple

from nagori.scripting.paths import merged

EXTENSIBLE = "$__META_EXTENSIBLE__$"

Schema = dict[str, Any]

_KEPT = (
    "extensible",
    "recursiveExtensible",
    "template",
    "strictSet",
    "strictTemplate",
    "concatTemplateArray",
)


class Rules(NamedTuple):
    """Of one object or list."""

    extensible: bool
    node: Schema

    def requires(self, key: str) -> bool:
        required = _child(self.node, "properties", key).get("required")
        return required if isinstance(required, bool) else not self.extensible


def rules_at(schema: Schema, data: Any, path: list[str]) -> Rules:
    """`path` exists in `data`.

    A card without any mark is free to change anything: such cards leave the rules to a script.
    """
    node = schema
    inherited = not schema
    for key in path:
        inherited = _spreads(node, inherited)
        if isinstance(data, list):
            node, data = _child(node, "elementType"), data[int(key)]
        else:
            node, data = _child(node, "properties", key), data[key]
    return Rules(node.get("extensible") is True or _spreads(node, inherited), node)


def _spreads(node: Schema, inherited: bool) -> bool:
    if node.get("recursiveExtensible") is True:
        return True
    return inherited and node.get("extensible") is not False


def _child(node: Schema, *keys: str) -> Schema:
    for key in keys:
        child = node.get(key)
        node = child if isinstance(child, dict) else {}
    return node


def take_marks(value: Any) -> Schema:
    """Remove the marks from `value`, and return what they say."""
    if isinstance(value, dict):
        meta = value.pop("$meta", None)
        node = _said(meta)
        properties = {key: marks for key, child in value.items() if (marks := take_marks(child))}
        required = meta.get("required") if isinstance(meta, dict) else None
        for key in required if isinstance(required, list) else ():
            properties.setdefault(str(key), {})["required"] = True
        return node | ({"properties": properties} if properties else {})
    if not isinstance(value, list):
        return {}
    node = {}
    for mark in filter(_is_mark, value):
        node |= {"extensible": True} if mark == EXTENSIBLE else _said(mark["$meta"])
    value[:] = [item for item in value if not _is_mark(item)]
    element: Schema = {}
    for item in value:
        element = merged(take_marks(item), element)
    return node | ({"elementType": element} if element else {})


def _is_mark(item: Any) -> bool:
    if isinstance(item, dict):
        return "$meta" in item and item.keys() <= {"$meta", "$arrayMeta"}
    return bool(item == EXTENSIBLE)


def _said(meta: Any) -> Schema:
    return {key: meta[key] for key in _KEPT if key in meta} if isinstance(meta, dict) else {}


def templated(value: Any, template: Any, schema: Schema) -> Any:
    """A new member, completed from its container's template."""
    if not isinstance(template, list) or isinstance(value, dict):
        return merged(template, value)
    if not isinstance(value, list) and schema.get("strictTemplate"):
        return value
    items = value if isinstance(value, list) else [value]
    return items + (template if schema.get("concatTemplateArray", True) else template[len(items) :])
