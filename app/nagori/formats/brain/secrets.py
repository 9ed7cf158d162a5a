"""What may not stand in a brain: Mem-Forever's secret patterns, and the keys that they miss."""

import re
from collections.abc import Iterator
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from nagori.recall.masking import MASK, mask_secrets

_TOKEN = r"[A-Za-z0-9_.+/=-]"
_START = r"(?<![A-Za-z0-9])"
_PREFIXES = r"xox[abpr]-|glpat-|github_pat_|gh[sou]_|ya29\.|[sr]k_live_|tskey-|AIza"
_LABELS = (
    "Secret|Token|SecretKey|AccessKey|ApiKey|API_KEY|api_key|client_secret|app_secret|access_key"
    "|secret_key|CorpID|EncodingAESKey"
)
_HEX_LABELS = "secret|token|account|accesskey|private_key_id|账户|密钥"

# Where a pattern has a group, the group is the secret and the rest is its label. No kind is named
# with a label's word, or a redaction would be a hit itself.
_PATTERNS = {
    "pem": r"-----BEGIN.*",
    "key": rf"(?:ghp_|lxmcp_|{_START}sk-)[\w-]*|AKIA[A-Z0-9]{{4,}}|cfat_[A-Za-z0-9]{{20,}}"
    rf"|(?:{_PREFIXES})[\w.-]{{8,}}"
    rf"|{_START}(?:gsk_|xai-|hf_|pplx-|nvapi-|r8_|npm_|ghr_|[sr]k_test_|csk-|tvly-|ASIA)"
    r"(?=[\w-]{0,200}\d)[\w-]{16,}"
    r"|AGE-SECRET-KEY-1[A-Z0-9]{20,}|(?<!\d)\d{8,10}:AA[\w-]{30,}",
    "jwt": r"eyJ[\w-]{10,2000}\.[\w-]{10,}\.[\w-]{10,}",
    "bearer": rf"Bearer +({_TOKEN}{{16,}})",
    "login": r"://[^\s/:@]{1,200}:(?!\$\{|\[REDACTED)([^\s/@]{4,500})@",
    "passcode": r"(?:[Pp]assw(?:or)?d|PASSW(?:OR)?D|root/|密码|密碼|口令|パスワード)"
    r"""["']?[ \t]{0,8}[:=：]?[ \t]{0,8}["']?"""
    r"(?=[!-{~]{0,200}[A-Za-z])(?=[!-{~]{0,200}\d)([!-{~]{8,})",
    "value": rf"""(?:{_LABELS})["']?[ \t]{{0,8}}[:=：][ \t]{{0,8}}["']?({_TOKEN}{{12,}})""",
    "hex": rf"(?i:{_HEX_LABELS}).{{0,12}}?(?<![0-9a-fA-F])"
    r"([0-9a-fA-F]{64}|[0-9a-fA-F]{40}|[0-9a-fA-F]{32})(?![0-9a-fA-F])",
}
_LINK = r"""["'`]?[ \t]{0,8}(?:[:=：＝是为為はが]、?|(?i:is|was)[ :]|\|value:)[ \t]{0,8}["'`“「]?"""
_MIXED = rf"(?={_TOKEN}{{0,200}}[A-Za-z])(?={_TOKEN}{{0,200}}\d)"
_NO_FILE = rf"(?!{_TOKEN}{{1,200}}\.[a-z]{{1,4}}(?![\w.]))"
_STATED = {
    "password": r"(?i:pass(?:w(?:or)?d|phrase|code)|pwd|密[码碼]|口令|パスワード|暗証番号)"
    rf"{_LINK}(?![\[$<]|\d{{4}}-\d\d-|\d\d?-[a-z])(?=[!-:<-z]{{0,200}}\d)([!-:<-z]{{6,}})",
    "token": r"(?i:secret|token|(?:api|access|secret|private)[ _-]?key"
    r"|密[钥鑰]|金鑰|令牌|トークン|キー)"
    rf"{_LINK}{_MIXED}{_NO_FILE}({_TOKEN}{{12,}})",
    "variable": rf"""(?:SECRET|TOKEN|PASSWORD|_PASS|_KEY)=["']?{_NO_FILE}(?!/)({_TOKEN}{{12,}})""",
}
"""Secrets as people say them, which Mem-Forever lets pass. They are masked as in a memory."""
_LISTED = {kind: re.compile(pattern, re.ASCII) for kind, pattern in _PATTERNS.items()}
_ALL = _LISTED | {kind: re.compile(pattern, re.ASCII) for kind, pattern in _STATED.items()}
_MARK = re.compile(rf"\[REDACTED \w+ [\w.]*\]|{MASK}")
_FIELD_END = re.compile(rf"([|{{}}\n]|{_MARK.pattern})")
_HINTS = (
    *("-----b", "ghp_", "ghs_", "gho_", "ghu_", "ghr_"),
    *("lxmcp_", "sk-", "sk_", "rk_", "akia", "asia", "cfat_", "xox", "glpat-", "ya29."),
    *(
        "github_pat_",
        "key",
        "aiza",
        "xai-",
        "hf_",
        "pplx-",
        "nvapi-",
        "r8_",
        "npm_",
        "tvly-",
        ":aa",
    ),
    *("eyj", "bearer", "://", "pass", "pwd", "root/", "secret", "token", "corpid", "account"),
    *("密", "口令", "パスワード", "账户", "暗証", "金鑰", "令牌", "トークン", "キー"),
)
"""Every pattern holds one of these, and most memories hold none."""
_PEM_BODY = re.compile(r"-----BEGIN.*(?:\r?\n[A-Za-z0-9+/=]{16,})*(?:\r?\n(?:.*\r?\n)?-----END.*)?")
_KNOWN_START = re.compile(r"^(?:sk-|ghp_|lxmcp_|cfat_)")


class Hit(NamedTuple):
    """Where a secret is, without the secret, so that it is safe to show."""

    line: int
    kind: str


def _spans(text: str, is_listed_only: bool = False) -> Iterator[tuple[int, int, str]]:
    if not any(map(text.lower().__contains__, _HINTS)):
        return
    for kind, pattern in (_LISTED if is_listed_only else _ALL).items():
        for found in pattern.finditer(text):
            yield *found.span(found.lastindex or 0), kind


def scan(text: str, *, is_listed_only: bool = False) -> list[Hit]:
    """One hit for each line that holds a secret, in order. Lines count from 1.

    `check` and `review` keep to the listed patterns, so that they agree with Mem-Forever's.
    """
    hits: dict[int, Hit] = {}
    line, counted = 1, 0
    for start, _stop, kind in sorted(_spans(text, is_listed_only), key=lambda span: span[0]):
        line, counted = line + text.count("\n", counted, start), start
        hits.setdefault(line, Hit(line, kind))
    return list(hits.values())


def redacted(text: str) -> str:
    """The text with `[REDACTED kind fingerprint]` for each secret. It passes `scan`."""
    text = _PEM_BODY.sub("[REDACTED pem ...]", text)
    # Taking one out can bring a label next to another value.
    while spans := sorted(_spans(text), key=lambda span: (span[0], -span[1])):
        pieces, done = [], 0
        for start, stop, kind in spans:
            if start >= done:
                mark = f"[REDACTED {kind} {_fingerprint(text[start:stop], kind)}]"
                pieces += [text[done:start], MASK if kind in _STATED else mark]
            done = max(done, stop)
        if (shorter := "".join([*pieces, text[done:]])) == text:
            break
        text = shorter
    return text


def hidden(text: str) -> str:
    """`redacted`, for text that memory's own masking has not been through. Blocks stay whole."""
    parts = _FIELD_END.split(redacted(text))
    return "".join(it if at % 2 else mask_secrets(it) for at, it in enumerate(parts))


def unhidden(edited: str, original: str) -> str:
    """An edit of the original as it was carried, with the original's words for its marks."""
    if not _MARK.search(edited):
        return edited
    for hide in (hidden, redacted):
        text = _filled(edited, hide(original), original)
        # An edit may have taken the label away, and the next sync would then carry the secret.
        if text != edited and hide(text) == edited:
            return text
    return edited


def _filled(edited: str, carried: str, original: str) -> str:
    between, at, known = _MARK.split(carried), 0, []
    for mark, before, after in zip(_MARK.finditer(carried), between, between[1:], strict=False):
        at += len(before)
        is_last = mark.end() + len(after) == len(carried)
        stop = len(original) - len(after) if is_last else original.find(after, at + 1)
        known.append((mark, original[at:stop]))
        at = stop

    def words(found: re.Match[str]) -> str:
        def likeness(mark: re.Match[str]) -> int:
            before = edited[: found.start()][::-1], carried[: mark.start()][::-1]
            after = edited[found.end() :], carried[mark.end() :]
            return sum(len(list(takewhile(bool, map(eq, *it)))) for it in (before, after))

        alike = [pair for pair in known if pair[0][0] == found[0]]
        return max(alike, key=lambda pair: likeness(pair[0]))[1] if alike else found[0]

    return _MARK.sub(words, edited)


def _fingerprint(secret: str, kind: str) -> str:
    """Enough to tell two keys apart. A password is too short to spare any of its letters."""
    rest = re.sub(r"[\W_]", "", _KNOWN_START.sub("", secret))
    if kind in ("passcode", "login") or len(rest) < 12:
        return "..."
    shown = 4 if len(rest) >= 24 else 2
    return f"{rest[:shown]}...{rest[-shown:]}"
