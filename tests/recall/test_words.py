import pytest
from hypothesis import given
from hypothesis import strategies as st

from nagori.recall.lexicon import stop_words
from nagori.recall.variants import unify, usual_forms
from nagori.recall.words import (
    characters_of,
    fold,
    has_kana,
    is_unspaced,
    matched_words,
    pairs_of,
    runs_of,
    split_run,
    terms_of,
)


@pytest.mark.parametrize(
    ("text", "terms", "words"),
    [
        ("Ana’s FOODS, and ana ate food", {"ana", "food", "eat"}, ("Ana", "FOODS", "ate", "food")),
        ("A category of ｃａｔｓ", {"cat"}, ("ｃａｔｓ",)),
        ("我的小猫怕吸尘器", {"猫", "吸尘"}, ("小猫", "吸尘器")),
        ("朝はｺｰﾋｰとﾊﾟﾝと紅茶", {"ぱん", "红茶"}, ("ﾊﾟﾝ", "紅茶")),
        ("昨天和璃茉去了公园", {"璃", "茉"}, ("璃茉",)),
        ("nothing shared", {"猫"}, ()),
    ],
)
def test_matched_words_are_whole_and_spelled_as_written(text, terms, words):
    assert matched_words(text, frozenset(terms)) == words


def terms(text):
    return set(terms_of(runs_of(fold(text))))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("我的貓怕吸塵器", "我的猫怕吸尘器"),
        ("她在臺灣看著裡面的頭髮", "她在台湾看着里面的头发"),
        ("図書館 桜 駅", "圖書館 樱 驿"),
        ("ネコ リンゴ", "ねこ りんご"),
    ],
)
def test_spellings_of_one_word_give_the_same_terms(one, other):
    assert terms(one) == terms(other)


@pytest.mark.parametrize(("one", "other"), [("欠", "缺"), ("芸", "艺"), ("タイ", "たい")])
def test_a_look_alike_stays_another_word(one, other):
    assert terms(one).isdisjoint(terms(other))


def test_unifying_twice_changes_nothing():
    every = "".join(map(chr, usual_forms()))
    assert len(unify(every)) == len(every)
    assert unify(unify(every)) == unify(every)


def test_a_traditional_text_is_split_as_well_and_keeps_its_spelling():
    assert split_run("為什麼圖書館關門了", japanese=False) == ["為什麼", "圖書館", "關門", "了"]
    assert {"為什麼", "爲什麽", "這裏", "這裡"} <= stop_words()


@pytest.mark.parametrize(
    ("asked", "text", "words"),
    [
        ("吸尘器", "小貓很怕吸塵器", ("吸塵器",)),
        ("吸塵器", "小猫很怕吸尘器", ("吸尘器",)),
        ("ねずみ", "台所でネズミを見た", ("ネズミ",)),
        ("고양이가", "어제 고양이를 입양했어", ("고양이",)),
        ("집에서", "우리 집은 부산에 있어", ("집",)),
        ("학교를", "고양이를 봤어", ()),
        ("แมวของฉัน", "ฉันมีแมวที่บ้าน", ("แมว",)),
        ("ແມວ", "ຂ້ອຍມັກແມວ", ("ແມວ",)),
        ("ឆ្មា", "ខ្ញុំមានឆ្មា", ("ឆ្មា",)),
    ],
)
def test_a_word_is_found_in_another_spelling_or_with_another_particle(asked, text, words):
    topics = [it for it in split_run(asked, bool(has_kana(asked))) if it not in stop_words()]
    sought = frozenset(term for it in topics for term in pairs_of(it) or characters_of(it))
    assert (sought <= terms(text)) == bool(words)
    assert matched_words(text, sought) == words


@given(st.text("猫貓の ネこｶﾞー고양이를แม่วำឆ្មាa'é", max_size=30))
def test_words_add_up_to_their_run_and_are_quoted_as_written(text):
    for run in filter(is_unspaced, runs_of(fold(text))):
        assert "".join(split_run(run, bool(has_kana(run)))) == run
    assert all(word in text for word in matched_words(text, frozenset(terms(text))))
