import pytest

from nagori.companion.tool_calls import reads_declarations
from nagori.domain.model import BUILT_IN, Source


@pytest.mark.parametrize(
    ("protocol", "model", "reads"),
    [
        (BUILT_IN, "smollm2-360m", False),
        (BUILT_IN, "smollm2-1.7b", False),
        (BUILT_IN, "own.gguf", False),
        (BUILT_IN, "qwen3-4b", True),
        ("openai", "any", True),
    ],
)
def test_tools_are_declared_only_where_a_chat_template_will_not_drop_them(protocol, model, reads):
    assert reads_declarations(Source(name="It", protocol=protocol, model=model)) == reads
