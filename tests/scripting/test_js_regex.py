import json
import random
import threading
import time

import pytest

from nagori.scripting.js_regex import JsPattern, Runaway, parse_literal
from nagori.scripting.regex_syntax import PatternError

ORACLE = """
function matches(json) {
  const [source, flags, texts] = JSON.parse(json);
  let pattern;
  try { pattern = new RegExp(source, flags); } catch { return "null"; }
  return JSON.stringify(texts.map(text => {
    const all = [];
    pattern.lastIndex = 0;
    text.replace(pattern, (...found) => {
      const at = found.findIndex(it => typeof it === "number");
      all.push([text.slice(0, found[at]), ...found.slice(0, at).map(it => it ?? "")]);
    });
    return all;
  }));
}
"""
SETS = r"\w \W \d \D \s \S [ab] [^a] [^] [] [\s\S] [a-c\d] [^\W_] [😀好] [\b-] [^\n]"
ESCAPES = r"\b \B \n \1 \2 \u0061 \x62 \. \/ \ud83d\ude00"
ATOMS = [*"aaabbbAB. 好é😀-_1^$", *SETS.split(), *ESCAPES.split()]
ODD_GROUPS = r"(?: (?= (?! (?<= (?<! (?<n> \k<n> {1} {2,1} {1,} {,2} [^"
ODD_ESCAPES = r"\k \c \cA \u \u{61} \x4 \p{L} \P{Lu} \d \- \0 \12 \b \_"
SCRAPS = [*"ab()[]{}|*+?^$.-,\\01289", *ODD_GROUPS.split(), *ODD_ESCAPES.split()]
REPEATS = ["*", "+", "?", "*?", "+?", "??", "{2}", "{0,2}", "{1,2}?"]
OPENERS = ["(", "(", "(", "(?:", "(?:", "(?=", "(?!", "(?<=", "(?<!"]


@pytest.fixture(scope="module")
def javascript():
    context = pytest.importorskip("quickjs").Context()
    context.eval(ORACLE)
    return lambda *case: json.loads(context.get("matches")(json.dumps(case)))


def ours(source, flags, texts):
    try:
        pattern = JsPattern(source, flags)
    except PatternError:
        return None
    groups = range(pattern.groups + 1)
    found = [
        [
            [subject[: it.start()], *(pattern.capture(it, group) for group in groups)]
            for it in pattern.matches(subject)
        ]
        for subject in map(pattern.subject, texts)
    ]
    return json.loads(json.dumps(found))


def some_pattern(dice, depth=0):
    parts = []
    for _place in range(dice.randint(0 if depth else 1, 3)):
        if depth < 2 and dice.random() < 0.35:
            part = f"{dice.choice(OPENERS)}{some_pattern(dice, depth + 1)})"
        else:
            part = dice.choice(ATOMS)
        parts.append(part + (dice.choice(REPEATS) if dice.random() < 0.35 else ""))
    return "".join(parts) + (f"|{some_pattern(dice, 2)}" if dice.random() < 0.25 else "")


def some_texts(dice, alphabet):
    return ["".join(dice.choices(alphabet, k=dice.randint(0, 7))) for _text in range(5)]


def structured(dice):
    flags = "".join(flag for flag in "ggimsu" if dice.random() < 0.3).replace("gg", "g")
    return some_pattern(dice), flags, some_texts(dice, "aaaabbbAB \n\r好É😀1_-\xa0")


def scrambled(dice):
    source = "".join(dice.choices(SCRAPS, k=dice.randint(1, 6)))
    return source, dice.choice(["g", "gu", "gy"]), some_texts(dice, "aabb{}1,2-\\kcu\x01\n]")


@pytest.mark.parametrize("make", [structured, scrambled])
def test_patterns_match_as_they_do_in_javascript(javascript, make):
    dice = random.Random(1)
    for _case in range(1500):
        case = make(dice)
        assert ours(*case) == javascript(*case), case


@pytest.mark.parametrize(
    ("literal", "text", "expected"),
    [
        (r"/\w/", "好", False),
        (r"/\d/", "３", False),
        (r"/\bMira\b/", "和Mira说", True),
        (r"/\bmira\b/i", "和MIRA说", True),
        (r"/a$/", "a\n", False),
        (r"/^b/m", "a\u2028b", True),
        (r"/(?<=a+ )b/", "aaa b", True),
        (r"/(?<q>['`]).\k<q>/", "'a`", False),
        (r"/\p{Script=Han}/u", "好", True),
        (r"/\p{L}/", "p{L}", True),
        (r"/^.$/", "😀", False),
        (r"/^\u{1F600}$/u", "😀", True),
        (r"/ß/i", "SS", False),
        (r"/[\p{L}--[a-z]]/v", "abc", False),
        (r"/[\p{L}--[a-z]]/v", "abC", True),
        (r"/a(?i:b)c/", "aBc", True),
        (r"/a(?i:b)c/", "aBC", False),
        (r"/a\/b/", "a/b", True),
    ],
)
def test_known_differences_from_python(literal, text, expected):
    assert parse_literal(literal).test(text) is expected


@pytest.mark.parametrize(
    "text",
    [
        *["word", "/", "//", "/a", "/a/b/", "/a/gg", "/a/x", "/(/", "/(?P<a>b)/", "/a++/"],
        *["/a{999999999}/", "/((a{999}){999}){999}/", f"/{'(' * 5000}{')' * 5000}/"],
    ],
    ids=lambda text: text[:24],
)
def test_anything_else_is_no_pattern(text):
    assert parse_literal(text) is None


def test_a_runaway_is_stopped_while_other_threads_run():
    pattern = JsPattern(r"^(a|a?)+\1b$")
    outcome = []

    def search():
        with pytest.raises(Runaway) as caught:
            pattern.test("a" * 60 + "!b")
        outcome.append(str(caught.value))

    thread = threading.Thread(target=search)
    thread.start()
    turns = 0
    while thread.is_alive():
        time.sleep(0.002)
        turns += 1
    assert "(a|a?)+" in outcome[0]
    assert turns > 20
    with pytest.raises(Runaway):
        pattern.test("aab")
