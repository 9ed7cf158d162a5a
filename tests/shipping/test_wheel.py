"""The wheel holds every file that the code asks for."""

import ast
import fnmatch
import zipfile

import pytest

from tests.support.installed import ROOT, build_wheel

PACKAGE = ROOT / "app" / "nagori"


@pytest.fixture(scope="module")
def packed(tmp_path_factory):
    with zipfile.ZipFile(build_wheel(tmp_path_factory.mktemp("wheel"))) as wheel:
        return set(wheel.namelist())


def pattern(argument):
    """Whatever is only known at run time becomes `*`."""
    if isinstance(argument, ast.JoinedStr):
        return "".join(map(pattern, argument.values))
    return argument.value if isinstance(argument, ast.Constant) else "*"


def asked_for():
    texts = (path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py"))
    nodes = (node for text in texts if "shipped(" in text for node in ast.walk(ast.parse(text)))
    calls = (node for node in nodes if isinstance(node, ast.Call))
    return {
        "/".join(map(pattern, call.args))
        for call in calls
        if getattr(call.func, "id", "") == "shipped"
    }


def files_in(path):
    found = [path, *path.rglob("*")]
    return [it for it in found if it.is_file() and "__pycache__" not in it.parts]


def test_every_shipped_file_is_in_it(packed):
    patterns = asked_for()
    assert {"resources/nagori.svg", "i18n/*.po", "presets"} <= patterns
    for each in patterns:
        files = [file for path in ROOT.glob(each) for file in files_in(path)]
        assert files, f"the code asks for {each}, which does not exist"
        assert {f"nagori/_data/{it.relative_to(ROOT).as_posix()}" for it in files} <= packed


def test_the_packages_own_data_and_the_manual_are_in_it(packed):
    data = [it for it in files_in(PACKAGE) if it.suffix != ".py"]
    assert {it.relative_to(PACKAGE.parent).as_posix() for it in data} <= packed
    assert fnmatch.filter(packed, "nagori/scripting/*.js")
    assert "nagori/_data/docs/window.md" in packed
