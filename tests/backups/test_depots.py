import asyncio
import os
import random
from datetime import UTC, datetime, timedelta

import pytest

from nagori.companion import backups
from nagori.domain.errors import NagoriError
from nagori.domain.progress import unreported
from nagori.store.backups import depot as depot_module
from nagori.store.backups import keeping
from nagori.store.backups.contents import PIECE_BYTES
from nagori.store.backups.depot import Depot
from nagori.store.backups.points import Point, surplus
from nagori.store.backups.register import known_backups, read_register
from nagori.store.backups.restoring import restore
from nagori.store.keys import write_key
from tests.support.backups import CHAT, content_of, every_byte, filled, held_by, log_of, small_home

NOON = datetime(2025, 6, 15, 12, tzinfo=UTC)


def back_up(home):
    return keeping.back_up(home, Depot.of(home), "auto", unreported)


def test_a_growing_log_costs_only_its_end_and_no_change_costs_nothing(tmp_path, monkeypatch):
    log = random.Random(1).randbytes(10 * PIECE_BYTES + 1000)
    home = small_home(tmp_path / "home", {CHAT: log})
    for path in home.root.rglob("*"):
        os.utime(path, (1e9, 1e9))
    back_up(home)
    depot, first = Depot.of(home), content_of(home)
    stored = every_byte(depot.folder)
    filled(home.root, {"window.json": {"moved": True}})
    os.utime(home.root / "settings.json")
    back_up(home)
    assert len(depot.points) == 1
    filled(home.root, {CHAT: log + b"more"})
    back_up(home)
    assert depot.size() - sum(map(len, stored.values())) < 3000
    assert [held_by(depot.open(it)) for it in depot.points] == [content_of(home), first]


def test_an_edit_that_keeps_size_and_time_is_noticed(tmp_path):
    home = small_home(tmp_path / "home")
    stamp = (home.root / CHAT).stat().st_mtime_ns
    back_up(home)
    filled(home.root, {CHAT: log_of("x", "y")})
    os.utime(home.root / CHAT, ns=(stamp, stamp))
    back_up(home)
    assert len(Depot.of(home).points) == 2


def thinned(times):
    points = []
    for number, at in enumerate(times):
        points.insert(0, Point(number, at, "auto"))
        gone = surplus(points)
        points = [it for it in points if it not in gone]
    return points


def test_backups_thin_to_hours_days_and_months():
    times = [NOON + timedelta(hours=6 * it) for it in range(4 * 130)]
    kept = [it.at.astimezone() for it in thinned(times)]
    assert kept[:24] == times[:-25:-1]
    assert {it.astimezone().date() for it in times[-4 * 29 :]} <= {it.date() for it in kept}
    assert {it.month for it in kept} == {6, 7, 8, 9, 10}
    assert len(kept) < 24 + 30 + 5


@pytest.mark.parametrize("years", [-20, 20])
def test_a_wrong_clock_thins_out_nothing_more(years):
    times = [NOON + timedelta(days=it) for it in range(20)]
    times += [NOON + timedelta(days=365 * years), NOON + timedelta(days=21)]
    assert [it.at for it in thinned(times)] == times[::-1]


def test_deleting_frees_what_no_other_backup_needs(tmp_path):
    home = small_home(tmp_path / "home", {"sandbox/big": random.Random(1).randbytes(100_000)})
    back_up(home)
    (home.root / "sandbox/big").unlink()
    back_up(home)
    keeping.delete(home, known_backups(home)[1:], unreported)
    depot = Depot.of(home)
    assert depot.size() < 2000
    assert [held_by(depot.open(it)) for it in depot.points] == [content_of(home)]
    keeping.delete(home, known_backups(home), unreported)
    assert depot.size() == 0


def test_rot_is_refused_in_a_restore_and_mended_by_the_next_round(tmp_path):
    home = small_home(tmp_path / "home")
    back_up(home)
    filled(home.root, {CHAT: log_of("x")})
    back_up(home)
    depot, other = Depot.of(home), filled(tmp_path / "other", {})
    for piece in depot.folder.glob("pieces/*/*"):
        piece.write_bytes(piece.read_bytes()[:-1])
    with pytest.raises(NagoriError, match="is damaged at"):
        restore(other, depot.open(depot.points[0]), unreported)
    assert not every_byte(other.root)
    assert "1 older backup" in back_up(home)
    assert held_by(depot.open(depot.points[0])) == content_of(home)


def test_a_drive_that_drops_what_is_written_makes_no_backup(tmp_path, monkeypatch):
    home, write = small_home(tmp_path / "home"), depot_module.replace_file
    monkeypatch.setattr(depot_module, "replace_file", lambda path, data: write(path, data[:-2]))
    with pytest.raises(NagoriError, match="did not read back"):
        back_up(home)
    assert not Depot.of(home).points


def test_an_encrypted_folder_opens_elsewhere_with_the_passphrase_alone(tmp_path):
    home, drive = small_home(tmp_path / "home"), tmp_path / "drive"
    keeping.set_second(home, drive, "hotaru 2025")
    [folder] = keeping.depots_in(drive)
    keeping.back_up(home, keeping.depot_at(home, folder), "auto", unreported)
    back_up(home)
    plain, sealed = every_byte(Depot.of(home).folder), every_byte(folder)
    assert [it.parts[0] for it in plain.keys() & sealed.keys() if "pieces" in it.parts] == []
    assert not any(Depot(folder).seal.opened(data) for data in sealed.values())
    assert b"hotaru" not in b"".join(every_byte(home.root).values())
    with pytest.raises(NagoriError, match="not the passphrase"):
        Depot.unlock(folder, "hotaru 2024")
    depot, other = Depot.unlock(folder, "ｈｏｔａｒｕ ２０２５"), filled(tmp_path / "other", {})
    restore(other, depot.open(depot.points[0]), unreported)
    assert content_of(other) == content_of(home)
    sign = (folder / "nagori-backups.json").read_bytes()
    filled(folder, {"nagori-backups.json": {"format": 1}})
    with pytest.raises(NagoriError, match="not the passphrase"):
        keeping.depot_at(home, folder)
    filled(folder, {"nagori-backups.json": sign})
    write_key(home, f"backups/{folder.name}", "")
    with pytest.raises(keeping.LockedError):
        keeping.depot_at(home, folder)
    keeping.delete(home, [it for it in known_backups(home) if it.kind == "second"], unreported)
    assert [it.name for it in every_byte(folder)] == ["nagori-backups.json"]


async def test_a_round_is_due_hourly_and_after_the_clock_was_set_back(house, clock):
    chat, depot = await house.say("Hello"), Depot.of(house.home)
    for days, count in ((0, 1), (0, 1), (1, 2), (-400, 3)):
        clock.pass_days(days)
        await house.restart()
        await house.companion.backups.look()
        assert len(depot.points) == count
        await house.say("More", chat=await house.companion.library.find(chat.id))
        await house.companion.backups.look()
        assert len(depot.points) == count
    assert depot.points[0].at.year == 2023
    clock.pass_days(1)
    house.companion.preferences.set(backups.AUTOMATIC, False)
    await house.restart()
    await house.companion.backups.look()
    assert (len(depot.points), house.faults) == (3, [])


async def test_a_missing_drive_is_told_once_and_caught_up(house, tmp_path, monkeypatch):
    drive, away = tmp_path / "drive", tmp_path / "away"
    keeping.set_second(house.home, drive)
    await house.companion.backups.look()
    drive.rename(away)
    with monkeypatch.context() as hourly:
        hourly.setattr(backups, "ROUND", timedelta())
        for text in ("One", "Two"):
            await house.restart()
            await house.say(text)
            await house.companion.backups.look()
    [told] = house.faults
    assert "cannot be reached" in told
    assert not drive.exists()
    assert [it.is_there for it in known_backups(house.home) if it.kind == "second"] == [False]
    away.rename(drive)
    await house.companion.backups.look()
    depot = Depot(*keeping.depots_in(drive))
    assert held_by(depot.open(depot.points[0])) == content_of(house.home)
    assert not read_register(house.home).is_missed


async def test_cancelled_work_has_stopped_by_the_time_that_the_companion_closes(house):
    steps = []

    def endless(report):
        try:
            while True:
                steps.append("working")
                report(depot_module.Progress("Backing up"))
        finally:
            random.Random(1).randbytes(20_000_000)
            steps.append("stopped")

    house.companion.jobs.spawn(house.companion.backups.do(endless))
    while not steps:  # noqa: ASYNC110
        await asyncio.sleep(0)
    await house.companion.jobs.finish(0)
    assert steps[-1] == "stopped"
