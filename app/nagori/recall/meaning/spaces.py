"""Which model a text belongs to. Vectors of different models cannot be compared."""

from collections.abc import Sequence

from nagori.recall.words import is_unspaced

ENGLISH, MULTILINGUAL = "english", "multilingual"

NOT_ENGLISH = "<not english>"
"""A term that no text has. The index files the entries of the multilingual space under it."""

FOREIGN_SHARE = 0.25
"""Of the words. Less is a name or a quotation in English text; more is too much to leave unread."""

_FUNCTION_WORDS = frozenset(
    """el los las una que por para con pero muy del estoy tengo  les une des je vous nous est
    pas avec dans mais  der das und ich ist nicht ein eine auf habe  che sono della non  uma meu
    het een niet ik  yang tidak saya aku  nie jest  bir""".split()  # noqa: SIM905
)
"""They give away a language that is written in plain Latin letters."""


def space_of(runs: Sequence[str]) -> str:
    """The space for a folded text's `runs_of`."""
    if all(map(str.isascii, runs)) and _FUNCTION_WORDS.isdisjoint(runs):
        return ENGLISH
    foreign = english = 0.0
    for run in runs:
        if is_unspaced(run):
            foreign += len(run) / 2
        elif run in _FUNCTION_WORDS or not run.isascii():
            foreign += 1
        elif not run.isdigit():
            english += 1
    return MULTILINGUAL if foreign >= FOREIGN_SHARE * (foreign + english) else ENGLISH
