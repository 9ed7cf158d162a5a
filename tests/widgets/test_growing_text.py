"""A reply that streams in looks as it would if it came whole, and only its end is worked on."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PySide6.QtGui import QTextCursor

from nagori.widgets import markdown
from nagori.widgets.message_text import Markdown
from nagori.widgets.prose import Prose

pytestmark = pytest.mark.usefixtures("qapp")

PASSAGES = [
    *("Plain words.", '*She nods.* "Yes."', "**Bold**", "https://a.test/b", "你好😀", "a\nb"),
    *("# Title", "---", "- one\n- two", "1. one", "2. two", "   more", "> quoted", "`code`"),
    *("|a|b|\n|-|-|\n|1|2|", "```", "```\nx\n\ny\n```", "- a\n  ```\n  b\n  ```"),
]
TEXTS = st.lists(
    st.tuples(st.sampled_from(PASSAGES), st.sampled_from(["\n\n", "\n\n", "\n", "\r\n\r\n"])),
    max_size=8,
).map(lambda passages: "".join(map("".join, passages)))


def looks(text):
    proses = [it if isinstance(it, Prose) else it.prose for it in text._parts]
    return [(it.heightForWidth(300), it.toHtml()) for it in proses]


def whole(words):
    text = Markdown(is_tinted=True)
    text.show_text(words)
    return text


@settings(max_examples=40)
@example(["&#32;\n\nAfter an empty paragraph.\n\nEnd."], 1)
@given(st.lists(TEXTS, min_size=1, max_size=2), st.integers(1, 25))
def test_a_text_that_grew_or_was_replaced_looks_like_one_that_came_whole(texts, stride):
    text = Markdown(is_tinted=True)
    for words in texts:
        words = f"First.\n\n{words}"
        for end in range(0, len(words) + stride, stride):
            text.show_text(words[:end])
        assert looks(text) == looks(whole(words))


def test_only_the_end_of_a_growing_text_is_read_and_laid_out(monkeypatch):
    earlier = "A paragraph of the story.\n\n" * 50
    text = whole(earlier)
    text.show_text(earlier + "And")
    document, changed, read = text.findChild(Prose).document(), [], []
    document.contentsChange.connect(lambda _at, removed, added: changed.append(removed + added))
    parse = markdown._parser().parse
    monkeypatch.setattr(markdown._parser(), "parse", lambda it: read.append(it) or parse(it))
    text.show_text(earlier + "And then.\n\nMore")
    assert read == ["And then.\n\nMore"]
    assert 0 < sum(changed) < 60


def test_words_stay_selected_while_the_text_grows():
    text = whole("Hello there.\n\nA")
    text.show_text("Hello there.\n\nAnd")
    prose = text.findChild(Prose)
    prose.moveCursor(QTextCursor.MoveOperation.Start)
    prose.moveCursor(QTextCursor.MoveOperation.EndOfWord, QTextCursor.MoveMode.KeepAnchor)
    text.show_text("Hello there.\n\nAnd more.\n\nStill")
    assert prose.textCursor().selectedText() == "Hello"
