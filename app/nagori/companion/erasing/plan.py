"""All that a wish would erase, for the user to see first. Making a plan changes nothing."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from nagori.companion.erasing.finding import Haul, gather
from nagori.companion.erasing.wish import Wish
from nagori.domain.chat import Message
from nagori.domain.i18n import _, ngettext
from nagori.domain.memory import Item
from nagori.domain.progress import Report
from nagori.store.home import Home
from nagori.store.trash import Parcel, parcels

CLOCK_SLACK = timedelta(1)
"""A file's time and a message's may come from clocks that differ."""


@dataclass(frozen=True)
class Plan:
    wish: Wish
    hauls: list[Haul]
    parcels: list[Parcel]

    @property
    def messages(self) -> list[Message]:
        return [message for haul in self.hauls for message in haul.messages.values()]

    @property
    def items(self) -> list[Item]:
        return [item for haul in self.hauls for item in haul.items.values()]

    @property
    def since(self) -> datetime | None:
        """Nothing that was written before this can hold any of it; `None` if that is unknown."""
        times = [time for haul in self.hauls for time in haul.times]
        is_dated = times and all(parcel.kind == "chat" for parcel in self.parcels)
        return min(times) - CLOCK_SLACK if is_dated else None

    def counted(self) -> list[str]:
        """A phrase for each kind of thing that goes. None if nothing does."""
        messages, items, things = (
            len(self.messages),
            len(self.items),
            len(self.parcels) + len(self.wish.chats),
        )
        spoiled = sum(len(haul.spoiled) for haul in self.hauls)
        counts = (
            (ngettext("{count} thing in the trash", "{count} things in the trash", things), things),
            (ngettext("{count} message", "{count} messages", messages), messages),
            (ngettext("{count} memory", "{count} memories", items), items),
            (ngettext("{count} summary", "{count} summaries", spoiled), spoiled),
        )
        phrases = [text.format(count=f"{count:,}") for text, count in counts if count]
        return phrases or [_("titles, summaries or hand-offs")] * bool(self.hauls)


def plan_for(home: Home, wish: Wish, report: Report) -> Plan:
    """Blocks."""
    trashed = parcels(home)
    going = [parcel for parcel in trashed if parcel.folder.name in wish.parcels]
    held = [*home.characters.glob("*"), *home.trash.glob("*/characters/*")]
    hauls = []
    for character in sorted({it.name for it in held if it.is_dir()}):
        folders = [folder for folder in held if folder.name == character]
        own = [it for it in going if it.parts[:2] == ("characters", character)]
        haul = Haul(character, folders, logs=[it.path for it in own if it.kind == "chat"])
        haul.logs += [log for log in haul.chats() if log.stem in wish.chats]
        if any(parcel.kind == "character" for parcel in own):
            # Its chats that were deleted before it could never be restored without it.
            parts = (it for it in trashed if it.parts[:2] == ("characters", character))
            going += [it for it in parts if it not in going and _is_orphan(home, it)]
            haul.logs = [
                log for log in haul.chats() if any(it.folder in log.parents for it in going)
            ]
        is_sought = wish.character in ("", character) and (
            wish.words or wish.messages or wish.items
        )
        if own or haul.logs or is_sought:
            gather(haul, wish, report)
            hauls += [haul] if own or not haul.is_empty else []
    return Plan(wish, hauls, going)


def _is_orphan(home: Home, parcel: Parcel) -> bool:
    return not (home.characters / parcel.parts[1]).exists()
