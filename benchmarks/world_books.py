"""What a 1,000-entry world book adds to a turn, beside a scan that has no index.

Usage: python benchmarks/world_books.py [BOOK.json ...]
"""

import json
import random
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from nagori.domain.lore import Book, Entry, WorldSettings
from nagori.formats.books import book_of
from nagori.prompt.world.index import Index
from nagori.prompt.world.scan import WorldScene, scan

sys.path.append(str(Path(__file__).resolve().parents[1]))
from tests.prompt.world.naive import naive_scan

ENTRIES = 1000
TURNS = 30
CONTEXTS = (32_000, 200_000)
SYLLABLES = [first + second for first in "bdfghklmnprstvz" for second in "aeiou"]
HAN = [chr(code) for code in range(0x4E00, 0x5A00)]


def _ms(work: Callable[[], object]) -> float:
    """Processor time, which other programs on the machine disturb less than the clock."""
    began = time.thread_time()
    work()
    return 1e3 * (time.thread_time() - began)


def _invented(name: str, parts: list[str], gap: str, regex_share: float = 0) -> Book:
    """Four keys and 80 words to an entry. Each names two others, so recursion fills the budget."""
    chance = random.Random(1)
    keys = [["".join(chance.choices(parts, k=4)) for _key in range(4)] for _uid in range(ENTRIES)]
    common = ["".join(chance.choices(parts, k=2)) for _word in range(2000)]
    entries = []
    for uid, own in enumerate(keys):
        words = chance.choices(common, k=78) + [others[0] for others in chance.sample(keys, 2)]
        last = f"/\\b{own[3]}s?\\b/i" if chance.random() < regex_share else own[3]
        fields = {"constant": uid < 5, "order": chance.randrange(200), "content": gap.join(words)}
        entries.append(Entry(uid=uid, key=(*own[:3], last), **fields))
    return Book(name, tuple(entries))


def _turn(book: Book, tokens: int, number: int) -> WorldScene:
    """Two messages that quote entries, and name three of them."""
    chance = random.Random(number)
    keys = [key for entry in book.entries for key in entry.key[:1]] or [""]
    texts = [entry.content[:400] for entry in chance.choices(book.entries, k=2)]
    chat = [("Noor", f"{texts[0]} {', '.join(chance.choices(keys, k=3))}"), ("Mira", texts[1])]
    return WorldScene(lambda count: chat[:count], len(chat), str, tokens, seed=str(number))


def _measure(book: Book) -> None:
    print(
        f"{book.name}: {len(book.entries)} entries, indexed in {_ms(partial(Index, book)):.0f} ms"
    )
    for tokens in CONTEXTS:
        turns = [
            ([("global", book)], WorldSettings(), _turn(book, tokens, n)) for n in range(TURNS)
        ]
        fired = [[each.entry.uid for each in scan(*turn).fired] for turn in turns]
        if fired != [[each.entry.uid for each in naive_scan(*turn).fired] for turn in turns]:
            sys.exit("The two scans disagree.")
        fast = [_ms(partial(scan, *turn)) for turn in turns]
        naive = median(_ms(partial(naive_scan, *turn)) for turn in turns)
        print(
            f"  context {tokens:7}  {median(map(len, fired)):4.0f} fire  {median(fast):6.1f} ms"
            f"  worst {max(fast):6.1f}  naive {naive:6.1f} ms  {naive / median(fast):5.1f}x"
        )


def main() -> None:
    Index(Book("", ()))  # Keeps the first import out of the figures.
    _measure(_invented("Latin letters", SYLLABLES, " "))
    _measure(_invented("Chinese", HAN, ""))
    _measure(_invented("A regex key in one entry of ten", SYLLABLES, " ", 0.1))
    for path in map(Path, sys.argv[1:]):
        _measure(book_of(path.name, json.loads(path.read_bytes())))


if __name__ == "__main__":
    main()
