def test_a_sub_mode_and_a_loop_from_the_command_line(shell, model, tmp_path):
    (project := tmp_path / "project").mkdir()
    assert "There are: plan," in shell.run("chat", "--sub-mode", "nap", "-m", "Go.", code=1)
    model.script = ['<file_op type="write" path="a">x</file_op>', "One.", "Two.<stopContinue/>"]
    course = ("--sub-mode", "plan", "--until-done", "--allow", "write")
    turns = shell.json("chat", "--workspace", project, *course, "-m", "Go.")
    assert [it["reply"] for it in turns] == ["One.", "Two."] and not any(project.iterdir())
    assert "repeating itself" in shell.run("chat", "--chat", turns[0]["chat"], "-m", "On.", code=1)
