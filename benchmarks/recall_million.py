"""`nagori recall` over a very long chat, beside rank-bm25: each in a process of its own.

Usage: python benchmarks/recall_million.py FOLDER [MESSAGES]
It runs on Linux only, where a process reports its peak memory in kilobytes.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from recall_data import Baseline, conversations, years_of_talk


def _run(*command: object, home: Path) -> tuple[bytes, float, float]:
    """Its output, its seconds and its peak megabytes."""
    began, environment = time.perf_counter(), os.environ | {"NAGORI_HOME": str(home)}
    arguments = [sys.executable, *map(str, command)]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, env=environment) as process:
        output = process.stdout.read()
        _pid, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed.")
    return output, time.perf_counter() - began, usage.ru_maxrss / 1000


def _baseline(log: Path, queries: Path) -> None:
    with log.open() as lines:
        messages = [SimpleNamespace(text=json.loads(line).get("mes", "")) for line in lines]
    baseline = Baseline(messages)
    for query in json.loads(queries.read_text())[::100]:
        began = time.perf_counter()
        baseline.search(query["question"], 10)
        print(json.dumps({"ms": 1000 * (time.perf_counter() - began)}))


def _show(name: str, output: bytes, megabytes: float) -> float:
    times = [json.loads(line)["ms"] for line in output.splitlines()]
    middle, tail = median(times), quantiles(times, n=20, method="inclusive")[-1]
    print(f"{name:10} median {middle:.1f} ms, p95 {tail:.1f} ms, {megabytes:.0f} MB", flush=True)
    return middle


def main(folder: Path, count: int, scratch: Path) -> None:
    found, home = conversations(folder), scratch / "home"
    log, queries = scratch / "chat.jsonl", scratch / "queries.json"
    with log.open("w") as file:
        print(json.dumps({"user_name": "User", "character_name": "Long"}), file=file)
        for it in years_of_talk([each for messages, _asked in found for each in messages], count):
            line = {"name": it.speaker, "is_user": it.role == "user", "mes": it.text}
            print(json.dumps(line | {"send_date": it.at.isoformat()}), file=file)
    asked = [{"question": it["question"]} for _messages, questions in found for it in questions]
    queries.write_text(json.dumps(asked))
    _output, seconds, megabytes = _run("-m", "nagori", "import", log, home=home)
    print(f"Import and index {count:,} messages: {seconds:.0f} s, {megabytes:.0f} MB", flush=True)
    recall = ("-m", "nagori", "recall", "--character", "Long", "--no-vectors", "--json")
    print(f"Start, answer once and end: {_run(*recall, 'garden', home=home)[1]:.1f} s")
    ours = _show("Nagori", *_run(*recall, "--queries", queries, home=home)[::2])
    theirs = _show("rank-bm25", *_run(__file__, "--baseline", log, queries, home=home)[::2])
    print(f"{theirs / ours:.0f}x")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--baseline", log, queries]:
            _baseline(Path(log), Path(queries))
        case [folder, *count]:
            with TemporaryDirectory() as scratch:
                main(Path(folder), int(count[0]) if count else 1_000_000, Path(scratch))
        case _:
            sys.exit(__doc__)
