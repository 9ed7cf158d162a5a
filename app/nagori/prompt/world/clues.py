"""Plain texts of which any match of a regex must hold one, so that most need never be run."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(
    r"""
      (?P<repeat>(?:[*+?]|\{\d+(?:,\d*)?\})\??)
    | (?P<look>\(\?<?[=!])
    | (?P<open>\((?:\?:|\?<\w+>|(?!\?)))
    | (?P<close>\))
    | (?P<or>\|)
    | (?P<other>[.^$\x00-\x1f\ud800-\udfff] | \[(?:\\.|[^\]\\])*\]
        | \\(?:[bBdDsSwWnrt]|x[\dA-Fa-f]{2}))
    | (?P<letter>\\[!-/:-@\[-`{-~] | [^\\(\[{}])
    | (?P<unknown>.)
    """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)

Clues = tuple[str, ...]


def clues_of(source: str, flags: str) -> Clues:
    """The clues of a valid pattern, in any letter case; none if it is too rich to be sure."""
    tokens = [(found.lastgroup or "", found[0]) for found in _TOKEN.finditer(source)]
    if "v" in flags or any(kind == "unknown" for kind, _text in tokens):
        return ()
    return _alternatives(iter(tokens))


def _alternatives(tokens: Iterator[tuple[str, str]]) -> Clues:
    """Read to the end of a group. A part is a letter, a group's clues, or `()` for the rest."""
    branches: list[list[str | Clues]] = [[]]
    for kind, text in tokens:
        parts = branches[-1]
        if kind == "close":
            break
        if kind == "or":
            branches.append([])
        elif kind in ("open", "look"):
            inner = _alternatives(tokens)
            parts.append(inner if kind == "open" else ())
        elif kind == "repeat":
            parts[-1:] = [parts[-1], ()] if parts and text.startswith("+") else [()]
        else:
            parts.append(text[-1] if kind == "letter" and _folds_plainly(text[-1]) else ())
    best = list(map(_strongest, branches))
    return tuple(clue for clues in best for clue in clues) if all(best) else ()


def _folds_plainly(letter: str) -> bool:
    # Beyond ASCII, JavaScript and Python need not agree on which letters are cases of each other.
    return letter.isascii() or letter.lower() == letter.upper()


def _strongest(parts: list[str | Clues]) -> Clues:
    choices: list[Clues] = []
    run = ""
    for part in (*parts, ()):
        if isinstance(part, str):
            run += part
        else:
            choices += filter(None, [(run,) if run else (), part])
            run = ""
    return max(choices, key=lambda clues: min(map(len, clues)), default=())
