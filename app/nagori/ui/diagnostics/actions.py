"""The commands for diagnostics and the security centre. Their pages load on first use."""

import asyncio
from functools import partial

from nagori.domain.i18n import N_
from nagori.ui.action import Action
from nagori.ui.navigator import Navigator


async def open_security(navigator: Navigator, page: str = "grants") -> None:
    # Off the window's thread, since git takes a while to load.
    for module in ("nagori.companion.brain.brains", "nagori.companion.mcp_servers"):
        await asyncio.to_thread(__import__, module)
    from nagori.ui.diagnostics.security import show_security

    await show_security(navigator, page)


async def open_diagnostics(navigator: Navigator, page: str = "checks", pack: bool = False) -> None:
    await asyncio.to_thread(__import__, "nagori.companion.doctor.report")
    from nagori.ui.diagnostics.doctor import show_diagnostics

    await show_diagnostics(navigator, page, pack=pack)


DIAGNOSTICS: tuple[Action, ...] = (
    Action("security", N_("Security centre…"), open_security, "", "key", "care"),
    Action(
        "sent-log", N_("What was sent where"), partial(open_security, page="sent"), "", "arrow-up"
    ),
    Action("diagnostics", N_("Diagnostics…"), open_diagnostics, "", "alert", "care"),
    Action("log", N_("Show the log"), partial(open_diagnostics, page="log"), "", "terminal"),
    Action("report", N_("Pack a report"), partial(open_diagnostics, pack=True), "", "export"),
)
