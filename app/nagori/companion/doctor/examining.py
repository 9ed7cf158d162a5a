"""Running every check. It reads the home from disk and takes no lock, so it works beside a
window, and where none would open."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress

from nagori.companion.doctor.desktop import check_desktop
from nagori.companion.doctor.finding import AREAS, Area, Finding
from nagori.companion.doctor.local import check_git, check_home, check_models
from nagori.companion.doctor.sources import check_sources
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import _
from nagori.store.home import Home
from nagori.store.settings import Settings, read_settings


def settings_if_readable(home: Home) -> Settings | None:
    with suppress(NagoriError, OSError):
        return read_settings(home)
    return None


async def examine(
    home: Home, progress: Callable[[list[Finding]], object] = lambda _so_far: None
) -> list[Finding]:
    settings, findings = await asyncio.to_thread(settings_if_readable, home), list[Finding]()

    async def run(area: Area, check: Awaitable[list[Finding]]) -> None:
        try:
            findings.extend(await check)
        # Whatever is wrong with this computer, the other checks must still be heard.
        except Exception as error:
            text = _("This could not be checked: {cause}").format(cause=error)
            mend = _("Check the folder's rights, or install Nagori again.")
            findings.append(Finding(area, "fault", f"unchecked-{type(error).__name__}", text, mend))
        findings.sort(key=lambda it: [*AREAS].index(it.area))
        progress(findings)

    def blocking(check: Iterable[Finding]) -> Awaitable[list[Finding]]:
        return asyncio.to_thread(list, check)

    await asyncio.gather(
        run("data", blocking(check_home(home))),
        run("display", blocking(check_desktop())),
        run("models", blocking(check_models(settings or Settings()))),
        run("git", blocking(check_git())),
        run("sources", check_sources(home, settings) if settings else _unknown_sources()),
    )
    return findings


async def _unknown_sources() -> list[Finding]:
    text = _("The sources are listed in settings.json, which cannot be read.")
    return [Finding("sources", "warning", "unknown", text, _("See “Data folder” above."))]
