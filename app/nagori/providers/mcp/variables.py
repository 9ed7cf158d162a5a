"""A server's `${variables}`: taking secrets out of its entry, and filling everything back in."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from nagori.domain.mcp import Blank, Entry, Launch

L = TypeVar("L", bound=Launch)

MASK = "••••"

_VARIABLE = re.compile(r"\$\{([^{}]+)\}")
_STORED = re.compile(r"\$\{(secret:[^{}]+)\}")
_ONLY_VARIABLES = re.compile(r"(?:Bearer )?(?:\$\{(?![^{}]*:-)[^{}]+\})*")
_SECRET_WORD = r"(?:key|token|secret|passw(?:or)?d|pass|pwd|auth(?:orization)?|credentials?|cookie)"
_SECRET_NAME = re.compile(rf"{_SECRET_WORD}(?![a-z])", re.IGNORECASE)
_SECRET_OPTION = re.compile(rf"--?[\w-]{{0,40}}{_SECRET_WORD}", re.IGNORECASE)
_SECRET_WITHIN = re.compile(
    rf"(?:{_SECRET_WORD}\"?[=:] ?\"?(?:Bearer |Basic )?|://[^/:@]*:(?=[^/@]*@))([^\s&@\"]+)",
    re.IGNORECASE,
)
# A part of a path with twelve letters and digits in a row, as no name has.
_PATH_KEY = re.compile(
    r"(?<=/)(?<!//)(?=[\w.=~%-]*?(?=[A-Za-z]{0,11}\d)[A-Za-z\d]{12})[\w.=~%-]{16,}(?=[/?#]|$)"
)
_URL_SECRETS = re.compile(rf"(?<=://)[^/?#]+(?=@)|(?<=\?).+|{_PATH_KEY.pattern}")
_PLACE = re.compile(r"[/~.]|[a-zA-Z]:[\\/]|\w+://")


def _mapped(launch: L, change: Callable[[str, str], str]) -> L:
    """With `change(place, text)` in place of each text."""
    return replace(
        launch,
        command=change("command", launch.command),
        args=tuple(change(f"args.{at}", text) for at, text in enumerate(launch.args)),
        cwd=change("cwd", launch.cwd),
        env={name: change(f"env.{name}", text) for name, text in launch.env.items()},
        url=change("url", launch.url),
        headers={name: change(f"headers.{name}", text) for name, text in launch.headers.items()},
    )


def _secret_args(launch: Launch) -> dict[str, str]:
    pairs = enumerate(zip(("", *launch.args), launch.args, strict=False))
    return {
        f"args.{at}": text
        for at, (before, text) in pairs
        if _SECRET_OPTION.fullmatch(before) or _SECRET_WITHIN.search(text) or _path_keys(text)
    }


def _path_keys(text: str) -> list[str]:
    return _PATH_KEY.findall(text) if re.search("https?://", text) else []


def _restored(entry: L, values: Mapping[str, str]) -> L:
    return _mapped(entry, lambda _at, text: _STORED.sub(lambda it: values.get(it[1], it[0]), text))


def without_secrets(entry: Entry, held: Mapping[str, str]) -> tuple[Entry, dict[str, str]]:
    """The entry as it may be written down, and the values that it then refers to."""
    entry = _restored(entry, held)
    text_of_all, secret_args = repr(entry), _secret_args(entry)
    values = {name: value for name, value in held.items() if f"${{{name}}}" in text_of_all}

    def stored(place: str, text: str) -> str:
        if _ONLY_VARIABLES.fullmatch(text):
            return text
        name = "secret:" + re.sub("[{}]", "", place)
        while name in values:
            name += "+"
        values[name] = text
        return f"${{{name}}}"

    def hidden(place: str, text: str) -> str:
        if place == "url":
            return _URL_SECRETS.sub(lambda it: stored(place, it[0]), text)
        is_secret = place.startswith(("env.", "headers.")) or place in secret_args
        return stored(place, text) if is_secret else text

    return _mapped(entry, hidden), values


@dataclass
class Filled:
    """An entry with its variables filled in, as far as they can be."""

    entry: Entry
    values: Mapping[str, str]
    blanks: dict[str, Blank] = field(default_factory=dict)
    """What the owner types, by variable."""
    borrowed: set[str] = field(default_factory=set)
    """The names that were read from this app's own environment."""

    def __post_init__(self) -> None:
        entry = _restored(self.entry, self.values)
        names = Launch.__struct_fields__
        launch = _mapped(Launch(**{name: getattr(entry, name) for name in names}), self._filled)
        if launch.command:
            # The app's own working folder differs from run to run, so it could not be approved.
            folder = Path.home() / os.path.expanduser(launch.cwd)  # noqa: PTH111
            command = os.path.expanduser(launch.command)  # noqa: PTH111
            launch = Launch(command=command, args=launch.args, cwd=str(folder), env=launch.env)
        self.launch = launch

    @property
    def is_whole(self) -> bool:
        return self.blanks.keys() <= self.values.keys()

    def _filled(self, place: str, text: str) -> str:
        return _VARIABLE.sub(lambda it: self._value(it[1], place), text)

    def _value(self, variable: str, place: str) -> str:
        known = {"userHome": str(Path.home()), "pathSeparator": os.sep, "/": os.sep}
        if variable in known:
            return known[variable]
        if variable.startswith(("input:", "secret:", "workspaceFolder")):
            return self._typed(variable)
        name, has_default, default = variable.removeprefix("env:").partition(":-")
        # A shell, or a program such as mcp-remote, fills these in by itself.
        may_be_its_own = place.startswith("args.") and not variable.startswith("env:")
        if not name.isidentifier() or (may_be_its_own and name in self.entry.env):
            return f"${{{variable}}}"
        if variable not in self.values and name in os.environ:
            self.borrowed.add(name)
            return os.environ[name]
        if has_default:
            return default
        return f"${{{variable}}}" if may_be_its_own else self._typed(variable)

    def _typed(self, variable: str) -> str:
        name = variable.rpartition(":")[2]
        usual = Blank(name, password=not variable.startswith("workspaceFolder"))
        declared = (it for it in self.entry.inputs if variable == f"input:{it.id}")
        self.blanks[variable] = next(declared, usual)
        return self.values.get(variable, f"${{{variable}}}")

    @property
    def passwords(self) -> list[str]:
        """What the owner typed unseen."""
        hidden = (self.values.get(name) for name, blank in self.blanks.items() if blank.password)
        return [value for value in hidden if value]

    @property
    def shown(self) -> Launch:
        """The launch, without what the owner typed unseen."""
        masks = {name: MASK for name, blank in self.blanks.items() if blank.password}
        return Filled(self.entry, {**self.values, **masks}).launch

    def masker(self) -> Callable[[str], str]:
        """Hides this server's secrets in what it says. Paths and plain words stay readable."""
        launch = self.launch
        named = [*launch.env.items(), *launch.headers.items()]
        found = {value for name, value in named if _is_secret(name, value)}
        found |= {value.partition(" ")[2] for value in found & {*launch.headers.values()}}
        found |= {*self.passwords, *(it for it in _secret_args(launch).values() if _is_token(it))}
        for text in (launch.url, *launch.args, *launch.env.values()):
            found.update(_SECRET_WITHIN.findall(text), _path_keys(text))
        # A log is masked line by line.
        lines = {line.strip() for secret in found for line in secret.splitlines()}
        secrets = sorted((it for it in lines if len(it) >= 4), key=len, reverse=True)
        pattern = re.compile("|".join(map(re.escape, secrets)) or "(?!)")
        return lambda text: pattern.sub(MASK, text)


def _is_token(value: str) -> bool:
    return not _PLACE.match(value) and value.lower() not in ("true", "false", "none")


def _is_secret(name: str, value: str) -> bool:
    is_random = len(value) >= 12 and any(map(str.isdigit, value))
    if _SECRET_NAME.search(name):
        return _is_token(value) or is_random
    return is_random and _is_token(value)
