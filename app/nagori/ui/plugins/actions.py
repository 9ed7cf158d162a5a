"""The commands for plugins."""

from nagori.domain.i18n import N_
from nagori.ui.action import Action
from nagori.ui.navigator import Navigator


async def _manage(navigator: Navigator) -> None:
    from nagori.ui.plugins.dialog import manage_plugins

    await manage_plugins(navigator)


def wake_plugins(navigator: Navigator) -> None:
    if navigator.companion.home.plugin_permits.exists():
        from nagori.server.plugins import host_plugins

        navigator.run(host_plugins(navigator.companion))


PLUGINS = (Action("plugins", N_("Plugins…"), _manage, "", "plug", "links"),)
