"""Telling a command or a planned step that does a thing from one that only speaks of it."""

import re
from collections.abc import Iterator, Sequence

from nagori.workspace.boundaries.families import ANY_DEED
from nagori.workspace.boundaries.wording import plain
from nagori.workspace.denials import is_denied

CLEAR, MAYBE, SURELY = range(3)

_PART = re.compile(r"""(?:"[^"]*"|'[^']*'|[^;&\n\r])+""")
_IS_COMPUTED = re.compile(r"[`$<>(){}^%!]|\\[\r\n\"']")
_MAY_BREAK = re.compile(r"[;&|\r\n]")
"""Shells differ on what a quote hides."""
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
_MESSAGE = re.compile(r"""(?<=\s)(-[a-z]*m|--message)[ =]?(?:"[^"$`]*"|'[^']*')""")
_HARMLESS_FORM = re.compile(
    r"(?:git merge --abort|git rm --cached|git restore (?:--staged|-S)"
    r"|git clean(?: -[dfx]+)* (?:-[dfx]*n[dfx]*|--dry-run)(?: -[dfx]+)*"
    r"|(?:docker|podman|npm|pnpm|bun) rm(?: -f)?)(?: (?!-)[\w./@*-]+)*"
)
_VIEWING = re.compile(
    r"(?:cat|ls|dir|type|head|tail|wc|stat|git (?:diff|log|show|status|blame|help|cat-file)) "
)
_SPEAKING = re.compile(
    r"(?:echo|e?grep|rg|findstr|git (?:grep|stash)|(?:python3? -m |uv run )?pytest"
    r"|ruff|mypy|mkdir|cd) "
)

_CLAUSE = re.compile(r"[,;:、。]|\. |\b(?:and|then)\b|然后|然後|并且?|並且?|再|してから|して")
_LEAD = re.compile(
    r"^(?:[\s`]|(?:please|now|just|finally|run|use|execute)\b|运行|執行|执行|直接|先)*"
)
_TOPIC = re.compile(
    r"\w+(?:ment|ation|er)s?\b|(?:push|commit|merge|deploy|release|install|download)[ -]"
    r"(?:notif|sort|messag|conflict|hook|script|doc|guide|note|button|log|page|request|template)"
    r"|(?:推送|提交|合并|合併|部署|发布|安装|プッシュ|コミット|マージ|デプロイ)"
    r"(?:通知|按[钮鈕]|功能|文[档檔]|脚本|排序|ソート|メッセージ|手順|ボタン)"
)
_OPENS_WITH_DEED = re.compile(rf"(?:git |[把将將].{{1,20}}?)?(?:{ANY_DEED})", re.ASCII)
_ENDS_WITH_DEED = re.compile(rf"[をにへで].{{0,3}}?(?:{ANY_DEED})(?:する|します)?$", re.ASCII)


def doings(command: str, rules: Sequence[str], *, is_usual: bool) -> Iterator[tuple[int, str]]:
    """How surely each part of a line runs one of these, and the words that it runs it with.

    `is_usual` rules stand for a kind of deed, and so spare the forms that do no such thing.
    """
    if not is_denied(command, rules):
        return
    parts = [it.strip() for it in _PART.findall(command) if is_denied(it, rules)]
    if not parts:
        yield SURELY, command
    for part in parts:
        bare = _MESSAGE.sub(r"\1", part) if part.startswith("git ") else part
        is_spared = is_usual and _HARMLESS_FORM.fullmatch(bare)
        yield CLEAR if is_spared else _level(bare, rules), bare


def _level(part: str, rules: Sequence[str]) -> int:
    if not is_denied(part, rules):
        return MAYBE
    if _IS_COMPUTED.search(part) or "|" in _QUOTED.sub("", part):
        return SURELY
    # The owner may have forbidden this very program, as in "never use `cat`".
    for programs, level in (
        (_VIEWING, MAYBE if _MAY_BREAK.search(part) else CLEAR),
        (_SPEAKING, MAYBE),
    ):
        if (program := programs.match(part)) and not _names(program[0], rules):
            return level
    return SURELY


def _names(program: str, rules: Sequence[str]) -> bool:
    starts = (" ".join(it.split()[: 1 + it.startswith("git ")]) for it in rules)
    return is_denied(program, list(starts))


def orders_in(step: str) -> Iterator[str]:
    """The clauses of a step, each from its verb on. One that opens with a topic is left out."""
    for clause in _CLAUSE.split(plain(step)):
        if (order := _LEAD.sub("", clause).strip(" .`")) and not _TOPIC.match(order):
            yield order


def leading_deed(order: str) -> str:
    """The known deed that is its verb: first in English and Chinese, and last in Japanese."""
    found = _OPENS_WITH_DEED.match(order) or _ENDS_WITH_DEED.search(order)
    return found[0] if found else ""
