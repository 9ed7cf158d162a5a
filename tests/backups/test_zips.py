import json
import os
import zipfile

import pytest

from nagori.domain.errors import NagoriError
from nagori.domain.progress import unreported
from nagori.store.backups import archive, keeping
from nagori.store.backups.addresses import with_passwords_of, without_passwords
from nagori.store.backups.archive import LABEL, open_archive
from nagori.store.backups.register import known_backups
from tests.support.backups import (
    CHAT,
    content_of,
    every_byte,
    filled,
    forged,
    held_by,
    log_of,
    restored,
    small_home,
    zipped,
)


def test_a_home_comes_back_whole_without_what_is_private_or_rebuilt(tmp_path):
    kept = ("trash/x/personas/a.json", "sandbox/蛍/a.py", "sandbox/.gitignore", "sandbox/empty")
    private = ("keys.json", ".owner", "cache/a", "logs/a", "screen/a", "checkpoints/a/b")
    litter = ("backups/a", "personas/.abc.tmp", "sandbox/node_modules/a.js")
    files = dict.fromkeys(kept, b"") | dict.fromkeys(private + litter, b"hunter2")
    home, other = small_home(tmp_path / "home", files), filled(tmp_path / "other", {})
    restored(other, zipped(home))
    assert content_of(other) == content_of(home)
    assert set(kept) < content_of(other).keys()
    assert b"hunter2" not in b"".join(every_byte(other.root).values())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("typed", "bare"),
    [
        ("http://sam:hunter2@proxy.test:80", "http://proxy.test:80"),
        ("socks5://sam:hunter2@x/y@proxy.test", "socks5://proxy.test"),
        ("sam:hunter2@proxy.test:80", "proxy.test:80"),
        ("HTTPS://hunter2@git.test/a", "HTTPS://git.test/a"),
        ("https://ai.test/v1?v=2&api_key=hunter2", "https://ai.test/v1?v=2&api_key="),
        ("git@git.test:sam/brain.git",) * 2,
        ("ssh://git@git.test/brain",) * 2,
        ("https://ai.test:8443/models/@cf/a",) * 2,
    ],
)
def test_a_password_in_an_address_stays_on_this_computer(typed, bare, encoding):
    data = json.dumps({"sources": [{"url": typed}], "speech.proxy": typed}).encode(encoding)
    assert json.loads(without_passwords(data)) == {"sources": [{"url": bare}], "speech.proxy": bare}
    assert json.loads(with_passwords_of(data, without_passwords(data))) == json.loads(data)


def test_damaged_or_trashed_settings_give_no_password_away(tmp_path):
    cut = b'{"sources": [{"proxy": "http://sam:hunter2@proxy.test'
    names = ("settings.json", "trash/a/settings.json", "trash/b/scrap.json")
    with open_archive(zipped(small_home(tmp_path / "home", dict.fromkeys(names, cut)))) as backup:
        assert all(backup.whole(it).endswith(b'"http://proxy.test') for it in names)


def test_what_changes_during_a_backup_is_in_it_once_and_whole(tmp_path):
    home = small_home(tmp_path / "home", {"characters/mira/chats/two.jsonl": log_of("z")})
    steps = [
        lambda: home.throw_away(home.root / "characters/mira/chats/two.jsonl"),
        lambda: filled(home.root, {"personas/new.json": b"{}"}),
        lambda: filled(home.root, {CHAT: log_of("a", "b", "c")}),
    ]
    path = zipped(home, lambda _progress: steps and steps.pop(0)())
    with open_archive(path) as backup, zipfile.ZipFile(path) as plain:
        assert held_by(backup) == content_of(home)
        assert sorted(plain.namelist()) == sorted([*content_of(home), LABEL])


def test_a_home_that_never_stands_still_has_each_message_that_its_ledger_names(tmp_path):
    ledger, home, said = (
        "characters/mira/memory/ledger/000001.jsonl",
        small_home(tmp_path / "h"),
        [],
    )

    def talk(_progress):
        said.append(str(len(said)))
        for name in (CHAT, ledger):
            filled(home.root, {f"{name}.new": log_of(*said)})
            (home.root / f"{name}.new").replace(home.root / name)

    with open_archive(zipped(home, talk)) as backup:
        assert backup.whole(CHAT).startswith(backup.whole(ledger))


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_links_are_followed_for_data_but_never_in_the_sandbox(tmp_path):
    outside = filled(tmp_path / "outside", {"a.json": b"outside"}).root
    home = small_home(tmp_path / "home", {"sandbox/b": b""})
    for name in ("personas", "sandbox/link"):
        (home.root / name).symlink_to(outside)
    (outside / "loop").symlink_to(outside)
    assert [it for it in content_of(home) if it.endswith("/a.json")] == ["personas/a.json"]
    files = content_of(home) | {"sandbox/link/a.json": b"planted"}
    restored(home, forged(tmp_path / "a.zip", files))
    assert (outside / "a.json").read_bytes() == b"outside"
    assert (home.root / "sandbox/link/a.json").read_bytes() == b"planted"


def cut(path):
    path.write_bytes(forged(path, {CHAT: log_of("a")}).read_bytes()[:-30])


def flipped(path):
    data = forged(path, {CHAT: log_of("abc")}, zipfile.ZIP_STORED).read_bytes()
    path.write_bytes(data.replace(b"text of", b"test of"))


def foreign(path):
    with zipfile.ZipFile(path, "w") as plain:
        plain.writestr("card.json", "{}")


def extended(path):
    with zipfile.ZipFile(forged(path, {CHAT: b""}), "a") as plain:
        plain.writestr("macros.json", "{}")


ODD_NAMES = ("../a", "/a", "C:/a", "a\\..\\..\\b", "a/../../b", "KEYS.json", "keys.json.", ".owner")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "Could not read"),
        (lambda path: path.write_bytes(b""), "not a zip"),
        (cut, "is damaged"),
        (flipped, "Bad CRC"),
        (foreign, "not a Nagori backup"),
        (extended, "was altered: macros.json"),
        (lambda path: forged(path, {}, format=2, at=[]), "newer Nagori"),
        (lambda path: forged(path, {"settings.json": b'{"format": 2}'}), "newer Nagori"),
        (lambda path: forged(path, {}, format=0), "is damaged"),
        (lambda path: forged(path, {"a": bytes(3_000_000)}), "far more"),
        (lambda path: forged(path, {"a": b""}, zipfile.ZIP_BZIP2), "far more"),
        (lambda path: forged(path, {"a": b"", "a/b": b""}), "no place"),
        (lambda path: forged(path, {"backups/register.json": b""}), "no place"),
        *((lambda path, it=it: forged(path, {it: b"x"}), "no place") for it in ODD_NAMES),
    ],
)
def test_a_bad_archive_is_refused_with_its_cause(tmp_path, monkeypatch, make, cause):
    monkeypatch.setattr(archive, "ROOMY_BYTES", 1_000_000)
    home, path = small_home(tmp_path / "home"), tmp_path / "a.zip"
    make(path)
    before = every_byte(tmp_path)
    with pytest.raises(NagoriError, match=cause):
        restored(home, path)
    assert every_byte(tmp_path) == before


def test_no_flipped_byte_is_restored_or_crashes(tmp_path):
    home = small_home(tmp_path / "home")
    data, path = zipped(home).read_bytes(), tmp_path / "flipped.zip"
    for at in range(len(data)):
        path.write_bytes(data[:at] + bytes([data[at] ^ 0x81]) + data[at + 1 :])
        try:
            with open_archive(path) as backup:
                assert held_by(backup) == content_of(home)
        except NagoriError:
            continue


def test_a_home_that_packs_like_a_bomb_still_restores(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "ROOMY_BYTES", 1_000_000)
    home = small_home(tmp_path / "home", {"sandbox/blank": bytes(3_000_000)})
    restored(other := filled(tmp_path / "other", {}), zipped(home))
    assert content_of(other) == content_of(home)


def test_a_saved_zip_is_recorded_and_can_be_deleted(tmp_path):
    home, path = small_home(tmp_path / "home"), tmp_path / "a.zip"
    with pytest.raises(NagoriError, match="outside"):
        keeping.save_zip(home, home.root / "settings.json", unreported)
    keeping.save_zip(home, path, unreported)
    [known] = known_backups(home)
    assert (known.kind, known.place, known.is_there) == ("zip", path, True)
    assert known_backups(home, known.at) == [known]
    assert not known_backups(home, known.at.replace(year=2999, day=1))
    keeping.delete(home, [known], unreported)
    assert not path.exists()
    assert not known_backups(home)
