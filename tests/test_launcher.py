"""The launcher, run on a tiny project whose packages are made here, with a pretend apt."""

import importlib.util
import io
import json
import os
import shutil
import signal
import subprocess
import sys
import time
import tomllib
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[1]
posix_only = pytest.mark.skipif(os.name != "posix", reason="uses shell scripts and signals")

PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import os, pathlib, shutil, time, zipfile

def build_editable(folder, config_settings=None, metadata_directory=None):
    while os.path.exists("hold"):
        pathlib.Path("holding").touch()
        time.sleep(0.05)
    wheel = shutil.copy("nagori-1-py3-none-any.whl", folder)
    with zipfile.ZipFile(wheel, "a") as archive:
        archive.writestr("nagori.pth", os.getcwd())
    return os.path.basename(wheel)
"""
APP = """
import json, sys, library

def main():
    seen = {"arguments": sys.argv[1:], "input": sys.stdin.read()}
    print(json.dumps(seen | {"library": library.VERSION, "file": __file__}))
    return 7
"""


def make_wheel(folder, name, version, files):
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        archive.writestr(f"{info}/METADATA", metadata)
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr(f"{info}/RECORD", "")
        for path, text in files.items():
            archive.writestr(path, text)


class Project:
    def __init__(self, base):
        self.folder = base / "名残 app"
        (self.folder / "packaging").mkdir(parents=True)
        shutil.copy(ROOT / "run.py", self.folder)
        for name, text in {
            "pyproject.toml": PYPROJECT,
            "backend.py": BACKEND,
            "app.py": APP,
        }.items():
            (self.folder / name).write_text(text)
        script = {"nagori-1.dist-info/entry_points.txt": "[console_scripts]\nnagori = app:main"}
        make_wheel(self.folder, "nagori", 1, script)
        for version in (1, 2):
            make_wheel(base, "library", version, {"library.py": f"VERSION = {version}"})
        make_wheel(base, "pytest", 1, {"pytest.py": "import sys; print('pytest', *sys.argv[1:])"})
        self.pin("library==1")
        self.pin("pytest==1", "requirements-dev.txt")
        # With no apt on the path, the real system is left alone.
        self.environment = os.environ | {
            "PATH": str(base),
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": base.as_uri(),
        }

    def pin(self, line, name="requirements.txt"):
        (self.folder / "packaging" / name).write_text(line)

    def start(self, *arguments):
        return subprocess.Popen(
            [sys.executable, self.folder / "run.py", *arguments],
            env=self.environment,
            encoding="utf-8",
            errors="replace",
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )

    def run(self, *arguments, typed=""):
        process = self.start(*arguments)
        printed, said = process.communicate(typed)
        return subprocess.CompletedProcess(arguments, process.returncode, printed, said)

    def start_and_hold(self):
        """Start an install that stays half done until `hold` is deleted."""
        (self.folder / "hold").touch()
        self.pin("library==2")
        process = self.start()
        while not (self.folder / "holding").exists():
            assert process.poll() is None, process.communicate()
            time.sleep(0.05)
        return process


@pytest.fixture(scope="module")
def first_start(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("launcher"))
    result = project.run("chat", "-m", "two words", typed="hello")
    pristine = shutil.copytree(project.folder, project.folder.with_name("pristine"), symlinks=True)
    return project, result, pristine


@pytest.fixture
def project(first_start):
    """The project as the first start left it."""
    project, _result, pristine = first_start
    shutil.rmtree(project.folder)
    project.folder = shutil.copytree(pristine, pristine.with_name("名残 app"), symlinks=True)
    return project


def test_the_first_start_installs_then_hands_over_arguments_input_and_exit_code(first_start):
    result = first_start[1]
    seen = json.loads(result.stdout)
    assert (seen["arguments"], seen["input"]) == (["chat", "-m", "two words"], "hello")
    assert result.returncode == 7
    assert "Installing" in result.stderr


def test_a_later_start_installs_nothing(project):
    result = project.run()
    assert (result.returncode, result.stderr) == (7, "")


def test_test_tools_come_only_with_the_test_command(project):
    assert not list(project.folder.rglob("pytest.py"))
    assert project.run("test", "-k", "recall").stdout == "pytest -k recall\n"
    assert project.run("test").stderr == project.run().stderr == ""


def test_the_build_command_hands_its_flags_to_the_builder(project):
    builder = "import pytest, sys; sys.exit(3)"
    (project.folder / "packaging" / "freeze.py").write_text(builder)
    result = project.run("build", "--live2d")
    assert (result.stdout, result.returncode) == ("pytest --live2d\n", 3)


def test_a_changed_pin_is_installed(project):
    project.pin("library==2")
    assert json.loads(project.run().stdout)["library"] == 2


def test_a_moved_folder_is_mended_in_place(project):
    project.folder = project.folder.rename(project.folder.with_name("moved"))
    result = project.run()
    assert Path(json.loads(result.stdout)["file"]).parent.name == "moved"
    assert "Creating" not in result.stderr


def test_a_failed_download_is_explained_and_leaves_the_app_working(project):
    project.pin("pytest==2", "requirements-dev.txt")
    failed = project.run("test")
    assert failed.returncode == 1
    assert "could not be installed" in failed.stderr
    assert "Traceback" not in failed.stderr
    later = project.run()
    assert (later.returncode, later.stderr) == (7, "")


@pytest.mark.slow
@posix_only
def test_an_install_that_was_killed_is_done_again(project):
    with project.start_and_hold() as process:
        os.killpg(process.pid, signal.SIGKILL)
    (project.folder / "hold").unlink()
    next(project.folder.glob(".venv/lib/*/site-packages/library.py")).write_text("VERSI")
    assert json.loads(project.run().stdout)["library"] == 2


def test_a_second_start_waits_for_the_first(project):
    with project.start_and_hold() as first, project.start() as second:
        said = second.stderr.readline()
        (project.folder / "hold").unlink()
        assert "Waiting" in said
        assert json.loads(first.communicate()[0])["library"] == 2
        assert "Installing" not in second.communicate()[1]
    assert second.returncode == 7


def test_an_old_python_is_told_what_it_needs():
    pretend = "import sys, runpy; sys.version_info = (3, 10, 0); runpy.run_path(sys.argv[1])"
    command = [sys.executable, "-c", pretend, ROOT / "run.py"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith("Nagori needs Python 3.11")


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Debian:
    """The launcher's module on a system whose package tools are scripts that keep a log."""

    def __init__(self, folder, monkeypatch):
        spec = importlib.util.spec_from_file_location("launcher", ROOT / "run.py")
        self.launcher = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(self.launcher)
        self.folder, self.monkeypatch = folder, monkeypatch
        self.log = folder / "log"
        self.log.touch()
        (folder / "env").symlink_to(shutil.which("env"))
        self.program("apt-get", f'echo "apt-get $*" >> "{self.log}"')
        self.program("sudo", f'printf "sudo " >> "{self.log}"; exec "$@"')
        self.program("fc-list", "echo Noto Sans CJK")
        self.program("apt-cache", "echo libglib2.0-0t64 libegl1 fonts-inter")
        monkeypatch.setenv("PATH", str(folder))
        monkeypatch.setattr(sys, "base_prefix", "/opt/python")
        self.lacks()
        self.act_as(0)

    def program(self, name, script):
        (self.folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.folder / name).chmod(0o755)

    def lacks(self, *names):
        lines = (
            f"echo {name.replace('2.0-0', '2.0-0t64')} {'not-' * (name in names)}installed"
            for name in self.launcher.APP_PACKAGES
        )
        self.program("dpkg-query", "\n".join(lines))

    def act_as(self, user, stdin=None):
        self.monkeypatch.setattr(os, "geteuid", lambda: user)
        self.monkeypatch.setattr(sys, "stdin", stdin)

    def install(self, testing=False):
        """The packages that apt was asked for."""
        self.settled = self.launcher.install_system_packages(testing)
        return set(self.log.read_text().partition("--no-install-recommends")[2].split())


@pytest.fixture
def debian(tmp_path, monkeypatch):
    if os.name != "posix":
        pytest.skip("uses shell scripts")
    return Debian(tmp_path, monkeypatch)


def test_a_complete_system_is_left_alone(debian):
    debian.install()
    assert debian.log.read_text() == ""


def test_root_gets_what_is_missing_under_the_names_of_its_release(debian):
    debian.lacks("libglib2.0-0", "libegl1")
    assert debian.install() == {"libglib2.0-0t64", "libegl1", "fonts-inter"}
    assert "sudo" not in debian.log.read_text()


def test_tests_get_a_virtual_screen(debian):
    assert debian.install(testing=True) >= {"xvfb", "xauth", "xdotool"}


def test_a_system_without_a_chinese_font_gets_one(debian):
    debian.program("fc-list", "true")
    assert "fonts-wqy-microhei" in debian.install()


def test_the_system_python_gets_its_venv_package(debian, monkeypatch):
    monkeypatch.setattr(sys, "base_prefix", "/usr")
    assert f"python3.{sys.version_info.minor}-venv" in debian.install()


@pytest.mark.parametrize(
    ("answer", "agreed"), [("\n", True), ("Y\n", True), ("n\n", False), ("", False)]
)
def test_other_users_are_asked_first(debian, answer, agreed):
    debian.lacks("libegl1")
    debian.act_as(1000, Terminal(answer))
    assert ("libegl1" in debian.install()) == agreed
    assert debian.log.read_text().startswith("sudo apt-get") == agreed
    assert debian.settled


def test_with_nobody_to_ask_the_command_is_shown_and_piped_input_is_kept(debian, capfd):
    debian.lacks("libegl1")
    debian.act_as(1000, io.StringIO("yes\n"))
    assert not debian.install()
    assert not debian.settled
    assert "apt-get install libegl1" in capfd.readouterr().err
    assert sys.stdin.read() == "yes\n"


def test_a_failed_apt_is_tried_again_at_the_next_start(debian):
    debian.lacks("libegl1")
    debian.program("apt-get", "exit 100")
    debian.install()
    assert not debian.settled


def test_the_pins_cover_the_dependencies():
    """If this fails, run `packaging/pin`."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    groups = settings["dependency-groups"]
    for name, wanted in {
        "requirements.txt": settings["project"]["dependencies"] + groups["build"],
        "requirements-dev.txt": groups["dev"],
    }.items():
        lines = (ROOT / "packaging" / name).read_text().splitlines()
        pins = [Requirement(line) for line in lines if not line.startswith("#")]
        versions = {pin.name: str(pin.specifier).removeprefix("==") for pin in pins}
        for requirement in map(Requirement, wanted):
            assert versions[canonicalize_name(requirement.name)] in requirement.specifier
