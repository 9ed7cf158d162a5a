"""Having the model rewrite a selection of a file, in one request."""

import re
import textwrap
from dataclasses import dataclass

from nagori.companion.asking import LONGEST_ANSWER, DeclinedError
from nagori.companion.presets import is_small
from nagori.companion.sources import Connection, Sources
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.model import Finished, PromptMessage, Request, Sampling, TextDelta
from nagori.domain.privacy import Whose
from nagori.domain.tags import THOUGHT_TAGS
from nagori.prompt.tokens import estimate_tokens
from nagori.workspace.placeholders import placeholder_in
from nagori.workspace.text_files import plain_line_ends

INSTRUCTION = (
    "You rewrite one selected part of a file. Answer with one fenced block that holds the whole "
    "text to put in the selection's place, with the same indentation, and with nothing else. "
    "Do not repeat the text around the selection, and never leave part of it out for a comment "
    "such as 'rest unchanged'."
)
AROUND = 3000
"""The most characters from each side of the selection that the model is shown."""

_THOUGHT = re.compile(rf"\s*<({'|'.join(THOUGHT_TAGS)})>.*?(</\1>\s*?\n|</\1>|\Z)", re.S | re.I)
_FENCED = re.compile(r"^ *(`{3,}|~{3,})[^`\n]*\n(.*)^ *\1 *$", re.S | re.M)
_FENCE = re.compile(r"^ *(`{3,}|~{3,})", re.M)


@dataclass(frozen=True)
class Selection:
    file_name: str
    before: str
    text: str
    after: str


async def rewrite(sources: Sources, selection: Selection, wish: str, whose: Whose) -> str:
    """The text to put in the selection's place. `whose` project it is may have written it."""
    connection = await sources.connect(sources.suited(sources.for_replies, whose), whose=whose)
    new = replacement_in(await _answer(connection, selection, wish), selection.text)
    if line := placeholder_in(selection.text, new):
        message = _("The model left code out and wrote “{line}” instead, so nothing was changed.")
        raise NagoriError(message.format(line=line.strip()))
    return new


def _request(selection: Selection, wish: str, connection: Connection) -> Request:
    needed = estimate_tokens(selection.text)
    room = connection.source.context - estimate_tokens(INSTRUCTION + wish) - 2 * needed - 200
    if room < 0:
        raise NagoriError(_("The selection is too long for this model's context. Select less."))
    around = max(1, min(AROUND, room // 6))
    parts = {
        f"From the file {selection.file_name}, before the selection": selection.before[-around:],
        "After the selection": selection.after[:around],
        "The selection": selection.text,
    }
    shown = [f"{title}:\n{_fenced(text)}" for title, text in parts.items() if text]
    asked = PromptMessage("user", "\n\n".join([*shown, f"Rewrite the selection so: {wish}"]))
    sampling = Sampling(max_tokens=needed + min(room // 2, needed + 2000) + 64, effort="off")
    messages = (PromptMessage("system", INSTRUCTION), asked)
    return Request(messages, sampling, compact=is_small(connection.source), purpose="rewrite")


def _fenced(text: str) -> str:
    fence = "`" + max(["``", *re.findall("`+", text)], key=len)
    lines = text.removesuffix("\n")
    return f"{fence}\n{lines}\n{fence}"


async def _answer(connection: Connection, selection: Selection, wish: str) -> str:
    text = ""
    async with connection.stream(_request(selection, wish, connection)) as events:
        async for event in events:
            text += event.text if isinstance(event, TextDelta) else ""
            ending = event.ending if isinstance(event, Finished) else ""
            if ending == "refused":
                raise DeclinedError
            if ending == "length" or len(text) > LONGEST_ANSWER:
                raise NagoriError(_("The answer was cut off, so nothing was changed. Select less."))
    return text


def replacement_in(answer: str, old: str) -> str:
    """An answer without its thinking and its fence, in the margins that `old` had."""
    answer = plain_line_ends(answer)
    if (thought := _THOUGHT.match(answer)) and not _THOUGHT.match(old):
        answer = answer[thought.end() :]
    if not answer.strip():
        raise NagoriError(_("The model's answer was empty."))
    new = _unfenced(answer, old).strip("\n")
    if not new.strip():
        return ""
    if "\n" not in new or old.lstrip("\n")[:1] in " \t":
        new = _indented_like(old.strip("\n"), new)
    return old[: len(old) - len(old.lstrip("\n"))] + new + old[len(old.rstrip("\n")) :]


def _unfenced(answer: str, old: str) -> str:
    block, own = _FENCED.search(answer), _FENCE.findall(old)
    if block is None:
        return answer
    if not own:
        # Of several blocks, the later ones are examples of use.
        return re.split(rf"^ *{block[1]} *$", block[2], maxsplit=1, flags=re.M)[0]
    # Markdown has fences of its own, which are no wrapping.
    is_whole = block[0].strip() == answer.strip() and not _FENCE.match(old.lstrip())
    return block[2] if is_whole or len(block[1]) > max(map(len, own)) else answer


def _indented_like(old: str, new: str) -> str:
    """Models often drop the indentation of a whole block."""
    margin = old[: len(old) - len(old.lstrip(" \t"))]
    is_block = all(line.startswith(margin) for line in old.split("\n") if line.strip())
    return textwrap.indent(new, margin) if is_block and new[0] not in " \t" else new
