"""Which of the strong hits go into a prompt."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from nagori.domain.chat import Recalled

SAME_SHARE = 0.8

DENIAL = re.compile(r"\b(?:not|no|never)\b|n['’]t\b|[不没沒]|ない|ません", re.IGNORECASE)


def distinct(lines: Iterable[Recalled]) -> Iterator[Recalled]:
    """Without those that mostly repeat a better one. Another number makes another memory."""
    from nagori.recall.words import fold, runs_of, terms_of

    taken: list[tuple[Recalled, set[str]]] = []
    dropped: list[str] = []
    for line in lines:
        terms = set(terms_of(runs_of(fold(line.text))))
        if any(_repeats(line, terms, *each) for each in taken):
            dropped.append(f"{line.speaker}: {line.text}")
        # The reply to a copy would bring that copy back as its lead.
        elif line.matched or not (line.lead and any(_ends(line.lead) in it for it in dropped)):
            taken.append((line, terms))
            yield line


def _repeats(line: Recalled, terms: set[str], better: Recalled, known: set[str]) -> bool:
    if any(term.isdigit() for term in terms - known) or _is_denial(line) != _is_denial(better):
        return False
    # A fact says nothing that the message it came from does not.
    is_source = line.item and line.message == better.message and not better.item
    # One word may be all that a later message corrects.
    is_update = line.at > better.at and bool(terms - known) and not is_source
    whole = terms if is_source or not terms - known else terms | known
    return not is_update and len(terms & known) >= SAME_SHARE * max(len(whole), 1)


def _is_denial(line: Recalled) -> bool:
    return bool(DENIAL.search(line.text))


def without_repeated_leads(lines: Sequence[Recalled]) -> list[Recalled]:
    """A message that is quoted itself need not also lead another."""
    quoted = [f"{line.speaker}: {line.text}" for line in lines]
    return [
        replace(line, lead="")
        if line.lead and any(_ends(line.lead) in it for it in quoted)
        else line
        for line in lines
    ]


def _ends(lead: str) -> str:
    return lead.rpartition("…")[2]
