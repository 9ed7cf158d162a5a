"""How the context's parts and sizes are spelled."""

from collections.abc import Sequence

from nagori.domain.features import Feature
from nagori.domain.i18n import N_, _, ngettext
from nagori.prompt.contents import Item, Kind

KINDS: dict[Kind, str] = {
    "messages": N_("Messages"),
    "files": N_("File reads"),
    "injections": N_("Injections"),
    "process": N_("Process content"),
}
_ORIGINS = {
    "memory": N_("Tables and hot memory"),
    "world": N_("Lore"),
    "note": N_("Author's note"),
    "files": N_("The project's guide and to-do list"),
    "handoff": N_("Hand-off"),
}


def brief(tokens: int) -> str:
    if tokens < 1000:
        return str(tokens)
    if (thousands := round(tokens / 1000, 1 if tokens < 100_000 else 0)) < 1000:
        return f"{thousands:g}k"
    return f"{round(tokens / 1_000_000, 1):g}M"


def cost(tokens: int) -> str:
    return ngettext("{count} token", "{count} tokens", tokens).format(count=f"{tokens:,}")


def title_of(item: Item, features: Sequence[Feature]) -> str:
    if item.sort == "injection":
        titles = {feature.id: feature.title for feature in features} | _ORIGINS
        return _(titles.get(item.about, item.about))
    leads = {"thinking": _("Thinking"), "tags": item.about, "call": _("Tool calls")}
    return f"{leads[item.sort]}: {item.text}" if item.sort in leads else item.text
