"""The settings of echoes, the journal, the biography and idle work."""

from nagori.domain.i18n import N_
from nagori.domain.settings import Setting

ECHOES = Setting(
    "features.echoes",
    N_("Echoes"),
    True,
    N_("A few short phrases tell the character what has been on their mind."),
)
JOURNAL = Setting(
    "features.journal",
    N_("Journal"),
    True,
    N_("The character may write a journal as you talk. No model can change an entry."),
)
SMALL_MODELS_WRITE = Setting(
    "journal.small_models",
    N_("Offer the journal to small models too"),
    False,
    N_("Otherwise they only write in it when idle, or when you ask."),
)
BIOGRAPHY = Setting(
    "features.biography",
    N_("Biography"),
    True,
    N_("The character keeps in mind one account of all your days together."),
)
IDLE = Setting(
    "features.idle",
    N_("Work when idle"),
    False,
    N_("While you are away, the model writes echoes, journal and biography. This uses tokens."),
)
DAILY_CAP = Setting(
    "idle.daily_tokens",
    N_("Daily token cap"),
    30_000,
    N_("Idle work makes no request that could pass it. What you start yourself is not counted."),
    bounds=(2000, 300_000),
    step=1000,
)
IDLE_MINUTES = Setting(
    "idle.minutes",
    N_("Minutes before idle work"),
    5,
    N_("Counted from the last message or reply."),
    bounds=(1, 120),
)
