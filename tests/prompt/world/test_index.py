import gc
import sys
import weakref

from hypothesis import given, settings
from hypothesis import strategies as st

from nagori.domain.lore import Book, Entry, Logic, WorldSettings
from nagori.prompt.world.index import index_of
from nagori.prompt.world.scan import WorldScene, explain, scan
from tests.prompt.world.naive import naive_scan

WORDS = ["cat", "Cat", "cats", "a cat", "港", "港口", "ΟΣ", "Σ", "İ", "😀", "x_", "Mira", "c.t"]
KEYS = [
    *WORDS,
    "",
    " ",
    " cat ",
    "{{char}}",
    "/ca+t$/m",
    "/\\x01Mira:/",
    "/(/",
    "/CATS?|港/i",
    "cat\ncat",
    "σ",
]

texts = st.lists(st.sampled_from([*WORDS, " ", " ", "\n", "1", "{{char}}"]), max_size=5).map(
    "".join
)
keys = st.lists(st.sampled_from(KEYS), max_size=3).map(tuple)
maybe = st.sampled_from([None, True, False])
seldom = st.sampled_from([False, False, False, True])
entries = st.fixed_dictionaries(
    {"key": keys, "content": texts},
    optional={
        "keysecondary": keys,
        "selective_logic": st.sampled_from(Logic),
        "order": st.integers(0, 2),
        "scan_depth": st.integers(0, 4),
        "case_sensitive": maybe,
        "match_whole_words": maybe,
        "use_group_scoring": maybe,
        "group": st.sampled_from(["", "a", "a, b"]),
        "probability": st.sampled_from([100, 50]),
        "sticky": st.integers(0, 3),
        "cooldown": st.integers(0, 2),
        "delay_until_recursion": st.sampled_from([0, 0, 0, 1, 2]),
        **dict.fromkeys(["constant", "disable", "match_scenario", "ignore_budget"], seldom),
        **dict.fromkeys(["exclude_recursion", "prevent_recursion"], seldom),
    },
)
world_settings = st.builds(
    WorldSettings,
    depth=st.integers(0, 3),
    include_names=st.booleans(),
    recursive=st.booleans(),
    min_activations=st.sampled_from([0, 4]),
    budget_cap=st.sampled_from([0, 12]),
)


def outcome(activation):
    return [(it.book, it.entry.uid, it.content) for it in activation.fired], activation.timers


def scene_of(chat, **more):
    def expand(text):
        return text.replace("{{char}}", "Mira")

    newest = [("Mira", text) for text in reversed(chat)]
    return WorldScene(lambda count: newest[:count], len(chat), expand, 4000, **more)


@settings(max_examples=250)
@given(
    st.lists(entries, min_size=2, max_size=8), world_settings, st.lists(texts, max_size=4), texts
)
def test_the_index_changes_no_outcome_over_a_whole_chat(listed, world, chat, scenario):
    made = [Entry(uid=uid, **fields) for uid, fields in enumerate(listed)]
    books = [("global", Book("one", tuple(made[::2]))), ("chat", Book("two", tuple(made[1::2])))]
    timers = {}
    for length in range(len(chat) + 1):
        scene = scene_of(chat[:length], fields={"scenario": scenario}, timers=timers)
        fast = scan(books, world, scene)
        assert outcome(fast) == outcome(naive_scan(books, world, scene))
        explained, missed = explain(books, world, scene)
        assert explained == fast
        assert len(missed) + len(fast.fired) == len(made)
        timers = fast.timers


def test_a_book_is_indexed_once_and_its_index_goes_with_it():
    book = Book("b", (Entry(uid=0, key=("cat",)),))
    index = weakref.ref(index_of(book))
    assert index_of(book) is index()
    del book
    gc.collect()
    assert index() is None


def test_keys_are_found_where_the_matching_library_has_no_wheel(monkeypatch):
    monkeypatch.setitem(sys.modules, "ahocorasick", None)
    book = Book("b", (Entry(uid=0, key=("cat",)), Entry(uid=1, key=("dog",))))
    fired = scan([("global", book)], WorldSettings(), scene_of(["A Cat."])).fired
    assert [each.entry.uid for each in fired] == [0]
