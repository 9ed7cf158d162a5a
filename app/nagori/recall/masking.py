"""Passwords, keys, and card and ID numbers, found by their shape or the words before them."""

import re
from collections.abc import Collection, Iterator

from nagori.recall.lexicon import everyday_stems, stem, stop_words

MASK = "••••"

Span = tuple[int, int]

# Input methods type full-width letters. Unlike NFKC, this mapping keeps every offset.
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) not in "，！？；（）"}
_NARROW[0x3000] = 0x20

_HINT = re.compile(
    r"pas[sw]|pw|pin|key|secret|token|bearer|cv[vc]|code|comb|log ?in|credential|://"
    r"|密|口令|令牌|金鑰|[码碼]|[账帳][号號]|パス|暗証|キー|トークン|コード|解錠|ログイン"
    r"|비[밀번]|암호|패스|번호"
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
_LOCK = r"(?:door|gate|alarm|safe|(?:pad|un)?lock|lock\ ?box|garage|keypad|locker|building|entry)"
_LABELLED = re.compile(
    rf"""(?:
        (?P<password>(?<![a-z])(?:pass?(?:word|wrod|wrd|wd|code|phrase)|pwd?)(?![a-z])
          |密[码碼]|口令|パスワード|비밀\ ?번호|비번|암호|패스워드)
      | (?P<pin>(?<![a-z])(?:pin(?:\ ?(?:code|number|码|碼|コード))?|cv[vc]|security\ code)(?![a-z])
          |(?<![a-z])(?:(?:{_LOCK}|access|verification|2fa)\ (?:code|combination|combo)
            |(?:code|combination)\ (?:to|for|of)\ (?:\w{{1,12}}\ ){{0,2}}{_LOCK})(?![a-z])
          |暗証番号|(?:安全|[门門][禁锁鎖]|[验驗][证證])[码碼]|(?:パス|認証|解錠)コード|解錠番号
          |(?:핀|인증)\ ?번호)
      | (?<![a-z])(?:(?:api|access|secret|private)[\ _-]?key|secret|token)(?![a-z])
          |密[钥鑰]|金鑰|令牌|キー|トークン
    )["']?
    (?:\ (?:for|to|of|on|at)(?:\ [\w.@'-]{{1,30}}){{1,4}}?(?=\ is\b|\ was\b|:))?
    (?P<link>(?:\s{{0,3}}(?:
        \b(?:is|was|now|still|to|changed|set)\b|['’]s\b|[:=]|就?是|[改换換设設]置?[成为為]了?|[为為はがを]、?
      | [은는이가을를]
    )){{0,4}})
    \s{{0,3}}
    (?=["'`“‘「『](?P<quoted>[^\n"'`”’」』]{{3,128}})["'`”’」』]|(?P<bare>[!-~]{{3,512}}))""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_LOGIN = re.compile(
    r"""(?:\b(?:log\ ?in|credentials)\b|[账帳][号號]|ログイン)[^\n.!?。]{0,30}?
    (?:\b(?:is|are)\ |[:是は]\ ?)
    [\w.@+-]{2,64}(?:\ ?[/|,，、]\ ?|\ and\ |:)(?P<password>[!-~]{6,128})""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_NAMED_AFTER = re.compile(
    r"(?<![!-~])(?P<password>[!-~]{4,128})"
    r"(?: is (?:my|our|the)(?: [\w'-]{1,20}){0,2} (?:pass(?:word|code|phrase)|(?-i:PIN))(?! ?[\w-])"
    r"|就?是我的?[^\s，。]{0,6}密[码碼])",
    re.ASCII | re.IGNORECASE,
)
_PHRASE = re.compile(
    r"[A-Za-z]{2,20}(?: (?!(?:and|but|so|if|btw|by|for|ok)\b)[A-Za-z0-9]{2,20}){1,7}"
)
_MIXED = re.compile(r"[A-Za-z].*(?:[0-9#$%&*+=^_~]|!\w)|[0-9#$%&*+=^_~].*[A-Za-z]")
_MOMENT = re.compile(
    r"\d{4}[-/.]\d\d?[-/.].*|\d\d?[/.]\d\d?[/.]\d+|\d\d?:\d\d.*|(?i:\d\d?[ap]m|day\d+)"
)
_JEWEL = re.compile(r"(?<!card)(?<!bank)(?<!phone)(?<!\bmy)(?<!'s) [Pp]in$")
# Korean drops the particle after a label, but a year or an amount keeps its counter.
_KOREAN_NUMBER = re.compile(r"(?<=[호번드]) ?\d{4,5}(?![\d년개번원])")
_AMENDED = re.compile(
    r"""[^\n]{0,20}?(?:\b(?:oops|typo|sorry|wait|i\ meant?)\b|不[对對]|[错錯]了|じゃなくて?|아니)
    [^\n\d]{0,20}?(?<![!-+\--~])(?P<value>[!-~]*\d[!-~]*)""",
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
      | (?:주민(?:등록)?|여권|면허|계좌|카드)\ ?번호
    )
    (?:[\s:=#.'’"“「、,，-]|(?:number|no|card|id|is|was|s|it|now)(?![a-z])
      |[的字号號码碼是为為卡はがの은는가]|番号|カード){0,12}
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
        is_stated = found["link"] or _KOREAN_NUMBER.match(found.string, found.end("password"))
        return len(value) >= (4 if is_stated else 6)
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
        digits = value.strip("#*").replace("-", "")
        is_short = digits.isdigit() and len(digits) <= 8 and not _DATE.fullmatch(value)
        return is_short and bool(found["link"] or len(digits) > 3)
    return len(value) >= 12 and " " not in value and any(map(str.isdigit, value))


def _passphrase(found: re.Match[str]) -> re.Match[str] | None:
    """Tell "is correct horse battery" from "is stored in a vault" and "is super weak"."""
    is_stated = found["password"] and found["bare"] and found["link"].strip() not in ("", "to")
    phrase = _PHRASE.match(found.string, found.start("bare")) if is_stated else None
    if not phrase or not stop_words().isdisjoint(words := phrase[0].lower().split()):
        return None
    odd = [it for it in words if stem(it) not in everyday_stems() and not _VERDICT.fullmatch(it)]
    odd = [it for it in odd if not it.endswith(("ly", "ed", "where", "sensitive"))]
    return phrase if len(odd) >= 2 and not _VERDICT.fullmatch(words[-1]) else None


def is_code(value: str) -> bool:
    """Whether it is no word, date or address, and so may be a secret with a label nearby."""
    value = narrowed(value).strip()
    is_number = re.fullmatch(r"\d[\d -]{2,30}\d", value)
    is_mixed = re.fullmatch(r"[!-~]{6,128}", value) and _MIXED.search(value)
    is_address = "://" in value or re.search(r"@[\w-]+\.[a-z]", value)
    return bool(is_number or is_mixed) and not (is_address or _MOMENT.fullmatch(value))


def _beside_a_name(text: str) -> Iterator[Span]:
    for found in (*_LOGIN.finditer(text), *_NAMED_AFTER.finditer(text)):
        if is_code(value := found["password"].rstrip(".,:;?)\"'")):
            yield found.start("password"), found.start("password") + len(value)


def _labelled(text: str) -> Iterator[Span]:
    for found in _LABELLED.finditer(text):
        group = "quoted" if found["quoted"] else "bare"
        value = found["quoted"] or found["bare"].rstrip(".,:;?)\"'")
        if phrase := _passphrase(found):
            yield phrase.span()
        if _is_secret(value.rstrip("!"), found):
            yield found.start(group), (end := found.start(group) + len(value))
            yield from _amended(text, end)


def _amended(text: str, end: int) -> Iterator[Span]:
    """As in "… is mango4455, oops I mean mango4456"."""
    found = _AMENDED.match(text, end, end + 200)
    if found and is_code(value := found["value"].rstrip(".,:;?)\"'")):
        yield found.start("value"), found.start("value") + len(value)


def _secrets(text: str) -> Iterator[Span]:
    # Every message passes through here when the index is built, so cheap tests come first.
    if _LONG_WORD.search(text):
        yield from (found.span() for found in _KEY.finditer(text))
    if _HINT.search(text.lower()):
        yield from (found.span(found.lastindex or 0) for found in _IN_CONTEXT.finditer(text))
        yield from _labelled(text)
        yield from _beside_a_name(text)
    if _DIGITS.search(text):
        yield from _cards(text)
    if _MANY_DIGITS.search(text):
        yield from _identities(text)


def narrowed(text: str) -> str:
    return text if text.isascii() else text.translate(_NARROW)


def secrets_in(text: str) -> set[str]:
    """Those that are long enough to be known again without their label."""
    narrow = narrowed(text)
    found = (narrow[start:stop].rstrip("!") for start, stop in _secrets(narrow))
    return {secret for secret in found if len(secret) >= 4}


def _repeats(narrow: str, *known: str) -> Iterator[Span]:
    for secret in known:
        word = rf"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])"
        yield from (found.span() for found in re.finditer(word, narrow, re.IGNORECASE))


def repeated_in(text: str, known: Collection[str]) -> set[str]:
    narrow = narrowed(text) if known else ""
    return {secret for secret in known if any(_repeats(narrow, secret))}


def is_secret_under(label: str, value: str, *, is_heading: bool = False) -> bool:
    """Whether a value is one that a label in another cell or message names.

    A plain word is one only under a heading, since what stands beside a label may be anything.
    """
    value, label = narrowed(value).strip(), narrowed(label)[-80:].rstrip(" :")
    if not (is_heading or is_code(value)) or _JEWEL.search(label):
        return False
    return any(stop > len(label) + 2 >= start for start, stop in _secrets(f"{label}: {value}"))


def mask_secrets(text: str, known: Collection[str] = ()) -> str:
    """Replace each password, key, and card or ID number with `MASK`, and change nothing else.

    Those that are `known` from elsewhere need no label.
    """
    narrow = narrowed(text)
    return _masked(text, [*_secrets(narrow), *_repeats(narrow, *known)])


def mask_repeats(text: str, known: Collection[str]) -> str:
    return _masked(text, list(_repeats(narrowed(text), *known)))


def _masked(text: str, spans: list[Span]) -> str:
    pieces, done = [], 0
    for start, stop in sorted(spans):
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, stop)
    return "".join([*pieces, text[done:]])
