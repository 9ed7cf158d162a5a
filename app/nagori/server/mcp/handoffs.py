"""A project's hand-off for another tool, and that tool's changes to it."""

from collections.abc import Iterable, Sequence

from nagori.companion.companion import Companion
from nagori.companion.events import Notice
from nagori.companion.handoffs import relaying
from nagori.companion.handoffs.folding import changed_items
from nagori.companion.handoffs.relaying import Reviewed
from nagori.domain.chat import Scope, now
from nagori.domain.errors import NagoriError
from nagori.domain.handoffs import LISTS, Handoff, Item, State, project_name
from nagori.domain.i18n import _
from nagori.formats.brain import blocks
from nagori.formats.brain.paste import tidied
from nagori.formats.brain.secrets import hidden
from nagori.server.mcp.errands import Standing, Updated, UpdateHandoff
from nagori.server.mcp.memories import name_of


async def standing(companion: Companion, scope: Scope) -> Standing:
    handoffs = companion.handoffs
    handoff = await handoffs.current(scope)
    # They are only a help for a tool that looked in the wrong place.
    others = await handoffs.projects(scope) if handoff.is_blank else []
    return Standing(
        memory=name_of(companion, scope),
        project=scope.project or "",
        updated="" if handoff.is_blank else handoff.updated.isoformat(timespec="minutes"),
        updated_by=handoff.agent,
        done=[_spelled(it) for it in handoff.listed("done")],
        next=[_spelled(it) for it in handoff.listed("next")],
        unverified=[_spelled(it) for it in handoff.listed("unverified")],
        records=[hidden(it) for it in handoff.blocks.values()],
        never=[hidden(it.never) for it in await handoffs.boundaries.holding(scope)],
        other_projects=[project_name(it) for it in others if it and it != scope.project],
    )


def _spelled(item: Item) -> str:
    is_hearsay = item.state == "done" and item.evidence and item.evidence.kind == "import"
    return hidden(item.text) + " [said to be done elsewhere, not checked]" * bool(is_hearsay)


async def update(companion: Companion, scope: Scope, errand: UpdateHandoff) -> Updated:
    """Only what the review finds clean goes in, since nobody is there to vouch for more."""
    handoff, records = await companion.handoffs.current(scope), _records_in(errand)
    given: dict[State, list[str]] = {
        "next": errand.next,
        "unverified": errand.unverified,
        "done": errand.done,
    }
    items = [Item(blocks.safe_item(it), state) for state in given for it in given[state]]
    items = list(changed_items(handoff, [it for it in items if it.text]))

    async def reviewed(items: Sequence[Item]) -> Reviewed:
        answer = f"{records}\n{_progress(handoff, items)}"
        return await relaying.reviewed(companion.handoffs, scope, answer, is_overlay=True)

    if (seen := await reviewed(items)).verdict == "rejected":
        raise _refusal(_("The update was rejected, and nothing was changed."), seen, "reject")
    claimed = [it for it in items if it.state == "done"]
    items = [Item(it.text, "unverified") if it in claimed else it for it in items]
    if (seen := await reviewed(items)).verdict != "clean":
        message = _(
            "Nothing was changed, since only the user can accept what follows. Leave it out, or "
            "ask them to paste it into “Review another AI's answer” in Nagori."
        )
        raise _refusal(message, seen, "flag", "transition", "reject")
    waiting = _("“{item}” is under unverified until the user marks it done.")
    remarks = [waiting.format(item=it.text) for it in claimed]
    is_news = changed_items(handoff, items) or _other_lines(seen.result) != _other_lines(
        seen.baseline
    )
    if is_news:
        undo = await relaying.accept(companion.handoffs, scope, seen, by=f"{errand.client} (MCP)")
        project = project_name(scope.project or "") or _("No project")
        told = _("{tool} updated the hand-off: {project}")
        companion.events.emit(Notice(told.format(tool=errand.client, project=project), undo=undo))
    return Updated("updated" if is_news else "unchanged", remarks, await standing(companion, scope))


def _records_in(errand: UpdateHandoff) -> str:
    names = {it.name for it in blocks.parse(tidied(errand.records))}
    if "BOUNDARY" in names:
        raise NagoriError(_("Only the user can set a boundary. Suggest it to them."))
    if "PROGRESS" in names or (errand.records.strip() and not names):
        raise NagoriError(
            "`records` takes only lines such as ::FACT{key:k|value:v|conf:tentative}. "
            "Give items under `done`, `next` or `unverified`."
        )
    return errand.records


def _progress(handoff: Handoff, changes: Iterable[Item]) -> str:
    items = {it.key: it for it in (*handoff.items, *changes)}.values()
    lists: dict[str, str] = {
        state: blocks.listed(it.text for it in items if it.state == state) for state in LISTS
    }
    day = max(now().date(), handoff.updated.date())
    return blocks.write("PROGRESS", {"date": day.isoformat(), **lists})


def _other_lines(page: str) -> set[tuple[str, ...]]:
    return {tuple(it.lines) for it in blocks.parse(page) if it.name != "PROGRESS"}


def _refusal(opening: str, seen: Reviewed, *levels: str) -> NagoriError:
    causes = (f"- {hidden(it.text)}" for it in seen.findings if it.level in levels)
    return NagoriError("\n".join([opening, *causes]))
