"""Tells how a request that goes out differs from the prompt that it was made of."""

from itertools import pairwise

from nagori.domain.model import Change, Handling, Request
from nagori.providers.plan import Plan
from nagori.providers.shaping import ACKNOWLEDGEMENT, GO_ON, OPENING


def handling_of(request: Request, plan: Plan) -> Handling:
    given = [message for message in request.messages if message.text.strip() or message.images]
    sent = [part for turn in plan.turns for part in turn.parts]
    neighbours = {(first.role, second.role) for first, second in pairwise(given)}
    made: dict[Change, bool] = {
        "system_as_user": sum(it.role == "system" for it in sent)
        < sum(it.role == "system" for it in given),
        "notes_first": plan.quirks.notes_first and ("user", "system") in neighbours,
        "merged": any(len(turn.parts) > 1 for turn in plan.turns),
        "names_in_text": not plan.quirks.names and any(it.name for it in given),
        "images_left_out": sum(len(it.images) for it in sent) < sum(len(it.images) for it in given),
    }
    added = [it.text for it in (OPENING, ACKNOWLEDGEMENT, GO_ON) if it in sent and it not in given]
    if request.prefill.strip() and not plan.prefilled:
        added.append(plan.turns[-1].text)
    tools = {"tools": [tool.name for tool in plan.tools]} if plan.tools else {}
    return Handling(
        settings={"max_tokens": plan.max_tokens, **plan.samplers, **plan.extras, **tools},
        changes=tuple(change for change, is_made in made.items() if is_made),
        added=tuple(added),
    )
