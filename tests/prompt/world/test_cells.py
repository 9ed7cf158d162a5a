import pytest

from nagori.domain import lore
from nagori.domain.memory import Sheet, Table
from nagori.formats.books import book_of, standalone
from nagori.prompt.world.conditions import decide
from nagori.prompt.world.scene import WorldScene

PEOPLE = Table(
    key="people", number=2, name="People", columns={"n": "Name", "a": "{{user}}的好感度"}
)
BAG = Table(key="bag", number=5, name="Inventory", columns={"i": "Item"})
OFF = Table(key="off", number=6, name="Off", columns={"i": "Item"}, enabled=False)
SCENE = WorldScene(
    lambda count: [],
    0,
    lambda text: text.replace("{{user}}", "Sam").replace("{{char}}", "Mira"),
    1000,
    sheets=[
        Sheet(PEOPLE, (("Mira", "８５／１００"), ("Jun", "-20, wary"), ("Ode", "fond"))),
        Sheet(BAG, (("Silver key",), ("rope",))),
        Sheet(OFF, (("lamp",),)),
    ],
)


@pytest.mark.parametrize(
    ("table", "row", "column", "operator", "value", "holds"),
    [
        ("People", "{{char}}", "1", ">", "80", True),
        ("2", "jun", "Sam的好感度", ">", "80", False),
        ("#2", "1", "a", "between", "-30..-20", True),
        ("", "", "{{user}}的好感度", "between", "0-84", False),
        ("People", "Ode", "1", "<", "10", False),
        ("People", "Nobody", "1", "unset", "", True),
        ("inventory", "", "Item", "contains", "key", True),
        ("Inventory", "", "Item", "lacks", "key", False),
        ("Inventory", "", "", "!=", "lamp", True),
        ("", "", "Item", "=", "lamp", False),
        ("No table", "", "Item", "set", "", False),
    ],
)
def test_cells_are_tested_by_table_row_and_column(table, row, column, operator, value, holds):
    test = lore.Test(operator=operator, value=value, table=table, row=row, column=column)
    assert decide(lore.Condition(tests=(test,)), SCENE)[0] == holds


@pytest.mark.parametrize(
    ("config", "holds"),
    [
        ({"matchType": "range", "rangeMin": 85, "rangeMax": 100}, True),
        ({"matchType": "range", "rangeMin": "0", "rangeMax": 84.5}, False),
        ({"matchType": "exact", "exactValue": " fond "}, True),
    ],
)
def test_always_accompanys_dynamic_entries_keep_their_meaning(config, holds):
    dynamic = {
        "activationMode": "dynamic",
        "dynamicConfig": config | {"columnName": "{{user}}的好感度"},
    }
    document = standalone({"entries": {"0": {"uid": 0, "constant": True} | dynamic}})
    [entry] = book_of("Book", document).entries
    assert decide(entry.condition, SCENE)[0] == holds
    edited = {name: it for name, it in document["entries"]["0"].items() if name != "condition"}
    assert standalone({"entries": {"0": edited}})["entries"]["0"] == edited
