"""How fast vectors are made, and their search beside float32 brute force.

Usage: python benchmarks/recall_vectors.py FOLDER [COUNT...]

The model must have been downloaded, as by `nagori recall --vectors`. Embedding a million messages
takes hours, so each searched vector is the mean of three real sentences' vectors.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import re
import sys
import time
from pathlib import Path
from statistics import fmean, median, quantiles
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np
import psutil
from recall_data import conversations

from nagori.providers.builtin.catalogue import encoders, model_file
from nagori.recall.meaning.bank import Bank
from nagori.recall.meaning.encoder import WIDTH, Encoder, Vectors
from nagori.recall.meaning.likeness import Likeness
from nagori.recall.meaning.spaces import space_of
from nagori.recall.words import fold, runs_of

MESSAGES, SENTENCES, QUESTIONS = 300, 4000, 100


def _timed(work, *arguments, **options):
    """Its result, and the milliseconds of processor time that it took."""
    began = time.thread_time()
    return work(*arguments, **options), 1e3 * (time.thread_time() - began)


def _resident() -> int:
    return psutil.Process().memory_info().rss >> 20


def _recombined(sentences: Vectors, count: int) -> Vectors:
    chance, vectors = np.random.default_rng(1), np.zeros((count, WIDTH), np.float32)
    for part in np.array_split(vectors, 1 + count // 4096):
        part[:] = sentences[chance.integers(len(sentences), size=(len(part), 3))].sum(1)
        part /= np.linalg.norm(part, axis=1, keepdims=True)
    return vectors


def _brute_force(vectors: Vectors, query: Vectors):
    return np.argpartition(vectors @ query, -10)[-10:]


def _search(bank: Bank, query: Vectors, allowed):
    known = SimpleNamespace(encode=lambda texts, as_query: [query])
    return Likeness("", "", known, bank).nearest(10, allowed)


def _compare(vectors: Vectors, queries: Vectors, path: Path) -> None:
    numbers, allowed = np.arange(len(vectors)), np.ones(len(vectors), bool)
    bank = Bank(path, numbers)
    for part in np.array_split(numbers, 1 + len(numbers) // 4096):
        bank.add(part, part, vectors[part])
    bank.close()
    exact, slow = zip(*(_timed(_brute_force, vectors, query) for query in queries), strict=True)
    # The first bank is still referred to, so that its memory is not reused by the second.
    before = _resident()
    opened, opening = _timed(Bank, path, numbers)
    found, quick = zip(*(_timed(_search, opened, it, allowed) for it in queries), strict=True)
    kept = fmean(np.isin(*pair).mean() for pair in zip(exact, found, strict=True))
    print(
        f"{len(vectors):,} vectors: p50 {median(quick):.1f} ms, "
        f"p95 {quantiles(quick, n=20)[-1]:.1f} ms; "
        f"brute force {median(slow):.0f} ms ({median(slow) / median(quick):.0f}x); "
        f"top 10 kept {kept:.1%}; open {opening:.0f} ms; "
        f"{_resident() - before} MB resident against {vectors.nbytes >> 20}"
    )
    opened.close()


def main(folder: Path, counts: list[int]) -> None:
    talks = conversations(folder)
    texts = [message.text for messages, _questions in talks for message in messages]
    asked = [it["question"] for _messages, questions in talks for it in questions]
    asked = asked[:: max(1, len(asked) // QUESTIONS)]
    entry, before = encoders()[space_of(runs_of(fold(texts[0])))], _resident()
    encoder = Encoder(model_file(entry).parent, *entry.prefixes)
    some, ms = _timed(encoder.encode, texts[:MESSAGES], as_query=False)
    queries, asking = _timed(encoder.encode, asked, as_query=True)
    print(
        f"{entry.name}: {1e3 * len(some) / ms:.0f} messages a second, "
        f"{asking / len(asked):.1f} ms a query, {_resident() - before} MB resident"
    )
    parts = dict.fromkeys(part for text in texts for part in re.split(r"(?<=[.!?]) ", text))
    sentences = encoder.encode(list(parts)[:SENTENCES], as_query=False)
    for count in counts:
        with TemporaryDirectory() as cache:
            _compare(_recombined(sentences, count), queries, Path(cache, "vectors"))


if __name__ == "__main__":
    main(Path(sys.argv[1]), [*map(int, sys.argv[2:])] or [100_000, 1_000_000])
