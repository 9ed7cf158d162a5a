import json
import os
import shutil
from itertools import count

import pytest

from nagori.domain.errors import NagoriError
from nagori.domain.progress import unreported
from nagori.store import files, migrations
from nagori.store.backups.archive import open_archive
from nagori.store.backups.comparing import compare
from nagori.store.backups.depot import Depot
from nagori.store.backups.wording import effects, permissions
from nagori.store.home import Home
from nagori.store.mcp import read_vault
from nagori.store.migrations import groundwork, make_ready
from tests.support.backups import (
    CHAT,
    content_of,
    every_byte,
    filled,
    held_by,
    log_of,
    restored,
    small_home,
    zipped,
)


def preview_of(home, path):
    with open_archive(path) as backup:
        return compare(home, backup, unreported)


def read(home, name):
    return json.loads((home.root / name).read_bytes())


@pytest.fixture
def pair(tmp_path):
    """A home, and a backup that differs from it in every way."""
    theirs = {"characters/ren/card.json": {"data": {"name": "Ren\nLost"}}, "sandbox/a/b": b"2"}
    ours = {CHAT: log_of("a", "b", "c", "d"), "personas/sam.json": {}, "sandbox/a": b"1"}
    ours |= {"characters/mira/chats/two.jsonl": log_of("e", title="Rain"), "keys.json": {"a": "k"}}
    return small_home(tmp_path / "home", ours), small_home(tmp_path / "old", theirs)


def test_the_preview_names_what_is_lost_changed_and_added(pair):
    home, old = pair
    before = every_byte(home.root)
    assert effects(preview_of(home, zipped(old))) == {
        "Will be lost": [
            "1 chat · Rain (Mira)",
            "3 messages",
            "1 persona",
            "1 file in the sandbox",
        ],
        "Will change": ["1 chat · Picnic (Mira)"],
        "Will be added": ["1 character · Ren Lost", "1 file in the sandbox"],
    }
    assert every_byte(home.root) == before


def test_a_file_that_goes_during_the_preview_does_not_stop_it(pair):
    home, old = pair
    with open_archive(zipped(old)) as backup:
        card = home.root / "characters/mira/card.json"
        preview = compare(home, backup, lambda _progress: card.unlink(missing_ok=True))
    assert "characters/mira/card.json" in preview.put


def test_a_restore_backs_up_what_it_replaces_and_keeps_the_keys(pair):
    home, old = pair
    filled(home.root, {"cache/recall/mira/index": b"stale"})
    before = content_of(home)
    assert "Before a restore" in restored(home, zipped(old))
    assert content_of(home) == content_of(old)
    assert (read(home, "keys.json"), home.cache.exists()) == ({"a": "k"}, False)
    [point] = Depot.of(home).points
    assert held_by(Depot.of(home).open(point)) == before
    assert "already the same" in restored(home, zipped(old))


def killed_at(step, work):
    """Run `work` in a child that dies just before its nth change to a folder. Say if it died."""
    if child := os.fork():
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert code in (0, 9)
        return code == 9
    steps = count()

    def dying(call):
        return lambda *given, **named: os._exit(9) if next(steps) == step else call(*given, **named)

    for name in ("replace", "rename", "unlink", "rmdir"):
        setattr(os, name, dying(getattr(os, name)))
    os.fsync = lambda _handle: None
    try:
        work()
    except BaseException:
        os._exit(1)
    os._exit(0)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_killed_at_any_step_a_restore_has_happened_wholly_or_not_at_all(pair, tmp_path):
    home, old = pair
    path, endings = zipped(old), []
    Depot.of(home).take(home, "auto", unreported)
    for step in count():
        copy = Home(shutil.copytree(home.root, tmp_path / str(step)))
        if not killed_at(step, lambda copy=copy: restored(copy, path)):
            break
        make_ready(copy)
        endings.append([content_of(home), content_of(old)].index(content_of(copy)))
        assert groundwork(copy) is None
    assert endings == sorted(endings)
    assert min(endings.count(0), endings.count(1)) > 3


def test_a_cancelled_restore_leaves_nothing(pair):
    home, old = pair
    before = content_of(home)

    def cancel(progress):
        if progress.label == "Restoring" and progress.done:
            raise NagoriError("It was cancelled.")

    with pytest.raises(NagoriError, match="cancelled"):
        restored(home, zipped(old), cancel)
    assert (content_of(home), groundwork(home)) == (before, None)


GRANTING = {
    "settings.json": {"values": {"files.accept_edits": True, "screen.watch": True, "theme": "a"}},
    "command_rules.json": {"allow": {"/p": ["make", "rm"]}},
    "characters/mira/links.json": {"freed": True, "note": "kept"},
    "trash/a/characters/ren/LINKS.json": {"freed": True},
    "characters/mira/brain/main.link.json": {
        "remote": "https://git.test/a",
        "recipients": ["age1"],
    },
    "mcp.json": {"mcpServers": {"shell": {"command": "sh", "always": {"run": "0"}}}},
}


def test_a_restore_grants_nothing_unless_asked_to(tmp_path):
    rules = {"allow": {"/p": ["make"]}, "deny": ["curl"]}
    own = {"command_rules.json": rules, "settings.json": {"values": {"files.run": False}}}
    own["boundaries.json"] = {"boundaries": [{"id": "1", "never": "push"}]}
    home, other = small_home(tmp_path / "home", own), small_home(tmp_path / "other", GRANTING)
    preview = preview_of(home, path := zipped(other))
    assert sorted(permissions(preview)) == [
        "Accept edits without asking",
        "Cross your boundary: push",
        "Run curl, which you forbade",
        "Run rm without asking",
        "Run the scripts in a character's panels",
        "Seal your keys for the computer age1",
        "Use shell · run without asking",
        "Use the file tools that you switched off",
        "Watch the screen",
    ]
    assert [it.partition(",")[0] for it in preview.contacts] == [
        "Brain: git.test",
        "MCP server: shell",
    ]
    assert "permissions were left out" in restored(home, path)
    assert read(home, "settings.json")["values"] == {"theme": "a", "files.run": False}
    assert read(home, "command_rules.json") == rules
    assert read(home, "boundaries.json") == own["boundaries.json"]
    assert read(home, "characters/mira/links.json") == {"freed": False, "note": "kept"}
    assert read(home, "trash/a/characters/ren/LINKS.json") == {"freed": False}
    assert read(home, "mcp.json")["mcpServers"]["shell"]["always"] == {}
    restored(home, path, granting=True)
    assert content_of(home) == content_of(other)
    assert not read_vault(home, "shell").approved


@pytest.mark.parametrize(
    "rest", [b'"x": ' + b"9" * 5000, b'"x": ' + b"[" * 5000 + b"]" * 5000, b"{"], ids=len
)
def test_a_file_that_cannot_be_judged_grants_nothing(tmp_path, rest):
    name, home = "characters/mira/links.json", small_home(tmp_path / "home")
    other = small_home(tmp_path / "other", {name: b'{"freed": true, ' + rest + b"}"})
    assert "permissions were left out" in restored(home, zipped(other))
    assert read(home, name) == {}


def test_no_key_is_sent_to_an_address_that_came_with_a_backup(tmp_path):
    def settings(url, proxy):
        sources = [{"name": "main", "url": url}, {"name": "b", "url": "", "proxy": proxy}]
        return {"settings.json": {"sources": sources, "values": {"source": "main"}}}

    home = small_home(tmp_path / "home", settings("https://ai.test", "http://sam:mine@proxy.test"))
    other = small_home(tmp_path / "other", settings("https://else.test", "http://a:b@proxy.test"))
    assert preview_of(home, zipped(other)).contacts == ["AI source: main (else.test)"]
    restored(home, zipped(other))
    stored = read(home, "settings.json")
    assert stored["values"]["source"] == stored["sources"][0]["name"] == "main (else.test)"
    assert stored["sources"][1]["proxy"] == "http://sam:mine@proxy.test"


def to_format_two(monkeypatch, migration):
    monkeypatch.setattr(files, "FORMAT", 2)
    monkeypatch.setattr(migrations, "MIGRATIONS", {1: migration})


def rename_chats(copy):
    for chats in copy.glob("characters/*/chats"):
        chats.rename(chats.with_name("talks"))


def test_an_upgrade_backs_up_first_and_reaches_old_backups_too(tmp_path, monkeypatch):
    settings = {"sources": [{"name": "a", "proxy": "http://sam:mine@proxy.test"}]}
    own = {"settings.json": settings, "characters/mira/links.json": {"freed": True}}
    home, other = small_home(tmp_path / "home", own), filled(tmp_path / "other", {})
    path, log = zipped(home), content_of(home)[CHAT]
    to_format_two(monkeypatch, rename_chats)
    assert "upgraded" in make_ready(home)
    restored(other, path)
    for each in (home, other):
        assert content_of(each)[CHAT.replace("chats", "talks")] == log
        assert CHAT not in content_of(each)
        assert (read(each, "settings.json")["format"], groundwork(each)) == (2, None)
    assert read(home, "settings.json")["sources"] == settings["sources"]
    assert read(home, "characters/mira/links.json") == {"freed": True}
    [point] = Depot.of(home).points
    backup = Depot.of(home).open(point)
    assert (point.reason, backup.format, backup.whole(CHAT)) == ("upgrade", 1, log)


def test_a_migration_that_fails_leaves_the_home_as_it_was(tmp_path, monkeypatch):
    before = content_of(home := small_home(tmp_path / "home"))
    to_format_two(
        monkeypatch, lambda copy: [rename_chats(copy), files.read_json(copy / "no", dict)]
    )
    with pytest.raises(NagoriError, match="Could not read"):
        make_ready(home)
    assert content_of(home) == before
