import asyncio
import io
import json
import shlex
import shutil
import sys
import tarfile
import threading

import pyrage
import pytest
from dulwich import porcelain
from dulwich.repo import Repo

from nagori.domain.errors import NagoriError
from nagori.store import git_remote
from nagori.store.git import Tree, repository
from nagori.store.keys import read_key
from tests.support.brains import git_server, sync

TOKEN = "ghp_" + "t0ken" * 7
KEY = "gsk_" + "a1B2" * 10
WHO = b"Ana <ana@example.com>"


def everything_in(folder):
    return b"".join(it.read_bytes() for it in folder.rglob("*") if it.is_file())


def history_of(folder):
    with Repo(folder) as repo:
        return b"".join(repo[id].as_raw_string() for id in repo.object_store)


def commit(folder, name, text):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(text)
    porcelain.add(folder, [folder / name])
    porcelain.commit(folder, b"Edit", author=WHO, committer=WHO, sign=False)


def is_push(request):
    return request["PATH_INFO"].endswith("git-receive-pack")


async def test_over_http_the_token_is_needed_and_stays_out_of_the_folder(computers, tmp_path):
    desk, laptop = computers
    await desk.learn("Sam has a cat")
    with git_server(tmp_path / "served", TOKEN) as address:
        await desk.link(address, "wrong")
        with pytest.raises(NagoriError, match="wants a token"):
            await desk.sync()
        for each in computers:
            await each.link(address, TOKEN)
        await sync(desk, laptop)
        await laptop.learn("Sam rows")
        await sync(laptop, desk)
    assert await desk.words() == ["Sam has a cat", "Sam rows"]
    assert TOKEN.encode() not in everything_in(desk.folder) + everything_in(desk.home.characters)
    await desk.link("https://example.com/other.git")
    assert not await desk.brains.has_token("https://example.com/other.git")
    assert not await desk.brains.has_token(address)


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("https://ana:hunter22@example.com/b.git", "Leave the token out"),
        (f"https://{TOKEN}@example.com/b.git", "Leave the token out"),
        ("http://example.com/b.git", "A remote is"),
        ("git://example.com/b.git", "A remote is"),
        ("https://example.com:port/b.git", "A remote is"),
        ("somewhere/b.git", "whole path"),
    ],
)
async def test_an_unsafe_address_is_refused_unrepeated(computers, address, cause):
    with pytest.raises(NagoriError, match=cause) as refusal:
        await computers[0].link(address)
    assert address not in str(refusal.value)


async def test_a_refused_push_is_safe_to_repeat_after_both_homes_went_on(computers, tmp_path):
    desk, laptop = computers
    is_down = False

    def gate(request):
        return "503 Unavailable" if is_down and is_push(request) else None

    with git_server(tmp_path / "served", TOKEN, gate) as address:
        for each in computers:
            await each.link(address, TOKEN)
        drink = await desk.learn("tea")
        await sync(desk, laptop)
        await desk.reword(drink, "latte")
        await desk.learn("Sam rows")
        is_down = True
        with pytest.raises(NagoriError, match="503"):
            await desk.sync()
        assert "503" in (await desk.brains.link_of(desk.scope)).last.fault
        is_down = False
        await laptop.reword(drink, "mocha")
        await sync(laptop, desk, laptop)
    assert await desk.words() == await laptop.words() == ["Sam rows", "latte"]
    assert [it.other for it in await laptop.conflicts()] == ["mocha"]


async def test_a_cancelled_push_is_safe_to_repeat(computers, tmp_path):
    desk, laptop = computers
    arrived, released = threading.Event(), threading.Event()

    def gate(request):
        if is_push(request) and not arrived.is_set():
            arrived.set()
            released.wait(10)
            return "500 Cut"
        return None

    with git_server(tmp_path / "served", TOKEN, gate) as address:
        for each in computers:
            await each.link(address, TOKEN)
        await desk.learn("Sam rows")
        syncing = asyncio.create_task(desk.sync())
        await asyncio.to_thread(arrived.wait, 10)
        desk.companion.jobs.running[-1].task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await syncing
        released.set()
        await sync(desk, laptop)
    assert await laptop.words() == ["Sam rows"]


async def test_a_push_that_was_overtaken_joins_the_other_and_never_forces(pair, monkeypatch):
    desk, laptop = pair
    await sync(desk, laptop)
    await desk.learn("Sam rows")
    await laptop.learn("Sam sings")
    push, loop = git_remote.Remote.push, asyncio.get_running_loop()

    def overtaken(*arguments):
        monkeypatch.undo()
        asyncio.run_coroutine_threadsafe(laptop.sync(), loop).result()
        push(*arguments)

    monkeypatch.setattr(git_remote.Remote, "push", overtaken)
    await sync(desk, laptop)
    assert await desk.words() == await laptop.words() == ["Sam rows", "Sam sings"]


async def test_while_the_remote_is_away_the_folder_still_follows(pair, tmp_path):
    desk, laptop = pair
    await desk.sync()
    away = (tmp_path / "remote.git").rename(tmp_path / "away")
    await desk.learn("Sam rows")
    with pytest.raises(NagoriError, match="no git repository"):
        await desk.sync()
    assert desk.file_saying("rows")
    away.rename(tmp_path / "remote.git")
    await sync(desk, laptop)
    assert await laptop.words() == ["Sam rows"]


@pytest.mark.skipif(sys.platform == "win32" or not shutil.which("git"), reason="needs git and sh")
async def test_an_ssh_address_reaches_gits_own_server(computers, tmp_path, monkeypatch):
    """A stand-in for ssh runs the remote's command here."""
    (script := tmp_path / "ssh.sh").write_text('for last; do :; done; eval "git ${last#git-}"')
    monkeypatch.setattr(git_remote, "SSH", f"sh {shlex.quote(str(script))}")
    git_remote.make_bare(tmp_path / "remote.git")
    for each, text in zip(computers, ("Sam rows", "Sam sings"), strict=True):
        await each.link(f"git@localhost:{tmp_path}/remote.git")
        await each.learn(text)
    await sync(*computers, computers[0])
    assert await computers[0].words() == ["Sam rows", "Sam sings"]


async def test_a_remote_cannot_write_outside_the_folder(pair, tmp_path):
    desk, laptop = pair
    await desk.sync()
    with repository(desk.folder) as git:
        tree = git.tree(git.head, lambda _path, data: data)
        tree.files |= dict.fromkeys(["../out.md", ".GIT/hooks/x", "memory/con.md"], b"x")
        tree.files["link"], tree.modes["link"] = b"..", 0o120000
        tip = git.commit(Tree(tree.files, tree.modes), None, "Odd names")
        git_remote.Remote(str(tmp_path / "remote.git")).push(git, git.branch, tip, lambda: None)
    await laptop.sync()
    names = {it.name for it in laptop.folder.rglob("*")}
    assert not names & {"x", "con.md", "link"} and not (tmp_path / "out.md").exists()


async def test_a_remote_that_is_no_brain_is_left_alone(pair, tmp_path):
    porcelain.init(code := tmp_path / "code").close()
    commit(code, "main.py", "print()")
    porcelain.push(
        code, str(tmp_path / "remote.git"), "HEAD:refs/heads/main", errstream=io.BytesIO()
    )
    with pytest.raises(NagoriError, match="other than a brain"):
        await pair[0].sync()


async def test_a_secret_in_any_text_file_blocks_the_sync_unprinted(pair, tmp_path):
    desk, _laptop = pair
    await desk.sync()
    (notes := desk.folder / "notes.bin").write_text(f"one\ntwo {KEY}\n", "utf-16")
    with pytest.raises(NagoriError, match=r"notes\.bin:2: ") as refusal:
        await desk.sync()
    assert KEY[4:12] not in str(refusal.value)
    (desk.folder / ".gitignore").write_text("*.bin\n")
    await desk.sync()
    assert notes.exists() and b"notes.bin" not in history_of(tmp_path / "remote.git")


async def test_a_secret_in_an_unpushed_commit_blocks_the_push(pair, tmp_path):
    desk, _laptop = pair
    await desk.sync()
    commit(desk.folder, "notes.txt", KEY)
    commit(desk.folder, "notes.txt", "gone")
    with pytest.raises(NagoriError, match=r"\w{7}:notes\.txt:1: "):
        await desk.sync()
    assert KEY.encode() not in history_of(tmp_path / "remote.git")


async def test_what_only_looks_like_a_secret_is_redacted_in_the_folder_and_kept_at_home(pair):
    desk, laptop = pair
    await desk.learn("Sam's locale is sk-SK")
    await sync(desk, laptop, desk)
    assert await desk.words() == ["Sam's locale is sk-SK"]
    assert await laptop.words() == ["Sam's locale is [REDACTED key ...]"]


async def test_keys_travel_only_to_a_computer_that_was_added(pair, tmp_path):
    desk, laptop = pair
    await desk.companion.sources.save(desk.source("Groq"), KEY)
    await desk.sync()
    assert not (desk.folder / "vault").exists()
    await desk.brains.seal_keys(desk.scope, [])
    await sync(desk, laptop)
    public = await laptop.brains.keys.public_key()
    (laptop.folder / "vault" / "recipients.txt").write_text(public)
    await sync(laptop, desk)
    await desk.brains.seal_keys(desk.scope, [])
    await sync(desk, laptop)
    with pytest.raises(NagoriError, match="cannot open the vault"):
        await laptop.brains.take_keys(laptop.scope)
    await desk.brains.seal_keys(desk.scope, [public])
    await sync(desk, laptop)
    await laptop.brains.take_keys(laptop.scope)
    assert await laptop.companion.sources.key_of(laptop.companion.sources.named("Groq")) == KEY
    plain = everything_in(laptop.folder) + history_of(tmp_path / "remote.git")
    assert KEY.encode() not in plain and b"AGE-SECRET" not in plain

    [vault] = laptop.folder.glob("vault/keys-????-??-??.age")
    identity = pyrage.x25519.Identity.from_str(read_key(laptop.home, "brain/identity"))
    with tarfile.open(fileobj=io.BytesIO(pyrage.decrypt(vault.read_bytes(), [identity]))) as tar:
        manifest = json.load(tar.extractfile("MANIFEST.json"))
    assert manifest["format"] == "brain-vault/1"
    assert [it["path"] for it in manifest["files"]] == ["keys/nagori.env", "memory-values.json"]


@pytest.mark.parametrize("has_synced", [False, True])
async def test_two_homes_that_seal_on_one_day_get_each_other_s_keys(pair, has_synced):
    await sync(*pair)
    publics = [await each.brains.keys.public_key() for each in pair]
    for each, name in zip(pair, "AB", strict=True):
        await each.companion.sources.save(each.source(name), f"{KEY}{name}")
        await each.brains.seal_keys(each.scope, publics)
        await sync(*pair * has_synced)
    await sync(*pair, *pair)
    for each, name in zip(pair, "BA", strict=True):
        await each.brains.take_keys(each.scope)
        sources = each.companion.sources
        assert await sources.key_of(sources.named(name)) == f"{KEY}{name}"
        assert not await each.conflicts()


async def test_a_file_of_settings_with_a_secret_stops_the_sync(pair):
    desk, _laptop = pair
    await desk.sync()
    (desk.folder / ".env").write_text("JWT_SECRET=abcd1234efgh5678ijkl\n")
    with pytest.raises(NagoriError, match=r"\.env:1"):
        await desk.sync()


async def test_without_pyrage_the_vault_says_why(pair, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyrage", None)
    await pair[0].sync()
    with pytest.raises(NagoriError, match="Windows on ARM"):
        await pair[0].brains.keys.public_key()
