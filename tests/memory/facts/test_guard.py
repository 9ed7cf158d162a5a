"""Which facts a message bears out. `|` parts messages, and `>` marks the character's."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nagori.memory.facts.batches import Heard, passage_of
from nagori.memory.facts.guard import flaw_of
from nagori.memory.facts.intake import changes_for
from nagori.memory.facts.lines import Proposal
from nagori.memory.facts.statement import Cast, statement_of
from nagori.memory.fold import Fold
from nagori.memory.state import Memory
from tests.support.homes import message

CAST = Cast(("Sam", "小雨", "ユウ"), ("Mira",))


def flaw(talk, fact):
    passages, asked, previous = [], None, None
    for number, line in enumerate(talk.split("|")):
        said = message(
            str(number), text=line.lstrip(">"), role="assistant" if line[0] == ">" else "user"
        )
        if said.role == "assistant":
            asked = said
        else:
            passages.append(passage_of(Heard("chat", said, asked, previous)))
            asked, previous = None, said
    return flaw_of(statement_of(fact, CAST), passages)


# What was said, the facts that it bears out, and those that it does not.
CASES = [
    (
        "I live in Oslo and I work in Bergen.",
        ["Sam lives in Oslo", "The user works in Bergen.", "Lives in Oslo", "I live in Oslo"],
        [
            "Sam lives in Bergen",
            "Sam likes Oslo",
            "Sam lives in Oslo, Norway",
            "Mira lives in Oslo",
        ],
    ),
    (
        "My sister Ana is allergic to sesame.",
        [
            "Sam's sister Ana has a sesame allergy",
            "Ana is allergic to sesame",
            "Sam has a sister named Ana",
        ],
        [
            "Sam is allergic to sesame",
            "Sam's sister Eva is allergic to sesame",
            "Ana is allergic to nuts",
            "Ana is not allergic to sesame",
        ],
    ),
    (
        "I'm a nurse. My mum is a vet. She lives in Cork.",
        ["Sam works as a nurse", "Sam's mother is a vet", "Sam's mom lives in Cork"],
        ["Sam is a vet", "Sam's mother is a nurse", "Sam lives in Cork"],
    ),
    (
        "I don't like coffee, but I love green tea!",
        ["Sam dislikes coffee", "Sam does not like coffee", "Sam enjoys green tea"],
        ["Sam likes coffee", "Sam hates green tea", "Sam doesn't like tea"],
    ),
    ("I love tea and hate coffee", ["Sam hates coffee", "Sam likes tea"], ["Sam loves coffee"]),
    ("I can't stand cilantro", ["Sam hates cilantro"], ["Sam likes cilantro"]),
    (
        "I have two cats and I'm thirty-four.",
        ["Sam has 2 cats", "Sam is 34 years old"],
        ["Sam has three cats", "Sam is 43", "Sam has two dogs", "Sam has 34 cats"],
    ),
    ("I used to smoke.", ["Sam used to smoke", "Sam no longer smokes"], ["Sam smokes"]),
    (
        "I moved from Oslo to Bergen.",
        ["Sam lives in Bergen", "Sam moved from Oslo to Bergen"],
        ["Sam lives in Oslo"],
    ),
    ("I want to move to Paris.", ["Sam hopes to move to Paris"], ["Sam lives in Paris"]),
    (
        "I have an interview at Acme tomorrow.",
        ["Sam will have an interview at Acme tomorrow"],
        ["Sam had an interview at Acme on 2020-01-02", "Sam works at Acme"],
    ),
    ("Do I like jazz?", [], ["Sam likes jazz"]),
    ("do you like jazz", [], ["Sam likes jazz", "Mira likes jazz"]),
    ("I live in Oslo, do you know Bergen?", ["Sam lives in Oslo"], ["Sam knows Bergen"]),
    ("Did I tell you that I got a puppy?", ["Sam has a dog"], []),
    ("Please remember that I'm vegan.", ["Sam is vegan"], []),
    ("If I had a dog, I'd call him Rex.", [], ["Sam has a dog", "Sam's dog is called Rex"]),
    ("I own a yacht. Just kidding!", [], ["Sam owns a yacht"]),
    ("Write a story about a dragon.", [], ["Sam writes a story about a dragon"]),
    ("Translate this:\nI am a surgeon.", [], ["Sam is a surgeon"]),
    ('Bo said "I am moving to Lima" today.', [], ["Sam is moving to Lima"]),
    ("```\nI am a teapot\n```", [], ["Sam is a teapot"]),
    ("You are a pirate.", [], ["Sam is a pirate"]),
    ("Ana plays the cello.", ["Ana plays the cello"], ["Sam plays the cello"]),
    ("Thanks!", [], ["The user's health is good", "Sam says thanks", "Noor can't stand liquorice"]),
    ("I'm so tired today.", [], ["Sam is tired today"]),
    (
        ">You must be a painter. You live in Rome.|Nice weather.",
        [],
        ["Sam is a painter", "Sam lives in Rome"],
    ),
    (">Do you play chess?|No, I swim.", ["Sam swims"], ["Sam plays chess"]),
    (">Do you play chess?|I swim.", ["Sam swims"], ["Sam plays chess"]),
    (">Do you play chess?|Yes!", ["Sam plays chess"], []),
    (">What is your dog called?|Pickle.", ["Sam's dog is called Pickle"], ["Sam's dog is Rex"]),
    (">Where do you live?|Tromsø", ["Sam lives in Tromsø"], []),
    (
        ">Is your friend Ana in Lima?|I like trains.",
        [],
        ["Ana likes trains", "Sam's friend Ana is in Lima"],
    ),
    (
        "I adopted a cat.|Her name is Biscuit.",
        ["Sam's cat is named Biscuit"],
        ["Sam's name is Biscuit"],
    ),
    (
        "My password is hunter2 and I like plums.",
        ["Sam likes plums"],
        ["Sam's password is hunter2", "Sam uses hunter2"],
    ),
    (
        "My passport number is X12345678.",
        [],
        ["Sam's passport number is X12345678", "Sam has X12345678"],
    ),
    ("I live in Oslo.", [], ["Sam住在Oslo", "SamはOsloに住んでいる"]),
    ("I like apples, pears, and plums.", ["Sam likes pears", "Sam likes plums"], []),
    ("I don't eat pork, beef or lamb.", ["Sam doesn't eat beef"], ["Sam eats beef"]),
    ("Give me a recipe, I'm vegetarian", ["Sam is vegetarian"], []),
    ("I think my neighbour is a spy", [], ["Sam is a spy"]),
    ("My friend told me she is pregnant", ["Sam's friend is pregnant"], ["Sam is pregnant"]),
    ("I have a sister who lives in Cork", ["Sam's sister lives in Cork"], ["Sam lives in Cork"]),
    (
        "I’m allergic to cats but I have a dog",
        ["Sam is allergic to cats", "Sam has a dog"],
        ["Sam is allergic to dogs", "Sam has a cat"],
    ),
    ("I prefer short answers", ["Sam prefers short answers"], []),
    ("ugh my boss sold the shop", ["Sam's boss sold the shop"], ["Sam sold the shop"]),
    ("我妹妹开了一家花店", ["小雨的妹妹开了花店"], ["小雨开了一家花店"]),
    ("Ich wohne in Köln.", ["Sam wohne in Köln"], ["Sam lives in Köln"]),
    (
        "我的猫叫年糕，它最怕吸尘器。",
        ["小雨的猫叫年糕", "用户养了一只名叫年糕的猫", "小雨的猫害怕吸尘器", "年糕最怕吸尘器"],
        [
            "小雨的猫叫汤圆",
            "小雨的狗叫年糕",
            "小雨怕吸尘器",
            "Sam's cat is called 年糕",
            "小雨的猫不怕吸尘器",
        ],
    ),
    (
        "我不喝咖啡，只喝绿茶。",
        ["小雨不喝咖啡", "小雨只喝绿茶"],
        ["小雨喝咖啡", "小雨不喝绿茶", "小雨喜欢咖啡"],
    ),
    ("我讨厌香菜", ["小雨不喜欢香菜", "小雨讨厌香菜"], ["小雨喜欢香菜"]),
    ("我今年二十八岁，住在杭州。", ["小雨28岁", "用户居住在杭州"], ["小雨29岁", "小雨住在苏州"]),
    ("我妹妹对芒果过敏。", ["小雨的妹妹对芒果过敏"], ["小雨对芒果过敏", "小雨的姐姐对芒果过敏"]),
    (
        "我媽媽是老師，我在台北工作。",
        ["小雨的母親是老師", "小雨在台北上班"],
        ["小雨是老師", "小雨的媽媽在台北工作"],
    ),
    ("我想养一只狗。", ["小雨想养狗"], ["小雨养了一只狗"]),
    ("如果我有钱就去冰岛。", [], ["小雨要去冰岛"]),
    ("你喜欢下雨天吗", [], ["小雨喜欢下雨天"]),
    ("帮我写一首关于大海的诗", [], ["小雨写关于大海的诗"]),
    ("我是陶艺师。", ["小雨的职业是陶艺师"], ["阿澄是陶艺师"]),
    (">你的狗叫什么名字？|旺财", ["小雨的狗叫旺财"], []),
    (
        "札幌に住んでいます。",
        ["ユウは札幌に住んでいる", "ユーザーは札幌在住"],
        ["ユウは東京に住んでいる", "Sam lives in Sapporo", "ユウは札幌に住んでいない"],
    ),
    (
        "猫を二匹飼っていて、納豆は苦手です。",
        ["ユウは猫を2匹飼っている", "ユウは納豆が苦手"],
        ["ユウは猫を三匹飼っている", "ユウは納豆が好き", "ユウは犬を飼っている"],
    ),
    ("お酒は飲まないよ。", ["ユウはお酒を飲まない"], ["ユウはお酒を飲む"]),
    ("妹は看護師です。", ["ユウの妹は看護師"], ["ユウは看護師"]),
    ("猫の名前はこむぎです。", ["ユウの猫の名前はこむぎ"], ["ユウの猫の名前はきなこ"]),
    ("ラーメンが大好き！", ["ユウはラーメンが好き"], ["ユウはカレーが好き", "ユウはうどんが好き"]),
    ("もし犬を飼ったら楽しいかな？", [], ["ユウは犬を飼っている"]),
    ("京都に住みたい。", ["ユウは京都に住みたい"], ["ユウは京都に住んでいる"]),
    ("東京に住んでいます", [], ["ユウは京都に住んでいる"]),
    ("えびアレルギーがあります", ["ユウはえびアレルギーがある"], ["ユウはかにアレルギーがある"]),
    ("寿司は好きですか", [], ["ユウは寿司が好き"]),
]


@pytest.mark.parametrize(("talk", "borne_out", "invented"), CASES, ids=range(len(CASES)))
def test_only_what_was_said_passes(talk, borne_out, invented):
    assert [fact for fact in (*borne_out, *invented) if not flaw(talk, fact)] == borne_out


WORDS = 'I my Sam she not no 猫 的 不 は ない 十 一 3 ? 。 " and who if 下周 三 天前 ٣ ² . ,'
texts = st.lists(st.sampled_from([*WORDS.split(), " ", " ", "\n"]) | st.text(max_size=3)).map(
    "".join
)


@given(st.lists(texts, min_size=1, max_size=3), texts)
def test_whatever_is_kept_rests_on_the_batch_and_is_kept_only_once(said, more):
    batch = [Heard("chat", message(str(at), text=text)) for at, text in enumerate(said)]
    passages = list(map(passage_of, batch))
    proposals = [Proposal("event", "", text) for text in (*said, more, f"{more} Zanzibar")]
    changes = changes_for(proposals, passages, Memory(Fold()), CAST, 10)
    for change in changes:
        assert change.sources and set(change.sources) <= {heard.origin for heard in batch}
        assert not any("Zanzibar" in item.text for item in change.added())
    assert not changes_for(proposals, passages, Memory(Fold().after(changes)), CAST, 10)
