"""Why an entry fired or did not, in words."""

from nagori.domain.i18n import N_, _
from nagori.domain.lore import Logic, Test
from nagori.prompt.world.conditions import current_value
from nagori.prompt.world.reader import Hit
from nagori.prompt.world.scene import WorldScene

OPERATORS = {
    "=": N_("{variable} is {value}"),
    "!=": N_("{variable} is not {value}"),
    ">": N_("{variable} is above {value}"),
    ">=": N_("{variable} is at least {value}"),
    "<": N_("{variable} is below {value}"),
    "<=": N_("{variable} is at most {value}"),
    "between": N_("{variable} is within {value}"),
    "contains": N_("{variable} contains {value}"),
    "lacks": N_("{variable} does not contain {value}"),
    "set": N_("{variable} is set"),
    "unset": N_("{variable} is not set"),
}
_SECONDARY = {
    Logic.ANY: N_("“{key}” was found, but no secondary key"),
    Logic.NOT_ALL: N_("“{key}” was found, but so was every secondary key"),
    Logic.NONE: N_("“{key}” was found, but so was a secondary key"),
    Logic.ALL: N_("“{key}” was found, but not every secondary key"),
}
_SHOWN_CHARACTERS = 60


def found(hit: Hit) -> str:
    match hit.passage.kind:
        case "message" if hit.in_name:
            phrase = _("“{key}” is only in the speaker's name")
        case "message" if hit.passage.depth == 1:
            phrase = _("“{key}” is in the last message")
        case "message":
            phrase = _("“{key}” is in message {depth} from the end")
        case "field":
            phrase = _("“{key}” is in the card or persona")
        case "entry":
            phrase = _("“{key}” is in the entry “{entry}”")
        case "all":
            phrase = _("“{key}” matches")
    return phrase.format(key=hit.key, depth=hit.passage.depth, entry=hit.passage.name)


def secondary_failed(hit: Hit, logic: Logic) -> str:
    return _(_SECONDARY[logic]).format(key=hit.key)


def holds(test: Test) -> str:
    cell = " › ".join(filter(None, (test.table, test.row, test.column))) or _("any cell")
    subject = test.variable if test.column is None else cell
    return _(OPERATORS[test.operator]).format(variable=subject, value=test.value)


def fails(test: Test, scene: WorldScene) -> str:
    if test.column is None and not test.variable.strip():
        return _("A test names no variable")
    value = current_value(test, scene)
    if value is None:
        return _("Waits until {test}; it is not set").format(test=holds(test))
    phrase = _("Waits until {test}; it is now {value}")
    return phrase.format(test=holds(test), value=value[:_SHOWN_CHARACTERS])
