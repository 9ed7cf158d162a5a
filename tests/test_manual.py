"""The pages in docs/: their links, their translations, their search, and the topics of F1."""

import importlib
import pkgutil
import re
from urllib.parse import unquote

import polib
import pytest

import nagori.ui
from nagori.store.shipped import shipped
from nagori.ui.help import topics
from nagori.ui.help.manual import ENGLISH, page_for, page_names, path_of, read_page
from nagori.ui.help.search import search
from nagori.ui.memory.side import SECTIONS
from nagori.widgets.dialogs import Dialog

TRANSLATED = sorted(path.stem for path in shipped("docs", "zh").glob("*.md"))
PAGES = [(name, ENGLISH) for name in page_names()] + [(name, "zh_CN") for name in TRANSLATED]


def leads_somewhere(link, path):
    file, _mark, anchor = unquote(link).partition("#")
    target = (path.parent / file).resolve() if file else path
    if target.suffix != ".md" or not target.exists():
        return False
    return read_page(target.stem, "zh_CN" if target.parent.name == "zh" else ENGLISH).has(anchor)


def test_every_link_leads_to_a_page_and_a_heading():
    links = [(it, path_of(*page)) for page in PAGES for it in read_page(*page).links]
    inner = [(link, path) for link, path in links if not link.startswith("https://")]
    assert len(inner) > 100
    assert not [f"{path}: {link}" for link, path in inner if not leads_somewhere(link, path)]
    assert not leads_somewhere("pet.md#no-such-heading", path_of("guide", ENGLISH))


def test_every_topic_that_the_window_names_exists():
    tables = (topics.TABS, topics.MEMORY_SECTIONS, topics.PARTS, topics.TITLES)
    named = [topic for table in tables for topic in table.values()]
    named += [*" ".join(topics.CONTENTS.values()).split(), *topics.FOR_DEVELOPERS]
    guide = path_of("guide", ENGLISH)
    assert not [
        it for it in named if not leads_somewhere(re.sub(r"(#|$)", r".md\1", it, count=1), guide)
    ]


def test_every_section_and_class_of_dialog_has_a_topic():
    modules = [it.name for it in pkgutil.walk_packages(nagori.ui.__path__, "nagori.ui.")]
    for module in modules:
        importlib.import_module(module)

    def leaves(kind):
        return [leaf for it in kind.__subclasses__() for leaf in leaves(it)] or [kind]

    assert not [kind for kind in leaves(Dialog) if not topics.topic_of_class(kind)]
    assert {f"nagori.ui.{part}" for part in topics.PARTS} <= set(modules)
    assert topics.MEMORY_SECTIONS.keys() == SECTIONS.keys()


@pytest.mark.parametrize("name", TRANSLATED)
def test_a_translation_has_the_english_anchors_and_says_who_made_it(name):
    page, english = read_page(name, "zh_CN"), read_page(name, ENGLISH)
    assert all(english.has(section.anchor) for section in page.sections[1:])
    assert "由模型译自英文" in page.sections[-1].text
    assert "**" not in page.html and "&lt;a id" not in page.html


@pytest.mark.parametrize("language", [ENGLISH, "zh_CN", "zh_TW"])
def test_what_is_in_bold_is_a_label_of_the_window(language):
    catalogue = polib.pofile(str(shipped("i18n", f"{language}.po")))
    labels = {entry.msgid if language == ENGLISH else entry.msgstr for entry in catalogue}
    pages = [
        read_page(name, language) for name in (["guide"] if language == ENGLISH else TRANSLATED)
    ]
    bold = {it for page in pages for it in re.findall("<strong>(.*?)</strong>", page.html, re.S)}
    assert len(bold) > 50
    assert not {" ".join(it.split()) for it in bold} - labels - {"bold"}


def test_a_reader_gets_their_language_where_there_is_one():
    assert page_for("pet#looks", "zh_CN").title == "桌宠"
    assert page_for("pet#looks", "zh_TW").title == "桌寵"
    assert page_for("pet#processor-time", "zh_CN").language == ENGLISH
    assert page_for("commands", "zh_CN").language == page_for("pet", "ja").language == ENGLISH


@pytest.mark.parametrize(
    ("query", "language", "wanted"),
    [
        ("BLOCKLISTS", "en", "screen#the-blocklist"),
        ("how do I move to a new computer?", "en", "guide#back-up"),
        ("headph", "en", "speech#hands-free"),
        ("耳机", "en", "speech#hands-free"),
        ("怎么换到新电脑", "zh_CN", "guide#back-up"),
        ("耳機", "zh_CN", "speech#hands-free"),
        ("socks5", "zh_CN", "models#proxies"),
    ],
)
def test_search_finds_the_section(query, language, wanted):
    hits = search(query, language)[:3]
    assert wanted in [f"{hit.page.name}#{hit.section.anchor}" for hit in hits]
    assert all(hit.words for hit in hits)


@pytest.mark.parametrize("query", ["zzzqqq", "*(<", "龘", "x" * 100_000], ids=len)
def test_nonsense_finds_nothing(query):
    assert not search(query, ENGLISH)
