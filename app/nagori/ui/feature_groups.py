"""The features, sorted by what they are for. The right panel and the settings list them so."""

from collections.abc import Iterable

from nagori.domain.features import Feature
from nagori.domain.i18n import N_

_KEYS = {
    N_("Remembering"): """memory tables recall archiving facts acquaintance echoes journal
        biography traits idle groups""",
    N_("Conversation"): """system-info world regex variables summary cleanup cues pictures selfies
        watch""",
    N_("Tools"): "files web browsing mcp slides handoff delegation schedules",
}
_OTHERS = N_("Plugins")
_GROUP_OF = {key: title for title, keys in _KEYS.items() for key in keys.split()}

ICONS = dict(zip((*_KEYS, _OTHERS), ("spark", "chat", "terminal", "plug"), strict=True))


def grouped(features: Iterable[Feature]) -> dict[str, list[Feature]]:
    """By untranslated title."""
    groups: dict[str, list[Feature]] = {title: [] for title in ICONS}
    for feature in features:
        groups[_GROUP_OF.get(feature.switch.key.partition(".")[2], _OTHERS)].append(feature)
    return groups
