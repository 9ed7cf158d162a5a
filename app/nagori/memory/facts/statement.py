"""A fact's text, read as if the user had said it, so that it compares with their messages."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from msgspec import Struct

from nagori.memory.facts.clauses import ME, SOMEONE, Clause, Word, clauses_of
from nagori.memory.facts.terms import script_of

_USER = ("the user", "user", "{{user}}", "该用户", "用户", "用戶", "使用者", "ユーザー")
_PRONOUNS = {"": ("I", "my", "you", "your"), "zh": ("我", "我", "你", "你")}
_PRONOUNS["ja"] = ("私", "私", "あなた", "あなた")


class Cast(Struct, frozen=True):
    """What the two of them are called."""

    user: tuple[str, ...]
    character: tuple[str, ...]
    aliases: tuple[str, ...] = ()
    """Names that the user has given for themselves."""


@dataclass(frozen=True, eq=False)
class Statement:
    text: str
    """In the first person."""
    clauses: Sequence[Clause]

    @cached_property
    def words(self) -> Sequence[Word]:
        return [word for clause in self.clauses for word in clause.words]

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(word.term for word in self.words)

    @cached_property
    def about(self) -> frozenset[str]:
        return self.clauses[0].about if self.clauses else ME

    @cached_property
    def is_denial(self) -> bool:
        return any(clause.is_denial for clause in self.clauses[:1])

    @cached_property
    def is_meant(self) -> bool:
        return any(clause.is_meant for clause in self.clauses)


def _named(names: Sequence[str]) -> str:
    listed = "|".join(map(re.escape, sorted(filter(None, names), key=len, reverse=True)))
    return rf"(?<![A-Za-z])(?:{listed or '(?!)'})(?:さん)?(?![A-Za-z])(['’]s\b)?"


def without_label(text: str, cast: Cast) -> str:
    """Small models copy the speaker's name and its colon along with the words."""
    return re.sub(rf"^{_named((*cast.user, *_USER))}\s*[:：]\s*", "", text, flags=re.IGNORECASE)


@lru_cache(maxsize=1 << 14)
def statement_of(text: str, cast: Cast) -> Statement:
    me, my, you, your = _PRONOUNS[script_of(text)]
    text = without_label(text, cast)
    # A persona called Will or May must not take the place of the verb or the month.
    for names, plain, owning in (
        (f"(?i:^{_named((*cast.user, *cast.aliases))})", me, my),
        (f"(?i:{_named(_USER)})", me, my),
        (_named(cast.user), me, my),
        (_named(cast.character), you, your),
    ):
        text = _with_pronouns(text, names, plain, owning)
    clauses = clauses_of(text)
    # With nobody else named, "she" in a fact is the user.
    return Statement(text, [_mine(it) if it.about == SOMEONE else it for it in clauses])


def _with_pronouns(text: str, names: str, plain: str, owning: str) -> str:
    return re.sub(names, lambda found: owning if found[1] else plain, text)


def _mine(clause: Clause) -> Clause:
    return Clause(clause.text, clause.sentence, clause.mood, ME, clause.leans)
