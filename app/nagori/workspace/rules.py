"""The owner's rules on which commands run unasked, and which never do.

A command is allowed only if all of it fits a small grammar that leaves a shell nothing to expand.
"""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Literal

from nagori.domain.errors import NagoriError
from nagori.workspace.denials import is_denied, program_name
from nagori.workspace.folder import Folder, is_sensitive

Verdict = Literal["allow", "deny", "ask"]

LONGEST_ALLOWED = 2000
IS_CMD = os.name == "nt"

_SH_TOKEN = re.compile(
    r"""(?P<joint>&&|\|\||[;|\n]) | [ \t]+
    | (?P<word>(?:[\w./:=,@+~-] | "[^"$`\\%^!\n]*" | '[^'$`\\%^!\n]*')+)""",
    re.VERBOSE,
)
# To cmd.exe `'` and `;` are ordinary, and each program expands even a quoted `*` for itself.
_CMD_TOKEN = re.compile(
    r"""(?P<joint>&&|\|\||\|) | [ \t]+
    | (?P<word>(?:[\w./:=,@+~-] | \\(?!") | "[^"$`%^!*?&|<>\n]*(?<!\\)"(?!"))+)""",
    re.VERBOSE,
)
_QUOTED = re.compile(r""""([^"]*)"|'([^']*)'""")
_OUTSIDE = re.compile(r"^[/~]|(^|/)\.\.[. ]*(/|$)")
_DRIVE = re.compile(r"(^|^-\w+?|[=,@\s])[A-Za-z]:(?!:)")
_RUNS_OR_WRITES = re.compile(
    r"-(exec|execdir|ok|okdir|delete|fprint\w*|fls|toolexec)"
    r"|--(exec|output|pre|upload-pack|receive-pack|ext-diff|open-files-in-pager|to-command)"
)
_MOVES = ("cd", "chdir", "pushd", "popd")

_NEVER_OFFERED = re.compile(
    r"(ba|da|z|k|c|fi)?sh|cmd|powershell|pwsh|wsl|env|sudo|doas|su|runas|xargs|command|builtin"
    r"|exec|eval|source|\.|call|start|time|timeout|nice|nohup|setsid|watch|busybox|export|set|alias"
    r"|trap|find|g?awk|sed|rm|rmdir|rd|del|erase|mv|move|cp|copy|dd|chmod|chown|kill|pkill|killall"
    r"|taskkill|curl|wget|ssh|scp|rsync|nc|cd|chdir|pushd|popd|gh|docker"
)
_INTERPRETER = re.compile(r"python[\d.]*|py|node|ruby|perl|php|lua|java")
_DISPATCHER = re.compile(
    r"git|npm|npx|pnpm|yarn|bun|deno|cargo|go|uvx?|pip3?|poetry|dotnet|make|ruff|mvn"
)
_CHECKER = re.compile(r"pytest|mypy|tsc|eslint|jest|vitest|ls|dir|pwd|cat|head|tail|wc|echo")
_PASSES_ON = ("run", "exec", "x", "dlx", "tool")
_READING_GIT = ("blame", "diff", "log", "ls-files", "rev-parse", "shortlog", "show", "status")
"""The others can destroy something with one more word, as `git branch -D` does."""


def judge(
    command: str, allow: Sequence[str], deny: Sequence[str], *, folder: Folder | None = None
) -> Verdict:
    """With `folder`, arguments are also followed through links, which reads the disk."""
    if is_denied(command, deny):
        return "deny"
    commands = _simple_commands(command)
    rules = [words for rule in allow if (words := _rule_words(rule))]
    is_covered = all(any(_covers(rule, words) for rule in rules) for words in commands)
    return "allow" if commands and is_covered and _stay_inside(commands, folder) else "ask"


def deciding(command: str, rules: Sequence[str], verdict: Verdict) -> str:
    """Those of the rules that led to a verdict, as one line."""
    if verdict == "deny":
        return ", ".join(rule for rule in rules if is_denied(command, [rule]))
    commands, spelled = _simple_commands(command), {it: _rule_words(it) for it in rules}
    used = (it for it in rules if spelled[it] and any(_covers(spelled[it], c) for c in commands))
    return ", ".join(used)


def rule_for(command: str) -> str | None:
    """A narrow rule that allows this command and its like, if there is a safe one."""
    commands = _simple_commands(command)
    stem = _stem(commands[0]) if len(commands) == 1 else []
    if not stem or not all(re.fullmatch(r"[\w./\\:=,@+-]+", word) for word in stem):
        return None
    rule = " ".join(stem)
    return rule if judge(command, [rule], []) == "allow" else None


def _stem(words: Sequence[str]) -> list[str]:
    """The words that say what is run, without those that only say on what."""
    if not words or _NEVER_OFFERED.fullmatch(program := program_name(words[0])):
        return []
    first, second, *rest = [*words, ""] if len(words) == 1 else words
    if _INTERPRETER.fullmatch(program) and second == "-m":
        return [first, second, *inner] if (inner := _stem(rest)) else []
    if _INTERPRETER.fullmatch(program) or _DISPATCHER.fullmatch(program):
        if (
            not second
            or second.startswith("-")
            or (program == "git" and second not in _READING_GIT)
        ):
            return []
        if program in ("npx", "uvx"):
            return [first, *inner] if (inner := _stem(words[1:])) else []
        if second in _PASSES_ON and program not in ("cargo", "dotnet", "make"):
            return [first, second, *inner] if (inner := _stem(rest)) else []
        return [first, second]
    if first.startswith("-"):
        return []
    return [first] if _CHECKER.fullmatch(program) else list(words)


def _simple_commands(command: str) -> list[list[str]]:
    """Each as the words that its program gets. None at all if anything is beyond the grammar."""
    text, at = command.strip(" \t\n"), 0
    if len(text) > LONGEST_ALLOWED or not re.sub("[\t\n\u3000]", "", text).isprintable():
        return []
    commands: list[list[str]] = [[]]
    while token := (_CMD_TOKEN if IS_CMD else _SH_TOKEN).match(text, at):
        at = token.end()
        if token["joint"]:
            commands.append([])
        elif token["word"]:
            commands[-1].append(_unquoted(token["word"]))
    is_plain = all(words and re.fullmatch(r"[^=,@~*?]+", words[0]) for words in commands)
    return commands if at == len(text) and is_plain else []


def _unquoted(word: str) -> str:
    return word.replace('"', "") if IS_CMD else _QUOTED.sub(lambda it: it[0][1:-1], word)


def _rule_words(rule: str) -> list[str]:
    return [_unquoted(word) for word in re.findall(r"""(?:"[^"]*"|'[^']*'|\S)+""", rule)]


def _covers(rule: Sequence[str], words: Sequence[str]) -> bool:
    rule = rule[:-1] if rule[-1] == "*" else rule
    if len(words) < len(rule):
        return False
    if IS_CMD:
        rule, words = ([it.casefold() for it in each[:1]] + [*each[1:]] for each in (rule, words))
    for wanted, word in zip(rule, words, strict=False):
        if not fnmatchcase(word, re.sub(r"[?\[]", r"[\g<0>]", wanted)):
            return False
    unnamed = [word for word in words if word not in rule]
    if words[0] in unnamed and _OUTSIDE.search(words[0].replace("\\", "/")):
        return False
    return not any(_RUNS_OR_WRITES.fullmatch(word.partition("=")[0]) for word in unnamed)


def _stay_inside(commands: Sequence[Sequence[str]], folder: Folder | None) -> bool:
    place = ""
    # A `cd` may fail, or hold for a part of the line only, so every place on the way counts.
    places = {place}
    for program, *arguments in commands:
        names = {name for word in arguments for name in _names_in(word)}
        if any(map(_DRIVE.search, arguments)) or any(map(_OUTSIDE.search, names)):
            return False
        if not all(_is_ordinary(lead + name, folder) for lead in places for name in names):
            return False
        if program.casefold() in _MOVES:
            if place or len(arguments) != 1 or not re.match(r"[\w.]", arguments[0]):
                return False
            places.add(place := arguments[0].replace("\\", "/") + "/")
    return True


def _names_in(word: str) -> Iterator[str]:
    """Whatever a program might take for a path in `--file=a`, `-fa`, `HEAD:a` or `@a`."""
    word = word.replace("\\", "/")
    yield word
    for piece in re.split(r"""[=,:@\s;|&<>()'"]""", word):
        options = re.match(r"-[A-Za-z0-9]{1,8}", piece)
        yield from (piece[at:] for at in range(options.end() + 1 if options else 1))


def _is_ordinary(name: str, folder: Folder | None) -> bool:
    if is_sensitive(name.rstrip("/")):
        return False
    if folder is None or not os.path.lexists(folder.root / name.partition("/")[0]):
        return True
    try:
        return not is_sensitive(folder.name_of(folder.locate(name)))
    except (NagoriError, OSError):
        return False
