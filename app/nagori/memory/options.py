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
STRICT = Setting(
    "recall.strict",
    N_("Strict role-play"),
    False,
    N_("Old messages are not recalled. The character knows only this chat, tables and memories."),
)
