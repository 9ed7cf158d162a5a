"""The installed command, on a real X server, with real key events."""

import os
import shutil
import subprocess
import sys
import time

import pytest

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)

NAGORI = [sys.executable, "-m", "nagori"]


@pytest.fixture
def env(tmp_path):
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1280x800x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        display = f":{server.stdout.readline().strip()}"
        yield os.environ | {
            "DISPLAY": display,
            "QT_QPA_PLATFORM": "xcb",
            "NAGORI_HOME": str(tmp_path),
        }
        server.terminate()


def test_typing_gets_a_reply_while_commands_share_the_home(env, model):
    def run(*command):
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run(*NAGORI, "source", "add", "a", "--protocol", "openai", "--url", model.url, "--model", "m")
    with subprocess.Popen(NAGORI, env=env, stderr=subprocess.PIPE, text=True) as app:
        try:
            window = run("xdotool", "search", "--sync", "--onlyvisible", "--name", "Hotaru").strip()
            run("xdotool", "windowfocus", "--sync", window, "sleep", "0.5")
            run("xdotool", "type", "The kiln key is under the fern.")
            run("xdotool", "key", "Return")
            deadline = time.monotonic() + 20
            while not model.requests and time.monotonic() < deadline:
                time.sleep(0.05)
            assert "under the fern" in model.prompt()
            assert "under the fern" in run(*NAGORI, "recall", "--character", "Hotaru", "kiln key")
            run(*NAGORI)
            run("xdotool", "key", "ctrl+q")
            assert app.wait(20) == 0
            assert "Traceback" not in app.stderr.read()
        finally:
            app.kill()
