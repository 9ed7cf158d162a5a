"""Conversations, a transcript and the rank-bm25 baseline, for the recall benchmarks."""

import json
import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from rank_bm25 import BM25Okapi

from nagori.domain.chat import Message, Scope
from nagori.recall.lexicon import chinese_splitter
from nagori.recall.words import key_of

SCOPE = Scope("benchmark")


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
