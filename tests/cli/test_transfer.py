import json

from tests.support.tavern import PACKING, RISU_SCRIPT, install, risum, save


def test_a_folder_goes_in_and_every_kind_comes_out(bare, tmp_path):
    install(tmp_path / "tavern")
    [listed] = bare.json("import", "tavern")
    assert "Skipped: Themes (1)" in bare.err
    ids = {each["kind"]: each["id"] for each in listed}
    assert ids.keys() == {"card", "chat", "preset", "worldbook", "regex", "persona"}
    assert json.loads(bare.run("export", "book", "hives"))["entries"]["0"]["content"] == "Buzz."
    assert "Several characters" in bare.run("export", "card", "Mira", code=1)
    assert ".charx" in bare.run("export", "card", ids["card"], "-o", "a.txt", code=1)
    assert "These are here: SillyTavern" in bare.run("export", "regex", "x", code=1)
    exports = {
        "a.charx": ("card", ids["card"]),
        "b.json": ("preset", "Gentle"),
        "c.json": ("regex", ids["regex"]),
        "d.json": ("personas",),
        "e.jsonl": ("chat", ids["chat"]),
    }
    for name, what in exports.items():
        assert bare.run("export", *what, "-o", name) == ""
    [again] = bare.json("import", *exports)
    assert [each["warnings"] for each in again] == [
        ["This was imported before, so nothing was added."]
    ] * len(exports)


def test_a_module_needs_the_table_that_the_user_points_to(bare, tmp_path):
    save(tmp_path / "m.risum", risum(name="Hive", regex=[RISU_SCRIPT]))
    assert "--rpack-table" in bare.run("import", "m.risum", code=1)
    assert "not an rpack table" in bare.run("import", "m.risum", "--rpack-table", "m.risum", code=1)
    [[found]] = bare.json("import", "m.risum", "--rpack-table", save(tmp_path / "map", PACKING))
    assert (found["kind"], found["name"], found["scripts"]) == ("regex", "Hive", 1)
