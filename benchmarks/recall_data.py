"""Conversations, a transcript and the rank-bm25 baseline, for the recall benchmarks."""

import json
import random
import re
from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from rank_bm25 import BM25Okapi

from nagori.domain.chat import Message, Scope
from nagori.providers.builtin import catalogue
from nagori.recall.index import Query, RecallIndex
from nagori.recall.lexicon import chinese_splitter
from nagori.recall.meaning.embedding import embed_all
from nagori.recall.meaning.encoder import Encoder
from nagori.recall.words import key_of

SCOPE = Scope("benchmark")
START = datetime(2019, 1, 1, tzinfo=UTC)


def digest_of(message: Message) -> int:
    return key_of(f"{message.id}/{message.revision}")


@dataclass
class ListTranscript:
    messages: list[Message]
    digests: "array[int]"

    @classmethod
    def of(cls, messages: list[Message]) -> "ListTranscript":
        return cls(messages, array("q", map(digest_of, messages)))

    def __len__(self) -> int:
        return len(self.messages)

    def read(self, positions: Iterable[int]) -> Iterator[Message]:
        return (self.messages[position] for position in positions)


def _message(number: int, line: dict[str, Any]) -> Message:
    return Message(
        id=str(number),
        role="user" if line["is_user"] else "assistant",
        speaker=line["name"],
        at=datetime.fromisoformat(line["send_date"]).astimezone(),
        text=line["mes"],
    )


def conversations(folder: Path) -> list[tuple[list[Message], list[dict[str, Any]]]]:
    """The messages of each `chat.jsonl` under a folder, and the `questions.json` beside it."""
    found = []
    for chat in sorted(folder.rglob("chat.jsonl")):
        lines = map(json.loads, chat.read_bytes().splitlines()[1:])
        questions = json.loads(chat.with_name("questions.json").read_bytes())
        found.append(([_message(*each) for each in enumerate(lines)], questions))
    if not found:
        raise SystemExit(f"There is no chat.jsonl under {folder}.")
    return found


def years_of_talk(real: list[Message], count: int) -> Iterator[Message]:
    """Real sentences, three at a time, with a long tail of rare words; seven years at most."""
    daily = max(40, count // 2500)
    chance = random.Random(1)
    sentences = [part for message in real for part in re.split(r"(?<=[.!?]) ", message.text)]
    return (
        Message(
            id=str(number),
            role="assistant" if number % 2 else "user",
            speaker=real[number % 2].speaker,
            at=START + timedelta(days=number // daily, minutes=number % daily),
            text=" ".join(chance.sample(sentences, 3)) + f" w{number % 30011}",
        )
        for number in range(count)
    )


class _Remembering:
    """An encoder that reads each text once, however many variants have it."""

    def __init__(self, encoder: Encoder) -> None:
        self.name = encoder.name
        self._one = cache(lambda text, as_query: encoder.encode([text], as_query=as_query)[0])

    def encode(self, texts: list[str], *, as_query: bool) -> Any:
        return np.array([self._one(text, as_query) for text in texts])


def encoders() -> dict[str, Any]:
    """The models that users get. `nagori recall --vectors` downloads them."""
    return {
        space: _Remembering(Encoder(catalogue.model_file(entry).parent, *entry.prefixes))
        for space, entry in catalogue.encoders().items()
    }


@contextmanager
def indexed(messages: list[Message], models: dict[str, Any]) -> Iterator[RecallIndex]:
    with TemporaryDirectory() as folder:
        index, transcript = RecallIndex(Path(folder)), ListTranscript.of(messages)
        index.follow("chat", "", SCOPE, transcript)
        embed_all(index, {"chat": transcript}, models)
        yield index
        index.close()


def query_of(question: dict[str, Any]) -> Query:
    *earlier, text = question["question"].splitlines()
    return Query(text, SCOPE, datetime.fromisoformat(question["asked_at"]), tuple(earlier))


def _plain_words(text: str) -> list[str]:
    words = re.findall(r"\w+", text.lower())
    if re.search("[\u4e00-\u9fff]", text):
        return [word for run in words for word in chinese_splitter()(run)]
    return words


class Baseline:
    """rank-bm25 with its default settings, over lower-case words."""

    def __init__(self, messages: list[Message]) -> None:
        self._index = BM25Okapi([_plain_words(message.text) for message in messages])

    def search(self, text: str, limit: int) -> list[int]:
        scores = self._index.get_scores(_plain_words(text))
        return list((-scores).argsort(kind="stable")[:limit])
