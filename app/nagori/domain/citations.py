"""Which of the pages that a reply fetched it cites. The numbers are Nagori's, not the model's."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from nagori.domain.chat import Message
from nagori.domain.tools import WebSource

_NUMBERS = r"\d{1,5}(?:\s?[,，、–-]\s?\d{1,5}){0,20}"
# Code comes first, so that `rows[1]` is passed over. So is a link of the model's own, `[1](…)`.
_MARK = re.compile(
    rf"```.*?(?:```|\Z)|`[^`\n]*`|[\[【［]\^?(?P<numbers>{_NUMBERS})[\]】］](?!\]?\()", re.DOTALL
)
_SPAN = re.compile(r"(\d+)(?:\s?[–-]\s?(\d+))?")
LONGEST_SPAN = 20


def fetched_by(message: Message) -> dict[int, WebSource]:
    """By number. An imported chat may hold any address, so only web addresses count."""
    found: dict[int, WebSource] = {}
    for source in (it for use in message.tool_uses for it in use.sources):
        is_web = source.url.startswith(("http://", "https://")) and source.url.isprintable()
        if is_web and (source.is_read or source.number not in found):
            found[source.number] = source
    return found


def sources_of(message: Message) -> tuple[WebSource, ...]:
    """Those that it cites. If it cites none, the pages that it read."""
    if not (fetched := fetched_by(message)):
        return ()
    numbers = cited_in(message) or {number for number, it in fetched.items() if it.is_read}
    return tuple(fetched[number] for number in sorted(numbers))


def cited_in(message: Message) -> set[int]:
    marked = {it for mark in _MARK.finditer(message.text) for it in _numbers(mark)}
    return marked & fetched_by(message).keys()


def with_links(text: str, message: Message) -> str:
    """Markdown in which each citation of a fetched page leads to it."""

    def link(number: int) -> str:
        if number not in fetched:
            return f"\\[{number}\\]"
        address = quote(fetched[number].url, safe=":/?#[]@!$&'*+,;=%")
        return f"[\\[{number}\\]]({address})"

    def linked(mark: re.Match[str]) -> str:
        numbers = list(_numbers(mark))
        if fetched.keys().isdisjoint(numbers):
            return mark[0]
        # After "!", a link would be a picture.
        return " " * text.endswith("!", 0, mark.start()) + "".join(map(link, numbers))

    fetched = fetched_by(message)
    return _MARK.sub(linked, text) if fetched else text


def listed(message: Message) -> str:
    """Its sources as plain text, a line for each."""
    lines = (f"[{it.number}] {it.title} {it.url}".split() for it in sources_of(message))
    return "\n".join("".join(filter(str.isprintable, " ".join(line))) for line in lines)


def _numbers(mark: re.Match[str]) -> Iterator[int]:
    for first, last in _SPAN.findall(mark["numbers"] or ""):
        if len(span := range(int(first), int(last or first) + 1)) <= LONGEST_SPAN:
            yield from span
