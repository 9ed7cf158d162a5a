"""A restore's preview in the user's words."""

from collections.abc import Sequence

from nagori.domain.i18n import _, ngettext
from nagori.store.backups.comparing import Preview, Side

MOST_NAMED = 8
LONGEST_NAME = 120


def _counted(kind: str, n: int) -> str:
    return {
        "characters": ngettext("{count} character", "{count} characters", n),
        "chats": ngettext("{count} chat", "{count} chats", n),
        "messages": ngettext("{count} message", "{count} messages", n),
        "memory": ngettext("{count} change to memory", "{count} changes to memory", n),
        "personas": ngettext("{count} persona", "{count} personas", n),
        "presets": ngettext("{count} preset", "{count} presets", n),
        "worldbooks": ngettext("{count} world book", "{count} world books", n),
        "regex": ngettext("{count} set of regex scripts", "{count} sets of regex scripts", n),
        "diary": ngettext("{count} diary entry", "{count} diary entries", n),
        "sandbox": ngettext("{count} file in the sandbox", "{count} files in the sandbox", n),
        "trash": ngettext("{count} file in the trash", "{count} files in the trash", n),
        "other": ngettext("{count} other file", "{count} other files", n),
        "memories": ngettext("{count} memory", "{count} memories", n),
        "settings": _("Settings"),
        "drafts": _("Unsent drafts"),
    }[kind].format(count=f"{n:,}")


def _plain(names: Sequence[str]) -> list[str]:
    """On one line each, so that no name can pass for a heading or steer a terminal."""
    return [
        "".join(it if it.isprintable() else " " for it in name[:LONGEST_NAME]) for name in names
    ]


def _named(kind: str, names: Sequence[str]) -> list[str]:
    shown = [*_plain(names[:MOST_NAMED]), *["…"] * (len(names) > MOST_NAMED)]
    return [f"{_counted(kind, len(names))} · {', '.join(shown)}"] if names else []


def _lines(side: Side) -> list[str]:
    kinds = sorted(+side.counts, key=lambda it: (it != "messages", it != "memory"))
    return [
        *_named("characters", side.characters),
        *_named("chats", side.chats),
        *(_counted(kind, side.counts[kind]) for kind in kinds),
        *_named("other", side.others),
    ]


def _returning(preview: Preview) -> list[str]:
    kinds = {"messages": preview.erased_messages, "memories": preview.erased_memories}
    return [_counted(kind, it.returning) for kind, it in kinds.items() if it.returning]


def effects(preview: Preview) -> dict[str, list[str]]:
    """Lines under their headings, the gravest first."""
    sections = {
        _("Will be lost"): _lines(preview.lost),
        _("Erased for good, and will come back"): _returning(preview),
        _("Will change"): _lines(preview.changed),
        _("Will be added"): _lines(preview.added),
        _("Connections that are new here"): _plain(preview.contacts),
    }
    return {heading: lines for heading, lines in sections.items() if lines}


def permissions(preview: Preview) -> list[str]:
    return _plain(list(dict.fromkeys(preview.permissions)))
