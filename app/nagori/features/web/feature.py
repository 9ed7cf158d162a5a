"""The two features. Their tools load with the first turn that is offered them."""

from collections.abc import Sequence

from nagori.domain.features import Feature, Room, Tool, Turn
from nagori.domain.pieces import Piece
from nagori.web.access import WebAccess
from nagori.web.options import AGREED, BROWSING, IN_CHAT, READING

LOOK_BACK = 4


def _is_offered(turn: Turn) -> bool:
    return turn.scope.is_owners and (turn.mode != "chat" or turn.settings.get(IN_CHAT))


class Web(Feature):
    id = "web"
    title, help = READING.title, READING.help
    settings = (IN_CHAT,)
    reaches_out = True

    def __init__(self, access: WebAccess) -> None:
        self._access = access

    async def offered(self, turn: Turn) -> Sequence[Tool]:
        if not _is_offered(turn):
            return ()
        from nagori.features.web.research import Research

        return Research(self._access, turn).tools()

    async def notes(self, turn: Turn, room: Room) -> Sequence[Piece]:
        """Results are not kept in the history, so "open the second one" needs the addresses."""
        if not (_is_offered(turn) and turn.settings.get(AGREED)):
            return ()
        from nagori.domain.citations import sources_of
        from nagori.prompt.pages import inert
        from nagori.prompt.tool_rounds import abridged

        cited = {it.number: it.url for said in turn.latest(LOOK_BACK) for it in sources_of(said)}
        lines = "\n".join(f"[{number}] {inert(url[:300])}" for number, url in cited.items())
        text = f"The sources of your last replies. Read one again before you cite it:\n{lines}"
        note = Piece(
            text=abridged(text, room.tokens // 4), origin=self.id, segment="below", order=16
        )
        return [note] if cited else ()


class Browsing(Feature):
    id = "browsing"
    title, help, on_by_default = BROWSING.title, BROWSING.help, BROWSING.default
    reaches_out = True

    def __init__(self, access: WebAccess) -> None:
        self._access = access

    async def offered(self, turn: Turn) -> Sequence[Tool]:
        if not _is_offered(turn):
            return ()
        from nagori.features.web.driving import Driving

        return Driving(self._access, turn).tools()
