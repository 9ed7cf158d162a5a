"""The index's speed in one long chat, beside rank-bm25 on the same messages.

Usage: python benchmarks/recall_speed.py FOLDER [MESSAGES]
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from recall_data import SCOPE, Baseline, ListTranscript, conversations, years_of_talk

from nagori.domain.chat import Message
from nagori.recall.index import Query, RecallIndex

ROUNDS = 40


def _ms(work: Callable[[], object]) -> float:
    """Processor time, which other programs on the machine disturb less than the clock."""
    began = time.thread_time()
    work()
    return 1e3 * (time.thread_time() - began)


def _show(label: str, times: list[float], yardstick: float | None = None) -> None:
    tail = f"p95 {quantiles(times, n=20)[-1]:7.2f}" if len(times) >= 20 else ""
    ratio = f"{yardstick / median(times):8.1f}x" if yardstick else ""
    print(f"{label:32}{median(times):9.2f} ms  {tail:12}{ratio}")


def _time_changes(index: RecallIndex, chat: ListTranscript, spare: list[Message]) -> None:
    def change(start: int, stop: int, added: int) -> float:
        chat.messages[start:stop] = new = [spare.pop() for _each in range(added)]
        chat.digests[start:stop] = ListTranscript.of(new).digests
        return _ms(partial(index.follow, "chat", str(time.time_ns()), SCOPE, chat))

    rounds, middle = range(ROUNDS), len(chat) // 2
    _show("follow: append", [change(len(chat), len(chat), 1) for _round in rounds])
    _show("follow: swipe", [change(len(chat) - 1, len(chat), 1) for _round in rounds])
    _show("follow: edit in the middle", [change(middle, middle + 1, 1) for _round in rounds])
    _show("follow: delete in the middle", [change(middle, middle + 1, 0) for _round in rounds])
    _show(
        "append, then save",
        [change(len(chat), len(chat), 1) + _ms(index.save) for _round in rounds],
    )


def main(folder: Path, count: int) -> None:
    found = conversations(folder)
    real = [message for messages, _questions in found for message in messages]
    questions = [each["question"] for _messages, questions in found for each in questions]
    messages = list(years_of_talk(real, count + 4 * ROUNDS))
    chat, now = ListTranscript.of(messages[:count]), messages[-1].at
    turns = [message.text for message in real[:204]]

    built: list[Baseline] = []
    build = _ms(lambda: built.append(Baseline(chat.messages)))
    question = median(_ms(partial(built[0].search, text, 10)) for text in questions[::80])
    turn = median(_ms(partial(built[0].search, text, 10)) for text in turns[3::50])
    built.clear()
    for label, figure in (("build", build), ("question", question), ("turn", turn)):
        _show(f"rank-bm25: {label}", [figure])

    with TemporaryDirectory() as cache:
        index = RecallIndex(Path(cache))
        follow = partial(index.follow, "chat", "", SCOPE, chat)
        _show("build and save", [_ms(follow) + _ms(index.save)], build)
        print(f"{sum(each.stat().st_size for each in Path(cache).iterdir()) / 1e6:.1f} MB on disk")
        first = Query(questions[0], SCOPE, now)
        _show("open and answer", [_ms(lambda: RecallIndex(Path(cache)).search(first, 10))], build)

        def search(text: str, *earlier: str) -> float:
            return _ms(partial(index.search, Query(text, SCOPE, now, earlier), 10))

        _show("question", [search(text) for text in questions], question)
        _show("turn", [search(text) for text in turns], turn)
        _show("turn and three before", [search(*turns[at : at + 4]) for at in range(0, 200, 2)])
        _show("a pasted megabyte", [search((" ".join(turns) * 100)[:1_000_000])])
        _time_changes(index, chat, messages[count:])
        index.close()


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 100_000)
