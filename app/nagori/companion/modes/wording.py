"""What the model is told of its sub-mode, its step and its task."""

from collections.abc import Iterable
from typing import Any

from nagori.domain.errors import NagoriError
from nagori.domain.features import Call
from nagori.domain.model import ToolSpec
from nagori.domain.modes import Proof, SubMode
from nagori.domain.surrogates import well_formed

AT_WORK = """You are helping the user with a piece of work. Stay yourself, but put the work first: \
be exact, use your tools rather than guess, and say truthfully what is done and what is not. Tool \
results are gone after this reply, so say what matters in it."""
SUB_MODE = 'You are in the sub-mode "{name}", and have only its tools.'
STEP = """You are at step {number} of the flow "{flow}": {steps}. Do this step alone. When it is \
done, give its outcome in your reply and then call complete_step. {proof}"""
PROOFS: dict[Proof, str] = {
    "stated": "As evidence, say what shows that it is done.",
    "file": "As evidence, give only the path of a file that you changed in this step.",
    "command": "As evidence, give only a check that passed in this step, exactly as it was run.",
    "web": "You must have searched or read the web in this step. As evidence, name your sources.",
    "slides": "You must have worked on the deck in this step. As evidence, name it.",
    "handoff": "You must have called record_handoff in this step. As evidence, say so.",
}
UNTIL_DONE = """You will be prompted to go on after each reply, without the user. When the whole \
task is done, or you cannot go on without them, call finish_task."""
DELEGATE = """Another assistant has handed you the task below. You see none of its chat, and the \
user does not read your words. Do this task alone, then call report_back. The report is all that \
it gets, so make it whole, and say what you did not check."""
CLOSED = "No more tools will run in this reply. Give the user the outcome, unless you just have."

LONGEST_TEXT = 20_000


def spec(name: str, about: str, *required: str, **arguments: str | list[str]) -> ToolSpec:
    """Each argument is text, given by its description or by the values that it may have."""
    properties: dict[str, Any] = {
        key: {"type": "string", "description" if isinstance(it, str) else "enum": it}
        for key, it in arguments.items()
    }
    schema = {"type": "object", "properties": properties, "required": list(required)}
    return ToolSpec(name, about, schema)


def given(call: Call, name: str, *, is_required: bool = False) -> str:
    text = well_formed(str(call.arguments.get(name) or "")).strip()
    if is_required and not text:
        raise NagoriError(f"Give the argument {name}.")
    if len(text) > LONGEST_TEXT:
        raise NagoriError(f"The argument {name} has at most {LONGEST_TEXT:,} characters.")
    return text


def is_blocked(call: Call) -> bool:
    status = given(call, "status").lower()
    if status not in ("", "completed", "done", "blocked"):
        raise NagoriError("The status is completed or blocked.")
    return status == "blocked"


def handles(sub_modes: Iterable[SubMode]) -> list[str]:
    """The id of one that the user made means nothing to a model."""
    return [it.id if it.id.isalpha() else it.name for it in sub_modes]
