"""`nagori chat --off-the-record`."""

from tests.support.homes import contents


def test_it_may_read_memory_and_leaves_the_home_unchanged(shell, model):
    shell.run("chat", "-m", "My sister Ingrid keeps bees in Tromso.")
    before, lines = contents(shell.home), "I have a quokka.\nDoes Ingrid keep bees?\n"
    assert shell.run("chat", "--off-the-record", "--with-memory", stdin=lines) == "I see.\n" * 2
    assert "quokka" in model.prompt() and "Tromso" in model.prompt()
    assert "--chat needs a chat" in shell.run("chat", "--off-the-record", "--chat", "a", code=1)
    assert contents(shell.home) == before
