import json
import os
import subprocess
import sys
import time

import pytest

from tests.support.homes import model  # noqa: F401


class Shell:
    """Runs real `nagori` processes over one scratch home."""

    def __init__(self, folder):
        self.folder, self.home, self.started = folder, folder / "家 home", []
        hidden = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
        self.env = {name: value for name, value in os.environ.items() if name not in hidden}
        self.env |= {"NAGORI_HOME": str(self.home), "LC_ALL": "C.UTF-8"}

    def start(self, *arguments, cwd=None):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-m", "nagori", *map(str, arguments)]
        process = subprocess.Popen(
            command, cwd=cwd or self.folder, env=self.env, encoding="utf-8", **pipes
        )
        self.started.append(process)
        return process

    def finish(self, process, code=0, stdin=None):
        self.out, self.err = process.communicate(stdin, timeout=100)
        assert process.returncode == code, self.err
        for sign in ("Traceback", "Something went wrong", "Exception ignored", "Fatal"):
            assert sign not in self.err
        return self.err if code else self.out

    def run(self, *arguments, code=0, stdin=None, cwd=None):
        """The output, or for a failure the error."""
        return self.finish(self.start(*arguments, cwd=cwd), code, stdin)

    def json(self, *arguments, **options):
        output = self.run(*arguments, "--json", **options)
        return [json.loads(line) for line in output.splitlines()]

    def said(self, chat):
        lines = self.run("export", "chat", chat).splitlines()
        return [json.loads(line)["mes"] for line in lines[1:]]

    def tell(self, process, line):
        process.stdin.write(line + "\n")
        process.stdin.flush()

    def turn(self, process, line):
        self.tell(process, line)
        return json.loads(process.stdout.readline())

    def wait_for(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)


@pytest.fixture
def bare(tmp_path):
    shell = Shell(tmp_path)
    yield shell
    for process in shell.started:
        process.kill()
        process.wait()


@pytest.fixture
def shell(bare, model):  # noqa: F811
    source = {"name": "main", "protocol": "openai", "url": model.url, "model": "scripted"}
    bare.home.mkdir()
    settings = {"sources": [source], "values": {"source": "main"}}
    (bare.home / "settings.json").write_text(json.dumps(settings))
    return bare
