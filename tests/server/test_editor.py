"""The editor's routes, and the packed extension under Node."""

import asyncio
import json
import re
import shutil
from contextlib import aclosing
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import httpx
import pytest

from nagori.cli import main
from nagori.companion.api_options import PORT
from nagori.companion.events import FolderWanted
from nagori.domain.handoffs import Boundary
from nagori.domain.tools import Answer
from nagori.features.files.options import ACCEPT_EDITS
from nagori.server.editor_news import news_of
from nagori.server.service import service_of
from nagori.server.vsix import save_vsix
from tests.support.agent import native
from tests.support.homes import house, model, until  # noqa: F401
from tests.support.scripted import Failure, Reply

CODE = "def total(items):\n    return summ(items)  # {{user}}\n"
FILE = {"name": "cart.py", "text": CODE, "selection": "summ(items)", "line": 2}
FIX = {"path": "cart.py", "old_string": "summ", "new_string": "sum"}


class Editor:
    def __init__(self, household, listener, secret, folder):
        self.companion, self.model = household.companion, household.model
        self.listener, self.secret, self.folder = listener, secret, folder

    async def post(self, route, secret=None, **body):
        headers = {"Authorization": f"Bearer {secret or self.secret}"}
        address = f"http://127.0.0.1:{self.listener.port}/v1/editor{route}"
        async with httpx.AsyncClient(trust_env=False, verify=False) as client:
            return await client.post(address, json=body, headers=headers)

    async def ask(self, **body):
        response = await self.post("/ask", question="Why?", **body)
        assert response.status_code == 200, response.text
        return [json.loads(it[5:]) for it in response.text.split("\n\n") if it]


@pytest.fixture
async def editor(house, tmp_path):  # noqa: F811
    (folder := tmp_path.resolve() / "my shop").mkdir()
    (folder / "cart.py").write_bytes(CODE.replace("\n", "\r\n").encode())
    await house.start()
    _token, secret = await house.companion.tokens.make("VS Code", ["editor"])
    listener = await service_of(house.companion).open(0)
    yield Editor(house, listener, secret, folder)
    await listener.close()


async def test_a_token_reaches_no_folder_or_chat_that_it_was_not_given(editor, house):  # noqa: F811
    companion, folder, private = editor.companion, editor.folder, await house.say("Private words")
    companion.desk.layout.projects = [str(folder)]
    (folder / "src").mkdir()
    for other in (folder.parent, folder / "src", folder / "..", "my shop"):
        opening, *_rest = await editor.ask(folder=str(other), chat=private.id)
        assert opening["project"] is None and opening["chat"] != private.id
        assert "edit_file" not in json.dumps(editor.model.requests[-1])
    editor.model.script.append(native("edit_file", **FIX))
    moved, *rest = await editor.ask(folder=f"{folder}/src/..", chat=opening["chat"])
    assert (moved["project"], moved["chat"]) == (str(folder), opening["chat"])
    assert [it["outcome"] for it in rest if it["type"] == "tool"][-1] == "denied"
    assert "summ" in (folder / "cart.py").read_text()
    companion.desk.layout.projects = []
    assert (await editor.ask(folder=str(folder), chat=moved["chat"]))[0]["project"] is None

    assert (await editor.post("/folders", folder=str(folder))).status_code == 409
    companion.approvals.attended = True
    assert (await editor.post(f"/chats/{private.id}/show")).status_code == 404
    _token, chatting = await companion.tokens.make("Chat", ["chat"])
    assert (await editor.post("/ask", chatting, question="Why?")).status_code == 403
    for bad in ({"question": " "}, {"question": "a", "folder": "/a\0"}):
        assert (await editor.post("/ask", **bad)).status_code == 400


async def test_guarded_files_stay_behind_and_long_ones_are_cut_around_the_cursor(editor):
    await editor.companion.handoffs.set_boundary(Boundary(never="read diary/"))
    for name in (".env", "C:\\Users\\me\\.ssh\\config", "diary/may.md"):
        opening, *_rest = await editor.ask(file={"name": name, "text": "hush", "selection": "hush"})
        assert opening["withheld"] and "hush" not in editor.model.prompt()
    editor.companion.desk.layout.projects = [str(editor.folder)]
    editor.companion.approvals.attended = True
    editor.model.script.append(native("write_file", path=".env", content="A=1"))
    asking = asyncio.create_task(editor.ask(folder=str(editor.folder)))
    await until(lambda: editor.companion.approvals.waiting)
    [reply] = editor.companion.replies.live.values()
    async with aclosing(news_of(editor.companion, reply)) as told:
        waiting = await anext(it async for it in told if it["type"] == "waiting")
    assert (waiting["title"], waiting["edit"]) == ("Create .env?", None)
    await editor.companion.replies.stop(reply.chat.id)
    assert (await asking)[-1] == {"type": "done", "stopped": True}
    text = "".join(f"row_{at} = {at}\n" for at in range(1, 20_001))
    opening, *_rest = await editor.ask(file={"name": "big.py", "text": text, "line": 9000})
    first, last = map(int, re.findall(r"\d+", opening["attached"][0]))
    rows = re.findall(r"row_(\d+)", editor.model.prompt())
    assert first < 9000 < last and list(map(int, rows)) == list(range(first, last + 1))


class Code:
    def __init__(self, process):
        self.process, self.shown = process, {}

    def order(self, **order):
        self.process.stdin.write(json.dumps(order).encode() + b"\n")

    async def until(self, condition):
        async with asyncio.timeout(20):
            while not condition():
                told = json.loads(await self.process.stdout.readline())
                self.shown[told["kind"]] = told["value"]

    async def do(self, **order):
        self.order(**order)
        await self.end()

    async def end(self):
        self.shown.pop("ended", None)
        await self.until(lambda: "ended" in self.shown)

    @property
    def turn(self):
        return self.shown["page"]["turns"][-1]


@pytest.fixture
async def code(editor, tmp_path):
    node = shutil.which("node") or pytest.skip("needs Node")
    save_vsix(tmp_path / "nagori.vsix")
    with ZipFile(tmp_path / "nagori.vsix") as archive:
        archive.extractall(tmp_path)
    stand_in = Path(__file__).parents[1] / "support" / "vscode.js"
    pipes = dict.fromkeys(("stdin", "stdout"), asyncio.subprocess.PIPE)
    arguments = (stand_in, tmp_path / "extension", str(editor.listener.port))
    process = await asyncio.create_subprocess_exec(node, *arguments, **pipes)
    yield Code(process)
    process.kill()
    await process.wait()


async def test_the_extension_asks_streams_and_shows_a_diff_that_only_the_app_approves(editor, code):
    companion, script, cart = editor.companion, editor.model.script, editor.folder / "cart.py"
    companion.approvals.attended = True
    companion.events.on(FolderWanted, (wishes := []).append)
    await code.do(command="nagori.connect", typed="wrong")
    assert "wrong or revoked" in code.shown["error"] and not code.shown["ended"]["secrets"]
    await code.do(command="nagori.connect", typed=f" {editor.secret}\n")
    assert code.shown["ended"]["secrets"] == [editor.secret]

    script.append(held := Reply("名前が <b>違う</b>。 Use sum.", hold_after=3))
    file = FILE | {"problem": "summ is not defined \ud83d"}
    code.order(command="nagori.ask", typed="Why?", file=file, folder=str(editor.folder))
    await code.until(lambda: "page" in code.shown and code.turn["text"] == "名前が")
    held.release.set()
    await code.end()
    assert (code.turn["speaker"], code.turn["text"]) == ("Mira", held.text)
    for part in (
        CODE,
        "cart.py · unsaved",
        "line 2\n```\nsumm(items)",
        "cart.py:2: error: summ is",
    ):
        assert part in editor.model.prompt()
    await code.do(message={"type": "folder"})
    assert wishes == [FolderWanted(str(editor.folder), "VS Code")]
    assert companion.desk.layout.projects == []

    companion.desk.layout.projects = [str(editor.folder)]
    companion.preferences.set(ACCEPT_EDITS, True)
    script += [native("edit_file", **FIX), "Fixed."]
    code.order(message={"type": "ask", "question": "Fix it"})
    await code.until(lambda: "status" in code.shown)
    assert code.shown["diff"] == [CODE, CODE.replace("summ", "sum")]
    assert code.turn["waiting"] == "Change cart.py?" and "summ" in cart.read_text()
    [waiting] = companion.approvals.waiting.values()
    waiting.answer(Answer(approved=True))
    await code.end()
    assert (code.turn["text"], code.turn["waiting"]) == ("Fixed.", "")
    assert code.turn["tools"] == [{"title": "Edit cart.py", "outcome": "done"}]
    assert "summ" not in cart.read_text()

    script.append(native("write_file", path="new.py", content="pass\n"))
    code.order(message={"type": "ask", "question": "More"})
    await code.until(lambda: code.turn["waiting"])
    assert code.shown["diff"] == ["", "pass\n"]
    code.order(command="nagori.stop")
    await code.end()
    await code.end()
    await until(lambda: not companion.replies.live)
    assert code.turn["note"] == "Stopped." and not (editor.folder / "new.py").exists()

    script.append(Failure(400, "No such model"))
    await code.do(message={"type": "ask", "question": "Again"})
    assert "No such model" in code.turn["fault"]
    script.append(Reply("Well, then", hold_after=4))
    code.order(message={"type": "ask", "question": "Once more"})
    await code.until(lambda: code.turn["text"] == "Well")
    await companion.tokens.revoke(companion.tokens.all[0])
    await code.end()
    await until(lambda: not companion.replies.live)
    assert "revoked" in code.turn["fault"]


def test_the_command_packs_an_extension_that_is_whole_and_translated(tmp_path):
    assert main(["vscode", str(tmp_path / "a.vsix")]) == 0
    with ZipFile(tmp_path / "a.vsix") as archive:
        files = {
            it.removeprefix("extension/"): archive.read(it).decode() for it in archive.namelist()
        }
    package = json.loads(files["package.json"])
    identity = ElementTree.fromstring(files["extension.vsixmanifest"]).find(".//{*}Identity")
    assert identity.get("Version") == package["version"] != "0.0.0"
    settings = package["contributes"]["configuration"]["properties"]
    assert settings["nagori.port"]["default"] == PORT.default
    # A project's own settings must not be able to send the token to another port.
    assert {it["scope"] for it in settings.values()} == {"application"}
    source = "".join(text for name, text in files.items() if name.endswith(".js"))
    assert "innerHTML" not in source and "dependencies" not in package
    texts = set(re.findall(r'l10n\.t\(\s*"([^"]+)"', source))
    keys = set(re.findall(r'"%(\w+)%"', files["package.json"]))
    for language in (".zh-cn", ".zh-tw", ".ja"):
        assert set(json.loads(files[f"l10n/bundle.l10n{language}.json"])) == texts
        assert set(json.loads(files[f"package.nls{language}.json"])) == keys
