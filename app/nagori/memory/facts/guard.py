"""Checking a proposed fact against the words of the messages, since models invent facts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise
from typing import Literal

from nagori.domain.memory import Origin
from nagori.memory.facts import cues
from nagori.memory.facts.clauses import ME, SOMEONE, YOU, Clause, Word
from nagori.memory.facts.statement import Statement
from nagori.memory.facts.terms import is_akin, is_number, says_something, script_of, wordings
from nagori.recall.masking import MASK, mask_secrets
from nagori.recall.periods import periods_in
from nagori.recall.words import fold, is_chinese_or_japanese

Flaw = Literal["secret", "empty", "language", "unsupported"]

_ME_TOO = re.compile(r"(?<!^)(?:(?<!told )\b(?:me|us|i)\b|[给給和跟送陪带帶]我|くれ)")
_ENGLISH = re.compile(r"\b(?:is|has|the|was|likes|a|in|to)\b")


@dataclass(frozen=True)
class Passage:
    """One message, as the guard reads it."""

    origin: Origin
    day: date
    text: str
    clauses: Sequence[Clause]
    question: "Passage | None" = None
    """What the character had just asked."""
    previous: "Passage | None" = None
    """The user's message before it, if its "she" or "it" points there."""


@dataclass(frozen=True)
class Support:
    passage: Passage
    sources: tuple[Origin, ...]
    clauses: Sequence[Clause]
    """Those of the passage that state the fact."""


def flaw_of(fact: Statement, passages: Sequence[Passage]) -> Flaw | None:
    if MASK in mask_secrets(fact.text):
        return "secret"
    stated = all(clause.mood == "stated" for clause in fact.clauses)
    if not (stated and fact.terms and says_something(fold(fact.text))):
        return "empty"
    if not any(_is_in_language(fact, passage) for passage in passages):
        return "language"
    return None if supports_of(fact, passages) else "unsupported"


def supports_of(fact: Statement, passages: Sequence[Passage]) -> list[Support]:
    """One for each message that states the fact."""
    found = (_support(fact, it) for it in passages if _is_in_language(fact, it))
    return list(filter(None, found))


def _is_in_language(fact: Statement, passage: Passage) -> bool:
    script, said = script_of(fact.text), script_of(passage.text)
    if script == said or (script, said) == ("zh", "ja"):
        return True
    # A bare name or number is in the language of the question that it answers.
    if passage.question and len(passage.text) < 30 and script == script_of(passage.question.text):
        return True
    if script:
        return not said and any(map(is_chinese_or_japanese, passage.text))
    return bool(_ENGLISH.search(passage.text))


def _support(fact: Statement, passage: Passage) -> Support | None:
    own = [clause for clause in passage.clauses if clause.mood == "stated"]
    if used := _stating(fact, own, passage.day):
        return Support(passage, (passage.origin,), used)
    if (previous := passage.previous) and any(clause.leans for clause in own):
        context = [clause for clause in previous.clauses if clause.mood == "stated"]
        if used := _stating(fact, own, passage.day, context):
            return Support(passage, (previous.origin, passage.origin), used)
    if (question := passage.question) and own and not cues.NO.match(own[0].text):
        asked = [clause for clause in question.clauses if clause.mood == "asked"]
        about = frozenset().union(*(clause.terms for clause in asked)) & wordings().kin
        context = [replace(clause, about=about) for clause in asked]
        answers = [replace(it, about=about) if about and _is_open(it) else it for it in own]
        if context and (used := _stating(fact, answers, passage.day, context)):
            return Support(passage, (question.origin, passage.origin), used)
    return None


def _is_open(answer: Clause) -> bool:
    """Whether it is about whoever the question was about."""
    return answer.about == SOMEONE or (answer.about == ME and not cues.SELF.match(answer.text))


def _stating(
    fact: Statement, own: Sequence[Clause], day: date, context: Sequence[Clause] = ()
) -> list[Clause]:
    """Those of `own` that the fact rests on; none unless each of its words is borne out."""
    is_planned = fact.is_meant or any(it.period.last > day for it in periods_in(fact.text, day))
    agrees = bool(own and cues.YES.match(own[0].text))
    used: list[Clause] = []
    for part in fact.clauses:
        usable = [it for it in (*own, *context) if _is_about_the_same(part, it, fact)]
        for word in part.words:
            bearing = [it for it in usable if _bears_out(it, word, part, is_planned)]
            if not agrees and _is_particular(word.term, fact):
                bearing = [it for it in bearing if it.mood == "stated"]
            if not bearing:
                return []
            used.append(max(bearing, key=lambda it: (it in own, len(it.terms & fact.terms))))
        if part.is_denial and not any(clause.is_denial for clause in used):
            return []
    if not _hangs_together(fact, used) or _miscounts(fact, used):
        return []
    stated = [clause for clause in own if clause in used]
    return stated or (list(own[:1]) if agrees and used and used[0].mood == "asked" else [])


def _is_particular(term: str, fact: Statement) -> bool:
    """A name or a number has to come from the user, not from what the character asked."""
    return is_number(term) or bool(re.search(rf"(?<!^)\b{re.escape(term.title())}", fact.text))


def _is_about_the_same(part: Clause, said: Clause, fact: Statement) -> bool:
    if part.about == said.about:
        return True
    if YOU in (part.about, said.about):
        return bool(re.search(r"\byour?\b|你|あなた", part.text) and part.about != YOU)
    if said.about == SOMEONE:
        return part.about != ME and not part.about & wordings().kin
    if said.about == ME:
        return bool(part.about & said.terms)
    if part.about == ME:
        is_named = said.about & part.terms or (part.leans and said.about & fact.terms)
        # Chinese gives a name no capital, so a fact that starts with one reads as the user's.
        is_called = not cues.SELF.match(part.text) and said.name and said.name <= part.terms
        return bool(is_named or is_called or _ME_TOO.search(said.text))
    return bool(part.about & (said.about | said.terms))


def _bears_out(said: Clause, word: Word, part: Clause, is_planned: bool) -> bool:
    matches = [it for it in said.words if is_akin(it.term, word.term)]
    if not matches and is_chinese_or_japanese(word.term) and word.term in said.text:
        # A listed word may have swallowed the character.
        matches = [Word(word.term, None if said.is_denial else True, said.is_meant)]
    # Who a denial or a wish is about exists all the same.
    if matches and (word.term in said.about & part.about):
        return True
    # To like cats is not to have one.
    is_only_felt = said.terms & wordings().feelings - part.terms and not cues.MINE.search(said.text)
    if is_only_felt and word.term in wordings().kin - said.about:
        return False
    return any(_agrees(it, word, said) and (is_planned or not it.is_meant) for it in matches)


def _agrees(heard: Word, word: Word, said: Clause) -> bool:
    if word.is_so is None:
        return True
    return word.is_so == heard.is_so or (heard.is_so is None and (word.is_so or said.is_denial))


def _hangs_together(fact: Statement, used: Sequence[Clause]) -> bool:
    """ "I live in Oslo and I work in Bergen" has every word of "lives in Bergen"."""
    for clause in used if len(set(used)) > 1 else ():
        lent = clause.terms & fact.terms
        is_loose = lent and all(it in wordings().verbs or is_number(it) for it in lent)
        has_its_own = clause.terms - fact.terms - clause.about and says_something(clause.text)
        if is_loose and has_its_own and clause.mood == "stated" and not _points(clause):
            return False
    return True


def _miscounts(fact: Statement, used: Sequence[Clause]) -> bool:
    """ "I'm 34 and I have two cats" has every word of "has 34 cats"."""
    said = {pair for clause in used for pair in _counts(clause)}
    wrong = {pair for clause in fact.clauses for pair in _counts(clause)} - said
    return bool({thing for _count, thing in wrong} & {thing for _count, thing in said})


def _counts(clause: Clause) -> list[tuple[str, str]]:
    return [pair for pair in pairwise(word.term for word in clause.words) if is_number(pair[0])]


def _points(clause: Clause) -> bool:
    return bool(cues.POINTING.search(clause.text))


def is_faithful(joined: Statement, parts: Sequence[Statement]) -> bool:
    """Whether one line says what several facts say, no more and no less."""
    stated = [clause for clause in joined.clauses if clause.mood == "stated"]
    is_whole = all(_stating(part, stated, date.today()) for part in parts)
    terms = frozenset().union(*(part.terms for part in parts))
    is_alike = script_of(joined.text) == script_of(parts[0].text)
    return is_whole and is_alike and joined.terms <= terms
