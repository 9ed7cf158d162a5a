#!/usr/bin/env python3
"""Start Nagori from this folder, first installing what it needs into `.venv`.

    python3 run.py [ARGUMENTS]         start Nagori
    python3 run.py test [ARGUMENTS]    run the tests with pytest
    python3 run.py build [FLAGS]       build the app in dist/; --help lists the flags

Versions are pinned under `packaging/`; `packaging/pin` regenerates them.
"""

# Python 3.6 must be able to parse this file, or it cannot say that it is too old.
import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        f"Nagori needs Python 3.11 or newer, and this is {sys.version.split()[0]}. "
        "Install one from https://www.python.org/downloads/ and start run.py with it."
    )

import hashlib
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
NAGORI = PROGRAMS / ("nagori.exe" if os.name == "nt" else "nagori")
STATE = VENV / "launcher"
UNFINISHED = STATE / "unfinished"
APP_PINS = ROOT / "packaging" / "requirements.txt"
TEST_PINS = ROOT / "packaging" / "requirements-dev.txt"
# One worker more than there are cores, since the window's tests spend much of their time waiting.
WHOLE_SUITE = ("-n", str(min((os.cpu_count() or 1) + 1, 4)), "--dist", "worksteal")
PIP_ERROR = 1
ROOM_TO_SPARE = 2**30

# What the wheels of Qt and llama.cpp link to, by Debian's names.
APP_PACKAGES = (
    "fontconfig",
    "libasound2",
    "libdbus-1-3",
    "libegl1",
    "libgbm1",
    "libgl1",
    "libglib2.0-0",
    "libgomp1",
    "libgssapi-krb5-2",
    "libnss3",
    "libpulse0",
    "libva-drm2",
    "libva2",
    "libwayland-cursor0",
    "libxcb-cursor0",
    "libxcb-dri3-0",
    "libxcb-icccm4",
    "libxcb-keysyms1",
    "libxcb-shape0",
    "libxcomposite1",
    "libxdamage1",
    "libxfixes3",
    "libxkbcommon-x11-0",
    "libxkbfile1",
    "libxrandr2",
    "libxtst6",
)
TEST_PACKAGES = (
    "binutils",
    "chromium",
    "espeak-ng",
    "git",
    "libgl1-mesa-dri",
    "openbox",
    "pulseaudio",
    "pulseaudio-utils",
    "xauth",
    "xdotool",
    "xvfb",
)
CJK_FONT = "fonts-wqy-microhei"
# Never worth a password by themselves, so they come only along with something needed.
NICE_PACKAGES = ("fonts-inter",)


class LaunchError(Exception):
    """A step failed; the message says what to try."""


def say(text: str) -> None:
    # Standard output belongs to Nagori's results, even on the first start.
    print(text, file=sys.stderr, flush=True)


def call(*command: str | Path) -> int:
    """Run a step in view, leaving standard input for Nagori."""
    return subprocess.call(command, stdin=subprocess.DEVNULL, stdout=2)


def output(*command: str | Path) -> str:
    """What a command prints; nothing when it is missing or fails."""
    try:
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:
        return ""
    return result.stdout.decode(errors="replace") if result.returncode == 0 else ""


def wanted_packages(testing: bool) -> list[str]:
    names = [*APP_PACKAGES, *(TEST_PACKAGES if testing else ())]
    if not output("fc-list", ":lang=zh-cn"):
        names.append(CJK_FONT)
    # Debian's own Python cannot put pip in a venv without this.
    if sys.base_prefix == "/usr":
        names.append(f"python3.{sys.version_info.minor}-venv")
    return names


def not_installed(names: Sequence[str]) -> list[str]:
    listing = output("dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n")
    # Since Debian 13 and Ubuntu 24.04, some libraries' names end in t64.
    installed = {
        line.split()[0].removesuffix("t64")
        for line in listing.splitlines()
        if line.endswith(" installed")
    }
    return [name for name in names if name not in installed]


def apt_names(missing: Sequence[str]) -> list[str]:
    known = set(output("apt-cache", "pkgnames").split())
    needed = [f"{name}t64" if f"{name}t64" in known else name for name in missing]
    return needed + [name for name in not_installed(NICE_PACKAGES) if name in known]


def agrees(question: str) -> bool:
    say(f"{question} [Y/n]")
    return sys.stdin.readline().lower() in ("\n", "y\n", "yes\n")


def install_system_packages(testing: bool) -> bool:
    """Return whether the matter is settled: nothing is missing now, or the user said no."""
    if sys.platform == "win32" or not (shutil.which("apt-get") and shutil.which("dpkg-query")):
        return True
    missing = not_installed(wanted_packages(testing))
    if not missing:
        return True
    names = " ".join(apt_names(missing))
    advice = f"Going on without them. To add them later, run as root:\n  apt-get install {names}"
    say(f"Nagori needs these system packages: {names}")
    apt = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-o", "DPkg::Lock::Timeout=120"]
    if os.geteuid() != 0:
        can_ask = bool(sys.stdin and sys.stdin.isatty() and shutil.which("sudo"))
        if not (can_ask and agrees("Install them now with sudo?")):
            say(advice)
            return can_ask
        apt.insert(0, "sudo")
    # One unreachable repository fails the update, though the others may have all we need.
    call(*apt, "update")
    if call(*apt, "install", "--yes", "--no-install-recommends", *apt_names(missing)) != 0:
        say(advice)
        return False
    return True


def make_venv() -> None:
    say(f"Creating {VENV}")
    # This may be the venv's own Python, which is about to go.
    base = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
    for path in VENV.iterdir():
        if path.is_symlink() or path.is_file():
            path.unlink()
        elif path != STATE:
            shutil.rmtree(path)
    if call(base, "-m", "venv", VENV) != 0:
        raise LaunchError("Python could not create a virtual environment; its reason is above.")


def install_python_packages(pins: Sequence[Path]) -> None:
    # pip takes a half-written package for a whole one, so an unfinished install starts afresh.
    sound = not UNFINISHED.exists() and output(PYTHON, "-m", "pip", "--version")
    UNFINISHED.touch()
    if not sound:
        forget_python_stamps()
        make_venv()
    say("Installing Nagori's packages. The first time takes a few minutes.")
    pip_install(*(f"--requirement={path}" for path in pins))
    forget_python_stamps()
    # The build backend is among the pins, so a moved folder is mended without the network.
    pip_install("--quiet", "--no-build-isolation", "--editable", ROOT)
    # pip compiles the others, but not an editable package, whose first start would be slow.
    call(PYTHON, "-m", "compileall", "-q", ROOT / "app")
    UNFINISHED.unlink()


def pip_install(*arguments: str | Path) -> None:
    code = call(
        PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "--no-deps", *arguments
    )
    if code == 0:
        return
    # pip downloads everything before it changes anything, so being offline has broken nothing.
    if code == PIP_ERROR and shutil.disk_usage(VENV).free > ROOM_TO_SPARE:
        UNFINISHED.unlink()
    raise LaunchError(
        "The packages could not be installed; pip's reason is above. "
        "Check your connection and free disk space, then run this again."
    )


def forget_python_stamps() -> None:
    for path in STATE.glob("python-*"):
        path.unlink()


def stamp(step: str, *facts: object) -> Path:
    """A file that exists once `step` has been done for exactly these facts."""
    return STATE / f"{step}-{hashlib.sha256(repr(facts).encode()).hexdigest()[:16]}"


def python_stamp(pins: Path) -> Path:
    texts = [path.read_bytes() for path in (pins, ROOT / "pyproject.toml")]
    return stamp("python", ROOT, sys.base_prefix, sys.version_info[:2], texts)


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """Keep a second start from clearing the venv under the first."""
    STATE.mkdir(parents=True, exist_ok=True)
    with (STATE / "lock").open("ab") as file:
        if not try_lock(file.fileno()):
            say("Waiting for another start of Nagori to finish installing.")
            while not try_lock(file.fileno()):
                time.sleep(0.5)
        yield


def try_lock(descriptor: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def prepare(testing: bool) -> None:
    pins = [APP_PINS, TEST_PINS] if testing else [APP_PINS]
    system_stamp = stamp("system", APP_PACKAGES, testing and TEST_PACKAGES)
    python_stamps = [python_stamp(path) for path in pins]
    with one_at_a_time():
        if not system_stamp.exists() and install_system_packages(testing):
            system_stamp.touch()
        if UNFINISHED.exists() or not all(map(Path.exists, (PYTHON, NAGORI, *python_stamps))):
            install_python_packages(pins)
            for path in python_stamps:
                path.touch()


def hand_over(program: Path, *arguments: str) -> int:
    if sys.platform != "win32":
        os.execv(program, [str(program), *arguments])
    # Windows cannot replace a process. Ctrl+C reaches both, and is the program's to answer.
    signal.signal(signal.SIGINT, lambda number, frame: None)
    return subprocess.call([program, *arguments])


def main(arguments: Sequence[str]) -> int:
    command = arguments[0] if arguments else ""
    try:
        prepare(testing=command in ("test", "build"))
        if command == "build":
            return hand_over(PYTHON, str(ROOT / "packaging" / "freeze.py"), *arguments[1:])
        if command == "test":
            os.chdir(ROOT)
            return hand_over(PYTHON, "-m", "pytest", *(arguments[1:] or WHOLE_SUITE))
        return hand_over(NAGORI, *arguments)
    except (LaunchError, OSError) as error:
        say(f"Nagori could not start. {error}")
        return 1
    except KeyboardInterrupt:
        say("Stopped. Run this again to finish installing.")
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
