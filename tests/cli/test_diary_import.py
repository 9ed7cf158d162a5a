from tests.support.homes import contents


def bring(shell, folder, day, text, *flags):
    (note := folder / f"{day}.md").write_text(text)
    shell.run("import", str(note), *flags)
    return (shell.home / "diary/sharing.json").read_text().count('"character"')


def test_naming_a_character_shares_no_older_entry_unasked(shell, tmp_path):
    assert bring(shell, tmp_path, "2024-03-25", "Rain.", "--character", "Mira") == 1
    assert bring(shell, tmp_path, "2024-03-26", "Sun.", "--character", "Ren") == 1
    assert bring(shell, tmp_path, "2024-03-26", "Sun.", "--character", "Ren", "--share-diary") == 2


def test_off_the_record_it_is_read_only_with_memory_and_leaves_no_trace(shell, model, tmp_path):
    bring(shell, tmp_path, "2024-03-25", "I buried a compass in Zanzibar.", "--character", "Mira")
    before, asking = contents(shell.home), ("--character", "Mira", "-m", "Where is my compass?")
    shell.run("chat", "--off-the-record", *asking)
    assert "Zanzibar" not in model.prompt()
    shell.run("chat", "--off-the-record", "--with-memory", *asking)
    assert "Zanzibar" in model.prompt()
    assert contents(shell.home) == before
