import pytest

from nagori.memory.facts.clauses import clauses_of
from nagori.memory.facts.rivals import corrects, is_same
from nagori.memory.facts.statement import Cast, statement_of

CAST = Cast(("Sam", "小雨", "ユウ"), ("Mira",))


def standing(old, said, new):
    old, new = statement_of(old, CAST), statement_of(new, CAST)
    if is_same(new, old):
        return "same"
    return "corrects" if corrects(new, old, clauses_of(said), is_event=False) else "both"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Sam likes green tea", "The user loves green tea."),
        ("Sam is a nurse", "Sam works as a nurse"),
        ("Sam has two cats", "sam has 2 cats"),
        ("Sam hates coffee", "Sam doesn't like coffee"),
        ("Sam's mum lives in Cork", "Sam's mother lives in Cork"),
        ("Sam: I live in Oslo", "Sam lives in Oslo"),
        ("小雨喜欢绿茶", "用户喜爱绿茶。"),
        ("ユウは札幌に住んでいる", "ユーザーは札幌に住んでいます"),
    ],
)
def test_another_wording_is_the_same_fact(old, new):
    assert standing(old, new, new) == "same"


@pytest.mark.parametrize(
    ("old", "said", "new"),
    [
        ("Sam lives in Oslo", "I moved to Bergen.", "Sam moved to Bergen"),
        ("Sam lives in Oslo", "I live in Bergen.", "Sam lives in Bergen"),
        ("Sam lives in Oslo", "We moved to Japan!", "Sam lives in Japan"),
        ("Sam lives in Portland", "I live in Oakland.", "Sam lives in Oakland"),
        ("Sam lives in Oslo", "I moved from Oslo to Bergen.", "Sam moved from Oslo to Bergen"),
        ("Sam likes coffee", "I don't like coffee anymore.", "Sam no longer likes coffee"),
        ("Sam hates olives", "I love olives now.", "Sam loves olives"),
        ("Sam smokes", "I quit smoking yesterday.", "Sam quit smoking on 2024-03-08"),
        ("Sam works at Acme", "I quit my job at Acme.", "Sam quit her job at Acme"),
        ("Sam works at Acme", "I work at Initech now.", "Sam works at Initech"),
        ("Sam works as a nurse", "I work as a pilot now.", "Sam works as a pilot"),
        ("Sam is a nurse", "I'm a pilot, not a nurse.", "Sam is a pilot"),
        ("Sam has a cat named Biscuit", "I no longer have a cat.", "Sam no longer has a cat"),
        ("Sam has two cats", "I have three cats.", "Sam has three cats"),
        ("Sam is 29 years old", "I'm 30 too!", "Sam is 30"),
        ("Sam's favourite colour is blue", "It's green.", "Sam's favorite color is green"),
        ("Sam's birthday is on May 3", "It's May 4.", "Sam's birthday is on May 4"),
        ("Sam's name is Jun", "My name is June.", "The user's name is June"),
        ("Sam's cat is called Biscuit", "She's Mochi, not Biscuit.", "Sam's cat is called Mochi"),
        (
            "Sam's cat is called Biscuit",
            "Actually my cat is called Mochi.",
            "Sam's cat is called Mochi",
        ),
        ("Sam's sister Ana lives in Cork", "Ana moved to Lyon.", "Ana lives in Lyon"),
        ("Ana is allergic to sesame", "Sorry, I meant peanuts.", "Ana is allergic to peanuts"),
        ("Sam prefers tea to coffee", "I prefer coffee to tea.", "Sam prefers coffee to tea"),
        ("Sam has an exam on 2024-03-11", "It was postponed.", "Sam has an exam on 2024-03-18"),
        ("小雨住在杭州", "我搬到苏州了", "小雨搬到了苏州"),
        ("小雨住在杭州", "我搬家了，现在住在上海", "小雨现在住在上海"),
        ("小雨住在北京", "我住在广州", "小雨住在广州"),
        ("小雨住在石家庄", "我搬去天津住了", "小雨搬去天津住了"),
        ("小雨住在苏州", "我搬家到南京了", "小雨搬家到南京了"),
        ("小雨喜欢咖啡", "我不喜欢咖啡了", "小雨不喜欢咖啡"),
        ("小雨在腾讯工作", "我现在在网易上班", "小雨在网易上班"),
        ("小雨的猫叫年糕", "说错了，我的猫叫汤圆", "小雨的猫叫汤圆"),
        ("小雨28岁", "我二十九岁了", "小雨二十九岁"),
        ("小雨最喜欢的颜色是蓝色", "是绿色", "小雨最喜欢的颜色是绿色"),
        ("ユウは札幌に住んでいる", "京都に引っ越した", "ユウは京都に引っ越した"),
        ("ユウは東京に住んでいる", "今は京都に住んでいる", "ユウは京都に住んでいる"),
        ("ユウはお酒を飲む", "もうお酒は飲まない", "ユウはお酒を飲まない"),
    ],
)
def test_a_correction_supersedes(old, said, new):
    assert standing(old, said, new) == "corrects"


@pytest.mark.parametrize(
    ("old", "said", "new"),
    [
        ("Sam likes tea", "Actually I like coffee.", "Sam likes coffee"),
        ("Sam likes tea", "I don't like coffee.", "Sam doesn't like coffee"),
        ("Sam likes tea", "I don't like green tea.", "Sam doesn't like green tea"),
        ("Sam likes coffee", "I no longer drink coffee.", "Sam no longer drinks coffee"),
        ("Sam lives in Oslo", "I live in Norway.", "Sam lives in Norway"),
        ("Sam lives in Oslo", "I live in a flat now.", "Sam lives in a flat"),
        ("Sam lives in Oslo", "I work in Bergen now.", "Sam works in Bergen"),
        ("Sam lives in Oslo", "I want to move to Rome.", "Sam wants to live in Rome"),
        ("Sam lives in Oslo", "I once lived in Rome.", "Sam lived in Rome"),
        ("Sam lives in Oslo", "I used to live in Rome.", "Sam used to live in Rome"),
        ("Sam lives in Oslo", "I moved to Rome in 2009.", "Sam moved to Rome when she was 12"),
        ("Sam lives in Oslo", "My sister lives in Cork.", "Sam's sister lives in Cork"),
        ("Sam's sister Ana lives in Cork", "Eva moved.", "Sam's sister Eva lives in Lyon"),
        ("Sam has a cat named Biscuit", "I have a cat named Mochi.", "Sam has a cat named Mochi"),
        ("Sam's cat is called Biscuit", "My new cat is called Mochi.", "Sam's cat is called Mochi"),
        ("Sam has a cat", "I don't like cats. I have a dog.", "Sam has a dog"),
        ("Sam has two cats", "I have three dogs.", "Sam has three dogs"),
        ("Sam is allergic to cats", "I have no cat.", "Sam has no cat"),
        ("Sam is allergic to sesame", "I'm allergic to nuts.", "Sam is allergic to nuts"),
        ("Sam works at Acme", "I also work at Initech now.", "Sam works at Initech"),
        ("Sam is 34", "My son is 6.", "Sam's son is 6"),
        ("Sam is 34", "I have a son who is 6.", "Sam has a son who is 6 years old"),
        ("Sam's favourite colour is blue", "Ramen.", "Sam's favourite food is ramen"),
        ("Sam goes to the gym", "I skipped it.", "Sam didn't go to the gym on 2024-03-09"),
        ("Sam plays piano", "I play chess, not piano tonight.", "Mira plays chess"),
        ("Ana likes Bo", "Bo likes Ana.", "Bo likes Ana"),
        ("小雨喜欢绿茶", "我喜欢红茶", "小雨喜欢红茶"),
        ("小雨住在杭州", "我住在宿舍", "小雨住在宿舍"),
        ("小雨住在杭州", "我妹妹住在苏州", "小雨的妹妹住在苏州"),
        ("小雨有一只猫叫年糕", "我有一只狗叫旺财", "小雨有一只狗叫旺财"),
        ("小雨28岁", "我有个5岁的女儿", "小雨有个5岁的女儿"),
        ("ユウは猫が好き", "犬が好き", "ユウは犬が好き"),
        ("ユウは札幌に住んでいる", "妹は東京に住んでいる", "ユウの妹は東京に住んでいる"),
    ],
)
def test_facts_that_can_both_be_true_both_stay(old, said, new):
    assert standing(old, said, new) == "both"


@pytest.mark.parametrize(
    ("town", "state"), [("洛杉矶", "加州"), ("贵阳", "贵州"), ("休斯敦", "得克萨斯州")]
)
def test_a_state_does_not_take_the_place_of_its_town(town, state):
    assert standing(f"小雨住在{town}", f"我住在{state}", f"小雨住在{state}") == "both"
