"""The smoke test: a copy of dist/Nagori, run outside the checkout with no Python on its path."""

import asyncio
import json
import os
import shlex
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import msgspec
import numpy as np
import psutil
import pytest
from PIL import Image, ImageDraw, ImageFont

from nagori.companion.companion import Companion
from nagori.domain.progress import unreported
from nagori.pet.options import SHOWN
from nagori.senses.hearing.options import SPEECH_MODEL
from nagori.senses.screen import ocr
from nagori.store.backups.depot import Depot
from nagori.store.home import Home
from tests.support.agent import native
from tests.support.api import free_port, openai_client, user
from tests.support.audio import IS_POSSIBLE, SoundServer, spoken
from tests.support.decks import ENGLISH, deck_of, opened, with_notes
from tests.support.desktop import desktop, eventually, needs
from tests.support.hearing import whisper
from tests.support.installed import (
    PROJECT,
    ROOT,
    Installed,
    ask_for_a_card,
    chat_and_recall,
    places_of,
)
from tests.support.mcp_client import other_tool
from tests.support.mcp_server import by_command
from tests.support.pets import blob_in, home_with_pet
from tests.support.real_model import ensure_on_disk
from tests.support.web import Site

pytestmark = [pytest.mark.frozen, pytest.mark.timeout(1200)]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="is about the Linux build")

PROGRAM = {"win32": "nagori-cli.exe", "darwin": "Nagori.app/Contents/MacOS/nagori"}
FIREFLY, HEARTS, BLOB = "fff4e4", "ff7f93", "ffc850"
NIGHT, OPEN_AT = "14171f", (163, 21)
"""A deck's cover, and the way from its middle to the Open button."""


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    built = ROOT / "dist" / "Nagori"
    assert built.is_dir(), "run `python3 run.py build` first"
    copy = shutil.copytree(built, tmp_path_factory.mktemp("moved") / "名残 app", symlinks=True)
    yield copy
    shutil.rmtree(copy)


@pytest.fixture
def nagori(build, tmp_path, model):
    return Installed(build / PROGRAM.get(sys.platform, "nagori"), tmp_path, model)


def test_it_tells_its_version(nagori):
    assert nagori.run("--version") == f"Nagori {PROJECT['project']['version']}\n"


def test_it_chats_and_recalls_in_chinese(nagori):
    chat_and_recall(nagori)


@needs()
def test_its_window_draws_an_html_card_with_nothing_of_this_python(nagori, build):
    nagori.add_source()
    with nagori.window("frozen-card") as (x, app):
        ask_for_a_card(nagori, x)
        family = [psutil.Process(app.pid), *psutil.Process(app.pid).children(recursive=True)]
        loaded = {Path(it.path) for process in family for it in process.memory_maps()}
    assert any(path.is_relative_to(build) and "libpython" in path.name for path in loaded)
    ours = [path for path in loaded if not path.is_relative_to(build)]
    assert not [it for it in ours if it.is_relative_to(ROOT) or "python3" in str(it)]


@needs()
def test_its_pet_appears_and_acts(nagori, model):
    asyncio.run(home_with_pet(nagori.home, model, touches={"Head": "*pats you*"}))
    model.script += ["<|ACT:love|>That is nice."]
    with nagori.window("frozen-pet") as (x, _app):
        pet = x.window("Nagori pet")
        eventually(lambda: len(places_of(FIREFLY, x.pixels(pet))) > 1000)
        left, top, width, height = x.geometry(pet)
        x.do("mousemove", left + width // 2, top + height * 2 // 5, "click", 1)
        eventually(lambda: len(places_of(HEARTS, x.pixels(pet))) > 200)


@needs()
def test_it_draws_live2d_only_if_its_notices_say_so(nagori, build, model):
    has_live2d = "Cubism Core" in (build / "licences" / "README.txt").read_text(encoding="utf-8")
    assert any(build.rglob("_live2d*")) == has_live2d
    path = blob_in(nagori.folder)
    asyncio.run(home_with_pet(nagori.home, model, look="live2d", model=str(path)))
    with nagori.window("frozen-live2d") as (x, _app):
        pet = x.window("Nagori pet")
        colour, least = (BLOB, 10_000) if has_live2d else (FIREFLY, 1000)
        eventually(lambda: len(places_of(colour, x.pixels(pet))) > least, 60)
        if not has_live2d:
            assert x.window("Nagori bubble")


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
def test_it_downloads_whisper_and_transcribes(nagori):
    nagori.env["NAGORI_MODELS"] = str(models := nagori.folder / "models")
    sound = spoken(nagori.folder / "录音.wav", "Please remember to bring an umbrella on Saturday.")
    lines = json.loads(nagori.run("transcribe", sound, "--json", "--model=tiny", "--speakers=1"))
    shutil.rmtree(models)
    heard = " ".join(line["text"] for line in lines).lower()
    assert all(word in heard for word in ("remember", "bring", "saturday")), heard


@needs()
@pytest.mark.skipif(not IS_POSSIBLE, reason="needs PulseAudio")
def test_its_window_takes_dictation(nagori, model):
    whisper("tiny")
    asyncio.run(home_with_pet(nagori.home, model, {SHOWN: False, SPEECH_MODEL: "tiny"}))
    speech = spoken(nagori.folder / "speech.wav", "Please remember to bring an umbrella.")
    with SoundServer() as sound, nagori.window("frozen-dictation") as (x, _app):
        x.do("windowfocus", "--sync", x.window("Hotaru"), "sleep", 2, "key", "ctrl+shift+d")
        eventually(lambda: sound.control("list", "short", "source-outputs").count("\n"), 60)
        sound.play(speech)
        eventually(lambda: x.do("key", "Return", "sleep", 1) or model.requests, 60)
    assert "to bring" in model.prompt(0).lower()


def test_its_built_in_model_answers(nagori):
    model = ensure_on_disk()
    nagori.env |= {"NAGORI_THREADS": "2", "NAGORI_MODELS": str(nagori.folder / "models")}
    (nagori.folder / "models").mkdir()
    shutil.copyfile(model, copy := nagori.folder / "models" / model.name)
    reply = nagori.say("Say hello in one word.")
    copy.unlink()
    assert any(map(str.isalpha, reply))


def test_it_recalls_by_meaning(nagori):
    nagori.add_source()
    wanted = "Turbulence scares me, so I never board planes."
    others = ("train was late", "soup was salty", "rent went up", "printer jammed", "bread burned")
    nagori.run("chat", typed="\n".join([wanted, *(f"The {it} again." for it in others)]))
    assert wanted not in nagori.recall("aviation phobia", "--no-vectors")
    assert nagori.recall("aviation phobia", "--vectors")[0] == wanted


def test_it_runs_a_cards_javascript(nagori, model):
    card = {"spec": "chara_card_v2", "data": {"name": "Mira"}}
    card["data"]["description"] = "She is <%= _.sum([40, 2]) %> years old."
    (nagori.folder / "mira.json").write_text(json.dumps(card))
    nagori.add_source()
    nagori.run("import", "mira.json")
    nagori.say("Hello.", "--character=Mira")
    assert "She is 42 years old." in model.prompt(0)


def test_it_syncs_a_memory_with_no_git_on_its_path(nagori):
    nagori.add_source()
    nagori.say("Hello.")
    remote = nagori.folder / "remote"
    nagori.run("brain", "sync", "--character=Hotaru", "--folder=brain", f"--remote={remote}")
    files = subprocess.check_output(["git", "-C", remote, "log", "--all", "--name-only"])
    assert b".md" in files


def test_it_restores_an_encrypted_backup(nagori):
    nagori.add_source()
    nagori.say("My sister lives in Lisbon.")
    Depot.create(nagori.folder / "drive" / "Nagori", "open sesame").take(
        Home(nagori.home), "auto", unreported
    )
    shutil.rmtree(nagori.home)
    nagori.env["PHRASE"] = "open sesame"
    nagori.run("restore", "drive", "--passphrase-env=PHRASE")
    assert nagori.recall("sister")[0] == "My sister lives in Lisbon."


@needs()
def test_its_doctor_finds_the_display_and_knows_the_versions(nagori):
    nagori.add_source()
    with desktop(nagori.home) as x:
        nagori.env["DISPLAY"] = x.display
        findings = json.loads(nagori.run("doctor", "--json", "--report=report.json"))
    codes = {(it["area"], it["code"]) for it in findings}
    assert ("display", "shown") in codes
    assert ("audio", "unchecked") not in codes
    versions = json.loads((nagori.folder / "report.json").read_bytes())["versions"]
    assert versions["httpx"] == version("httpx")


@needs()
def test_f1_opens_its_manual(nagori, build):
    assert (build / "_internal" / "nagori" / "_data" / "docs" / "installing.md").exists()
    nagori.add_source()
    with nagori.window("frozen-help") as (x, _app):
        x.do("windowfocus", "--sync", x.window("Hotaru"), "sleep", 2, "key", "F1")
        manual = x.window("^Help")
        # Text is smoothed, so a page of it has many more shades than an empty window.
        eventually(lambda: len(x.pixels(manual).getcolors(1 << 24)) > 200)


def test_it_reads_a_page_and_adds_a_job(nagori, model):
    async def allow(site):
        companion = Companion(Home(nagori.home))
        site.open_to(companion)
        await companion.close()

    nagori.add_source()
    with Site() as site:
        asyncio.run(allow(site))
        model.script += [native("web_read", url=f"{site.origin}/sencha")]
        nagori.say("Read it.", "--mode=work")
    assert "boiling water draws out" in model.prompt(1)
    for when in ("every weekday at 8:30", "30 9 * * 1-5"):
        nagori.run("job", "add", when, "Take the pills")
    assert nagori.run("job", "list").count("Take the pills") == 2


@needs()
def test_its_window_writes_a_deck(nagori):
    slides = with_notes([ENGLISH[1], ENGLISH[5], ENGLISH[6]])
    nagori.add_source()
    nagori.say("Make a deck.")
    # The terminal cannot approve an outline, so the reply is given its deck here.
    [log] = nagori.home.glob("characters/*/chats/*.jsonl")
    records = list(map(json.loads, log.read_bytes().splitlines()))
    reply = [it for it in records if it.get("role") == "assistant"][-1]
    deck = deck_of(slides, "night")
    reply["tool_uses"] = [{"tool": "write_slides", "outcome": "done", "deck": deck}]
    log.write_bytes(msgspec.json.Encoder().encode_lines(records))
    with nagori.window("frozen-deck") as (x, _app):
        window = x.window("Hotaru")
        eventually(lambda: len(places_of(NIGHT, x.pixels())) > 5000, 60)
        x.do("windowfocus", "--sync", window, "sleep", 2)
        down, across = map(int, np.median(places_of(NIGHT, x.pixels()), axis=0))
        x.do("mousemove", across + OPEN_AT[0], down + OPEN_AT[1], "click", 1)
        [file] = eventually(lambda: list(nagori.home.glob("cache/decks/*/*/[!.]*.pptx")), 60)
    written = opened(file.read_bytes())
    assert [it.notes_slide.notes_text_frame.paragraphs[0].text for it in written] == [
        it["notes"] for it in slides
    ]
    assert any(it.has_chart for it in written[2].shapes)


def test_it_calls_an_mcp_tool(nagori, model):
    async def approve():
        companion = Companion(Home(nagori.home))
        await companion.open()
        await companion.mcp.add(json.dumps({"kitchen": by_command()}))
        server = companion.mcp.all["kitchen"]
        await companion.mcp.approve("kitchen", server.filled.launch.digest)
        await server.link.settled.wait()
        for tool in server.link.tools:
            await companion.mcp.permit("kitchen", tool, "always")
        await companion.close()

    nagori.add_source()
    asyncio.run(approve())
    model.script += [native("kitchen__add", a=4000, b=321)]
    nagori.say("Add them.")
    assert "4321" in model.requests[1]["messages"][-1]["content"]


async def test_it_shares_its_memory_over_mcp_and_the_api(nagori, model):
    nagori.add_source()
    nagori.say("My sister Ana is allergic to sesame.")
    async with other_tool(Home(nagori.home), command=[str(nagori.program), "mcp"]) as tool:
        assert "sesame" in (await tool.recalled("Ana's allergy"))[0]
    secret = nagori.run("token", "add", "Client").strip()
    serving = [nagori.program, "serve", "--port", free_port()]
    server = await asyncio.create_subprocess_exec(
        *map(str, serving), env=nagori.env, stdout=subprocess.PIPE
    )
    try:
        await server.stdout.readline()
        async with openai_client(f"http://127.0.0.1:{serving[-1]}", secret) as client:
            await client.chat.completions.create(model="Hotaru", messages=[user("Ana's allergy?")])
    finally:
        server.terminate()
        await server.wait()
    assert "sesame" in model.prompt()


@linux_only
@pytest.mark.parametrize("own", ["", "/opt/mine"])
def test_a_command_gets_the_users_library_path_and_not_the_builds(nagori, build, model, own):
    (project := nagori.folder / "project").mkdir()
    (project / "tell").write_text("#!/bin/sh\nexport -p > told\n")
    (project / "tell").chmod(0o755)
    nagori.env |= {"LD_LIBRARY_PATH": own} if own else {}
    nagori.add_source()
    rules = {"allow": {str(project): ["./tell"]}}
    (nagori.home / "command_rules.json").write_text(json.dumps(rules))
    model.script += [native("run_command", command="./tell")]
    nagori.say("Run it.", "--workspace", project)
    told = dict(word.partition("=")[::2] for word in shlex.split((project / "told").read_text()))
    assert told.get("LD_LIBRARY_PATH", "") == own
    assert not [name for name, value in told.items() if str(build) in value]


def test_it_installs_text_recognition_and_reads(nagori, monkeypatch):
    picture = Image.new("RGB", (600, 120), "white")
    ImageDraw.Draw(picture).text((20, 30), "Lantern 2048", "black", ImageFont.load_default(48))
    picture.save(path := nagori.folder / "screen.png")
    # No command reaches this, so the test plays the window's part and the build is its worker.
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(nagori.program))
    monkeypatch.setenv("PATH", nagori.env["PATH"])
    monkeypatch.setenv("NAGORI_MODELS", str(nagori.folder / "models"))
    asyncio.run(ocr.install(unreported))
    text = asyncio.run(ocr.read_text(path))
    shutil.rmtree(ocr.folder())
    assert text == "Lantern 2048"


def test_its_notices_name_what_it_holds_and_no_development_tool(build):
    folder = build / "licences"
    parts = {path.name for path in folder.iterdir() if path.is_dir()}
    assert {"python", "pyside6-essentials", "jieba", "keyring", "pip", "pyrage", "av"} <= parts
    assert not parts & {"pytest", "mypy", "hypothesis", "babel", "rich"}
    assert "Python Software Foundation" in next(folder.glob("python/LICENSE*")).read_text("utf-8")
    assert "LESSER GENERAL PUBLIC" in (folder / "LGPL-3.0.txt").read_text()


@linux_only
def test_no_library_needs_a_part_of_qt_that_was_left_out(build):
    names = {path.name for path in build.rglob("*")}
    for library in (build / "_internal" / "PySide6").rglob("*.so*"):
        lines = subprocess.check_output(["objdump", "-p", library], text=True).splitlines()
        needed = {line.split()[1] for line in lines if "NEEDED" in line and "Qt6" in line}
        assert needed <= names, library


@linux_only
def test_it_adds_itself_to_the_menu(build, tmp_path):
    environment = os.environ | {"XDG_DATA_HOME": str(tmp_path)}
    subprocess.run([build / "add-to-menu.sh"], env=environment, check=True)
    lines = (tmp_path / "applications" / "nagori.desktop").read_text().splitlines()
    entry = dict(line.split("=", 1) for line in lines[1:])
    assert shlex.split(entry["Exec"]) == [str(build / "nagori")]
    assert len(places_of("e8a87c", Image.open(entry["Icon"]))) > 5000
