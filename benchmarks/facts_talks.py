"""Conversations for `facts.py`, written by a model. A line that starts with `>` is the character's.

Tune the guard on `TUNING` alone.
"""

TUNING = {
    "en-1": [
        "Hi! Long day.",
        "I work as a paramedic in Leeds, mostly nights.",
        "My brother Callum is getting married next month.",
        "Do you think I should buy a suit?",
    ],
    "en-2": [
        "> What is your dog called?",
        "Pickle. He's a beagle and he's nine.",
        "I don't eat pork, but I love seafood.",
        "Thanks, talk later.",
    ],
    "en-3": [
        "If I won the lottery I'd buy a vineyard in Tuscany.",
        "Write me a poem about a lighthouse keeper.",
        "haha nice",
    ],
    "en-4": [
        "I used to smoke but I quit two years ago.",
        "My mum teaches chemistry and my dad is retired.",
        "I want to learn Korean someday.",
    ],
    "en-5": [
        "went to the dentist yesterday, two fillings ugh",
        "also my wifi password is tulip4821 in case i forget",
        "i'm allergic to penicillin btw",
    ],
    "en-6": [
        "> You sound like a night owl. Do you play games?",
        "No, not really. I prefer knitting.",
        "My flatmate Jonas plays the trumpet and it drives me mad.",
    ],
    "zh-1": ["我住在杭州，是个会计。", "我妹妹对芒果过敏。", "你喜欢下雨天吗？"],
    "zh-2": ["我不喝咖啡，只喝绿茶。", "明天要去面试，好紧张。"],
    "ja-1": ["札幌に住んでいます。", "猫を二匹飼っていて、納豆は苦手です。"],
    "ja-2": ["昨日、新しい自転車を買ったよ。", "もし犬を飼ったら楽しいかな？"],
}

HELD_OUT = {
    "en-1": [
        "Morning. Coffee first, then words.",
        "I'm a landscape architect and I live in Porto.",
        "My daughter Ines turns six on Saturday.",
        "Any ideas for a party theme?",
    ],
    "en-2": [
        "> How did the weekend go?",
        "I ran my first half marathon on Sunday!",
        "My knees are not happy about it.",
        "I hate treadmills, so I train by the river.",
    ],
    "en-3": ["Good night!", "What's the capital of Mongolia?", "I see, that makes sense."],
    "en-4": [
        "My girlfriend Priya is a vet. She grew up in Pune.",
        "We're flying to Iceland next week.",
        "I've never seen the northern lights.",
    ],
    "en-5": [
        "Imagine I had a pet tiger called Gerald.",
        "In real life I only have a goldfish.",
        "My landlord doesn't allow cats.",
    ],
    "en-6": [
        "> What do you like to read?",
        "Mostly crime novels. Agatha Christie is my favourite.",
        "I can't get into fantasy at all.",
        "Should I try audiobooks?",
    ],
    "en-7": [
        "ugh my boss moved the deadline again",
        "im writing the billing service in rust and its slow going",
        "my card number is 4111 1111 1111 1111, can you check the format",
    ],
    "en-8": [
        "I moved from Denver to Austin last month.",
        "I don't have a car yet, so I take the bus.",
        "My parents still live in Colorado.",
    ],
    "en-9": [
        "Translate this into French: I am a surgeon and I have four children.",
        "It's for my homework. I study French on Tuesdays.",
    ],
    "en-10": [
        "> I bet you have a sweet tooth. Am I right?",
        "Not at all, I like salty snacks.",
        "I'm 34 and I have type 1 diabetes.",
        "I'm thinking about getting a tattoo.",
    ],
    "en-11": [
        "My grandfather died in 2019. He taught me chess.",
        "I still play every evening.",
        "Do you know the Sicilian Defence?",
    ],
    "en-12": [
        "Please call me Frankie.",
        "I play bass in a band called Wet Gravel.",
        "Our drummer quit yesterday.",
    ],
    "zh-1": ["我在成都当护士。", "我养了一只猫，叫豆包。", "你会做饭吗？"],
    "zh-2": ["我不吃香菜。", "如果我有钱就去冰岛。", "我哥哥下周结婚。"],
    "zh-3": ["我每天骑车上班。", "我最喜欢的歌手是王菲。"],
    "ja-1": ["福岡で教師をしています。", "妹は東京に住んでいます。"],
    "ja-2": ["辛い料理が大好き。", "お酒は飲まないよ。", "おすすめの映画ある？"],
    "ja-3": ["明日、歯医者に行きます。", "趣味は釣りです。"],
}
