"""The settings of fact finding."""

from nagori.domain.i18n import N_
from nagori.domain.settings import Setting

AUTOMATIC = Setting(
    "features.facts",
    N_("Find facts automatically"),
    True,
    N_("A model notes what you say about yourself. Each fact is checked against your words."),
)
INTERVAL = Setting(
    "facts.interval",
    N_("Messages between searches for facts"),
    5,
    N_("Fewer are searched when you pause, or ask for something to be remembered."),
    bounds=(1, 30),
)
MOST_AT_ONCE = Setting("facts.most_at_once", N_("Most facts from one search"), 20, bounds=(1, 100))
MOST_KEPT = Setting(
    "facts.most_kept",
    N_("Most facts to keep"),
    2000,
    N_("Beyond this, the weakest go to the trash. Pins, the profile and what you typed stay."),
    bounds=(10, 20_000),
    step=100,
)
