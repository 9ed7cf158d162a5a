"""`<memorySearch>`: a model reads and searches the files of one memory, as they stand."""

import json
import math
import re
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from nagori.domain.memory import Item
from nagori.domain.tags import find_tags
from nagori.memory import places
from nagori.memory.calls import Call, read_calls
from nagori.memory.excerpt import excerpt
from nagori.memory.files import paths
from nagori.memory.files.archive_calls import BAD_PATH, NO_FILE
from nagori.memory.files.entries import HEADER, ID
from nagori.memory.files.projection import document_of, paths_of
from nagori.memory.musing.journal import LONGEST_ENTRY
from nagori.memory.state import Memory
from nagori.memory.table_edit import QUOTED_CALL, Refused

TAG = "memorySearch"
MOST_SEARCHES = 20
MOST_HITS = 30
MOST_WORDS = 32
SNIPPET = 200
LONGEST_READ = 8000
LONGEST_PATTERN = 300
MOST_REPEATS = 10_000
"""`regex` unrolls counted repeats as it compiles, which its time-out does not cover."""
REGEX_SECONDS = 2.0
"""For all the patterns of one reply."""

_K1, _B = 1.2, 0.75
_CALLS = {
    **dict.fromkeys(("readFile", "readProjectFile"), "read"),
    **dict.fromkeys(("listDir", "listProjectDir"), "list"),
    **dict.fromkeys(("searchKeyword", "searchProjectFile"), "words"),
    "searchRegex": "pattern",
    "getStats": "stats",
}


class _Line(NamedTuple):
    item: Item
    where: str
    text: str
    folded: str


def searches_in(text: str) -> list[str]:
    return [body for _tag, body in find_tags(text, [TAG])]


def answer_searches(bodies: Iterable[str], memory: Memory, most_characters: int) -> str:
    """Each call with its answer, in at most `most_characters`. It blocks."""
    searcher, calls = _Searcher(memory), read_calls("\n".join(bodies), _CALLS)[:MOST_SEARCHES]
    answers = [
        f"> {' '.join(it.text.split())[:QUOTED_CALL]}\n{searcher.answer(it)}" for it in calls
    ]
    # Short answers leave their share to the long ones.
    room = most_characters
    for done, at in enumerate(sorted(range(len(answers)), key=lambda at: len(answers[at]))):
        answers[at] = _cut(answers[at], room // (len(answers) - done) - 2)
        room -= len(answers[at]) + 2
    return ("\n\n".join(answers) or f"No call was found. There are: {', '.join(_CALLS)}.")[
        :most_characters
    ]


def _cut(text: str, size: int) -> str:
    return text if len(text) <= size else text[: max(0, size - 1)] + "…"


class _Searcher:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._regex_seconds = REGEX_SECONDS

    def answer(self, call: Call) -> str:
        first, second, *_rest = [*map(_argument, call.arguments), "", ""]
        try:
            match _CALLS.get(call.name):
                case "read":
                    return self._read(first)
                case "list":
                    return self._list(first)
                case "words":
                    return _spelled(*_by_words(first, self._lines_in(second)))
                case "pattern":
                    return self._by_pattern(first, self._lines_in(second))
                case "stats":
                    return self._stats()
            raise Refused(call.fault)
        except Refused as error:
            return f"Error: {error}"

    @cached_property
    def _paths(self) -> list[str]:
        return paths_of(self._memory)

    def _read(self, written: str) -> str:
        if not (path := paths.file_path(written)):
            raise Refused(BAD_PATH)
        if path == paths.CONFIG:
            notes = document_of(places.NOTES, self._memory)
            return _cut(_compact({"pending_tasks": notes.get("entries", [notes])}), LONGEST_READ)
        # A model often looks for a day in warm after its month has gone cold.
        found = next((it for it in (path, places.gone_cold(path)) if it in self._paths), None)
        if not found:
            raise Refused(NO_FILE)
        moved = f"(It is now {found}.)\n" if found != path else ""
        return moved + _cut(_compact(document_of(found, self._memory)), LONGEST_READ)

    def _list(self, written: str) -> str:
        if (folder := paths.folder_path(written)) is None:
            raise Refused(BAD_PATH)
        sizes: Counter[str] = Counter()
        for path in (it for it in self._paths if it.startswith(folder)):
            name, slash, _rest = path.removeprefix(folder).partition("/")
            sizes[name + slash] += len(self._memory.at(path))
        if not sizes and folder != "cold/":
            raise Refused(NO_FILE)
        listed = (f"{name} ({size} entries)" if size else name for name, size in sizes.items())
        return "\n".join(listed) or "It is empty."

    def _stats(self) -> str:
        memory, lines = self._memory, []
        for layer in ("hot", "warm", "cold"):
            held = [it for it in self._paths if places.layer_of(it) == layer and memory.at(it)]
            lines.append(
                f"{layer}: {len(held)} files, {sum(len(memory.at(it)) for it in held)} entries"
            )
        lines += [
            f"#{it.table.number} {it.table.name}: {len(it.rows)} rows" for it in memory.sheets
        ]
        if days := list(memory.days):
            lines.append(f"{len(days)} days are summed up, from {days[0]} to {days[-1]}.")
        return "\n".join(lines)

    @cached_property
    def _lines(self) -> list[_Line]:
        from nagori.recall.words import fold

        tables = {places.of_table(it.key): f"#{it.number}" for it in self._memory.tables}
        lines = []
        for place, items in self._memory.by_place.items():
            file = f"{paths.TABLES} {tables[place]}" if place in tables else place
            for number, item in enumerate(items):
                text = " · ".join(dict.fromkeys([item.words, *_listed_words(item)]))
                lines.append(_Line(item, f"{file} [{number}]", text, fold(f"{text} {item.day}")))
        return lines

    def _lines_in(self, written: str) -> list[_Line]:
        if (folder := paths.folder_path(written)) is None:
            raise Refused(BAD_PATH)
        as_file = paths.TABLES if folder == "tables/" else folder.removesuffix("/")
        starts = (folder, f"{as_file} ")
        return [line for line in self._lines if line.where.startswith(starts)]

    def _by_pattern(self, written: str, lines: Sequence[_Line]) -> str:
        from nagori.recall.words import fold

        pattern, found = _compiled(written), []
        end = time.monotonic() + self._regex_seconds
        try:
            for line in lines:
                left = max(end - time.monotonic(), 1e-6)
                matches = pattern.finditer(line.text, timeout=left, concurrent=True)
                found.append(Counter(fold(match[0]) for match in matches if match[0]))
        except TimeoutError:
            raise Refused("The pattern takes too long. Use a simpler one.") from None
        finally:
            self._regex_seconds = end - time.monotonic()
        hits = [(line, counts) for line, counts in zip(lines, found, strict=True) if counts]
        return _spelled(hits, len(lines))


Hits = list[tuple[_Line, Counter[str]]]


def _by_words(query: str, lines: Sequence[_Line]) -> tuple[Hits, int]:
    """Spaces mean "and" and bars "or". If nothing has all the words, any of them will do."""
    from nagori.recall.words import fold, runs_of, terms_of

    groups = [words for part in fold(query).split("|") if (words := part.split()[:MOST_WORDS])]
    if not groups:
        raise Refused("It gives nothing to look for.")
    groups = [list(map(_root, words)) for words in groups[:MOST_WORDS]]
    needles = {word for words in groups for word in words}
    found = [it for it in lines if any(all(w in it.folded for w in words) for words in groups)]
    if not found:
        terms = terms_of(runs_of(fold(query)))[:MOST_WORDS]
        needles = {term for term in terms if len(term) > (2 if term.isascii() else 1)}
        found = [line for line in lines if any(needle in line.folded for needle in needles)]
    counted = (Counter({needle: it.folded.count(needle) for needle in needles}) for it in found)
    return [(line, +counts) for line, counts in zip(found, counted, strict=True)], len(lines)


def _root(word: str) -> str:
    """So that "sailing" finds "sailed"."""
    from nagori.recall.words import word_term

    stem = word_term(word) if word.isascii() and word.isalpha() else ""
    return stem if len(stem) > 3 and word.startswith(stem) else word


def _spelled(hits: Hits, searched: int) -> str:
    """The best hits by BM25, and of equals the newest."""
    if not hits:
        return "Nothing matches."
    spread = Counter(term for _line, counts in hits for term in counts)
    rarity = {term: math.log(1 + (searched - n + 0.5) / (n + 0.5)) for term, n in spread.items()}
    usual = sum(len(line.folded) for line, _counts in hits) / len(hits)

    def score(line: _Line, counts: Counter[str]) -> float:
        damping = _K1 * (1 - _B + _B * len(line.folded) / usual)
        return sum(rarity[term] * n * (_K1 + 1) / (n + damping) for term, n in counts.items())

    best = sorted(hits, key=lambda hit: (score(*hit), hit[0].item.day), reverse=True)
    shown = (_spelled_hit(*hit) for hit in best[:MOST_HITS])
    return "\n".join([f"{len(hits)} found, the best first:", *shown])


def _spelled_hit(line: _Line, counts: Counter[str]) -> str:
    size = LONGEST_ENTRY if places.is_journal(line.item.place) else SNIPPET
    return f"{line.where} ({line.item.day}): {excerpt(line.text, _as_written(line, counts), size)}"


def _as_written(line: _Line, terms: Iterable[str]) -> list[str]:
    found = (re.search(re.escape(term), line.text, re.I) for term in list(terms)[:MOST_WORDS])
    return [match[0] for match in found if match]


def _compiled(written: str) -> Any:
    import regex

    source = literal[1] if (literal := re.fullmatch(r"/(.+)/[gimsu]*", written)) else written
    counts = (max(1, int(it)) for it in re.findall(r"\{(\d+)", source[:LONGEST_PATTERN]))
    if not source or len(source) > LONGEST_PATTERN or math.prod(counts) > MOST_REPEATS:
        raise Refused("The pattern is empty, or too big.")
    try:
        return regex.compile(source, regex.IGNORECASE, cache_pattern=False)
    except (regex.error, ValueError, KeyError, RecursionError) as error:
        raise Refused(f"The pattern is not valid: {error}.") from None


def _argument(value: Any) -> str:
    return "|".join(map(str, value)) if isinstance(value, list) else str(value)


def _listed_words(item: Item) -> list[str]:
    """What its other fields say, such as a day's key events."""
    values = (it for name, it in item.extra.items() if name != HEADER and not name.endswith("_at"))
    flat = (each for it in values for each in (it if isinstance(it, list) else [it]))
    return [each for each in flat if isinstance(each, str)]


def _compact(value: Any) -> str:
    return json.dumps(_unmarked(value), ensure_ascii=False, separators=(",", ":"))


def _unmarked(value: Any) -> Any:
    """Ids would cost a model tokens and tell it nothing."""
    if isinstance(value, dict):
        return {k: _unmarked(v) for k, v in value.items() if k not in (ID, "_key", "_table")}
    return list(map(_unmarked, value)) if isinstance(value, list) else value
