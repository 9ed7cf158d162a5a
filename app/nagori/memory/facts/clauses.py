"""What a text states, clause by clause: about whom, and whether it is so, not so or only meant.

It knows the cue words of English, Chinese and Japanese. In any other language it sees only words.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from nagori.memory.facts import cues
from nagori.memory.facts.terms import term_of, terms_in, terms_of, wordings
from nagori.recall.lexicon import everyday_stems
from nagori.recall.masking import MASK
from nagori.recall.words import fold, has_kana

Span = tuple[int, int]
Mood = Literal["stated", "asked", "unreal"]

ME: frozenset[str] = frozenset()
YOU = frozenset({"<you>"})
SOMEONE = frozenset({"<someone>"})


class Word(NamedTuple):
    term: str
    is_so: bool | None
    """`None` for a word of a denial that the denial does not reach, such as its subject."""
    is_meant: bool
    """It is wanted or planned, and is not the case yet."""


@dataclass(frozen=True)
class Clause:
    text: str
    """Folded."""
    sentence: str
    mood: Mood
    about: frozenset[str]
    """The terms for the person or thing that it is about, or `ME`, `YOU` or `SOMEONE`."""
    leans: bool
    """It needs the clause before it to be understood."""

    @cached_property
    def _denials(self) -> list[Span]:
        return list(_denials(self.text))

    @cached_property
    def words(self) -> Sequence[Word]:
        intents = list(_intents(self.text))
        plain = cues.DENIAL.sub(lambda found: " " * len(found[0]), self.text)
        words = []
        for at, term in terms_in(plain):
            denials = sum(start <= at < end for start, end in self._denials)
            is_so = None if self._denials and not denials else denials % 2 == 0
            words.append(Word(term, is_so, any(start <= at < end for start, end in intents)))
        for found in cues.DISLIKE.finditer(self.text):
            liking = "like" if found[0].isascii() else "好き" if has_kana(self.text) else "喜欢"
            words.append(Word(term_of(liking), not self.is_denial, False))
        return words

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(word.term for word in self.words)

    @property
    def name(self) -> frozenset[str]:
        """The terms of a name that it gives to somebody."""
        return _captured(cues.NAMING.search(self.text))

    @property
    def is_denial(self) -> bool:
        return len(cues.DENIAL.findall(self.text)) % 2 == 1

    @property
    def is_meant(self) -> bool:
        return any(_intents(self.text))


def _denials(text: str) -> Iterator[Span]:
    for found in cues.DENIAL.finditer(text):
        if found["after"]:
            topic = cues.TOPIC.search(text, 0, found.start())
            yield topic.end() if topic else 0, found.end()
        else:
            yield found.start(), len(text)
    for found in cues.LEFT_BEHIND.finditer(text):
        yield found.span(found.lastindex or 0)


def _intents(text: str) -> Iterator[Span]:
    for found in cues.INTENT.finditer(text):
        yield (0, found.end()) if found["after"] else (found.start(), len(text))


def clauses_of(text: str, before: Sequence[Clause] = ()) -> list[Clause]:
    """`before` are the speaker's previous clauses, which "she" and "it" may point to."""
    clauses = list(before)
    prose = cues.BORROWED.sub("\n", unicodedata.normalize("NFKC", text).replace("’", "'"))
    is_quoting = False
    for sentence in filter(None, map(str.strip, cues.SENTENCE_END.split(prose))):
        if cues.TAKEN_BACK.match(sentence) and len(clauses) > len(before):
            said = clauses[-1].sentence
            clauses = [it for it in clauses if it.sentence != said]
        parts = _parts(sentence)
        for number, (part, mood) in enumerate(zip(parts, _moods(sentence, parts), strict=True)):
            about, leans = _subject(part, clauses, is_first=not number)
            mood = "unreal" if is_quoting or MASK in part else mood
            clauses.append(Clause(fold(part), fold(sentence), mood, about, leans))
        is_quoting = is_quoting or bool(cues.HANDED_OVER.match(sentence))
    return clauses[len(before) :]


def _parts(sentence: str) -> list[str]:
    parts: list[str] = []
    for part in map(str.strip, cues.CLAUSE_END.split(sentence)):
        if parts and " " in parts[-1] and cues.LISTED.fullmatch(part):
            parts[-1] += f", {part}"
        elif re.search(r"\w|•", part):
            parts.append(part)
    return parts


def _moods(sentence: str, parts: Sequence[str]) -> Iterator[Mood]:
    is_question = bool(cues.QUESTION_END.search(sentence)) and not cues.TELLING.match(sentence)
    is_unreal = bool(cues.UNREAL.search(sentence))
    mood: Mood = "stated"
    for number, part in enumerate(parts, 1):
        bare = cues.FILLER.sub("", part)
        is_unreal = is_unreal or bool(cues.DICTATION.search(bare))
        if cues.TELLING.match(bare):
            mood = "stated"
        elif cues.QUESTION.search(bare) or (is_question and number == len(parts)):
            mood = "asked"
        elif cues.REQUEST.search(bare):
            mood = "unreal"
        elif cues.SELF.match(bare):
            mood = "stated"
        yield "unreal" if is_unreal else mood


def _subject(part: str, earlier: Sequence[Clause], is_first: bool) -> tuple[frozenset[str], bool]:
    bare = cues.FILLER.sub("", cues.TELLING.sub("", cues.FILLER.sub("", part)))
    folded = fold(bare)
    leans = bool(cues.POINTING.search(folded))
    if cues.WE.search(folded):
        return ME, leans
    if other := _other(bare, folded):
        return other, leans
    if cues.YOU.match(folded):
        return YOU, leans
    if cues.THEY.match(folded):
        return _last_named(earlier), True
    if cues.SELF.match(folded) or not earlier:
        return ME, leans
    if is_first:
        # Japanese leaves out a subject from one sentence to the next.
        goes_on = cues.GOING_ON.match(folded)
        return (_last_named(earlier[-1:], earlier[-1].about), True) if goes_on else (ME, leans)
    if cues.GOING_ON.match(folded) and not folded.isascii():
        return _last_named(earlier[-1:], earlier[-1].about), True
    return earlier[-1].about, True


def _other(bare: str, folded: str) -> frozenset[str]:
    """The terms of a subject that is a relative, a pet or a name."""
    owned = _captured(cues.OWNED.match(folded))
    if kin := owned & wordings().kin:
        # Only Japanese marks where a subject ends. Elsewhere a verb may have been caught too.
        names = owned if has_kana(bare) else terms_of(" ".join(re.findall(r"[A-Z]\w+", bare)))
        return kin | owned & names
    return _captured(cues.NAMED.match(bare)) - everyday_stems() - wordings().verbs


def _captured(found: re.Match[str] | None) -> frozenset[str]:
    return terms_of(found[found.lastindex or 0]) if found else frozenset()


def _last_named(earlier: Sequence[Clause], otherwise: frozenset[str] = SOMEONE) -> frozenset[str]:
    for clause in reversed(earlier[-4:]):
        if clause.about not in (ME, YOU):
            return clause.about - SOMEONE | clause.name or SOMEONE
        if kin := clause.terms & wordings().kin:
            return kin | clause.name
    return otherwise
