"""The commands for scheduled jobs. Their pages load on first use."""

from nagori.companion.schedules.events import Arrived
from nagori.domain.i18n import N_
from nagori.ui.action import Action
from nagori.ui.navigator import Navigator
from nagori.widgets.dialogs import answer_of


async def open_schedules(navigator: Navigator) -> None:
    from nagori.ui.schedules.dialog import SchedulesDialog

    await navigator.companion.schedules.load()
    await answer_of(SchedulesDialog(navigator))


async def new_job(navigator: Navigator) -> None:
    from nagori.ui.schedules.form import edit_job

    await edit_job(navigator)


def wake_schedules(navigator: Navigator) -> None:
    unseen: list[Arrived] = []

    def show(arrived: Arrived) -> None:
        from nagori.ui.schedules.arrivals import show_arrival

        if navigator.is_locked:
            unseen.append(arrived)
        show_arrival(navigator, arrived)

    def catch_up() -> None:
        while unseen and not navigator.is_locked:
            from nagori.ui.schedules.arrivals import show_in_window

            show_in_window(navigator, unseen.pop(0))

    def read_open_chat() -> None:
        is_in_view = navigator.page in ("chat", "files") and not navigator.is_locked
        if is_in_view and navigator.chat is not None:
            navigator.companion.desk.mark_read(navigator.chat.id)

    navigator.window_wanted.connect(read_open_chat)
    navigator.lock_changed.connect(catch_up)
    navigator.listen(navigator, Arrived, show)
    navigator.companion.keep_time()


SCHEDULES: tuple[Action, ...] = (
    Action("schedules", N_("Schedules…"), open_schedules, "", "calendar", "app"),
    Action("new-job", N_("New reminder or task…"), new_job, "", "calendar"),
)
