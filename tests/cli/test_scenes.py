import json

from tests.support.scenes import group_log


def test_a_group_chat_goes_in_and_its_members_answer(shell, tmp_path):
    log = group_log(("Ann", "Ann.png", "Ahoy."), ("Bea", "Bea.png", "North."))
    (tmp_path / "Trip.jsonl").write_text(log)
    shell.run("import", "Trip.jsonl")
    turns = shell.run("chat", "--character", "Ann, Bea", "-m", "Bea and Ann?", "--json")
    assert [json.loads(line)["speaker"] for line in turns.splitlines()] == ["Bea", "Ann"]
