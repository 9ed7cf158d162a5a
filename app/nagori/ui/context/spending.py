"""The service's own counts of tokens and cache hits, as one line."""

from nagori.domain.i18n import _
from nagori.domain.model import Usage
from nagori.store.chat import Chat
from nagori.ui.context.words import brief


def spending_of(chat: Chat) -> tuple[str, str]:
    """The line, and its exact figures for a tool tip."""
    ending = chat.transcript().read(range(len(chat))[:-3:-1])
    last = next((message.usage for message in ending if message.usage), None)
    counted = ((_("Last reply"), last), (_("This chat"), chat.spent))
    usages = [(name, usage) for name, usage in counted if usage and usage.input]
    # A service that never reports a hit may well have a cache, so no rate is claimed for it.
    has_cache = any(usage.cache_read or usage.cache_write for _name, usage in usages)
    line = "   |   ".join(_brief(name, usage, has_cache) for name, usage in usages)
    return line, " ".join(_exact(name, usage) for name, usage in usages)


def _brief(name: str, usage: Usage, has_cache: bool) -> str:
    text = _("{name}: {input} in, {output} out")
    text = text.format(name=name, input=brief(usage.input), output=brief(usage.output))
    rate = _("{share} cached").format(share=f"{usage.cache_read / usage.input:.0%}")
    return f"{text} · {rate}" if has_cache else text


def _exact(name: str, usage: Usage) -> str:
    text = _("{name}: {input} tokens in, {cached} of them from the cache, and {output} out.")
    counts = {"input": usage.input, "cached": usage.cache_read, "output": usage.output}
    return text.format(name=name, **{key: f"{count:,}" for key, count in counts.items()})
