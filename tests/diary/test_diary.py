import json
from datetime import date, timedelta

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from nagori.companion.backups import Backups
from nagori.companion.diary.looking_back import LookingBack
from nagori.companion.erasing.erase import erase
from nagori.companion.erasing.wish import Wish
from nagori.domain.chat import Scope, now
from nagori.domain.diary import Entry, Reader
from nagori.domain.errors import NagoriError
from nagori.domain.progress import unreported
from nagori.formats.diary.book import Book, Leaf, html_book, markdown_book
from nagori.recall.dates import find_dates
from nagori.store.backups.archive import open_archive
from nagori.store.backups.restoring import restore
from nagori.store.diary import read_entries, read_sharing, sharing_path
from tests.diary.exports import claude
from tests.support.erasure import holders
from tests.support.homes import message
from tests.support.scenes import Troupe

KEY = Entry(id="key", day=date(2024, 2, 29), text="I buried the brass compass in Zanzibar.")
QUESTION = "Where did I bury the brass compass?"


@pytest.fixture
async def mira(house):
    scope = (await house.start()).info.scope
    await house.companion.diary.put(KEY)
    await house.companion.diary.let_read(Reader(scope.character), may=True)
    return scope


async def test_only_the_chosen_character_and_universe_recall_it(house, mira):
    prompt = await house.prompt_for(QUESTION)
    assert f'2024, the user wrote in their diary: "{KEY.text}"' in prompt
    assert "Zanzibar" not in await house.prompt_for(QUESTION, name="Ren")
    assert "Zanzibar" not in await house.prompt_for(QUESTION, universe="Moon")
    await house.companion.diary.let_read(Reader(mira.character), may=False)
    assert "Zanzibar" not in await house.prompt_for(QUESTION)


async def test_asking_about_the_diary_itself_opens_it(house, mira):
    days = {"Tea.": now().date(), "Rain.": now().date() - timedelta(1)}
    for text, day in days.items():
        house.companion.diary.write(Entry(day=day, text=text))
    house.companion.diary.write(Entry(id="mine", day=now().date(), text="Secret."))
    await house.companion.diary.keep_private("mine", is_private=True)
    for question, expected in {
        "What did I write in my diary yesterday?": ["Rain."],
        "我昨天的日记写了什么？": ["Rain."],
        "Did you read my diary today?": ["Tea."],
        "What does my diary say about the brass compass?": ["Zanzibar"],
        "What do you know about me?": ["Tea.", "Rain.", "Zanzibar"],
        "你的日记写了什么？": [],
    }.items():
        found = await house.companion.memories.search(
            [question], mira, now(), limit=9, with_diary=True
        )
        said = " ".join(it.line.text for it in found if it.strong)
        assert [it for it in (*days, "Zanzibar", "Secret.") if it in said] == expected, question
    assert "Tea." in await house.prompt_for("What's in my diary?")
    assert "Tea." not in await house.prompt_for("What's in my diary?", name="Ren")


@pytest.mark.parametrize(
    ("words", "year"),
    [
        ("a year ago today", 2025),
        ("this day 3 years ago", 2023),
        ("去年的今天", 2025),
        ("2年前の今日", 2024),
    ],
)
def test_this_day_in_another_year_is_one_day(words, year):
    day = date(year, 3, 25).toordinal()
    assert find_dates(words, date(2026, 3, 25))[0] == [(day, day)]


async def test_in_a_scene_only_the_member_who_may_recalls_it(house):
    troupe = await Troupe(house).begin()
    await house.companion.diary.put(KEY)
    await house.companion.diary.let_read(Reader(troupe.ids["Ann"]), may=True)
    for name in ("Ann", "Bea"):
        assert await troupe.say(f"{name}, where did I bury the brass compass?", "Hm.") == [name]
        assert ("Zanzibar" in house.model.prompt()) == (name == "Ann")


async def test_strangers_bots_and_other_tools_never_find_it(house, mira):
    async def finds(scope, **how):
        found = await house.companion.memories.search([QUESTION], scope, now(), limit=9, **how)
        return any("Zanzibar" in it.line.text for it in found)

    assert await finds(mira, with_diary=True)
    assert not await finds(mira)
    assert not await finds(replace(mira, audience="discord-7"), with_diary=True)
    chat = await house.start()
    await chat.add(message("asked", text=QUESTION, author="discord-1"))
    await house.replies.answer(chat).result()
    assert "Zanzibar" not in house.model.prompt()


async def test_editing_hiding_and_deleting_take_the_words_back(house, mira):
    diary = house.companion.diary
    assert "Zanzibar" in await house.prompt_for(QUESTION)
    diary.write(replace(KEY, text="I buried the brass compass in Oslo."))
    prompt = await house.prompt_for(QUESTION)
    assert ("Oslo" in prompt, "Zanzibar" in prompt) == (True, False)
    await diary.keep_private(KEY.id, is_private=True)
    assert "Oslo" not in await house.prompt_for(QUESTION)
    await diary.keep_private(KEY.id, is_private=False)
    await diary.delete(KEY.id)
    assert "Oslo" not in await house.prompt_for(QUESTION)
    await (await house.companion.trash.listed())[0].restore()
    assert "Oslo" in await house.prompt_for(QUESTION)


@pytest.mark.parametrize("way", ["words", "reworded", "trash"])
async def test_erasing_reaches_what_replies_recalled(house, mira, way):
    await house.say(QUESTION)
    wish = Wish(words="zanzibar")
    if way == "reworded":
        house.companion.diary.write(replace(KEY, text="Nothing happened."))
    elif way == "trash":
        await house.companion.diary.delete(KEY.id)
        wish = (await house.companion.trash.listed())[0].wish
    await house.companion.close()
    assert any("chats" in str(it) for it in holders(house.home, "Zanzibar"))
    erase(wish, house.home, unreported)
    assert holders(house.home, "Zanzibar") == []
    assert len(read_entries(house.home)[0]) == (way == "reworded")
    await house.open()


async def test_a_restore_brings_entries_back_and_shares_nothing_again(house, mira, tmp_path):
    diary = house.companion.diary
    await Backups(house.companion).save_zip(path := tmp_path / "all.zip", unreported)
    await diary.let_read(Reader(mira.character), may=False)
    await diary.keep_private(KEY.id, is_private=True)
    await diary.delete(KEY.id)
    await house.companion.close()
    with open_archive(path) as archive:
        restore(house.home, archive, unreported, granting=False)
    assert read_entries(house.home)[0] == {KEY.id: KEY}
    assert read_sharing(house.home) == diary.sharing
    await house.open()


async def test_a_damaged_list_of_readers_shares_nothing_and_is_kept(house, mira):
    sharing_path(house.home).write_text("{")
    await house.restart()
    assert "Zanzibar" not in await house.prompt_for(QUESTION)
    with pytest.raises(NagoriError, match=r"sharing\.json"):
        await house.companion.diary.let_read(Reader("ren"), may=True)
    assert sharing_path(house.home).read_text() == "{"
    house.faults.clear()


async def test_on_this_day_has_entries_and_chats(house, mira, tmp_path):
    (path := tmp_path / "c.json").write_text(json.dumps([claude()]))
    await house.companion.transfer.import_file(path, "Mira")
    looking = LookingBack(house.companion, Scope(mira.character))
    leaves = await looking.on_this_day(date(2027, 2, 28))
    assert [it.text[:16] for it in leaves] == [KEY.text[:16], "I play the oboe."]
    assert await looking.on_this_day(date(2028, 2, 28)) == []


def test_a_writers_text_stays_text_in_both_books():
    text = "# Mine\n<script>a</script> ![x](http://a.test/x) [y](javascript:a) `<b>`\n```\n<i>open"
    leaves = [Leaf("entry", KEY.day, "<u>", text), Leaf("message", date(2024, 3, 1), "<u>", text)]
    book = Book("<u>", "", leaves, "en", str, str)
    rendered = MarkdownIt().render("".join(markdown_book(book, unreported)))
    for page in ("".join(html_book(book, unreported)), rendered):
        assert [it for it in ("<script", "<img", "<u>", "<i>", '"javascript') if it in page] == []
        assert page.count("<code>&lt;b&gt;</code>") == page.count("<h5>Mine</h5>") == 2
        assert page.count("</h3>") == 2


def test_a_long_book_lists_its_months_by_year_and_ticks_its_tasks():
    days = [date(year, month, 1) for year in (2023, 2024) for month in range(2, 13)]
    leaves = [Leaf("entry", day, "", "- [ ] oboe\n- [x] sleep") for day in days]
    page = "".join(html_book(Book("", "", leaves, "en", str, str), unreported))
    assert (page.count("<b>"), page.count('<a href="#m')) == (2, len(days))
    assert page.count("☐ oboe") == page.count("☑ sleep") == len(days)


@pytest.mark.parametrize("text", ["**Snow** at -2", "## Snow at -2", "> - [x] Snow at *-2*\nMore."])
def test_a_headline_has_no_markdown(text):
    assert replace(KEY, text=text).headline == "Snow at -2"
