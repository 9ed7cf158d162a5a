"""Build Nagori as a folder that runs without Python. `python3 run.py build` runs this."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from contents import ROOT, VERSION
from icons import write_icons

HERE = ROOT / "packaging"
WORK = ROOT / "build"
APP = ROOT / "dist" / "Nagori"
SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)


def freeze(live2d: bool) -> None:
    # What an earlier build left may have been made with other flags.
    shutil.rmtree(WORK, ignore_errors=True)
    WORK.mkdir()
    write_icons(ROOT / "resources" / "nagori.svg", WORK)
    places = (f"--workpath={WORK}", f"--distpath={APP.parent}")
    command = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", *places]
    command += [str(HERE / "nagori.spec"), *(["--", "--live2d"] if live2d else [])]
    # PyInstaller imports libraries to look into them, and onnxruntime would report that.
    if subprocess.call(command, env=os.environ | {"ORT_DISABLE_TELEMETRY": "1"}):
        sys.exit("The build failed; its reason is above.")


def check_start() -> None:
    """PyInstaller only warns of an import that fails."""
    if subprocess.call(
        [APP / ("nagori-cli.exe" if SYSTEM == "windows" else "nagori"), "--version"]
    ):
        sys.exit("The build does not start; its reason is above.")


def finish() -> None:
    """Put beside the program what people look for there."""
    if SYSTEM == "macos":
        shutil.rmtree(APP)
        APP.mkdir()
        shutil.move(APP.with_suffix(".app"), APP)
    if SYSTEM == "linux":
        shutil.copytree(HERE / "linux", APP, dirs_exist_ok=True)
        shutil.copy(WORK / "nagori.png", APP)
    shutil.copytree(WORK / "licences", APP / "licences")


def archive(live2d: bool) -> Path:
    name = f"Nagori-{VERSION}-{SYSTEM}-{platform.machine().lower()}{'-live2d' * live2d}"
    # A zip would lose the links between libraries.
    kind = "zip" if SYSTEM == "windows" else "gztar"
    return Path(shutil.make_archive(str(APP.with_name(name)), kind, APP.parent, APP.name))


def tell_size(path: Path) -> None:
    size = sum(file.lstat().st_size for file in [path, *path.rglob("*")] if not file.is_dir())
    print(f"Made {path} ({size / 1e6:.0f} MB)", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="run.py build", description="Build dist/Nagori.")
    parser.add_argument("--live2d", action="store_true", help="add Live2D's proprietary runtime")
    parser.add_argument("--smoke", action="store_true", help="then run the smoke test on it")
    parser.add_argument("--archive", action="store_true", help="then pack it as one file")
    flags = parser.parse_args()
    if flags.live2d and not find_spec("live2d"):
        parser.error("live2d-py is not installed; docs/pet.md says which systems have it")
    print("Building. This takes a few minutes.", flush=True)
    freeze(flags.live2d)
    check_start()
    finish()
    tell_size(APP)
    smoke = [sys.executable, "-m", "pytest", "-m", "frozen", "tests/shipping"]
    if flags.smoke and (code := subprocess.call(smoke, cwd=ROOT)):
        return code
    if flags.archive:
        tell_size(archive(flags.live2d))
    return 0


if __name__ == "__main__":
    sys.exit(main())
