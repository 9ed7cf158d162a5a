"""What the model is told that people are called."""

import re

from nagori.bots.link import Incoming
from nagori.companion.companion import Companion
from nagori.companion.groups.circles import circle_of
from nagori.domain.audiences import is_group
from nagori.domain.chat import Scope
from nagori.domain.i18n import _
from nagori.memory.groups.roster import Roster

LONGEST_NAME = 64

_MENTION = re.compile(r"<@!?(\d+)>")


def one_line(name: str) -> str:
    return " ".join(name.split())[:LONGEST_NAME] or "?"


class Names:
    """In a group, nobody is called what another member or the character is."""

    def __init__(self, companion: Companion) -> None:
        self._companion = companion
        self._rosters: dict[Scope, Roster] = {}

    async def spell(self, message: Incoming, scope: Scope) -> tuple[str, str]:
        """Its writer, and its text with names for mentions."""
        if scope.is_owners:
            # Others choose their own names, so those are their words too.
            return one_line(message.name), message.text
        roster = await self._roster(scope) if is_group(scope.audience) else None
        writer = roster.follow(message.author, message.name) if roster else one_line(message.name)

        def name_of(found: re.Match[str]) -> str:
            if not (name := message.mentioned.get(found[1])):
                return found[0]
            return "@" + (roster.enrol(found[1], name) if roster else one_line(name))

        text = _MENTION.sub(name_of, message.text)
        if message.is_forwarded:
            text = _("(forwarded from someone else: “{text}”)").format(text=text)
        return writer, text

    async def _roster(self, scope: Scope) -> Roster:
        if scope not in self._rosters:
            self._rosters[scope] = (await circle_of(self._companion, scope)).roster
        return self._rosters[scope]
