import pytest
from hypothesis import given
from hypothesis import strategies as st

from nagori.recall.names import key_for, mentions_in, names_in


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Yesterday Ana and I saw Mr. Okafor in New York.", ["Ana", "Mr. Okafor", "New York"]),
        ("Baking is fun. Thanks! I'm off on Monday.", []),
        ("Ana's reading The Wind of Autumn, lol", ["Ana", "Wind of Autumn"]),
        ("flying to lisbon w my mom", ["lisbon"]),
        ("See https://example.com/Ana and ```let Foo = Bar```, {{User}}", []),
        ("我和王老師去了杭州，聊到《红楼梦》", ["红楼梦", "王老師", "杭州"]),
        ("我的猫叫璃茉，很怕台风", ["璃茉"]),
        ("昨天见到Noor了", ["Noor"]),
        ("田中さんとみかちゃんは鎌倉へ行った", ["田中", "みか", "鎌倉"]),
    ],
)
def test_names_are_told_from_other_words(text, names):
    assert names_in(text) == names


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        (
            "My sister Ana left her guitar in Porto.",
            "sister person, Ana person, guitar thing, Porto place",
        ),
        ("姐姐在圖書館弹吉他", "姐姐 person, 圖書館 place, 吉他 thing"),
        ("昨天跟Noor说了", "Noor person"),
        ("Hey Nate!", "Nate person"),
        ("so Ifeoma from work got engaged", "Ifeoma person"),
        ("only her brother, Tariq", "brother person, Tariq person"),
        ("Ifeoma's brother", "Ifeoma person, brother person"),
        ("skating w/ Wren, then w Tariq", "Wren person, Tariq person"),
        ("Tariq just texted", "Tariq person"),
        ("tom plays Zelda for Dana, Netflix's down", "tom person, Dana person"),
        ("姉は公園でギターを弾いた", "姉 person, 公園 place, ギター thing"),
    ],
)
def test_the_words_around_a_mention_tell_its_kind(text, kinds):
    assert ", ".join(f"{it.written} {it.kind}" for it in mentions_in(text) if it.kind) == kinds


@pytest.mark.parametrize(
    "words", ["Puppy puppies", "movie movies", "beach beaches", "圖書館 图书馆"]
)
def test_spellings_and_plurals_are_one_node(words):
    assert len(set(map(key_for, words.split()))) == 1


@given(
    st.lists(st.sampled_from([*"小王叫の猫《》.'-\n", "Ana", "The", " ", "of", "my", "さん", "É"]))
)
def test_a_mention_is_part_of_its_text(pieces):
    text = "".join(pieces)
    assert all(it.written and it.written in text for it in mentions_in(text))
