"""An hourly backup of a long life against zipping it: `python -m benchmarks.backups`."""

import os
import random
import tempfile
import time
from pathlib import Path

from nagori.domain.progress import unreported
from nagori.store.backups import keeping
from nagori.store.backups.archive import write_archive
from nagori.store.backups.depot import Depot
from nagori.store.files import json_line
from nagori.store.home import Home

MESSAGES, SMALL_FILES = 100_000, 2_000

dice = random.Random(1)
WORDS = ["".join(dice.choices("aeiouknrstmh", k=dice.randint(2, 8))) for _word in range(5000)]


def lines(count: int) -> bytes:
    return b"".join(json_line({"text": " ".join(dice.choices(WORDS, k=60))}) for _ in range(count))


def timed(work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main(scratch: Path) -> None:
    home = Home(scratch / "home")
    log, depot = home.chats("mira") / "long.jsonl", Depot.of(home)
    files = {home.memory("mira") / f"{it}.json": 3 for it in range(SMALL_FILES)} | {log: MESSAGES}
    for path, count in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(lines(count))
        os.utime(path, (1e9, 1e9))

    def back_up() -> None:
        keeping.back_up(home, depot, "auto", unreported)

    seconds = timed(lambda: write_archive(home, scratch / "all.zip", unreported))
    size, stored = (scratch / "all.zip").stat().st_size, 0
    print(f"A zip: {seconds:.1f} s, {size / 1e6:.1f} MB")
    for name, more in (("The first backup", 0), ("Nothing changed", 0), ("50 more messages", 50)):
        with log.open("ab") as file:
            file.write(lines(more))
        took, grown = timed(back_up), depot.size() - stored
        stored += grown
        print(f"{name}: {took / seconds:.2f} of its time, {grown / size:.3f} of its size")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
