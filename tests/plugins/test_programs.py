import asyncio
import json
import os
import shutil
import signal
import sys
import time
from types import SimpleNamespace

import psutil
import pytest

from nagori.companion.plugins import programs
from nagori.domain.errors import NagoriError
from nagori.domain.plugins import Push
from nagori.features import plugins as texts
from nagori.server.plugins import host_plugins
from nagori.server.pushes import LIMITS, Pace
from nagori.store.backups.contents import belongs
from nagori.store.backups.permissions import restrained, rule_for
from nagori.store.home import Home
from nagori.store.plugins import Permit, find_plugins, write_permits
from nagori.store.shipped import shipped
from tests.support.homes import until
from tests.support.plugins import approve, write_program


async def running(house, id, code, **manifest):
    write_program(house.home, id, code, **manifest)
    await host_plugins(house.companion)
    return await approve(house.companion, id)


async def test_it_runs_only_as_approved(house):
    folder = write_program(house.home, "echo", "post('/push', content='First'); time.sleep(60)")
    await host_plugins(house.companion)
    assert house.companion.plugins.all["echo"].status == "blocked"
    assert not (folder / "data").exists()
    await approve(house.companion, "echo")
    await until(lambda: house.companion.plugin_texts.of("echo"))

    (folder / "data" / "kept.txt").write_text("its own state")
    await house.restart()
    await host_plugins(house.companion)
    await until(lambda: house.companion.plugin_texts.of("echo"))

    plugins = house.companion.plugins
    shown = plugins.all["echo"].found.digest
    (folder / "helper.py").write_text("print('new code')")
    await plugins.approve(plugins.all["echo"], shown)
    assert plugins.all["echo"].status == "blocked"
    assert "First" not in await house.prompt_for("Hello")


async def test_it_gets_its_own_token_and_only_the_variables_it_named(house, monkeypatch):
    monkeypatch.setenv("PLAYER_TOKEN", "asked-for-secret")
    monkeypatch.setenv("OPENAI_API_KEY", "not-for-plugins")
    other = await running(house, "other", "time.sleep(60)")
    code = f"""
        print(os.environ["PLAYER_TOKEN"], os.environ["NAGORI_PLUGIN_TOKEN"])
        codes = [post("/push", {other.run.token!r}, content="x"), post("/push", content="x" * 8001),
                 post("/push", content="x", ttl=0), post("/v1/chats"), post("/alive")]
        post("/push", content=json.dumps([codes, dict(os.environ)]))
        time.sleep(60)
    """
    plugin = await running(house, "nosy", code, env=["PLAYER_TOKEN"])
    await until(lambda: house.companion.plugin_texts.of("nosy"))
    codes, variables = json.loads(house.companion.plugin_texts.of("nosy")[0].push.content)
    assert codes == [401, 400, 400, 404, 204]
    assert variables["PLAYER_TOKEN"] == "asked-for-secret"
    assert "OPENAI_API_KEY" not in variables
    assert "… …" in plugin.log.text
    assert "length <= 8000" in plugin.log.text


async def test_a_crash_and_a_hang_are_stopped_and_told(house, monkeypatch):
    monkeypatch.setattr(programs, "GLANCE_SECONDS", 0.05)
    monkeypatch.setattr(programs, "FIRST_SECONDS", 20)
    crashing = await running(house, "crash", "post('/push', content='Stale'); 1 / 0")
    code = """
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
        print("ids", os.getpid(), child.pid)
        post("/push", content="Stale")
        while True: time.sleep(1)
    """
    hanging = await running(house, "hang", code, heartbeat=0.3)
    await until(lambda: crashing.status == hanging.status == "failed")
    assert "with code 1" in crashing.fault and "ZeroDivisionError" in crashing.log.text
    assert "The plugin “Hang” was stopped. It did not answer for 0.3 seconds." in house.faults
    for id in map(int, hanging.log.text.split("ids")[1].split()[:2]):
        assert not psutil.pid_exists(id) or psutil.Process(id).status() == psutil.STATUS_ZOMBIE
    assert "Stale" not in await house.prompt_for("Hello")


async def test_pushed_text_has_a_lifetime(house, monkeypatch):
    board = house.companion.plugin_texts
    board.take("it", "Radio", Push("Old song", key="song"))
    board.take("it", "Radio", Push("New song by {{user}}", key="song", ttl=100))
    board.take("it", "Radio", Push("The doorbell rang", key="door", ttl=500, once=True))
    chat = await house.say("Hello")
    assert "New song by {{user}}" in house.model.prompt() and "Old" not in house.model.prompt()
    await until(lambda: any(it.used_at for it in board.of("it")))
    await house.replies.regenerate(chat).result()
    assert "doorbell" in house.model.prompt()
    prompt = await house.prompt_for("And now?", chat=chat)
    assert "New song" in prompt and "doorbell" not in prompt
    monkeypatch.setattr(texts, "time", SimpleNamespace(time=lambda: time.time() + 101))
    assert "New song" not in await house.prompt_for("Later", chat=chat)


def test_a_plugin_holds_sixteen_texts():
    board = texts.PluginTexts()
    for key in range(16):
        board.take("it", "It", Push("text", key=str(key)))
    with pytest.raises(NagoriError, match="16 texts"):
        board.take("it", "It", Push("text", key="more"))
    board.take("it", "It", Push("", key="3"))
    board.take("it", "It", Push("text", key="more"))
    assert len(board.of("it")) == 16


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
async def test_the_node_example(house):
    await host_plugins(house.companion)
    await house.companion.plugins.add(shipped("resources", "plugins", "moon"))
    await approve(house.companion, "moon")
    await until(lambda: house.companion.plugin_texts.of("moon"))
    assert "The moon is " in (prompt := await house.prompt_for("Hello"))
    assert "undefined" not in prompt


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [
        ({"id": "../up"}, "$.id"),
        ({"runtime": {"type": "ruby", "entry": "main.py"}}, "ruby"),
        ({"runtime": {"type": "python", "entry": "../good/main.py"}}, "not one of the files"),
        ({"id": "good"}, "Another plugin has the id good"),
    ],
)
async def test_a_bad_manifest_is_named_and_spares_the_others(house, manifest, cause):
    good = write_program(house.home, "good") / "plugin.json"
    good.write_bytes(b"\xef\xbb\xbf" + good.read_bytes() + b"\r\n")
    bad = write_program(house.home, "worse") / "plugin.json"
    bad.write_text(json.dumps(json.loads(bad.read_text()) | manifest))
    found = find_plugins(house.home)
    assert cause in found["/worse"].fault
    assert not found["good"].fault


async def test_one_that_is_removed_comes_back_from_the_trash_unapproved(house):
    plugin = await running(house, "echo", "time.sleep(60)")
    await house.companion.plugins.remove(plugin)
    [deleted] = await house.companion.trash.listed()
    assert (deleted.kind, deleted.title, plugin.run) == ("plugin", "echo", None)
    await deleted.restore()
    await house.companion.plugins.refresh()
    assert house.companion.plugins.all["echo"].status == "blocked"


def test_a_backup_brings_no_approval_and_no_code_that_approval_overlooks():
    restored = json.dumps({"approved": {"echo": {"digest": "ab"}}}).encode()
    kept, withheld = restrained(rule_for("plugins.json"), restored, b"")
    assert (json.loads(kept)["approved"], withheld) == ({}, ["Run the plugin echo"])
    assert belongs("plugins/echo/main.py")
    assert not belongs("plugins/echo/node_modules/a/index.js")
    assert not belongs("plugins/echo/.venv/bin/python")


async def test_a_damaged_record_keeps_nobody_out(house):
    await house.companion.flush()
    house.home.plugin_permits.write_text("{")
    await house.restart()
    await until(lambda: any("plugins.json" in it for it in house.faults))
    assert "Hello" in await house.prompt_for("Hello")
    assert house.home.plugin_permits.read_text() == "{"


@pytest.mark.skipif(sys.platform == "win32", reason="It is a shell script.")
async def test_one_unzipped_from_windows_runs_and_may_be_looked_at(house):
    folder = write_program(house.home, "zip", runtime={"type": "executable", "entry": "bin\\run"})
    (folder / "bin").mkdir()
    (folder / "bin" / "run").write_text("#!/bin/sh\necho Up\nsleep 60\n")
    await host_plugins(house.companion)
    plugin = await approve(house.companion, "zip")
    await until(lambda: "Up" in plugin.log.text)
    for name in (".DS_Store", "Thumbs.db", "bin/desktop.ini"):
        (folder / name).write_text("view")
    await house.companion.plugins.refresh()
    assert plugin.status == "running"


def test_a_tight_loop_is_slowed_rather_than_refused():
    pace, times = Pace(), [0.0]
    while times[-1] < 60:
        times.append(times[-1] + pace.delay(times[-1]))
    assert times[40] == 0 and 400 < len(times) < LIMITS.per_minute
    assert pace.delay(70) == 0


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="There, its job ends them.")
@pytest.mark.parametrize("ending", ["SIGTERM", "SIGHUP", "SIGINT"])
async def test_a_server_that_is_ended_takes_its_programs_along(tmp_path, ending):
    home, number = Home(tmp_path / "home"), signal.Signals[ending]
    folder = write_program(home, "idle", "open(f'data/{os.getpid()}', 'w'); time.sleep(60)")
    write_permits(home, {"idle": Permit(find_plugins(home)["idle"].digest)})
    server = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "nagori", "serve", "--port", "0", "--token-env", "TOKEN"),
        env=os.environ | {"NAGORI_HOME": str(home.root), "TOKEN": "t" * 32},
        stdout=asyncio.subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    )
    try:
        assert await server.stdout.readline()
        await until(lambda: any(folder.glob("data/*")))
    finally:
        server.send_signal(number)
    assert await server.wait() == 128 + number
    assert not psutil.pid_exists(int(next(folder.glob("data/*")).name))
