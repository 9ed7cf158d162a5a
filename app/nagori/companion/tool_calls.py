"""Running the tools that a model calls."""

from collections.abc import Sequence
from typing import Any

import msgspec

from nagori.companion.jobs import explained
from nagori.domain.features import Tool, Turn
from nagori.domain.model import PromptMessage, ToolCall


async def answer_call(call: ToolCall, tools: Sequence[Tool], turn: Turn) -> PromptMessage:
    """The result for the model. It is told of a failure, so that it can try something else."""
    return PromptMessage("tool", await _result(call, tools, turn), answers=call)


async def _result(call: ToolCall, tools: Sequence[Tool], turn: Turn) -> str:
    tool = next((tool for tool in tools if tool.spec.name == call.name), None)
    if tool is None:
        return f"Error: there is no tool called {call.name}."
    try:
        arguments = msgspec.json.decode(call.arguments or "{}", type=dict[str, Any])
    except ValueError as error:
        return f"Error: the arguments are not a JSON object ({error})."
    try:
        return str(await tool.run(turn, arguments))
    except Exception as error:
        return f"Error: {explained(error)}"
