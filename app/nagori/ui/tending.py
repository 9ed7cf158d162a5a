"""Running P1 to P6 and End today for the open chat, and showing what they did."""

from collections.abc import Callable
from functools import partial

from nagori.companion.sitting import Outcome
from nagori.domain.chat import Scope
from nagori.domain.errors import NagoriError
from nagori.domain.i18n import N_, _, ngettext
from nagori.memory.describing import lines_of
from nagori.memory.options import MEMORY
from nagori.store.chat import Chat
from nagori.ui.navigator import Navigator, Work
from nagori.widgets.buttons import Button
from nagori.widgets.dialogs import Dialog, answer_of
from nagori.widgets.labels import label
from nagori.widgets.layouts import STRETCH, Item, column, ruled, scrolling

Intent = Callable[[Navigator], Work]

PRESETS = {
    "P1": (N_("Recall"), N_("Shows what is recalled for the last message.")),
    "P2": (N_("Archive"), N_("Condenses today's events, and moves them to the warm layer.")),
    "P3": (N_("Daily"), N_("Writes today's summary.")),
    "P4": (N_("Hot to warm"), N_("Moves what has faded or is over out of the hot layer.")),
    "P5": (
        N_("Monthly"),
        N_("Sums up the months that are past, and moves them to the cold layer."),
    ),
    "P6": (N_("Repair"), N_("Checks the files, the indexes and the tables.")),
}
MOST_LOG_LINES = 60
FEW_DAYS = 3


def _open_chat(navigator: Navigator) -> Chat:
    if navigator.chat is None or not navigator.companion.preferences.get(MEMORY):
        raise NagoriError(_("Memory is switched off."))
    if navigator.is_in_scene:
        raise NagoriError(_("A group scene has no memory of its own. Open one of its members."))
    return navigator.chat


async def run_preset(navigator: Navigator, preset_id: str) -> None:
    chat, companion = _open_chat(navigator), navigator.companion
    if preset_id == "P1":
        turn = await companion.prompter.turn(chat, len(chat), companion.sources.for_replies)
        outcome = await companion.retrieval.trial(turn)
    else:
        outcome = await companion.tending.run(preset_id, chat.info.scope)
    title = f"{preset_id} · {_(PRESETS[preset_id][0])}"
    await _tell(navigator, title, chat.info.scope, outcome, at_length=preset_id == "P1")


async def end_today(navigator: Navigator) -> None:
    scope = _open_chat(navigator).info.scope
    outcome = await navigator.companion.tending.end_today(scope)
    await _tell(navigator, _("End today"), scope, outcome)


async def catch_up(navigator: Navigator) -> None:
    companion, scope = navigator.companion, _open_chat(navigator).info.scope
    days = await companion.tending.missed(scope)
    if len(days) > FEW_DAYS and companion.asking.has_model("P3"):
        await rebuild(navigator)
    else:
        await _tell(navigator, _("Catch up"), scope, await companion.tending.catch_up(scope, days))


async def rebuild(navigator: Navigator) -> None:
    from nagori.ui.rebuild_dialog import agreed_among

    rebuilding, scope = navigator.companion.rebuilding, _open_chat(navigator).info.scope
    tasks = await rebuilding.tasks(scope)
    if not tasks or (tasks := await agreed_among(navigator.window, tasks)):
        await _tell(navigator, _("Rebuild"), scope, await rebuilding.run(tasks))


def catch_up_title(count: int) -> str:
    title = ngettext("Catch up {count} missed day", "Catch up {count} missed days", count)
    return title.format(count=count)


def rebuild_title(count: int) -> str:
    title = ngettext(
        "Rebuild {count} outdated summary", "Rebuild {count} outdated summaries", count
    )
    return title.format(count=count)


async def _tell(
    navigator: Navigator, title: str, scope: Scope, outcome: Outcome, *, at_length: bool = False
) -> None:
    """In a toast, since the user may have gone on typing meanwhile."""
    show = partial(_show_log, navigator, title, scope, outcome)
    if at_length:
        await show()
        return
    undo = partial(navigator.companion.memories.undo, scope, *outcome.changes)
    navigator.undos += [undo] * bool(outcome.changes)
    navigator.toasts.add(
        outcome.said,
        is_fault=outcome.has_failed,
        undo=partial(navigator.undo, undo) if outcome.changes else None,
        about=undo,
        details=(lambda: navigator.run(show())) if outcome.changes else None,
    )


async def _show_log(navigator: Navigator, title: str, scope: Scope, outcome: Outcome) -> None:
    memories, names = (
        navigator.companion.memories,
        navigator.companion.tending.sittings.names(scope),
    )
    memory, dialog = await memories.of(scope), Dialog(navigator.window, title, 600)
    lines = [
        line for change in outcome.changes[:MOST_LOG_LINES] for line in lines_of(change, memory)
    ]
    shown = [*outcome.said.splitlines(), *map(names.filled, lines[:MOST_LOG_LINES])]
    rows = [column(label(line, wrap=True), margins=(14, 8)) for line in shown if line.strip()]

    async def undo() -> None:
        dialog.accept()
        await memories.undo(scope, *outcome.changes)

    def open_history() -> None:
        dialog.accept()
        navigator.show_memory("changes", outcome.changes[-1].id)

    extra: list[Item] = []
    if outcome.changes:
        extra.append(Button(_("Undo"), lambda: navigator.run(undo())))
        extra.append(Button(_("Open the change history"), open_history))
    body = scrolling(column(ruled(rows, "surface"), STRETCH))
    dialog.lay_out(body, *extra, STRETCH, dialog.close_button())
    dialog.fit(640, min(600, 180 + 56 * len(rows)))
    await answer_of(dialog)
