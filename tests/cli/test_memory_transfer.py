import json


def test_a_memory_goes_in_is_edited_by_hand_and_comes_out(bare):
    tables = {"tables": [{"id": 0, "name": "蜂箱", "columns": ["名"], "rows": [["=East"]]}]}
    (bare.folder / "t.json").write_text(json.dumps(tables))
    [[imported]] = bare.json("import", "t.json", "--character", "Wren")
    assert (imported["kind"], imported["rows"]) == ("memory", 1)
    [file] = bare.home.glob("characters/*/memory/main/tables.json")
    file.write_text(file.read_text("utf-8").replace("East", "West"), "utf-8")
    exported = bare.run("export", "tables", "--character", "Wren", "--table", "蜂箱")
    assert exported == "\ufeff名\n'=West\n"
    bare.run("export", "memory", "--character", "Wren", "-o", "m.zip")
    apart = ("--character", "Wren", "--universe", "Winter")
    bare.run("import", "m.zip", *apart)
    assert bare.json("memory", "tables", *apart)[0][0]["rows"] == [["=West"]]
    for command in (("memory", "end-today"), ("memory", "catch-up"), ("export", "facts")):
        fault = bare.run(*command, "--character", "Wren", "--universe", "nope", code=1)
        assert "no universe “nope”. This character has: Main universe, Winter." in fault
    assert "Nothing has happened today" in bare.run("memory", "end-today", *apart)
