"""What a restore must not bring back unannounced, and damage that no backup can mend."""

import json

import keyring
import pytest

from nagori.companion.doctor.local import check_home
from nagori.companion.erasing.wish import Wish
from nagori.companion.narration import SpeechService
from nagori.companion.security import acting, listening, secrets
from nagori.domain.errors import NagoriError
from nagori.domain.progress import unreported
from nagori.memory.facts.options import AUTOMATIC
from nagori.memory.musing.options import IDLE
from nagori.senses import speech_options as speech
from nagori.senses.hearing.options import HOTKEY
from nagori.senses.screen.options import LOOK_HOTKEY, REGION_HOTKEY, WATCH
from nagori.store.backups import keeping
from nagori.store.backups.register import known_backups, unknown_backups
from nagori.store.backups.wording import effects, permissions
from nagori.store.keys import read_key, write_key
from nagori.store.mcp import Vault, read_vault, write_vault
from tests.backups.test_restoring import preview_of, read
from tests.support.backups import CHAT, every_byte, log_of, restored, small_home, zipped
from tests.support.erasure import erased
from tests.support.minding import events


async def grants(house):
    it = house.companion
    finders = (listening.screen, listening.background, listening.ports, listening.brains)
    found = [grant for find in (*finders, acting.tools) for grant in await find(it)]
    return [grant for grant in found + await secrets.keys(it, SpeechService(it)) if grant.end]


async def restore(house, path, **options):
    await house.companion.close(5)
    restored(house.home, path, **options)
    await house.open()


async def test_whatever_was_revoked_stays_so_and_is_previewed(house, tmp_path):
    companion, chat = house.companion, await house.say("Hi", "Ho")
    await companion.sources.save(house.source("paid", key_env="MY_KEY"))
    await companion.brains.link(chat.info.scope, tmp_path / "a", f"{house.model.url}/b.git")
    for switch in (IDLE, WATCH, AUTOMATIC):
        companion.preferences.set(switch, True)
    companion.preferences.set(speech.ENGINE, "service")
    await companion.flush()
    path, before = zipped(house.home), await grants(house)
    for grant in before:
        await grant.revoke()
    assert len(permissions(preview_of(house.home, path))) == 12
    await restore(house, path)
    assert await grants(house) == []
    await restore(house, path, granting=True)
    assert await grants(house) == before


@pytest.mark.parametrize("hotkey", [HOTKEY, LOOK_HOTKEY, REGION_HOTKEY], ids=lambda it: it.key)
def test_a_hotkey_stays_given_back(tmp_path, hotkey):
    other = small_home(tmp_path / "other", {"settings.json": {"values": {hotkey.key: "Ctrl+D"}}})
    restored(home := small_home(tmp_path / "home"), zipped(other))
    assert read(home, "settings.json")["values"] == {}


def test_a_new_computer_gets_a_source_with_its_variable(tmp_path):
    sources = [{"name": "a", "url": "https://ai.test", "key_env": "MY_KEY"}]
    other = small_home(tmp_path / "other", {"settings.json": {"sources": sources}})
    restored(home := small_home(tmp_path / "home"), zipped(other))
    assert read(home, "settings.json")["sources"] == sources


@pytest.mark.parametrize("has_keyring", [False, True])
async def test_keys_that_nothing_uses_are_listed_and_forgotten(house, monkeypatch, has_keyring):
    if has_keyring:
        ring = {}
        monkeypatch.setattr(keyring, "get_password", lambda _app, name: ring.get(name))
        monkeypatch.setattr(keyring, "set_password", lambda _app, name, it: ring.update({name: it}))
        monkeypatch.setattr(keyring, "delete_password", lambda _app, name: ring.pop(name, None))
    await house.companion.flush()
    home, path = house.home, zipped(house.home)
    await house.companion.sources.save(house.source("paid"), "sk-madeup")
    write_key(home, "speech at old.test", "sk-madeup")
    write_vault(home, "files", Vault({"a": "sk-madeup" * 300}))
    await restore(house, path)
    assert (b"sk-madeup" in (home.root / "keys.json").read_bytes()) != has_keyring
    strays = [it for it in await grants(house) if it.detail == "A key that nothing uses now"]
    assert [it.title for it in strays] == ["paid", "speech at old.test", "mcp/files"]
    for grant in strays:
        await grant.revoke()
    assert (read_key(home, "paid"), read_vault(home, "files")) == ("", Vault())
    assert read(home, "keys.json") == {}


@pytest.mark.parametrize(
    "key", ["NjA1ZGM4YWItZTJmNC00Yw==", "1b4e28ba-2fa1-11d2-883f-0016d3cca427", "sk_a1b2c3d4e5f6g7"]
)
async def test_a_key_in_an_mcp_path_is_kept_out_of_backups(house, key):
    url, plain = f"{house.model.url}/s/{key}/mcp", f"{house.model.url}/documentation-server-v2/mcp"
    servers = {"a": {"url": url}, "b": {"command": "no-such", "args": [url]}, "c": {"url": plain}}
    await house.companion.mcp.add(json.dumps({"mcpServers": servers}))
    listed = (house.home.root / "mcp.json").read_text()
    assert key not in listed and plain in listed
    filled = (await house.companion.mcp.known())["a"].filled
    assert filled.launch.url == url and key not in filled.masker()(url)


async def test_the_preview_warns_of_what_was_erased(house):
    await house.say("I hid it in Zanzibar", events("Hid it in Zanzibar"))
    await house.companion.flush()
    path, heading = zipped(house.home), "Erased for good, and will come back"
    assert heading not in effects(preview_of(house.home, path))
    await erased(house, Wish(words="Zanzibar"))
    assert effects(preview_of(house.home, path))[heading] == ["2 messages", "1 memory"]
    path = zipped(house.home)
    await house.say("More", "Words")
    assert heading not in effects(preview_of(house.home, path))


def test_the_preview_names_drafts_and_other_files(tmp_path):
    home = small_home(tmp_path / "home", {"drafts.json": {}, "themes/plum.json": {}})
    assert effects(preview_of(home, zipped(small_home(tmp_path / "other")))) == {
        "Will be lost": ["Unsent drafts", "1 other file · themes/plum.json"]
    }


async def test_a_damaged_register_stops_nothing_and_is_told_once(house, tmp_path):
    home, backups = house.home, house.companion.backups
    await house.say("Hi", "Ho")
    await backups.back_up_now(unreported)
    assert unknown_backups(home) == ""
    (home.root / "backups/register.json").write_bytes(b"\0" * 50)
    assert [it.kind for it in known_backups(home)] == ["automatic"]
    keeping.save_zip(home, tmp_path / "a.zip", unreported)
    [warning] = await backups.back_up_now(unreported)
    assert "choose it again" in warning and await backups.back_up_now(unreported) == []
    assert "lost track" in unknown_backups(home) and known_backups(home)[-1].kind == "zip"
    assert (home.root / "backups/register.damaged").read_bytes() == b"\0" * 50


def faults_in(home):
    return [it for it in check_home(home) if it.state != "ok" and it.code != "little-room"]


def test_damaged_keys_are_not_sent_to_a_backup_for_help(tmp_path):
    home = small_home(tmp_path / "home", {"keys.json": b"{oops"})
    [finding] = [it for it in faults_in(home) if "keys.json" in it.text]
    with pytest.raises(NagoriError, match="enter them again") as raised:
        read_key(home, "a")
    assert "restore" not in f"{raised.value}{finding.text}{finding.mend}"


@pytest.mark.parametrize("name", ["settings.json", "mcp.json"])
def test_the_doctor_leaves_newer_data_alone(tmp_path, name):
    home = small_home(tmp_path / "home", {name: {"format": 99}})
    before = every_byte(home.root)
    [finding] = [it for it in faults_in(home) if name in it.text]
    assert finding.code == "newer" and "Install the newer" in finding.mend
    assert every_byte(home.root) == before


@pytest.mark.parametrize("name", [CHAT, "characters/mira/memory/ledger/a.jsonl"])
@pytest.mark.parametrize(
    ("log", "is_damaged"),
    [
        (b"\0" * 500, True),
        (log_of("a") + b"\0\0\n" + log_of("b"), True),
        (log_of("a") + b'{"op', False),
        (log_of("a") + b'{"op <torn>\n' + log_of("b"), False),
        (b"\xef\xbb\xbf" + log_of("a").replace(b"\n", b"\r\n\r\n"), False),
    ],
    ids=["zeroed", "middle", "cut", "torn", "windows"],
)
def test_the_doctor_finds_a_damaged_log(tmp_path, name, log, is_damaged):
    home = small_home(tmp_path / "home", {name: log})
    assert ("damaged-log" in [it.code for it in faults_in(home)]) == is_damaged
