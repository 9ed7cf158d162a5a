"""The settings that several parts of memory read."""

from nagori.domain.i18n import N_
from nagori.domain.settings import Setting

MEMORY = Setting(
    "features.memory",
    N_("Memory"),
    True,
    N_("While it is off, nothing is remembered or recalled. What is stored stays."),
)
TABLES = Setting(
    "features.tables",
    N_("Memory tables"),
    True,
    N_("The character keeps tables of people, tasks, events and things as you talk."),
)
SMALL_MODELS_EDIT = Setting(
    "tables.small_models",
    N_("Ask small models to keep the tables too"),
    False,
    N_("Otherwise they only read them. Most are confused by the instructions."),
)
RECALL = Setting(
    "features.recall",
    N_("Recall"),
    True,
    N_("Finds what was said in earlier chats and reminds the character of it."),
)
MEANING = Setting(
    "recall.meaning",
    N_("Recall by meaning"),
    False,
    N_(
        "Also finds what was said in other words, with a model that runs on this computer. "
        "Downloads 134 MB for English, or 480 MB for other languages."
    ),
)
PATIENCE = Setting(
    "recall.patience",
    N_("Seconds to wait for P1's model"),
    20,
    N_("After that, the reply goes ahead with local recall."),
    bounds=(1, 120),
)
MOST_EVENTS = Setting(
    "archiving.events",
    N_("Most events in the table"),
    50,
    N_("When today's events pass this number, P2 archives them."),
    bounds=(15, 500),
)
CATCH_UP = Setting(
    "archiving.catch_up",
    N_("End missed days by themselves"),
    False,
    N_("After a day's first reply, the open days of the last 30 are summed up by the model."),
)
TRAITS = Setting(
    "features.traits",
    N_("Traits"),
    True,
    N_("Learns how you like things done, and what you have asked to avoid."),
)
STRICT = Setting(
    "recall.strict",
    N_("Strict role-play"),
    False,
    N_("Old messages are not recalled. The character knows only this chat, tables and memories."),
)
