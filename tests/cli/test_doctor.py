import json
import subprocess
import sys

import pytest

from nagori.companion.doctor.finding import AREAS

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="sets up X11 and fontconfig")


def by_area(findings):
    return {area: [it["code"] for it in findings if it["area"] == area] for area in AREAS}


def test_it_works_beside_the_owner_without_qt_and_spends_nothing(shell, model):
    shell.start("chat")
    shell.wait_for((shell.home / ".owner").exists)
    code = (
        "import sys; from nagori.cli import main; code = main(['doctor', '--json']);"
        "assert not [it for it in sys.modules if it.startswith('PySide6')]; sys.exit(code)"
    )
    ran = subprocess.run([sys.executable, "-c", code], env=shell.env, capture_output=True)
    assert ran.returncode == 0, ran.stderr
    findings = json.loads(ran.stdout)
    assert all(by_area(findings).values()) and by_area(findings)["sources"] == ["answers"]
    assert all(it["mend"] for it in findings if it["state"] != "ok")
    assert "unchecked" not in str(by_area(findings))
    assert b'"models"' in (shell.home / "logs" / "sent.jsonl").read_bytes()
    assert model.requests == []


@linux_only
def test_a_damaged_home_a_broken_display_and_no_fonts(bare, tmp_path):
    bare.home.mkdir()
    (bare.home / "settings.json").write_text('{"canary')
    (bare.home / "logs").write_text("in the way")
    (tmp_path / "fonts.conf").write_text("<fontconfig/>")
    bare.env |= {"QT_QPA_PLATFORM": "no-such", "FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}
    bare.run("doctor", "--report", "report.json", code=1)
    for words in ("settings.json", "restore a backup", "The window cannot open", "fonts-noto-cjk"):
        assert words in bare.out
    text = (tmp_path / "report.json").read_text("utf-8")
    codes = by_area(json.loads(text)["checks"])
    assert (codes["display"], codes["fonts"]) == (["no-window"], ["lacking"])
    assert (
        codes["data"][1:] == ["unwritable", "unreadable"]
        and "canary" not in text
        and "家" not in text
    )
    assert (bare.home / "settings.json").read_text() == '{"canary'
