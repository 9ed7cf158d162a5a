"""Text in a box: smaller by steps, then over several pages, and otherwise refused."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.domain.shortening import clipped
from nagori.slides.measuring import fits, height_of, keeps_words, scaled, shares
from nagori.slides.shapes import Box, Paragraph

LEAST_TITLE, LEAST_TEXT = 20, 16
CONTINUED_TEXT = 20
"""Text that needs another page anyway need not be small as well."""

Text = tuple[Paragraph, ...]


def too_long(text: str, holds: Callable[[str], bool]) -> NagoriError:
    """It names the text, and how much of it there is room for."""
    lengths = range(len(text) - 1, 0, -max(1, len(text) // 30))
    room = next((length for length in lengths if holds(text[:length])), 0)
    start = clipped(text, 40)
    if not room:
        return NagoriError(_("There is no room for “{text}” in this layout.").format(text=start))
    message = _("“{text}” does not fit. Shorten it to about {count} characters.")
    return NagoriError(message.format(text=start, count=room))


def common_share(texts: Sequence[tuple[Text, Box]], least: float) -> float | None:
    """The largest at which all fit, and if possible at which no word is broken."""
    size = min(text[0].style.size for text, _box in texts)
    fallback = None
    for share in shares(size, least):
        sized = [(scaled(text, share), box) for text, box in texts]
        if all(fits(*it) for it in sized):
            if all(keeps_words(text, box.width) for text, box in sized):
                return share
            fallback = fallback or share
    return fallback


def fitted(paragraph: Paragraph, box: Box, least: float) -> Text:
    if share := common_share([((paragraph,), box)], least):
        return scaled([paragraph], share)
    [smallest] = scaled([paragraph], min(shares(paragraph.style.size, least)))
    raise too_long(paragraph.text, lambda text: fits([smallest._replace(text=text)], box))


def flowed(heading: Text, bullets: Text, box: Box) -> list[Text]:
    """Each page repeats the heading."""
    size = bullets[0].style.size
    for share in shares(size, LEAST_TEXT):
        head, rest = scaled(heading, share), scaled(bullets, share)
        lacking = [it for it in rest if not fits((*head, it), box)]
        if not lacking and size * share <= CONTINUED_TEXT:
            break
    if lacking:
        worst = max((*head, lacking[0]), key=lambda it: len(it.text))
        others = [it for it in (*head, lacking[0]) if it is not worst]
        raise too_long(worst.text, lambda text: fits([*others, worst._replace(text=text)], box))
    heights = [height_of([it], box.width) + it.style.before for it in rest]
    room = (
        box.height - height_of(head, box.width) + min(it.style.before for it in rest) * (not head)
    )
    starts = [not it.level for it in rest]
    return [(*head, *rest[span]) for span in spread(heights, room, starts)]


def spread(heights: Sequence[float], room: float, may_start: Sequence[bool] = ()) -> list[slice]:
    """Over as few pages as will do, and evenly, so that the last is not left with one line."""

    def cuts(limit: float) -> list[int]:
        found, used = [0], 0.0
        for at, height in enumerate(heights):
            if used and used + _with_followers(heights, may_start, at, room) > limit:
                found.append(at)
                used = 0
            used += height
        return found

    fewest = len(cuts(room))
    even = next(it for step in range(10, 21) if len(it := cuts(room * step / 20)) <= fewest)
    return [slice(*it) for it in pairwise([*even, len(heights)])]


def _with_followers(
    heights: Sequence[float], may_start: Sequence[bool], at: int, room: float
) -> float:
    """A bullet takes its sub-bullets along, if one page can hold them."""
    end = at + 1
    while end < len(may_start) and not may_start[end]:
        end += 1
    whole = sum(heights[at:end])
    return whole if whole <= room else heights[at]
