"""What a boundary's own words say: which deeds, and whether only some of them."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from nagori.workspace.boundaries.clauses import (
    CONDITION,
    PATH,
    clauses_of,
    paths_in,
    without_exception,
    without_never,
)
from nagori.workspace.boundaries.families import FAMILIES, Family

_RUNNING = re.compile(
    r"(?:\b(?:run|execute|use|call) |(?:运行|執行|执行|運行|使?用) ?)(?!(?:the|an?|any|as)\b)"
    r"([a-z][\w.-]*(?: (?!(?:on|in|to|for|with\w*|unless|or|and|here)\b)[\w./:=-]+)*)"
    r"|([a-z][\w./:= -]*?) ?[をは](?:絶対に)?(?:実行|使)",
    re.ASCII,
)
_WORD = re.compile(r"[a-z0-9][a-z0-9_-]*|[^\W_a-z0-9]+")
_FILLER = frozenset(
    """a about again all an and any anything anywhere at branch branches by command commands
    database databases db dependencies directory do ever file files folder for from git here in
    into it its my never new no nor not of on or our package packages project remote repo
    repository run table tables that the this to use using with your yourself""".split()  # noqa: SIM905
)
_CJK_FILLER = re.compile(
    "[\u3041-\u309f]|永远|永遠|绝对|絕對|絶対|決して|不要|禁止|使用|进行|進行|执行|執行|実行|运行|任何|代码|代碼"
    "|文件夹|文件|檔案|目录|目錄|分支|远程|遠端|仓库|倉庫|数据库|資料庫|依赖|依賴|环境|環境|命令|操作"
    "|ファイル|フォルダー?|ブランチ|リモート|パッケージ|コマンド|コード|[都的到向往在对對或和用使做请請别別不把将將]"
)
_SYNONYMS = {
    "production": re.compile("生产|生產|线上|線上|正式|本番|\\bprod\\b", re.ASCII),
    "main": re.compile("主分支|主干|主幹|メイン|\\bmaster\\b", re.ASCII),
}
_PATTERNS = [(family, re.compile(family.said, re.ASCII)) for family in FAMILIES]


class Wording(NamedTuple):
    families: tuple[Family, ...]
    commands: tuple[str, ...]
    """Those that it names outright."""
    paths: tuple[str, ...]
    subjects: tuple[str, ...]
    """Its other words, which narrow it: "main" in "push to main"."""
    is_conditional: bool
    """As with "without asking". Code cannot tell whether a condition is met."""
    ban: str
    exception: str
    """What it leaves free: "src/" in "edit files outside src/"."""
    advice: str
    doubtful: str

    @property
    def spared(self) -> tuple[str, ...]:
        return paths_in(self.exception)


def plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def words_in(text: str) -> list[str]:
    """The telling words of plain text, with one name for production and one for the main branch."""
    for word, others in _SYNONYMS.items():
        text = others.sub(f" {word} ", text)
    return [word for word in _WORD.findall(_CJK_FILLER.sub(" ", text)) if word not in _FILLER]


def _subjects(text: str) -> list[str]:
    """A condition's own words narrow nothing. Only in English is it plain where they are."""
    if not (condition := CONDITION.search(text)):
        return words_in(text)
    if condition[0].isascii():
        return words_in(text[: condition.start()])
    return [word for word in words_in(text) if word.isascii()]


@lru_cache(maxsize=512)
def wording_of(never: str) -> Wording:
    clauses = clauses_of(plain(without_never(never)).replace("¦", "|"))
    ban, exception = without_exception(clauses.ban)
    text = ban
    quoted = [it.strip() for it in re.findall(r"`([^`]+)`", text)]
    commands = [it for it in quoted if " " in it or not PATH.fullmatch(it)]
    for command in commands:
        text = text.replace(f"`{command}`", " ")
    is_conditional = bool(CONDITION.search(text))
    # Out first, or "deploy.sh" would be read as deploying.
    paths = paths_in(text)
    rest, families = PATH.sub(" ", text), []
    for family, pattern in _PATTERNS:
        rest, count = pattern.subn(" ", rest)
        families += [family] * bool(count)
    if not families and (named := _RUNNING.search(text)):
        commands.append(named[1] or named[2])
        rest, paths = _RUNNING.sub(" ", text, count=1), ()
    subjects = tuple(dict.fromkeys(_subjects(rest)))
    return Wording(
        tuple(families),
        tuple(commands),
        paths,
        subjects,
        is_conditional,
        ban,
        exception,
        clauses.advice,
        clauses.doubtful,
    )
