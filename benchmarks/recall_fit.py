"""Fits the weights of recall's signals, and reports them cross-validated by conversation.

Usage: python benchmarks/recall_fit.py FOLDER [--write]

Each conversation is scored with weights that were fitted on all the others and their variants.
`--write` stores the weights that were fitted on all of them.
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

import numpy as np
from recall_data import conversations, encoders, indexed, query_of
from recall_variants import variants

from nagori.recall import search
from nagori.recall.names import names_in
from nagori.store.shipped import shipped

LIMIT = 10
SHRINKAGE = 0.003
HOP = "second_hop"
"""A signal that is tried here, and not used in the product."""
ABLATIONS = {
    "the messages around": ("exchange", "passage", "answer", "reply", "sequel", "cause", "first"),
    "the sitting": ("sitting",),
    "the speaker": ("speaker",),
    "dates": ("near_date", "on_date", "tells_of_date"),
    "the kind of answer": ("when", "who", "how_many"),
    "the kind of message": ("of_self", "names", "substance", "question"),
}
"""The signals that each leaves out, by how their names begin."""


@dataclass
class Case:
    variant: str
    conversation: int
    category: str
    signals: np.ndarray
    """A row for each candidate."""
    shares: np.ndarray
    """The share of the question's evidence that each candidate is."""


def gather(folder: Path, models: dict[str, Any]) -> tuple[list[str], list[Case]]:
    names, cases = [], []
    for variant, found in variants(conversations(folder)).items():
        for number, (messages, questions) in enumerate(found):
            named = _names_by_message(messages)
            with indexed(messages, models) as index:
                for question in questions:
                    values, positions = _signals(index, question, models)
                    if values:
                        hop = _second_hop(index, question, models, named)
                        values = values | {HOP: hop[positions]}
                    names, evidence = list(values) or names, set(question["evidence"])
                    shares = np.isin(positions, list(evidence)) / len(evidence)
                    signals = np.array(list(values.values()), np.float32).T
                    cases.append(Case(variant, number, question["category"], signals, shares))
    return names, cases


def _names_by_message(messages: list[Any]) -> list[set[str]]:
    speakers = {message.speaker.lower() for message in messages}
    found = ({name.lower() for name in names_in(message.text)} for message in messages)
    return [{it for it in names if not any(s.startswith(it) for s in speakers)} for names in found]


def _second_hop(index: Any, question: Any, models: Any, named: list[set[str]]) -> np.ndarray:
    """For each message, how closely names tie it to the three best hits."""
    ties = np.zeros(len(named))
    for hit in index.search(query_of(question), 3, models):
        for name in (it for it in named[hit.position] if it not in question["question"].lower()):
            holders = [at for at, names in enumerate(named) if name in names and at != hit.position]
            ties[holders] += 1 / np.log2(2 + len(holders))
    return ties.clip(0, 1.5)


def _signals(index: Any, question: dict[str, Any], models: dict[str, Any]) -> tuple[dict, Any]:
    """Overheard from a real search. In a fresh index of one chat, entries are positions."""
    with (
        patch.object(search, "score", wraps=search.score) as scored,
        patch.object(search, "by_kind", wraps=search.by_kind) as kinds,
    ):
        index.search(query_of(question), LIMIT, models)
    return (
        (scored.call_args.args[0], kinds.call_args.args[1].entries) if scored.called else ({}, [])
    )


def fit(cases: list[Case], columns: list[int]) -> np.ndarray:
    """Newton's method on a softmax over each question's candidates."""
    cases = [case for case in cases if case.shares.any()]
    signals = np.concatenate([case.signals[:, columns] for case in cases])
    shares = np.concatenate([case.shares for case in cases]).astype(np.float32)
    sizes = np.array([len(case.shares) for case in cases])
    starts = np.cumsum(sizes) - sizes
    found = np.add.reduceat(shares, starts)
    weights, shrinkage = np.zeros(len(columns), np.float32), SHRINKAGE * found.sum()
    for _step in range(30):
        scores = signals @ weights
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
        odds /= np.repeat(np.add.reduceat(odds, starts), sizes)
        means, expected = (
            np.add.reduceat(signals * odds[:, None], starts),
            odds * found.repeat(sizes),
        )
        slope = signals.T @ (expected - shares) + shrinkage * weights
        curve = (signals.T * expected) @ signals - (means.T * found) @ means
        step = np.linalg.solve(curve + shrinkage * np.eye(len(columns)), slope)
        weights -= step * min(1, 1.5 / np.abs(step).max())
        if np.abs(step).max() < 0.01:
            break
    return weights


def cross_validated(cases: list[Case], columns: list[int]) -> dict[str, float]:
    """Recall@10 in per cent, by variant, and as written by category."""
    found: dict[str, list[float]] = {}
    for held_out in sorted({case.conversation for case in cases}):
        weights = fit([case for case in cases if case.conversation != held_out], columns)
        for case in (case for case in cases if case.conversation == held_out):
            best = np.argsort(-case.signals[:, columns] @ weights) if len(case.shares) else []
            for name in [case.variant, *[case.category] * (case.variant == "as written")]:
                found.setdefault(name, []).append(case.shares[best[:LIMIT]].sum())
    return {name: 100 * fmean(shares) for name, shares in found.items()}


def report(title: str, names: list[str], cases: list[Case]) -> dict[str, float]:
    print(title)
    trials = {"all signals": (HOP,), "with a second hop": ()}
    trials |= {f"without {name}": (HOP, *starts) for name, starts in ABLATIONS.items()}
    for trial, starts in trials.items():
        columns = [at for at, name in enumerate(names) if not name.startswith(starts)]
        figures = sorted(cross_validated(cases, columns).items())
        print(f"  {trial:30}" + ", ".join(f"{name} {figure:.1f}" for name, figure in figures))
    weights = fit(cases, list(range(len(names) - 1)))
    return {name: round(float(it), 2) for name, it in zip(names[:-1], weights, strict=True)}


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else sys.exit(__doc__)
    ways = {"words": {}, "meaning": encoders()}
    fitted = {way: report(way, *gather(folder, models)) for way, models in ways.items()}
    if "--write" in sys.argv:
        shipped("resources", "recall", "weights.json").write_text(
            json.dumps(fitted, indent=2) + "\n"
        )
    else:
        print(json.dumps(fitted, indent=2))
