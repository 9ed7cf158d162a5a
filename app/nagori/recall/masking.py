"""Passwords, keys, and card and ID numbers, found by their shape or the words before them."""

import re
from collections.abc import Iterator

from nagori.recall.lexicon import everyday_stems, stem, stop_words

MASK = "••••"

Span = tuple[int, int]

# Input methods type full-width letters. Unlike NFKC, this mapping keeps every offset.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) not in "，！？；（）"}
_NARROW[0x3000] = 0x20

_HINT = re.compile(
    r"pass|pw|pin|key|secret|token|bearer|cv[vc]|code|://|密|口令|令牌|金鑰|安全[码碼]|パス|暗証|キー|トークン"
)
_LONG_WORD = re.compile(r"[A-Za-z0-9_-]{20}")
_KEY = re.compile(
    r"""(?<![\w-])(?:
        (?:sk|xai|pplx|glpat|nvapi|xox[abprs])-(?=[\w-]{0,200}[0-9A-Z])[\w-]{16,}
      | (?:[sr]k_(?:live|test)|gh[pousr]|github_pat|hf|gsk|r8|npm)_(?=\w{0,200}[0-9A-Z])\w{16,}
      | AIza[\w-]{30,}
      | A[KS]IA[0-9A-Z]{16}
      | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}
      | \d{8,10}:AA[\w-]{30,}
    )""",
    re.ASCII | re.VERBOSE,
)
_IN_CONTEXT = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s*([A-Za-z0-9+/=\s]*[A-Za-z0-9+/=])"
    r"|://[^\s/:@]{0,64}:([^\s/@]{1,128})@"
    r"|\b[Bb]earer ((?=[\w.~+/-]{0,200}\d)[\w.~+/-]{16,}=*)",
    re.ASCII,
)
_LABELLED = re.compile(
    r"""(?:
        (?P<password>(?<![a-z])(?:pass(?:word|wd|code|phrase)|pwd?)(?![a-z])|密[码碼]|口令|パスワード)
      | (?P<pin>(?<![a-z])(?:pin(?:\ ?(?:code|number|码|碼|コード))?|cv[vc]|security\ code)(?![a-z])
          |暗証番号|安全[码碼]|パスコード)
      | (?<![a-z])(?:(?:api|access|secret|private)[\ _-]?key|secret|token)(?![a-z])
          |密[钥鑰]|金鑰|令牌|キー|トークン
    )["']?
    (?:\ (?:for|to|of|on|at)(?:\ [\w.@'-]{1,30}){1,4}?(?=\ is\b|\ was\b|:))?
    (?P<link>(?:\s{0,3}(?:
        \b(?:is|was|now|still|to|changed|set)\b|['’]s\b|[:=]|就?是|[改换換设設]置?[成为為]了?|[为為はがを]、?
    )){0,4})
    \s{0,3}
    (?=["'`“‘「『](?P<quoted>[^\n"'`”’」』]{3,128})["'`”’」』]|(?P<bare>[!-~]{3,512}))""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_VERDICT = re.compile(
    r"(?:in|un)?(?:correct|valid|secure|safe|known|changed|locked|encrypted|protected|necessary)"
    r"|weak|strong|secret|private|simple|complicated|empty|blank|reset|lost|stolen|gone|hidden"
    r"|written|saved|stored|hashed|required|expired|leaked|hacked|compromised|updated|accepted"
    r"|rejected|missing|working|annoying|case-sensitive|optional|important|str|string|none|null"
)
_CLAUSE_END = re.compile(r"\s*(?:$|[^\sA-Za-z]|(?:and|but|so|if|btw|by|for)\b)|[ \t]*[\r\n]")
_DIGITS = re.compile(r"\d{4}")
_CARD = re.compile(
    r"(?<![\w.])(?:\d{15,19}|\d{4}([ -])(?:\d{6}\1\d{4,5}|\d{4}\1\d{4}\1\d{4}(\1\d{3})?))(?!\w)",
    re.ASCII,
)
_ISSUER = re.compile(r"3[0678]\d{12,13}|(?:2[2-7]|35|[46]\d|5[0-8])\d{14}|62\d{15,17}")
_IDENTITY = re.compile(
    r"""(?<![A-Za-z0-9.-])(?:
        (?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}
      | (?P<resident>[1-9]\d{5}\ ?(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d\ ?\d{3}[\dXx])
    )(?![A-Za-z0-9]|-\d)""",
    re.ASCII | re.VERBOSE,
)
_DOCUMENT = re.compile(
    r"""(?:
        (?<![a-z])(?:
            ssn|social\ security|national\ insurance|passport|(?:driver['’]?s?|driving)\ licen[cs]e
          | (?:national|tax|resident|government)\ id|id(?:entity)?\ (?:card|number)
          | (?:ni|nhs|sin|tax|(?:bank\ )?account|routing|card)\ number|iban|aadhaar|nric|hkid
          | (?:credit|debit)\ card|bank\ account|my\ ?number\ card
        )(?![a-z])
      | 身[份分][证證]|[护護]照|[驾駕]照|[驾駕][驶駛][证證]|社保|居留[证證]|通行[证證]
      | [银銀]行卡|信用卡|卡[号號]
      | マイナンバー|個人番号|パスポート|旅券|免許証?|在留カード|保険証|口座|カード番号
    )
    (?:[\s:=#.'’"“「、,，-]|(?:number|no|card|id|is|was|s|it|now)(?![a-z])
      |[的字号號码碼是为為卡はがの]|番号|カード){0,12}
    (?P<number>(?-i:[A-Z]{1,5}\ ?|[a-z]{1,2})?\d(?:[ -]?\d|(?-i:\ ?[A-Z]{1,4}(?![a-z]))){5,30})""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_DATE = re.compile(r"(?:19|20)\d\d-\d\d-\d\d")
_MANY_DIGITS = re.compile(r"\d(?:[ -]?\d){4}")


def _is_resident_id(written: str) -> bool:
    """China's has an ISO 7064 MOD 11-2 check character."""
    values = [10 if it in "Xx" else int(it) for it in reversed(written.replace(" ", ""))]
    return sum(value << at for at, value in enumerate(values)) % 11 == 1


def _identities(text: str) -> Iterator[Span]:
    for found in _IDENTITY.finditer(text):
        if not found["resident"] or _is_resident_id(found[0]):
            yield found.span()
    for found in _DOCUMENT.finditer(text):
        if not _DATE.fullmatch(found["number"]):
            yield found.span("number")


def _is_card(written: str) -> bool:
    digits = re.sub("[ -]", "", written)
    doubled = (int(digit) * (1 + at % 2) for at, digit in enumerate(reversed(digits)))
    return bool(_ISSUER.fullmatch(digits)) and sum(n // 10 + n % 10 for n in doubled) % 10 == 0


def _cards(text: str) -> Iterator[Span]:
    for found in _CARD.finditer(text):
        # Three more digits may be the security code instead of the number's end.
        if _is_card(found[0]) or (found[2] and _is_card(found[0][:-4])):
            yield found.span()


def _is_password(value: str, found: re.Match[str]) -> bool:
    """Tell "the password is swordfish" from "the password is wrong"."""
    if any(map(str.isdigit, value)):
        return len(value) >= (4 if found["link"] else 6)
    if not found["link"] or "(" in value:
        return False
    word = value.lower()
    if found["quoted"] or not re.fullmatch(r"[A-Z]?[a-z'-]+|[A-Z]+", value):
        return any(map(str.isalpha, value))
    if word in stop_words() or "'" in word or stem(word) in everyday_stems():
        return False
    ends_clause = _CLAUSE_END.match(found.string, found.start("bare") + len(value))
    return bool(ends_clause) and found["link"].strip() != "to" and not _VERDICT.fullmatch(word)


def _is_secret(value: str, found: re.Match[str]) -> bool:
    if found["password"]:
        return _is_password(value, found)
    if found["pin"]:
        return value.isdigit() and len(value) <= 8 and bool(found["link"] or len(value) > 3)
    return len(value) >= 12 and " " not in value and any(map(str.isdigit, value))


def _labelled(text: str) -> Iterator[Span]:
    for found in _LABELLED.finditer(text):
        group = "quoted" if found["quoted"] else "bare"
        value = found["quoted"] or found["bare"].rstrip(".,:;?)\"'")
        if _is_secret(value.rstrip("!"), found):
            yield found.start(group), found.start(group) + len(value)


def _secrets(text: str) -> Iterator[Span]:
    # Every message passes through here when the index is built, so cheap tests come first.
    if _LONG_WORD.search(text):
        yield from (found.span() for found in _KEY.finditer(text))
    if _HINT.search(text.lower()):
        yield from (found.span(found.lastindex or 0) for found in _IN_CONTEXT.finditer(text))
        yield from _labelled(text)
    if _DIGITS.search(text):
        yield from _cards(text)
    if _MANY_DIGITS.search(text):
        yield from _identities(text)


def mask_secrets(text: str) -> str:
    """Replace each password, key, and card or ID number with `MASK`, and change nothing else."""
    pieces, done = [], 0
    for start, stop in sorted(_secrets(text if text.isascii() else text.translate(_NARROW))):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, stop)
    return "".join([*pieces, text[done:]])
