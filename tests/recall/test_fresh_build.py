"""Whatever happened to an index, it answers like one built from the same chats just now."""

import random
import shutil
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from nagori.domain.chat import Scope
from nagori.recall import corpus, index

SCOPES = [Scope("mira"), Scope("mira"), Scope("mira", universe="isekai")]
WORDS = ["cat", "sesame", "harbour", "violin", "lantern", "Oskar", "猫", "吸尘器", "the", "?"]
QUERIES = [
    "cat",
    "Did Oskar play the violin?",
    "猫怕吸尘器",
    "Noor's lantern on 2 March",
    "harbour",
]


class Cancelled(Exception):
    pass


def cancel(progress):
    raise Cancelled


class History:
    """Random changes to a few chats, each passed on to the index."""

    def __init__(self, memory, seed):
        self.memory, self.chance = memory, random.Random(seed)
        self.chats, self.past, self.steps = {}, [], 0

    def message(self):
        chance = self.chance
        return self.memory.message(
            " ".join(chance.choices(WORDS, k=chance.randrange(5))),
            role=chance.choice(["user", "assistant"]),
            speaker=chance.choice(["Noor"] * 8 + ["Oskar"]),
            at=datetime(2025, 3, 1, tzinfo=UTC) + timedelta(hours=chance.choice([0, 0, 1, 30])),
            hidden=chance.random() < 0.1,
        )

    def changed(self, messages):
        at = self.chance.randrange(len(messages) + 1)
        before, chosen, after = messages[:at], messages[at : at + 1], messages[at + 1 :]
        edited = [replace(each, text=self.message().text, revision=self.steps) for each in chosen]
        earlier = self.chance.choice(self.past or [[]])
        return self.chance.choice(
            [
                [*messages, self.message()],
                [*messages, *(self.message() for _more in range(9))],
                [*messages[:-1], self.message()],
                before + after,
                before + edited + after,
                [*before, self.message(), *chosen, *after],
                earlier,
                earlier[:at],
            ]
        )

    def follow(self, chat, **options):
        messages, scope, _stamp = self.chats.get(chat, ([], SCOPES[0], ""))
        if self.chance.random() < 0.1:
            scope = self.chance.choice(SCOPES)
        messages, stamp = self.changed(messages), str(self.steps)
        self.memory.follow(chat, *messages, scope=scope, stamp=stamp, **options)
        self.chats[chat] = messages, scope, stamp
        self.past.append(messages)

    def catch_up(self, memory):
        """What the app does at start: follow the chats whose stamps differ."""
        stamps = memory.index.stamps()
        for chat in stamps.keys() - self.chats.keys():
            memory.index.drop(chat)
        for chat, (messages, scope, stamp) in sorted(self.chats.items(), reverse=True):
            if stamps.get(chat) != stamp:
                memory.follow(chat, *messages, scope=scope, stamp=stamp)

    def step(self):
        self.steps += 1
        chat = self.chance.choice("abc")
        match self.chance.choice(["follow"] * 9 + ["cancel", "drop", "save", "save", "kill", "rm"]):
            case "follow":
                self.follow(chat)
            case "cancel":
                with suppress(Cancelled):
                    self.follow(chat, report=cancel)
            case "drop":
                self.chats.pop(chat, None)
                self.memory.index.drop(chat)
            case "save":
                self.memory.index.save()
            case "kill":
                self.memory.reopen()
                self.catch_up(self.memory)
            case "rm":
                shutil.rmtree(self.memory.folder, ignore_errors=True)


def answers(memory):
    hits = [memory.search(text, limit=50, scope=scope) for text in QUERIES for scope in SCOPES[1:]]
    hits.append(memory.search("cat violin", visible=("b", 3), earlier=("harbour",)))
    return hits, [memory.index.days(scope) for scope in SCOPES], memory.index.stamps()


@pytest.mark.parametrize("seed", range(12))
def test_any_history_answers_like_a_fresh_build(seed, memory, new_memory, tmp_path, monkeypatch):
    # Small limits, so that a few dozen messages make many batches and segments.
    monkeypatch.setattr(index, "BATCH_MESSAGES", 4)
    monkeypatch.setattr(corpus, "LARGEST_TAIL", 20)
    monkeypatch.setattr(corpus, "LARGEST_SEGMENT", 100)
    history, hits = History(memory, seed), 0
    for _step in range(45):
        history.step()
        fresh = new_memory(tmp_path / "never saved")
        history.catch_up(fresh)
        expected = answers(fresh)
        assert answers(memory) == expected
        hits += sum(map(len, expected[0]))
    assert hits > 50
