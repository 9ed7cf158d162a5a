import asyncio
import codecs
import errno
import os

import pytest

from nagori.domain.errors import NagoriError
from nagori.store import chat_log
from nagori.store.files import json_line, replace_file
from tests.support.homes import message, texts


def write(log, *records):
    log.write_bytes(log.read_bytes() + b"".join(map(json_line, records)))


def swap(log, old, new):
    assert old in log.read_bytes()
    log.write_bytes(log.read_bytes().replace(old, new, 1))


async def test_a_last_line_torn_at_any_byte_costs_only_itself(log, reopen):
    write(log, message("a", text="one"))
    start, last = log.read_bytes(), json_line(message("b", "a", "猫\n"))
    for cut in range(len(last) + 1):
        log.write_bytes(start + last[:cut])
        chat = reopen()
        await chat.put(message("c", chat.tip, "three"))
        whole = ["猫\n"] if cut >= len(last) - 1 else []
        assert texts(chat) == texts(reopen()) == ["one", *whole, "three"]
        assert chat.damaged_lines == reopen().damaged_lines == 0
        assert log.read_bytes().startswith(start + last[:cut])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b'{"op":"message","id":"b"', b"\0\0\xff"),
        (b'"two"', b"[" * 5000),
        (b'"op":"message","id":"b"', b'"op":"dance","id":"b"'),
        (b'Z","text":"two"', b'","text":"two"'),
    ],
    ids=["rubbish", "nesting", "unknown record", "time without a zone"],
)
def test_a_damaged_line_is_skipped_and_brings_back_no_discarded_swipe(log, reopen, old, new):
    write(log, message("a", text="one"), message("b", "a", "two"))
    write(log, message("c", "b", "discarded"), message("d", "b", "kept"), message("e", "d", "end"))
    swap(log, old, new)
    before, chat = log.read_bytes(), reopen()
    assert texts(chat) == ["one", "kept", "end"]
    assert (chat.damaged_lines, chat.alternatives(1), chat.find("b")) == (1, ["c", "d"], None)
    assert log.read_bytes() == before


def test_a_revision_fills_the_place_of_its_damaged_original(log, reopen):
    write(log, message("a", text="one"), message("b", "a", "two"), message("c", "b", "three"))
    write(log, message("b", "a", "edited", revision=1))
    swap(log, b'"two"', b"two")
    assert texts(reopen()) == ["one", "edited", "three"]


def resave(log):
    log.write_bytes(codecs.BOM_UTF8 + log.read_bytes().replace(b"\n", b"\r\n").rstrip())


@pytest.mark.parametrize("while_open", [False, True])
async def test_a_log_saved_again_by_an_editor_reads_the_same(log, reopen, while_open, monkeypatch):
    monkeypatch.setattr(chat_log, "CHECKPOINT_BYTES", 0)
    write(log, message("a", text="one"), message("b", "a", "two"))
    chat = reopen()
    resave(log)
    swap(log, b'"one"', b'"one, by hand"')
    chat = chat if while_open else reopen()
    assert chat[1].text == "two"
    await chat.put(message("c", "b", "three"))
    assert texts(chat) == texts(reopen()) == ["one, by hand", "two", "three"]
    assert reopen().damaged_lines == 0


def test_a_checkpoint_is_ignored_unless_it_and_its_bytes_are_sound(
    log, reopen, tmp_path, monkeypatch
):
    monkeypatch.setattr(chat_log, "CHECKPOINT_BYTES", 0)
    write(log, message("a", text="one"))
    before = reopen().transcript().digests
    swap(log, b'"one"', b'"uno"')
    assert reopen().transcript().digests != before
    swap(tmp_path / "checkpoint", b'"a"', b'"z"')
    assert reopen().id_at(0) == "a"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'"format":1', b'"format":2', "newer Nagori"),
        (b'"format":1,"scope"', b'"format":2,"reach"', "newer Nagori"),
        (b"{", b"", "first line"),
    ],
)
async def test_a_newer_or_headless_log_is_refused_untouched(log, reopen, old, new, cause):
    opened_earlier = reopen()
    swap(log, old, new + b" ")
    before = log.read_bytes()
    with pytest.raises(NagoriError, match=cause):
        reopen()
    with pytest.raises(NagoriError, match=cause):
        await opened_earlier.put(message("a"))
    assert log.read_bytes() == before


async def test_a_full_disk_is_named_and_the_chat_goes_on_afterwards(log, reopen, monkeypatch):
    def cut_short(handle):
        os.ftruncate(handle, os.fstat(handle).st_size - 9)
        raise OSError(errno.ENOSPC, "No space left on device")

    chat = reopen()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", cut_short)
        with pytest.raises(NagoriError, match=r"one\.jsonl: No space"):
            await chat.put(message("a"))
        before = log.read_bytes()
        with pytest.raises(NagoriError, match="No space"):
            replace_file(log, b"something else entirely")
    assert (log.read_bytes(), list(log.parent.iterdir())) == (before, [log])
    await chat.put(message("b", text="two"))
    assert (texts(reopen()), reopen().damaged_lines) == (["two"], 0)


async def test_changes_made_at_once_all_count(reopen):
    chat = reopen()
    await asyncio.gather(chat.describe(title="Tea"), chat.describe(archived=True))
    assert (reopen().info.title, reopen().info.archived) == ("Tea", True)
    await asyncio.gather(chat.add(message("a", text="one")), chat.add(message("b", text="two")))
    assert texts(reopen()) == ["one", "two"]


def leave_partial(chat, outline, *pieces):
    partial = chat.begin_reply(outline)
    for piece in pieces:
        partial.grow(text=piece)
    partial.close()
    return chat.path.with_suffix(".partial")


@pytest.mark.parametrize("rubbish", [b"", b"\0\0\0\n\0"])
def test_a_partial_reply_cut_at_any_byte_is_kept_as_far_as_it_got(log, reopen, rubbish):
    write(log, message("a", text="one"))
    path = leave_partial(reopen(), message("b", "a", "", "assistant"), "年糕", " is")
    start, data, recovered = log.read_bytes(), path.read_bytes(), []
    for cut in range(len(data) + 1):
        log.write_bytes(start)
        path.write_bytes(data[:cut] + rubbish)
        reopen().recover_reply()
        recovered.append("|".join(texts(reopen())))
        assert not path.exists()
    assert list(dict.fromkeys(recovered)) == ["one", "one|年糕", "one|年糕 is"]
    assert reopen()[1].ending == "interrupted"


@pytest.mark.parametrize("later", [message("b", "a", "end", "assistant"), message("c", "a", "end")])
def test_a_stale_partial_reply_displaces_nothing(log, reopen, later):
    write(log, message("a", text="one"))
    leave_partial(reopen(), message("b", "a", "", "assistant"), "en")
    write(log, later)
    reopen().recover_reply()
    assert texts(reopen()) == ["one", "end"]
