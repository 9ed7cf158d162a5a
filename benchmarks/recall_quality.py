"""How much evidence recall finds, beside rank-bm25, and how well its cut-off keeps silent.

Usage: python benchmarks/recall_quality.py FOLDER...
"""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

from recall_data import SCOPE, Baseline, conversations, encoders, indexed, query_of
from recall_variants import Conversation, variants

from nagori.recall.index import Query

LIMIT = 10

Figures = Iterator[tuple[str, float]]


def _needless(kind: str, chinese: bool) -> list[str]:
    """Messages that need no memory, in the language of a conversation."""
    text = Path(__file__).with_name("recall_needless.txt").read_text(encoding="utf-8")
    lines = [line.split(": ", 1)[1] for line in text.splitlines() if line.startswith(kind)]
    return [each for line in lines for each in line.split(" | ") if each.isascii() != chinese]


def _share(positions: Iterable[int], question: dict[str, Any]) -> float:
    evidence = set(question["evidence"])
    return len(evidence.intersection(positions)) / len(evidence)


def _of_baseline(messages: list[Any], questions: list[dict[str, Any]]) -> Figures:
    baseline = Baseline(messages)
    for question in questions:
        yield "recall@10", _share(baseline.search(question["question"], LIMIT), question)


def _of_recall(conversation: Conversation, models: dict[str, Any]) -> Figures:
    messages, questions = conversation
    with indexed(messages, models) as index:
        for question in questions:
            hits = index.search(query_of(question), LIMIT, models)
            yield "recall@10", _share((hit.position for hit in hits), question)
            yield "after the cut-off", _share((it.position for it in hits if it.strong), question)
        for kind in ("small talk", "unrelated", "held out"):
            for text in _needless(kind, chinese=not questions[0]["question"].isascii()):
                hits = index.search(Query(text, SCOPE, messages[-1].at), LIMIT, models)
                yield f"pulled in by {kind}", any(hit.strong for hit in hits)


def report(title: str, measures: Iterable[Figures]) -> None:
    figures = defaultdict(list)
    for name, value in (figure for each in measures for figure in each):
        figures[name].append(value)
    print(
        f"  {title:26}", ", ".join(f"{name} {100 * fmean(it):.1f}" for name, it in figures.items())
    )


if __name__ == "__main__":
    models = encoders()
    for argument in sys.argv[1:] or sys.exit(__doc__):
        print(argument)
        found = conversations(Path(argument))
        for variant, talks in (variants(found) if len(found) > 1 else {"": found}).items():
            report(f"{variant} rank-bm25", (_of_baseline(*each) for each in talks))
            report(f"{variant} words", (_of_recall(each, {}) for each in talks))
            report(f"{variant} vectors", (_of_recall(each, models) for each in talks))
