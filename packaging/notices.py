"""The licences of all that a frozen build holds, found from the files that went into it."""

import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib.metadata import Distribution, distribution, distributions, version
from pathlib import Path
from string import Template
from textwrap import fill

from contents import ROOT, SITE_PACKAGES, VERSION, is_from_linux
from packaging.utils import canonicalize_name

TEXTS = ROOT / "packaging" / "licences"
_GNU = ("GPL-2.0", "GPL-3.0", "LGPL-2.1", "LGPL-3.0")
_QT = ("pyside6-addons", "pyside6-essentials", "pyside6-webengine", "shiboken6")
_LEFT_OUT_OF_WHEELS = dict.fromkeys(_QT, ("LGPL-3.0", "GPL-3.0")) | {
    "ctranslate2": ("ctranslate2",),
    "faster-whisper": ("silero-vad",),
    "flatbuffers": ("Apache-2.0",),
    "jieba": ("jieba",),
    "primp": ("primp",),
    "tokenizers": ("Apache-2.0",),
}
_NOTICE = re.compile(r"licen[cs]e|copying|notice|/sboms/", re.IGNORECASE)
_CODE = (".py", ".pyc", ".pyi", ".so", ".pyd")


@dataclass
class Part:
    name: str
    version: str
    licence: str
    address: str
    texts: dict[str, Path]
    """Each by its name in the part's folder."""
    libraries: list[str] = field(default_factory=list)


def parts_of(sources: Iterable[Path]) -> list[Part]:
    """Refuses a file whose owner is unknown, and a part that has no licence text."""
    owners = {
        os.path.normpath(SITE_PACKAGES / file): each
        for each in distributions(path=[str(SITE_PACKAGES)])
        for file in each.files or ()
    }
    # Its bootloader is the program that users start.
    packages, parts = {"pyinstaller"}, [_python()]
    for source in sorted({path.resolve() for path in sources}):
        if owner := owners.get(str(source)):
            packages.add(_name(owner))
        elif is_from_linux(source) and not source.name.startswith("libpython"):
            parts.append(_debian_package(source))
        elif source.is_relative_to(SITE_PACKAGES):
            raise SystemExit(f"No installed package owns {source}, so its licence is unknown.")
    parts += (_package(distribution(name)) for name in packages - {"nagori"})
    if bare := [part.name for part in parts if not part.texts]:
        raise SystemExit(f"No licence text for {', '.join(bare)}. Add it in {__file__}.")
    return sorted({part.name: part for part in parts}.values(), key=lambda part: part.name)


def write_notices(parts: list[Part], folder: Path) -> None:
    for part in parts:
        for name, text in part.texts.items():
            (folder / part.name / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(text, folder / part.name / name)
    for name in _GNU:
        shutil.copy(TEXTS / f"{name}.txt", folder)
    shutil.copyfile(ROOT / "LICENSE", folder / "Nagori.txt")
    remarks = (TEXTS / f"{part.name}.remark.txt" for part in parts)
    notice = Template((TEXTS / "notice.txt").read_text(encoding="utf-8")).substitute(
        version=VERSION,
        qt=version("PySide6-Essentials"),
        remarks="".join(f"\n{it.read_text(encoding='utf-8')}" for it in remarks if it.exists()),
        parts="\n".join(line for part in parts for line in _described(part)),
    )
    (folder / "README.txt").write_text(notice, encoding="utf-8")


def _described(part: Part) -> Iterator[str]:
    yield f"{part.name} {part.version}: {part.licence or 'see its folder'}"
    if part.address:
        yield f"    {part.address}"
    if part.libraries:
        held = f"It holds: {', '.join(part.libraries)}"
        yield fill(held, 80, initial_indent="    ", subsequent_indent="    ")


def _name(package: Distribution) -> str:
    return canonicalize_name(package.name)


def _package(package: Distribution) -> Part:
    name, files = _name(package), package.files or []
    texts = {
        "-".join(it for it in file.parts[1:] if it != "licenses"): Path(file.locate())
        for file in files
        if _NOTICE.search(str(file)) and file.suffix not in _CODE
    }
    texts |= {f"{it}.txt": TEXTS / f"{it}.txt" for it in _LEFT_OUT_OF_WHEELS.get(name, ())}
    vendored = (file.name for file in files if file.parent.name.endswith((".libs", ".dylibs")))
    libraries = sorted({re.split(r"[-.]", file)[0] for file in vendored} - {""})
    return Part(name, package.version, _licence(package), _address(package), texts, libraries)


def _licence(package: Distribution) -> str:
    said = package.metadata
    classes = (it for it in said.get_all("Classifier", []) if it.startswith("License ::"))
    names = [
        *said.get_all("License-Expression", []),
        *(it for it in said.get_all("License", []) if "\n" not in it),
        ", ".join(it.rpartition(":: ")[2] for it in classes),
    ]
    return str(names[0])


def _address(package: Distribution) -> str:
    listed = [it.partition(",") for it in package.metadata.get_all("Project-URL", [])]
    source = (url for title, _, url in listed if re.match("source|repo|home|code", title.lower()))
    return str(next(iter([*source, *package.metadata.get_all("Home-page", [])]), "")).strip()


def _python() -> Part:
    places = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    texts = {path.name: path for place in places for path in place.glob("LICENSE*")}
    # On Windows and macOS it brings OpenSSL along.
    texts["OpenSSL.txt"] = TEXTS / "Apache-2.0.txt"
    return Part("python", platform.python_version(), "PSF-2.0", "https://www.python.org", texts)


def _debian_package(library: Path) -> Part:
    if not shutil.which("dpkg-query"):
        raise SystemExit(f"Build on Debian or Ubuntu, which can name the licence of {library}.")
    owner = _dpkg("--search", f"*/{library.parent.name}/{library.name}").partition(": ")[0]
    name = owner.partition(":")[0]
    texts = {"copyright.txt": Path("/usr/share/doc", name, "copyright")}
    return Part(name, _dpkg("--show", "--showformat=${Version}", owner), "", "", texts)


def _dpkg(*arguments: str) -> str:
    return subprocess.check_output(["dpkg-query", *arguments], text=True)
