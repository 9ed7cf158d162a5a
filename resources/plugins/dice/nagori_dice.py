"""An example of a package that adds a feature."""

import random

from nagori.domain.features import Call, Feature, Tool
from nagori.domain.model import ToolSpec

SIDES = {"type": "integer", "minimum": 2, "maximum": 1000}
SCHEMA = {"type": "object", "properties": {"sides": SIDES}, "required": ["sides"]}


async def roll(call: Call) -> str:
    sides = int(call.arguments["sides"])
    thrown = random.randint(1, sides)
    call.show(title=f"d{sides}: {thrown}")
    return f"The die shows {thrown}."


class Dice(Feature):
    id, title = "dice", "Dice"
    help = "Let the character roll a fair die."
    tools = (Tool(ToolSpec("roll_die", "Roll one fair die.", SCHEMA), roll),)
