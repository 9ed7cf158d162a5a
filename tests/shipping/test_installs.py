"""The wheel and the last commit, each installed by pip into a new environment, and then used."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.desktop import needs
from tests.support.installed import (
    ROOT,
    Installed,
    ask_for_a_card,
    build_wheel,
    chat_and_recall,
    without_python,
)

pytestmark = [pytest.mark.installs, pytest.mark.timeout(1800)]


@pytest.fixture(scope="module", params=["wheel", "git"])
def program(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    wanted = build_wheel(folder) if request.param == "wheel" else f"git+{ROOT.as_uri()}"
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    for command in (
        [sys.executable, "-m", "venv", programs.parent],
        # No pins: this is what pip finds today for somebody who asks for Nagori.
        [programs / "python", "-m", "pip", "install", "--quiet", "--no-compile", wanted],
    ):
        subprocess.run(command, cwd=folder, env=without_python(), check=True)
    yield programs / "nagori"
    shutil.rmtree(folder)


def test_it_chats_and_recalls(program, tmp_path, model):
    chat_and_recall(Installed(program, tmp_path, model))


@needs()
def test_its_window_chats(program, tmp_path, model):
    nagori = Installed(program, tmp_path, model)
    nagori.add_source()
    with nagori.window(f"installed-{program.parents[2].name}") as (x, _app):
        ask_for_a_card(nagori, x)
