"""What a model is shown when it muses, and which of it each of its lines came from."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property

from nagori.domain.chat import Message
from nagori.domain.memory import Item, Origin
from nagori.memory.answers import lines_in, prose_in, says_nothing, unwrapped
from nagori.memory.facts.terms import script_of, terms_of
from nagori.memory.macros import spell_messages
from nagori.memory.refusals import is_refusal
from nagori.memory.sheets import Names
from nagori.memory.tending.fitting import MOST_LINES, fitted
from nagori.memory.tending.periods import Said
from nagori.prompt.tokens import estimate_tokens
from nagori.recall.lexicon import everyday_stems

MOST_MESSAGES = 60
"""Of more, only the user's are shown."""
OPENING = 200
"""The characters of a message that are left when room is short."""
LINE_TOKENS = 8
"""For a line's number and speaker."""
SAME_SHARE = 0.75
PARROTED = 30
"""So many characters in a row are a copy."""

_WRITE_IN = {"zh": "请用中文写。", "ja": "日本語で書いてください。"}
_SPEAKER = re.compile(r"(?:#\d+ )?\w{1,20}[:：]")
_CITATION = re.compile(
    r"[(\[（【]?\s*(?:[#＃]\d{1,4}[\s,，、;–-]*(?:and )?)+[)\]）】]?(?=[\s.。]*$)"
)


@dataclass
class Material:
    """It blocks, and serves one request."""

    said: Sequence[Said]
    names: Names
    summary: Item | None = None
    """Of the day, which stands in for the messages that there is no room for."""
    shown: dict[int, Said | Item] = field(default_factory=dict)
    _texts: dict[int, str] = field(default_factory=dict)

    def spell(self, tokens: int, *, numbered: bool = False) -> str:
        """As much as fits, which is from then on what was `shown`."""
        said = _thinned(self.said, tokens)
        texts = [spell_messages([message]) for _chat, message in said]
        sources: list[Said | Item] = list(said)
        if self.summary and (not said or len(fitted(texts, tokens)) < len(self.said)):
            sources.append(self.summary)
            texts.append(f"Summary of the day: {self.names.filled(self.summary.words)}")
        lines = fitted([f"#{at} " * numbered + text for at, text in enumerate(texts, 1)], tokens)
        self.shown = {at + 1: sources[at] for at in lines if texts[at]}
        self._texts = {number: texts[number - 1] for number in self.shown}
        return "\n".join(lines[number - 1] for number in self.shown)

    @property
    def messages(self) -> list[Message]:
        return [message for _chat, message in self.said]

    @property
    def language(self) -> str:
        told = [it.text[:200] for it in self.messages[-20:] if it.role == "user"]
        text = " ".join(told) or (self.summary.words if self.summary else "")
        return _WRITE_IN.get(script_of(text), "")

    @cached_property
    def _named(self) -> Set[str]:
        speakers = {message.speaker for message in self.messages}
        return terms_of(" ".join([self.names.char, self.names.user, *speakers, "user char"]))

    def topics(self, text: str) -> Set[str]:
        """What a text is about. Any two may share the speakers' names and everyday words."""
        terms = terms_of(text) - self._named
        return terms - everyday_stems() or terms

    @cached_property
    def _terms(self) -> dict[int, Set[str]]:
        return {number: terms_of(text) for number, text in self._texts.items()}

    @cached_property
    def heard(self) -> Set[str]:
        return {term for terms in self._terms.values() for term in terms}

    def about(self, topics: Set[str]) -> list[int]:
        """The sources that touch on any of these, the closest first."""
        shared = {number: len(terms & topics) for number, terms in self._terms.items()}
        return sorted(filter(shared.get, shared), key=lambda number: -shared[number])

    def quotes(self, numbers: Iterable[int]) -> tuple[Origin, ...]:
        sources = (self.shown[number] for number in numbers)
        return tuple(dict.fromkeys(Origin.of(*it) for it in sources if not isinstance(it, Item)))

    def notes(self, numbers: Iterable[int]) -> list[Item]:
        return [it for number in numbers if isinstance(it := self.shown[number], Item)]

    def is_quoted(self, line: str) -> bool:
        """Small models go on with the dialogue, or copy it."""
        speakers = {self.names.char, self.names.user, *(it.speaker for it in self.messages)}
        return line.lstrip("#0123456789 ").startswith(
            tuple(f"{name}{colon}" for name in speakers for colon in ":：")
        )

    def bears_out(self, text: str, share: float = 0.5) -> bool:
        """The test for a small model: this share of its topics was heard, yet it is no copy."""
        topics = self.topics(text)
        return len(topics & self.heard) >= max(1, share * len(topics)) and not self._is_parroted(
            text
        )

    def _is_parroted(self, text: str) -> bool:
        opening = text.casefold()[: PARROTED if text.isascii() else PARROTED // 3]
        told = (it.text.casefold() for it in self.messages if it.role == "user")
        is_copy = len(opening) < len(text) and any(opening in each for each in told)
        return is_copy or bool(_SPEAKER.match(text))

    def is_alike(self, one: str, other: str) -> bool:
        """Whether the other says about all that the one does."""
        ones = self.topics(one)
        if not ones:
            return one.casefold() == other.casefold()
        return len(ones & self.topics(other)) >= SAME_SHARE * len(ones)


def _thinned(said: Sequence[Said], tokens: int) -> list[Said]:
    """What the user said matters most, so the replies give way, and then small talk."""
    if len(said) <= MOST_MESSAGES:
        return list(said)
    told = [it for it in said[:-1] if it[1].role == "user"]
    openings = [message.text[:OPENING] for _chat, message in told]
    chosen, room = [], tokens * 0.85 - OPENING
    for at in _by_novelty(openings)[: MOST_LINES - 2]:
        if (room := room - estimate_tokens(openings[at]) - LINE_TOKENS) >= 0:
            chosen.append(at)
    return [*(told[at] for at in sorted(chosen)), said[-1]]


def _by_novelty(texts: Sequence[str]) -> list[int]:
    """Their places, those first that have the most topics which few others have."""
    topics = [
        {it for it in terms_of(text) if not it.isdigit()} - everyday_stems() for text in texts
    ]
    counts = Counter(topic for each in topics for topic in each)
    return sorted(range(len(texts)), key=lambda at: -sum(1 / counts[it] for it in topics[at]))


def lines_of(answer: str, *, is_cut: bool) -> list[str]:
    lines = lines_in(unwrapped(prose_in(answer)))[: -1 if is_cut else None]
    return [line for line in lines if not (says_nothing(line) or is_refusal(line))]


def without_citation(line: str) -> tuple[str, list[int]]:
    """A line may end with the numbers of its sources, as in `(#2, #5)`."""
    if not (found := _CITATION.search(line)):
        return line, []
    return line[: found.start()].strip(), [int(it) for it in re.findall(r"\d+", found[0])]
