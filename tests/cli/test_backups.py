import json

from nagori.domain.progress import unreported
from nagori.store.backups.depot import Depot
from tests.support.backups import content_of, every_byte, log_of, small_home


def test_a_backup_made_while_nagori_runs_is_previewed_and_restored(shell):
    talking = shell.start("chat", "--json")
    chat = shell.turn(talking, "Ana is allergic to sesame.")["chat"]
    assert "Saved" in shell.run("backup", "控え.zip")
    shell.turn(talking, "A later line.")
    assert "Close it first" in shell.run("restore", "控え.zip", code=1)
    shell.finish(talking)
    assert not (shell.home / "backups" / "points").exists()
    before = every_byte(shell.home)
    assert "Will be lost\n  2 messages" in shell.run("restore", "控え.zip", "--preview")
    assert every_byte(shell.home) == before
    assert "Restored" in shell.run("restore", "控え.zip")
    assert shell.said(chat)[-2] == "Ana is allergic to sesame."
    shell.run("restore", shell.home / "backups")
    assert shell.said(chat)[-2] == "A later line."


def test_an_encrypted_folder_replaces_a_home_too_damaged_to_open(bare):
    old = small_home(bare.folder / "old")
    depot = Depot.create(bare.folder / "drive" / "Nagori", "open sesame")
    first = depot.take(old, "auto", unreported)
    wanted = content_of(old)
    depot.take(
        small_home(old.root, {"characters/mira/chats/b.jsonl": log_of()}), "auto", unreported
    )
    home = small_home(bare.home, {"settings.json": b"{"})
    assert bare.run("restore", "drive", "--list").splitlines()[1].startswith(first.name)
    assert "--passphrase-env" in bare.run("restore", "drive", code=1, stdin="")
    bare.env["PHRASE"] = "open sesame"
    bare.run("restore", "drive", "--at", first.name, "--passphrase-env", "PHRASE")
    assert content_of(home) == wanted


def test_a_newer_home_is_refused_before_anything_is_written(bare):
    home = small_home(
        bare.home, {"settings.json": json.dumps({"format": 2, "sources": 1}).encode()}
    )
    before = every_byte(home.root)
    for command in (("chat", "-m", "Hello"), ("restore", "a.zip")):
        assert "newer Nagori" in bare.run(*command, code=1)
    assert {it: data for it, data in every_byte(home.root).items() if it.name != ".lock"} == before
