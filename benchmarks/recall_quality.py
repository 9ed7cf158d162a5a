"""How much evidence recall finds, beside rank-bm25, and how well its cut-off keeps silent.

Usage: python benchmarks/recall_quality.py FOLDER...
"""

import random
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

from recall_data import SCOPE, Baseline, ListTranscript, conversations

from nagori.domain.chat import Message
from nagori.recall.index import Query, RecallIndex

LIMIT = 10


def _needless(kind: str, chinese: bool) -> list[str]:
    """Messages that need no memory, in the language of a conversation."""
    text = Path(__file__).with_name("recall_needless.txt").read_text(encoding="utf-8")
    lines = [line.split(": ", 1)[1] for line in text.splitlines() if line.startswith(kind)]
    return [each for line in lines for each in line.split(" | ") if each.isascii() != chinese]


def _share(positions: Iterable[int], question: dict[str, Any]) -> float:
    evidence = set(question["evidence"])
    return len(evidence.intersection(positions)) / len(evidence)


def _measures(
    index: RecallIndex, messages: list[Message], questions: list[dict[str, Any]], others: list[str]
) -> Iterator[tuple[str, float]]:
    baseline, chance = Baseline(messages), random.Random(1)
    for question in questions:
        *earlier, text = question["question"].splitlines()
        asked_at = datetime.fromisoformat(question["asked_at"])
        hits = index.search(Query(text, SCOPE, asked_at, tuple(earlier)), LIMIT)
        found = _share((hit.position for hit in hits), question)
        yield "recall@10, rank-bm25", _share(baseline.search(question["question"], LIMIT), question)
        yield "recall@10", found
        yield f"recall@10: {question['category']}", found
        yield "after the cut-off", _share((hit.position for hit in hits if hit.strong), question)
        if others and not earlier:
            start = chance.randrange(len(others))
            aside = tuple(others[start : start + 3])
            hits = index.search(Query(text, SCOPE, asked_at, aside), LIMIT)
            yield "after a change of subject", _share((hit.position for hit in hits), question)
    for kind in ("small talk", "unrelated", "held out"):
        for text in _needless(kind, chinese=not questions[0]["question"].isascii()):
            hits = index.search(Query(text, SCOPE, messages[-1].at), LIMIT)
            yield f"silent on {kind}", not any(hit.strong for hit in hits)


def measure(folder: Path) -> dict[str, list[float]]:
    figures, found = defaultdict(list), conversations(folder)
    for messages, questions in found:
        others = [each.text for chat, _questions in found if chat is not messages for each in chat]
        with TemporaryDirectory() as cache:
            index = RecallIndex(Path(cache))
            index.follow("chat", "", SCOPE, ListTranscript.of(messages))
            for name, value in _measures(index, messages, questions, others):
                figures[name].append(value)
    return figures


if __name__ == "__main__":
    for argument in sys.argv[1:] or sys.exit(__doc__):
        print(argument)
        for name, values in sorted(measure(Path(argument)).items()):
            print(f"  {name:28}{100 * fmean(values):6.1f}%  of {len(values)}")
