import pytest

from nagori.recall.words import matched_words


@pytest.mark.parametrize(
    ("text", "terms", "words"),
    [
        ("Ana’s FOODS, and ana ate food", {"ana", "food", "eat"}, ("Ana", "FOODS", "ate", "food")),
        ("A category of ｃａｔｓ", {"cat"}, ("ｃａｔｓ",)),
        ("我的小猫怕吸尘器", {"猫", "吸尘"}, ("小猫", "吸尘器")),
        ("朝はｺｰﾋｰとﾊﾟﾝと紅茶", {"パン", "紅茶"}, ("ﾊﾟﾝ", "紅茶")),
        ("昨天和璃茉去了公园", {"璃", "茉"}, ("璃茉",)),
        ("nothing shared", {"猫"}, ()),
    ],
)
def test_matched_words_are_whole_and_spelled_as_written(text, terms, words):
    assert matched_words(text, frozenset(terms)) == words
