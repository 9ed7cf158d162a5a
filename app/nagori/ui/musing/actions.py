"""The commands for echoes, the journal and the biography."""

from nagori.domain.i18n import N_
from nagori.ui.action import Action, on_chat, outside_scenes
from nagori.ui.musing import intents

MUSING = outside_scenes(
    Action("echoes", N_("Refresh echoes"), on_chat(intents.refresh_echoes), "", "thought"),
    Action("journal", N_("Open the journal"), lambda it: it.show_memory("journal"), "", "book"),
    Action(
        "write-journal", N_("Ask for a journal entry"), on_chat(intents.write_journal), "", "edit"
    ),
    Action(
        "biography", N_("Open the biography"), lambda it: it.show_memory("biography"), "", "person"
    ),
    Action("dream", N_("Dream now"), on_chat(intents.dream), "", "moon"),
)
