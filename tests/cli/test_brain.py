def test_a_brain_goes_from_one_home_to_another_by_commands(shell):
    (shell.folder / "tea.md").write_text("---\ntype: user\n---\nSam drinks oolong")
    shell.run("brain", "import", "tea.md", "--character", "Mira")
    shell.run("brain", "sync", "--character", "Mira", "--folder", "one", "--remote", "r.git")
    shell.env["NAGORI_HOME"] = str(shell.folder / "second")
    where = ("--character", "Mira", "--universe", "Space")
    assert "taken in: 1" in shell.run(
        "brain", "sync", *where, "--folder", "two", "--remote", "r.git"
    )
    assert "Wrote 1 memory" in shell.run("brain", "export", *where, "out")
    shell.env["NAGORI_HOME"] = str(shell.folder / "unused")
    assert "Errors: 0." in shell.run("brain", "check", "out")
    (shell.folder / "out" / "log.md").unlink()
    shell.run("brain", "check", "out", code=1)
    assert "error: log.md: It is missing." in shell.out
    assert not (shell.folder / "unused").exists()
