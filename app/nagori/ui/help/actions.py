"""The commands for help."""

from nagori.domain.i18n import N_
from nagori.ui.action import Action
from nagori.ui.help.keeper import KEY, keeper_of
from nagori.ui.navigator import Navigator


def _start_tour(navigator: Navigator) -> None:
    from nagori.ui.help.tour import start_tour

    start_tour(navigator)


HELP = (
    Action("help", N_("Help for this page"), lambda it: keeper_of(it).open_here(), KEY, "help"),
    Action("guide", N_("Help"), lambda it: keeper_of(it).open_topic("guide"), "", "help", "care"),
    Action("tour", N_("Take the tour"), _start_tour, "", "spark"),
)
