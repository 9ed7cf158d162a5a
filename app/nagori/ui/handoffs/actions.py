"""The commands for hand-offs and boundaries."""

from nagori.domain.i18n import N_
from nagori.ui.action import Action
from nagori.ui.navigator import Navigator


def _has_project(navigator: Navigator) -> bool:
    return bool(navigator.project)


def show_handoff(navigator: Navigator, page: str = "current") -> object:
    from nagori.ui.handoffs.dialog import browse

    return browse(navigator, page)


def _record(navigator: Navigator) -> object:
    from nagori.ui.handoffs.intents import ask_to_record

    return ask_to_record(navigator)


def _copy(navigator: Navigator) -> object:
    from nagori.ui.handoffs.intents import Place, copy_out

    return copy_out(Place.of(navigator))


def _review(navigator: Navigator) -> object:
    from nagori.ui.handoffs.intents import Place
    from nagori.ui.handoffs.reviewing import review_answer

    return review_answer(Place.of(navigator), navigator.window)


# fmt: off
HANDOFFS: tuple[Action, ...] = (
    Action("handoff", N_("Hand-off…"), show_handoff, "", "note", "project"),
    Action("record-handoff", N_("Record a hand-off"), _record, "", "edit", "project", _has_project),
    Action("copy-handoff", N_("Copy for another AI"), _copy, "", "copy", "project", _has_project),
    Action("review-handoff", N_("Review another AI's answer…"), _review, "", "import", "project",
           _has_project),
    Action("handoff-archive", N_("Closed hand-offs…"), lambda it: show_handoff(it, "archive"), "",
           "archive"),
    Action("boundaries", N_("Boundaries…"), lambda it: show_handoff(it, "boundaries"), "", "hide",
           "project"),
)
# fmt: on
