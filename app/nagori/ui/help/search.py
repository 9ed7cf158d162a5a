"""Finding the sections of the manual that answer a few words, in English or Chinese."""

from dataclasses import dataclass
from functools import cache

from rank_bm25 import BM25Okapi

from nagori.recall.words import fold, matched_words, runs_of, terms_of
from nagori.ui.help.manual import ENGLISH, Page, Section, language_of, page_names, read_page
from nagori.ui.help.topics import FOR_DEVELOPERS, GUIDE

MOST_HITS = 20
MOST_QUERY = 200
EXCERPT = 170
_HEADING_WEIGHT = 3
_GUIDE_WEIGHT = 1.3


@dataclass(frozen=True)
class Hit:
    page: Page
    section: Section
    words: tuple[str, ...]
    """Those that matched, as the section spells them."""

    @property
    def excerpt(self) -> str:
        text = " ".join(self.section.text.split())
        length = EXCERPT if self.page.language == ENGLISH else EXCERPT // 2
        first = min((at for word in self.words if (at := text.find(word)) >= 0), default=0)
        start = max(0, first - length // 4)
        if start and self.page.language == ENGLISH:
            start = text.rfind(" ", 0, start) + 1
        return "…" * bool(start) + text[start : start + length] + "…" * (start + length < len(text))


def _terms(text: str) -> list[str]:
    return terms_of(runs_of(fold(text)))


class _Index:
    def __init__(self, language: str) -> None:
        self._language = language
        chinese = language if language.startswith("zh") else "zh_CN"
        names = [name for name in page_names() if name not in FOR_DEVELOPERS]
        pages = [
            read_page(name, each)
            for name in names
            for each in dict.fromkeys((language_of(name, chinese), ENGLISH))
        ]
        self._sections = [(page, section) for page in pages for section in page.sections]
        self._ranking = BM25Okapi(
            [
                _terms(section.heading) * _HEADING_WEIGHT + _terms(f"{page.title} {section.text}")
                for page, section in self._sections
            ]
        )

    def _known(self, term: str) -> list[str]:
        """Half a word stands for the words that it begins."""
        known = self._ranking.idf
        return [term] if term in known else [it for it in known if it.startswith(term)]

    def search(self, query: str) -> list[Hit]:
        known = {it for term in _terms(query[:MOST_QUERY]) for it in self._known(term)}
        # A Chinese word's characters, each alone, would match nearly every section.
        terms = frozenset(it for it in known if len(it) > 1) or frozenset(known)
        scored = zip(self._ranking.get_scores(sorted(terms)), self._sections, strict=True)
        ranked = [(score * self._weight(it[0]), it) for score, it in scored if score > 0]
        best: dict[tuple[str, str], tuple[Page, Section]] = {}
        for _score, (page, section) in sorted(ranked, key=lambda it: -it[0]):
            anchor = "" if section is page.sections[0] else section.anchor
            best.setdefault((page.name, anchor), (page, section))
        return [
            Hit(page, section, matched_words(f"{section.heading} {section.text}", terms))
            for page, section in list(best.values())[:MOST_HITS]
        ]

    def _weight(self, page: Page) -> float:
        is_readers = page.language == language_of(page.name, self._language)
        return (1 if is_readers else 0.5) * (_GUIDE_WEIGHT if page.name == GUIDE else 1)


_index = cache(_Index)


def search(query: str, language: str) -> list[Hit]:
    """The first search reads the whole manual, so call it off the window's thread."""
    return _index(language).search(query)
