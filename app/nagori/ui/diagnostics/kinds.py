"""Every kind of thing that may act or listen. A new kind is one more record in `KINDS`."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from nagori.companion.companion import Companion
from nagori.companion.narration import SpeechService
from nagori.companion.security import (
    acting,
    backups,
    diary,
    listening,
    pictures,
    plugins,
    privacy,
    schedules,
    secrets,
    web,
)
from nagori.companion.security.grant import Grant
from nagori.domain.i18n import N_, _
from nagori.domain.settings import Setting
from nagori.senses.hearing.options import HOTKEY
from nagori.senses.screen.options import LOOK_HOTKEY, REGION_HOTKEY
from nagori.ui.api.grants import api_grants
from nagori.ui.navigator import Navigator
from nagori.widgets.buttons import key_name

Finder = Callable[[Navigator], Awaitable[list[Grant]]]


@dataclass(frozen=True)
class Kind:
    title: str
    icon: str
    find: Finder
    empty: str = N_("None")


def _of(find: Callable[[Companion], Awaitable[list[Grant]]]) -> Finder:
    return lambda navigator: find(navigator.companion)


async def _microphone(navigator: Navigator) -> list[Grant]:
    async def release(setting: Setting[str]) -> None:
        navigator.hotkeys.choose(setting, "")
        await navigator.companion.flush()

    dictation, get = navigator.dictation, navigator.companion.preferences.get
    grants = [Grant(_("Microphone"), _("It is listening now"), dictation.stop, N_("Stop"))]
    detail = _("{keys}, in every program")
    return grants * dictation.is_on + [
        Grant(_(it.title), detail.format(keys=key_name(get(it))), partial(release, it))
        for it in (HOTKEY, LOOK_HOTKEY, REGION_HOTKEY)
        if get(it)
    ]


async def _keys(navigator: Navigator) -> list[Grant]:
    # The service in use has its key in memory, and must be the one to forget it.
    companion, speech = navigator.companion, navigator.speech_in_use
    return await secrets.keys(companion, speech.service if speech else SpeechService(companion))


async def _bots(navigator: Navigator) -> list[Grant]:
    from nagori.bots.grants import grants

    return await grants(navigator.companion)


KINDS = (
    Kind(N_("The screen"), "eye", _of(listening.screen), N_("Nothing is watched or sent")),
    Kind(N_("Microphone and hotkeys"), "microphone", _microphone, N_("Nothing is listening")),
    Kind(
        N_("Local models only"), "computer", _of(privacy.local_only), N_("No character is marked")
    ),
    Kind(N_("Keys and tokens"), "key", _keys),
    Kind(N_("MCP servers"), "computer", _of(acting.mcp_servers)),
    Kind(N_("The web"), "globe", _of(web.grants), N_("Nothing is sent until you agree")),
    Kind(N_("Pictures"), "picture", _of(pictures.grants)),
    Kind(N_("Plugins"), "plug", _of(plugins.approved)),
    Kind(N_("Diary"), "edit", _of(diary.readers), N_("Only you can read this diary")),
    Kind(N_("Bots"), "chat", _bots),
    Kind(N_("Cards that may run scripts"), "person", _of(acting.freed_cards)),
    Kind(N_("Tools, in a project's chat"), "folder", _of(acting.tools)),
    Kind(N_("Rules for commands"), "terminal", _of(acting.command_rules)),
    Kind(N_("Boundaries"), "stop", _of(acting.boundaries)),
    Kind(N_("Work in the background"), "moon", _of(listening.background)),
    Kind(N_("Schedules"), "calendar", _of(schedules.active)),
    Kind(N_("Local API"), "plug", _of(api_grants), N_("Off")),
    Kind(N_("Ports"), "plug", _of(listening.ports)),
    Kind(N_("Brain remotes"), "globe", _of(listening.brains)),
    Kind(N_("Backups in a second folder"), "archive", _of(backups.second_folder)),
)
