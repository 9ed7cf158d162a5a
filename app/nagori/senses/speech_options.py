"""Whether and how replies are spoken."""

from nagori.domain.i18n import N_
from nagori.domain.settings import Setting

SPEAK = Setting("speech.on", N_("Speak replies"), False)
ENGINE = Setting(
    "speech.engine",
    N_("Spoken by"),
    "system",
    choices={"system": N_("This computer"), "service": N_("A speech service")},
)
SPEED = Setting("speech.speed", N_("Speed"), 1.0, bounds=(0.5, 2), step=0.05)
ACTIONS = Setting(
    "speech.actions",
    N_("Speak *actions* too"),
    False,
    N_("Role-play sets actions between asterisks. Code and panels are never spoken."),
)
HEADPHONES = Setting(
    "speech.headphones",
    N_("I wear headphones"),
    False,
    N_("The microphone stays on while the character speaks, and talking interrupts."),
)

SYSTEM_VOICE = Setting("speech.system_voice", N_("Voice"), "")
SERVICE_URL = Setting("speech.url", N_("Address"), "")
SERVICE_MODEL = Setting("speech.model", N_("Model"), "gpt-4o-mini-tts")
SERVICE_VOICE = Setting("speech.voice", N_("Voice"), "alloy")
SERVICE_PROXY = Setting("speech.proxy", N_("Proxy"), "")
SERVICE_RELAYS = Setting(
    "speech.relays",
    N_("It passes the words on to a cloud service"),
    False,
    N_("A character who uses local models only then speaks with the system's voice."),
)
