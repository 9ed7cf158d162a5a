"""How two facts stand to each other: the same, one correcting the other, or both true."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations

from nagori.memory.facts import cues
from nagori.memory.facts.clauses import ME, YOU, Clause
from nagori.memory.facts.statement import Statement
from nagori.memory.facts.terms import HAN, is_date, is_number, terms_of, wordings
from nagori.recall.words import fold, is_chinese_or_japanese

_PLACE = r"[A-Z][\w'-]*(?: [A-Z][\w'-]*)*"
_SLOTS = {
    "home": rf"\b(?:(?:[Ll]ives?|living|[Rr]esides?|based) (?:now )?in|(?:[Mm]oved|relocated)"
    rf"(?: from {_PLACE})?(?: back)? to) ({_PLACE})\b"
    r"(?!.*\b(?:when|as a|in \d{4}(?!-)))"
    r"|(?:住[在到进進]了?|搬家?[到去来來至]了?|定居在|移居到?)(\w+?)(?:[来來去住]?[了啦])?(?!\w)"
    r"|在(\w{2,6}?)(?:居住|定居)"
    r"|([^はがに、ら\d\W]+)(?:[にへ](?:住ん|住み|引っ?越)|在住)",
    "name": r"\b(?:name is|name's|is (?:called|named)|goes by) (\w+)"
    r"|(?:名字[是叫]|名叫|叫做?)(\w+)|名前は(\w+)",
    "job": r"\b[Ww]orks? (?:now )?as (?:an? )?([\w ]+?)(?= at\b| in\b| for\b|\W*$)"
    r"|[职職][业業]是(\w+)|(?:仕事|職業)は(\w+)|([^はがで、]+)として働",
    "employer": rf"\b(?:[Ww]orks?|working|job) (?:[\w ]+ )?(?:at|for) ({_PLACE})"
    r"|在(\w+?)(?:工作|上班|任[职職])|跳槽[到去]了?(\w+)|([^はが、]+)(?:で働|に勤|に転職)",
    "birthday": r"\b(?:birthday is|born on) (.+)|生日[是在](.+)|誕生日は(.+)",
    "favourite": r"\b[Ff]avou?rite (?P<of>[\w ]{1,30}?) is (.+)"
    r"|最(?:喜[欢歡]|[爱愛])\w?的(?P<of_zh>\w{1,6}?)是(.+)|一番好きな(?P<of_ja>\w{1,8}?)は(.+)",
}
_PATTERNS = {slot: re.compile(form) for slot, form in _SLOTS.items()}
_NO_TOWN = re.compile(
    r"公寓|宿舍|房|家(?![庄莊界港口])|[楼樓]|附近|郊|[国國省県区區町]$|マンション|アパート|部屋|寮|近く|日本"
    # Most names of two characters that end in 州 are cities, such as 杭州.
    r"|台[湾灣]|アメリカ|(?:^[加德贵貴九本欧豪]|\w\w(?<!北九))州$"
    r"|(?:(?:Eng|Scot|Ire|Ice|Fin|Po|Thai|Zea|Switzer)land|stan|California|Australia|Asia|Russia|India"
    r"|America|Africa|Europe|Britain|Kingdom|States|USA?|UK|Canada|China"
    r"|Japan|Taiwan|Korea|France|Germany|Italy|Spain|Portugal|Norway|Sweden|Denmark|Mexico|Brazil"
    r"|Texas|Florida)$"
)
_RANKING = re.compile(r"\b(?:prefers?|than|over)\b|比|より")
_ENDED = re.compile(r"no longer|anymore|any more|quit|stopped|gave up|不再|戒|[辞辭]|やめ|もう")
_SIGN = re.compile(r"(?<=[a-z])(?:\+\+|[+#](?![a-z\d]))|(?<!\w)-(?=\d)|[<>=%$€£¥|^]|&&")
_TOKEN = re.compile(rf"[{HAN}ぁ-ゖ]|[^\W{HAN}ぁ-ゖ]+")
_EITHER_WAY = {
    "and",
    "or",
    "is",
    "are",
    "was",
    "am",
    "a",
    "an",
    "the",
    "my",
    "s",
    *"和与與跟及或是的とやの",
}
"""What stands on the two sides of these can change places."""
MOST_TOKENS = 60


def is_same(one: Statement, other: Statement) -> bool:
    return gist_of(one) == gist_of(other) and not _has_roles_swapped(one.text, other.text)


def _has_roles_swapped(one: str, other: str) -> bool:
    """As in "Ana calls Bo" and "Bo calls Ana". A phrase that is only moved crosses no middle."""
    ours, theirs = (_TOKEN.findall(fold(it)) for it in (one, other))
    shared = [it for it in ours if ours.count(it) == theirs.count(it) == 1]
    places = [theirs.index(it) for it in shared]
    if len(shared) > MOST_TOKENS:
        return places != sorted(places)
    return any(
        places[left] > places[middle] > places[right] and shared[middle] not in _EITHER_WAY
        for left, middle, right in combinations(range(len(shared)), 3)
    )


@lru_cache(maxsize=1 << 14)
def gist_of(fact: Statement) -> str:
    """Alike for two wordings of one fact. Only `is_same` also minds who does what to whom."""
    terms = [f"{'-' * (it.is_so is False)}{it.term}" for it in fact.words]
    is_ranked = _RANKING.search(fold(fact.text)) and len(fact.terms) > 2
    listed = terms if is_ranked else sorted(set(terms))
    whom = "me" if fact.about == ME else "you" if fact.about == YOU else min(fact.about)
    # A date says that it lies ahead as well as "will" does.
    is_meant = fact.is_meant and not any(map(is_date, fact.terms))
    signs = sorted(_SIGN.findall(fold(fact.text)))
    return " ".join([whom, str(is_meant), *listed, *signs]) if terms else fold(fact.text)


def corrects(new: Statement, old: Statement, said: Sequence[Clause], *, is_event: bool) -> bool:
    """Whether `old` cannot be true any more. `said` is the message that `new` comes from."""
    if not (new.terms and old.terms) or is_same(new, old) or not _is_about_the_same(new, old):
        return False
    message = " ".join(dict.fromkeys(clause.sentence for clause in said))
    if _is_denied(new, old, said):
        return True
    if new.is_meant != old.is_meant and not cues.CORRECTED.search(message):
        return False
    if new.is_denial != old.is_denial:
        return _is_reversed(new, old)
    if new.is_denial:
        return False
    return (
        _fills_the_same_slot(new, old, message)
        or (not is_event and _counts_anew(new, old))
        or _is_put_right(new, old, message)
    )


def _is_about_the_same(new: Statement, old: Statement) -> bool:
    kin = wordings().kin
    if ME in (new.about, old.about):
        return (new.about | old.about) <= new.terms & old.terms | new.about & old.about
    names = new.about - kin, old.about - kin
    return bool(names[0] & names[1] if all(names) else new.about & old.about)


def _is_denied(new: Statement, old: Statement, said: Sequence[Clause]) -> bool:
    """ "Her name is Mochi, not Biscuit" denies just what sets the old fact apart."""
    denials = ({word.term for word in clause.words if word.is_so is False} for clause in said)
    apart = old.terms - new.terms
    is_stated = bool(apart) and not (new.is_denial or old.is_denial)
    return is_stated and any(apart <= denied <= old.terms for denied in denials)


def _is_reversed(new: Statement, old: Statement) -> bool:
    has_ended = _ENDED.search(fold(new.text))
    terms = frozenset(it for it in new.terms if not (has_ended and is_date(it)))
    if terms == old.terms:
        return True
    # "No longer has a cat" ends "has a cat called Mochi", but not "is allergic to cats".
    has_same_start = old.words[0].term in terms and not any(map(is_date, old.terms))
    is_same_verb = terms & wordings().verbs == old.terms & wordings().verbs
    return new.is_denial and bool(terms) and terms < old.terms and has_same_start and is_same_verb


@lru_cache(maxsize=1 << 14)
def slots_of(text: str) -> dict[str, str]:
    """What a first-person text gives for things of which there is one, such as a home."""
    return dict(_slots(text))


def _slots(text: str) -> Iterator[tuple[str, str]]:
    for slot, pattern in _PATTERNS.items():
        if found := pattern.search(text):
            kind = next(filter(None, found.groupdict().values()), "")
            yield " ".join([slot, *sorted(terms_of(kind))]), found[found.lastindex or 0]


def _fills_the_same_slot(new: Statement, old: Statement, message: str) -> bool:
    news, olds = slots_of(new.text), slots_of(old.text)
    has_changed = bool(cues.CHANGED.search(message) or cues.CORRECTED.search(message))
    for slot in news.keys() & olds.keys():
        if _overlap(news[slot], olds[slot]) or _adds(message):
            continue
        if slot == "home" and (_NO_TOWN.search(news[slot]) or _NO_TOWN.search(olds[slot])):
            is_alike = bool(_NO_TOWN.search(news[slot])) == bool(_NO_TOWN.search(olds[slot]))
            if has_changed and (is_alike or (news[slot].isascii() and "move" in message)):
                return True
        elif _is_single(slot, new, old) or (has_changed and not _is_newcomer(slot, message)):
            return True
    return False


def _overlap(one: str, other: str) -> bool:
    if is_chinese_or_japanese(one) and not any(map(is_number, terms_of(one))):
        return one in other or other in one
    return terms_of(one) <= terms_of(other) or terms_of(other) <= terms_of(one)


def _adds(message: str) -> bool:
    return bool(cues.ADDED.search(message)) and not cues.CORRECTED.search(message)


def _is_newcomer(slot: str, message: str) -> bool:
    return slot not in ("job", "employer") and bool(re.search(r"\bnew\b|新", message))


def _is_single(slot: str, new: Statement, old: Statement) -> bool:
    """People hold two jobs, and have two sisters or two cats."""
    known = wordings()
    shared = new.about & old.about
    is_one = new.about == old.about == ME or shared & known.only_ones or shared - known.kin
    is_named = slot == "name" and (new.terms | old.terms) & known.kin - known.only_ones
    return bool(is_one) and not is_named and slot not in ("job", "employer")


def _counts_anew(new: Statement, old: Statement) -> bool:
    """ "Has three cats" after "has two cats", or the same things ranked the other way."""
    if new.terms == old.terms:
        return bool(_RANKING.search(fold(new.text)) and _RANKING.search(fold(old.text)))
    apart = new.terms - old.terms, old.terms - new.terms
    is_count = all(
        terms and all(is_number(it) and not is_date(it) for it in terms) for terms in apart
    )
    # One can like the number 3 and the number 7.
    return is_count and not new.terms & wordings().feelings


def _is_put_right(new: Statement, old: Statement, message: str) -> bool:
    """After "I meant", a fact that differs in one respect takes the other's place."""
    shared = new.terms & old.terms
    differs = bool(new.terms - shared and old.terms - shared)
    is_close = bool(shared - wordings().verbs) and 2 * len(shared) >= len(old.terms)
    return bool(cues.CORRECTED.search(message)) and differs and is_close
