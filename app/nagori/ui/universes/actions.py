"""The commands for universes."""

from nagori.domain.chat import MAIN_UNIVERSE
from nagori.domain.i18n import N_
from nagori.ui.action import Action, on_chat
from nagori.ui.navigator import Navigator
from nagori.ui.universes import intents


def _show_timelines(navigator: Navigator) -> object:
    from nagori.ui.universes.timelines import show_timelines

    return show_timelines(navigator)


def _has_messages(navigator: Navigator) -> bool:
    return bool(navigator.chat)


# fmt: off
UNIVERSES = (
    Action("timelines", N_("Timelines…"), _show_timelines, "Ctrl+T", "branch", "universe"),
    Action("new-universe", N_("New universe…"), intents.create, "", "plus", "universe"),
    Action("rename-universe", N_("Rename this universe…"),
           lambda it: intents.rename(it, it.universe), "", "edit", "universe"),
    Action("delete-universe", N_("Delete this universe…"),
           lambda it: intents.delete(it, it.universe), "", "trash", "universe",
           lambda it: it.universe != MAIN_UNIVERSE),
    Action("branch-out", N_("Branch into a new universe…"), on_chat(intents.branch_out), "",
           "branch", "chat", _has_messages),
    Action("move-chat", N_("Move to another universe…"), on_chat(intents.move_chat), "", "globe",
           "chat"),
)
# fmt: on
