"""Other apps' world-book entries, brought to SillyTavern's standalone names.

Each is told by its own fields, since files mix them and a converted entry must stay as it is.
"""

from nagori.formats.book_entry import from_list
from nagori.formats.loose import as_flag, as_number, as_object, as_text
from nagori.formats.shapes import Fields, rename

_RUNNER_POSITIONS = (
    *("before_character_definition", "after_character_definition", "before_author_note"),
    *("after_author_note", "at_depth", "before_example_messages", "after_example_messages"),
    "outlet",
)
_RUNNER_LOGIC = ("and_any", "not_all", "not_any", "and_all")
_LIST_SIGNS = ("keys", "insertion_order", "insertionOrder", "secondary_keys", "enabled")


def standalone_entry(entry: Fields) -> Fields:
    fields = dict(entry)
    if "uid" in fields and "key" in fields and "disable" in fields:
        pass
    elif isinstance(fields.get("strategy"), dict):
        fields = _from_runner(fields)
    elif fields.keys() & {"insertorder", "alwaysActive", "secondkey"}:
        fields = _from_risu(fields)
    elif "text" in fields and "content" not in fields:
        fields = _from_novelai(fields)
    elif fields.keys() & {"entry", "keywords"} and "content" not in fields:
        fields = _from_agnai(fields)
    elif fields.keys() & _LIST_SIGNS:
        standalone_defaults = {"selective": True, "position": 0} if "key" in fields else {}
        fields = from_list(standalone_defaults | fields)
    return _with_activation_mode(fields)


def _from_novelai(fields: Fields) -> Fields:
    rename(fields, {"text": "content", "displayName": "comment", "forceActivation": "constant"})
    order = as_object(fields.get("contextConfig")).get("budgetPriority") or 0
    return from_list({"position": 0, "order": order} | fields)


def _from_agnai(fields: Fields) -> Fields:
    rename(fields, {"keywords": "key", "entry": "content", "name": "comment", "weight": "order"})
    return from_list({"position": 0} | fields)


def _from_risu(fields: Fields) -> Fields:
    names = {"secondkey": "keysecondary", "insertorder": "order", "alwaysActive": "constant"}
    rename(fields, names | {"activationPercent": "probability"})
    for name in ("key", "keysecondary") if as_flag(fields.get("useRegex")) else ():
        if isinstance(key := fields.get(name), str) and key.strip() and not key.startswith("/"):
            fields[name] = [f"/{key}/"]
    return from_list({"position": 0} | fields)


def _from_runner(fields: Fields) -> Fields:
    """The shape of the JS-Slash-Runner extension."""
    strategy, place = as_object(fields.pop("strategy")), as_object(fields.pop("position", None))
    second, recursion = as_object(strategy.get("keys_secondary")), fields.pop("recursion", None)
    rename(fields, {"name": "comment"})
    kind, logic = place.get("type"), second.get("logic")
    return from_list(
        {
            **fields,
            **as_object(fields.get("effect")),
            **{name: place.get(name) for name in ("role", "depth", "order")},
            "position": _RUNNER_POSITIONS.index(kind) if kind in _RUNNER_POSITIONS else kind,
            "constant": strategy.get("type") == "constant",
            "vectorized": strategy.get("type") == "vectorized",
            "key": strategy.get("keys"),
            "keysecondary": second.get("keys"),
            "selective": True,
            "selectiveLogic": _RUNNER_LOGIC.index(logic) if logic in _RUNNER_LOGIC else logic,
            "scanDepth": as_number(strategy.get("scan_depth")),
            "excludeRecursion": as_object(recursion).get("prevent_incoming"),
            "preventRecursion": as_object(recursion).get("prevent_outgoing"),
            "delayUntilRecursion": as_object(recursion).get("delay_until"),
        }
    )


def _with_activation_mode(fields: Fields) -> Fields:
    """Some companion apps add a mode that overrules `constant`, and a test of a table's column."""
    mode = fields.get("activationMode")
    if mode not in ("constant", "regex", "dynamic"):
        return fields
    del fields["activationMode"]
    fields["constant"] = mode == "constant"
    if mode == "dynamic":
        config = as_object(fields.get("dynamicConfig"))
        exact = config.get("matchType") == "exact"
        low, high = (as_text(config.get(name)).strip() for name in ("rangeMin", "rangeMax"))
        ranges = {"between": low and high and f"{low}..{high}", ">=": low, "<=": high}
        ways = {"=": as_text(config.get("exactValue")).strip()} if exact else ranges
        sign, value = next(((sign, it) for sign, it in ways.items() if it), ("set", ""))
        column = as_text(config.get("columnName"))
        test = {"column": column, "operator": sign, "value": value}
        # There such an entry ignores its keys, and never fires without a column.
        fields |= {
            "condition": {"mode": "all", "tests": [test]},
            "constant": bool(fields.get("key")),
        }
        fields |= {} if column.strip() else {"disable": True}
    return fields
