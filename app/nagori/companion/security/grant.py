"""One thing that may act or listen, as the security centre lists it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial

from nagori.companion.companion import Companion
from nagori.domain.audit import Approval, record
from nagori.domain.i18n import N_, _
from nagori.domain.settings import Setting

Deed = Callable[[], Awaitable[object]]


@dataclass(frozen=True)
class Grant:
    title: str
    detail: str
    """Never a secret's value."""
    end: Deed | None = field(compare=False)
    """Returns once the thing can no longer act. `None` for one that is off."""
    verb: str = N_("Revoke")
    warning: str = ""
    """Asked about first, where ending it loses something or lifts a guard."""
    allow: Deed | None = field(default=None, compare=False)

    async def revoke(self) -> None:
        if self.end:
            await self.end()
            record(Approval(asked=self.title, answer="revoked", by="owner"))

    async def restore(self) -> None:
        if self.allow:
            await self.allow()
            record(Approval(asked=self.title, answer="always", by="owner"))


async def switch(companion: Companion, setting: Setting[bool], *, on: bool) -> None:
    companion.preferences.set(setting, on)
    await companion.flush()


def switched(
    companion: Companion, setting: Setting[bool], detail: str = "", then: Deed | None = None
) -> list[Grant]:
    """A switch. One that starts out on is also listed while off, with the way back."""

    async def end() -> None:
        companion.preferences.set(setting, False)
        if then:
            await then()
        await companion.flush()

    title = _(setting.title)
    if companion.preferences.get(setting):
        return [Grant(title, detail or _(setting.help), end, N_("Switch off"))]
    allow = partial(switch, companion, setting, on=True)
    return [Grant(title, _("Off"), None, allow=allow)] * setting.default
