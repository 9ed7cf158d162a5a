"""The settings that shape a turn."""

from typing import cast

from nagori.domain.i18n import LANGUAGES, N_
from nagori.domain.model import Effort, Sampling
from nagori.domain.settings import Setting, SettingValues, T

AUTOMATIC = "auto"

LANGUAGE = Setting(
    "language", N_("Language"), AUTOMATIC, choices={AUTOMATIC: N_("Same as the system")} | LANGUAGES
)
SOURCE = Setting("source", N_("Source"), "")
MEMORY_SOURCE = Setting("memory_source", N_("Source for background work"), "")
PRESET = Setting("preset", N_("Preset"), AUTOMATIC)
PERSONA = Setting("persona", N_("Persona"), "")

TEMPERATURE = Setting(
    "sampling.temperature",
    N_("Temperature"),
    0.8,
    N_("Lower is steadier; higher is more surprising."),
    bounds=(0, 2),
    step=0.05,
)
REPLY_TOKENS = Setting(
    "sampling.max_tokens",
    N_("Reply length"),
    2048,
    N_("The most tokens that one reply may take."),
    bounds=(16, 32768),
    step=16,
)
EFFORT = Setting(
    "sampling.effort",
    N_("Reasoning"),
    AUTOMATIC,
    N_("How long a reasoning model thinks before it answers."),
    choices={
        AUTOMATIC: N_("Automatic"),
        "off": N_("Off"),
        "low": N_("Low"),
        "medium": N_("Medium"),
        "high": N_("High"),
    },
)
_UNSENT = N_("At its starting value it is left to the service.")
TOP_P = Setting("sampling.top_p", N_("Top P"), 1.0, _UNSENT, bounds=(0.01, 1), step=0.01)
TOP_K = Setting("sampling.top_k", N_("Top K"), 0, _UNSENT, bounds=(0, 200))
MIN_P = Setting("sampling.min_p", N_("Min P"), 0.0, _UNSENT, bounds=(0, 1), step=0.01)
FREQUENCY_PENALTY = Setting(
    "sampling.frequency_penalty", N_("Frequency penalty"), 0.0, _UNSENT, bounds=(-2, 2), step=0.05
)
PRESENCE_PENALTY = Setting(
    "sampling.presence_penalty", N_("Presence penalty"), 0.0, _UNSENT, bounds=(-2, 2), step=0.05
)


def sampling_from(values: SettingValues) -> Sampling:
    def if_changed(setting: Setting[T]) -> T | None:
        value = values.get(setting)
        return None if value == setting.default else value

    return Sampling(
        max_tokens=values.get(REPLY_TOKENS),
        temperature=values.get(TEMPERATURE),
        effort=cast(Effort, values.get(EFFORT)),
        top_p=if_changed(TOP_P),
        top_k=if_changed(TOP_K),
        min_p=if_changed(MIN_P),
        frequency_penalty=if_changed(FREQUENCY_PENALTY),
        presence_penalty=if_changed(PRESENCE_PENALTY),
    )
