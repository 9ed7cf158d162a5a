import shutil
from pathlib import Path

import pytest

from nagori.recall import disk
from nagori.recall.words import key_of

FACT = "The lantern hangs by the harbour."


@pytest.fixture
def saved(memory):
    memory.follow("chat", FACT, *(f"filler n{n}" for n in range(50)))
    memory.index.save()
    return memory


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_saved_index_opens_without_reading_any_message(saved):
    hits = saved.search("lantern")
    saved.reopen()
    assert saved.index.stamps() == {"chat": "stamp"}
    assert saved.search("lantern") == hits
    assert saved.follow("chat", *saved.chats["chat"], stamp="touched") == []


def test_no_text_is_stored(saved):
    assert not any(b"lantern" in data for data in contents(saved.folder).values())


def test_a_small_change_leaves_the_large_file_alone_and_files_stay_few(saved):
    [large] = saved.folder.glob("*.segment")
    for number in range(12):
        saved.follow("chat", *saved.chats["chat"], f"more{number}")
        saved.index.save()
    assert large.exists()
    assert len(contents(saved.folder)) <= 5


def test_a_dropped_chat_leaves_nothing_on_disk(saved):
    saved.follow("other", saved.message("xylophone", speaker="Quillon"))
    saved.index.save()
    traces = (key_of("xylophon").to_bytes(8, "little", signed=True), b"Quillon")
    assert all(trace in b"".join(contents(saved.folder).values()) for trace in traces)
    saved.index.drop("other")
    saved.index.save()
    assert not any(trace in b"".join(contents(saved.folder).values()) for trace in traces)


def flip(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


@pytest.mark.parametrize("file", ["manifest", "*.segment"])
@pytest.mark.parametrize(
    "damage",
    [
        flip,
        Path.unlink,
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-9]),
        lambda path: path.write_bytes(bytes(path.stat().st_size)),
    ],
)
def test_a_damaged_folder_counts_as_empty_and_is_refilled(saved, file, damage):
    saved.index.close()
    damage(next(saved.folder.glob(file)))
    saved.reopen()
    assert (saved.index.stamps(), saved.search("lantern")) == ({}, [])
    saved.follow("chat", *saved.chats["chat"])
    saved.index.save()
    saved.reopen()
    assert saved.found("lantern")[0] == FACT
    assert len(contents(saved.folder)) == 2


@pytest.mark.parametrize(("name", "other"), [("FORMAT", 0), ("edition", lambda: "other words")])
def test_another_version_counts_as_empty(saved, monkeypatch, name, other):
    monkeypatch.setattr(disk, name, other)
    saved.reopen()
    assert saved.index.stamps() == {}


def test_a_folder_deleted_while_running_is_written_again(saved):
    # Windows keeps the files that are mapped.
    shutil.rmtree(saved.folder, ignore_errors=True)
    assert saved.found("lantern")[0] == FACT
    saved.index.save()
    saved.reopen()
    assert saved.found("lantern")[0] == FACT


def test_a_save_that_stops_halfway_leaves_the_last_one(saved, monkeypatch):
    def fail(*paths):
        raise OSError("No space left on device")

    saved.follow("other", *(f"kayak n{n}" for n in range(50)))
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", fail)
        saved.index.save()
    assert saved.found("kayak")
    saved.reopen()
    assert saved.index.stamps() == {"chat": "stamp"}
    assert saved.found("lantern")[0] == FACT


def test_a_folder_that_cannot_be_made_is_done_without(memory):
    memory.folder.write_text("in the way")
    memory.reopen()
    memory.follow("chat", FACT)
    memory.index.save()
    assert memory.found("lantern") == [FACT]


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs Linux's list of maps")
def test_no_file_is_deleted_while_mapped_which_windows_would_refuse(saved):
    def mapped():
        lines = Path("/proc/self/maps").read_text().splitlines()
        return [line for line in lines if str(saved.folder) in line]

    for number in range(4):
        saved.search("lantern")
        saved.follow(f"chat {number}", *(f"kayak n{n}" for n in range(60)))
        saved.index.save()
        assert mapped()
        assert not any("(deleted)" in line for line in mapped())
    saved.index.close()
    assert mapped() == []


def test_saving_after_closing_erases_nothing(saved):
    before = contents(saved.folder)
    saved.follow("other", "kayak")
    saved.index.close()
    saved.index.save()
    assert contents(saved.folder) == before
