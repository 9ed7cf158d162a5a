"""Real faults, in real processes: a kill, a limit on files, a folder without rights, a rival."""

import os
import random
import shutil
import signal
import subprocess
import sys
import threading
import time

import pytest

from nagori.cli import owner, start
from nagori.cli.console import Terminal
from nagori.store.home import Home
from tests.cli.conftest import bare, shell  # noqa: F401

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and signals")


@pytest.fixture
def nagori(shell):  # noqa: F811
    """With one turn made."""
    [turn] = shell.json("chat", "-m", "First.")
    shell.chat = turn["chat"]
    [shell.log] = shell.home.rglob(f"chats/{shell.chat}.jsonl")
    return shell


def under(nagori, wrapper, *arguments, code):
    if not shutil.which(wrapper[0]):
        pytest.skip(f"no {wrapper[0]}")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [*wrapper, sys.executable, "-B", "-m", "nagori", *arguments]
    nagori.started.append(
        it := subprocess.Popen(command, env=nagori.env, encoding="utf-8", **pipes)
    )
    return nagori.finish(it, code)


def test_a_kill_at_any_moment_keeps_each_turn_that_was_printed(nagori):
    chance, acknowledged = random.Random(9), ["First."]
    for life in range(3):
        process = nagori.start("chat", "--chat", nagori.chat, "--json")
        lines = [f"Life {life}, line {number}." for number in range(40)]
        nagori.turn(process, lines[0])
        nagori.tell(process, "\n".join(lines[1:]))
        time.sleep(chance.uniform(0, 0.2))
        process.kill()
        acknowledged += lines[: 1 + process.stdout.read().count("\n")]
        process.wait()
    (draft := nagori.log.with_name(".nagori-left.tmp")).write_text("half")
    said = nagori.said(nagori.chat)
    assert [it for it in said if it in acknowledged] == acknowledged
    assert all(said[said.index(it) + 1] == "I see." for it in acknowledged)
    assert not (draft.exists() or nagori.err or list(nagori.home.rglob("*.tmp")))


def test_a_file_that_cannot_grow_keeps_what_it_had(nagori):
    before = nagori.log.read_bytes()
    limit = ["prlimit", f"--fsize={len(before) + 50}"]
    told = under(nagori, limit, "chat", "--chat", nagori.chat, "-m", "Too much.", code=1)
    assert str(nagori.log) in told and "Free some space" in told
    assert nagori.log.read_bytes() == before


def test_with_no_room_at_all_a_chat_can_still_be_read(nagori):
    exported = under(nagori, ["prlimit", "--fsize=0"], "export", "chat", nagori.chat, code=0)
    assert "First." in exported and "Free some space" in nagori.err


def test_a_folder_without_rights_is_named(nagori):
    # Root may write anywhere, unless it gives up that right.
    plain = ["setpriv", "--bounding-set=-dac_override"] if os.getuid() == 0 else ["env"]
    if shutil.which(plain[0]) and subprocess.run([*plain, "true"], check=False).returncode:
        pytest.skip("root cannot give up its rights here")
    for folder in (nagori.log.parent, nagori.home):
        folder.chmod(0o500)
        try:
            told = under(nagori, plain, "chat", "-m", "Hello?", code=1)
        finally:
            folder.chmod(0o700)
        assert str(folder) in told and "Allow writing" in told
        (nagori.home / ".lock").unlink(missing_ok=True)
    assert nagori.said(nagori.chat)[1:] == ["First.", "I see."]


def test_a_frozen_owner_does_not_freeze_its_guest(nagori, monkeypatch):
    monkeypatch.setattr(owner, "KNOCK_SECONDS", 0.2)
    nagori.turn(process := nagori.start("chat", "--json"), "I am the owner.")
    process.send_signal(signal.SIGSTOP)
    try:
        assert owner.visit(Home(nagori.home), ["chat", "-m", "Hello?"], Terminal()) is None
    finally:
        process.send_signal(signal.SIGCONT)
    assert nagori.turn(process, "Still here.")["reply"] == "I see."


def test_during_an_overhaul_a_second_instance_waits_and_writes_nothing(nagori, monkeypatch, capsys):
    """An overhaul holds the lock, and has no companion to take guests."""
    lock = Home(nagori.home).claim()
    before = {it: it.stat().st_mtime_ns for it in nagori.home.rglob("*") if it.name != ".lock"}
    monkeypatch.setenv("NAGORI_HOME", str(nagori.home))
    monkeypatch.setattr(start, "OWNER_SECONDS", 0.3)
    monkeypatch.setattr(start, "speak", lambda language: None)
    assert start.start(["chat", "-m", "Hello?"]) == 1
    told = capsys.readouterr().err
    assert str(nagori.home) in told and "let it finish" in told

    process = nagori.start("chat", "--chat", nagori.chat, "-m", "Second.")
    (watchdog := threading.Timer(25, process.kill)).start()
    assert "Waiting for the Nagori" in process.stderr.readline()
    watchdog.cancel()
    assert before == {it: it.stat().st_mtime_ns for it in nagori.home.rglob("*") if it in before}
    assert {*nagori.home.rglob("*")} == {*before, nagori.home / ".lock"}
    lock.release()
    assert nagori.finish(process) == "I see.\n"
