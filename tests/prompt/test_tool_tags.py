import pytest
from hypothesis import given
from hypothesis import strategies as st

from nagori.domain.features import Tool
from nagori.domain.model import ToolSpec
from nagori.prompt.tokens import estimate_tokens
from nagori.prompt.tool_arguments import arguments_for
from nagori.prompt.tool_rounds import abridged
from nagori.prompt.tool_tags import Grammar

KINDS = {"path": "string", "content": "string", "command": "string", "n": "integer"}
SCHEMA = {"properties": {name: {"type": kind} for name, kind in KINDS.items()}}
TOOL = Tool(ToolSpec("any", "", SCHEMA), None, body="content")
GRAMMAR = Grammar(["ask_user", "read_file", "b"])
READ = '<file_op type="read" path="a"/>'


@pytest.mark.parametrize(
    ("tag", "arguments"),
    [
        ('<file_op type="exec" cmd="a > b &amp;&amp; c"/>', {"command": "a > b && c"}),
        (r'<file_op type="exec" command="echo \"hi\" there" />', {"command": 'echo "hi" there'}),
        ('<file_op type="list" dir="src\\"/>', {"path": "src\\"}),
        ("<FILE_OP type=read path=a/b.py n=3/>", {"path": "a/b.py", "n": 3}),
        ('<file_op type="write">\n  a &amp; <b>\n  </file_op>', {"content": "  a &amp; <b>\n"}),
        ('<file_op type="write"><![CDATA[</file_op>]]></file_op>', {"content": "</file_op>"}),
        (
            "<file_op type='write'><file_op a='b'>c</file_op></file_op>",
            {"content": "<file_op a='b'>c</file_op>"},
        ),
        ("<read_file><path>a</path></read_file>", {"path": "a"}),
        ('<ideToolCall tool="t"><html>a</html></ideToolCall>', {"content": "<html>a</html>"}),
        ('<ideToolCall tool="t">\n<path>a</path> <n>2</n></ideToolCall>', {"path": "a", "n": 2}),
    ],
)
def test_tags_as_models_write_them(tag, arguments):
    said, [call] = GRAMMAR.split(f"Now. {tag} Then.")
    assert (said, call.fault, arguments_for(TOOL, call)) == ("Now.  Then.", "", arguments)


@pytest.mark.parametrize(
    "text",
    [
        f"Write `{READ}` to read.",
        f"Write `x = {READ}` to read.",
        f"~~~\nx\n{READ}\n~~~",
        f"```python\nx = '{READ}'\n```",
        f"<think>Perhaps {READ}</think>No.",
        "<b>Bold</b> is no tool.",
        "The <file_op> tag, or a <question> of taste.",
    ],
)
def test_a_tag_that_is_only_talked_about_stays_text(text):
    assert GRAMMAR.split(text) == (text, [])


PARTS = [
    READ,
    "```",
    "```xml\n",
    "\n",
    "`",
    "<",
    "<file",
    " a ",
    '<file_op type="write">',
    "</file_op>",
]


@given(st.lists(st.sampled_from(PARTS), max_size=12).map("".join))
def test_what_is_shown_while_streaming_is_never_taken_back(text):
    passed = 0
    for end in range(len(text) + 1):
        passed = GRAMMAR.certain_length(text[:end], passed)
    assert GRAMMAR.split(text)[0].startswith(text[:passed])


@given(st.text("a1語\n", min_size=1), st.integers(1, 2000), st.integers(60, 500))
def test_clipped_text_fits_and_says_so(unit, times, tokens):
    short = abridged(text := unit * times, tokens)
    assert estimate_tokens(short) <= tokens and (short == text or "Clipped" in short)


def test_a_result_that_the_model_echoes_is_not_said():
    assert GRAMMAR.split('It is 1.<tool_result tool="a">x = 1</tool_result>') == ("It is 1.", [])
