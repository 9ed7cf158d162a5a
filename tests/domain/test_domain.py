import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nagori.domain.privacy import is_unrecorded, unrecorded
from nagori.domain.progress import Progress, in_daemon, in_thread, to_the_end
from nagori.domain.settings import Setting
from nagori.domain.tags import find_tags, without_tags


def test_only_closed_tags_are_found_but_open_ones_are_hidden_too():
    text = "a<MOOD >glad\n</mood>b <b>bold</b><mood>sa"
    assert find_tags(text, ["mood"]) == [("mood", "glad\n")]
    assert without_tags(text, ["mood"]) == "ab <b>bold</b>"
    assert (find_tags(text, []), without_tags(text, [])) == ([], text)


@given(st.lists(st.sampled_from(["a", "1 < 2", "<mo>", "<mood>x</mood>", "<Mood >y</MOOD>"])))
def test_streamed_text_never_shows_what_it_must_take_back(parts):
    text = "".join(parts)
    final = without_tags(text, ["mood"])
    for end in range(len(text)):
        assert final.startswith(without_tags(text[:end], ["mood"], streaming=True))


@pytest.mark.parametrize(
    ("setting", "good", "bad"),
    [
        (Setting("k", "", 1, bounds=(0, 5)), [0, 5], [6, 1.5, "1", None, True]),
        (Setting("k", "", 0.5, bounds=(0, 2)), [0, 1.5], [-1, float("nan"), [], False]),
        (Setting("k", "", "a", choices={"a": "", "b": ""}), ["b"], ["c", [], 1]),
        (Setting("k", "", True), [False], [0, "true"]),
    ],
)
def test_a_setting_accepts_only_its_own_kind_of_value(setting, good, bad):
    assert list(filter(setting.accepts, good + bad)) == good


async def test_cancelled_work_ends_at_its_next_report():
    ended, reported = threading.Event(), asyncio.Event()

    def work(report):
        try:
            while not ended.wait(0.001):
                report(Progress("working"))
        finally:
            ended.set()

    task = asyncio.create_task(in_thread(work, lambda progress: reported.set()))
    await reported.wait()
    task.cancel()
    assert await asyncio.to_thread(ended.wait, 10)


@pytest.mark.parametrize(
    "text",
    [
        "Use the `<tableEdit>` tag. And here is the rest.",
        "Write `<tableEdit>` and then `</tableEdit>`, like so.",
        "The <tableEdit> tag is mine (really), and here is the rest.",
        "我用<tableEdit>标签来记事。后面还有话。",
        "用「<tableEdit>」就行。",
        "I would write `<tableEdit>deleteRow(0, 0)</tableEdit>` for that.",
        "可以写`<tableEdit>deleteRow(0, 0)</tableEdit>`。",
    ],
)
def test_a_tag_that_is_only_mentioned_is_shown_with_what_follows(text):
    written = f"{text}<tableEdit>deleteRow(1, 2)</tableEdit>"
    assert without_tags(text, ["tableEdit"]) == without_tags(written, ["tableEdit"]) == text
    assert find_tags(written, ["tableEdit"]) == [("tableEdit", "deleteRow(1, 2)")]


@pytest.mark.parametrize(
    "block",
    [
        "<table_edit>deleteRow(1, 2)</table_edit>",
        "<Table-Edit>deleteRow(1, 2)</tableEdit>",
        "<tableEdit> here they are: deleteRow(1, 2)</tableEdit>",
        "<tableEdit> no changes </tableEdit>",
    ],
)
def test_a_block_is_found_and_never_shown_however_it_is_spelled(block):
    text = f"Hi {block}"
    assert [tag for tag, _body in find_tags(text, ["tableEdit"])] == ["tableEdit"]
    streamed = {without_tags(text[:end], ["tableEdit"], streaming=True) for end in range(3, 80)}
    assert streamed == {without_tags(text, ["tableEdit"])} == {"Hi "}


async def test_work_that_must_end_outlasts_repeated_stops():
    release = asyncio.Event()
    task = asyncio.create_task(to_the_end(release.wait()))
    for _stop in range(3):
        await asyncio.sleep(0)
        task.cancel()
    await asyncio.sleep(0.01)
    assert not task.done()
    release.set()
    await asyncio.wait([task])
    assert task.cancelled()


@pytest.mark.parametrize("before", ["`", "Noted. `", "Noted\n`", "Noted `tea`", "Noted ```"])
def test_backticks_after_a_sentence_do_not_make_a_block_an_example(before):
    assert find_tags(f"{before}<tableEdit>x</tableEdit>`", ["tableEdit"]) == [("tableEdit", "x")]


async def test_work_for_an_off_the_record_chat_is_unrecorded_in_any_thread():
    with ThreadPoolExecutor(1) as worker:
        with unrecorded():
            assert await in_thread(lambda _report: is_unrecorded(), executor=worker)
            assert await in_daemon(is_unrecorded)
        assert not await in_thread(lambda _report: is_unrecorded(), executor=worker)
