"""The settings of the picture service."""

from nagori.domain.i18n import N_
from nagori.domain.settings import Setting

WEBUI = "webui"

PROTOCOL = Setting(
    "pictures.protocol",
    N_("Service"),
    "openai",
    choices={"openai": N_("OpenAI-style"), WEBUI: "Stable Diffusion WebUI"},
)
URL = Setting("pictures.url", N_("Address"), "")
MODEL = Setting("pictures.model", N_("Model"), "")
PROXY = Setting("pictures.proxy", N_("Proxy"), "")
RELAYS = Setting(
    "pictures.relays",
    N_("It passes requests on to a remote service"),
    False,
    N_("Then it counts as remote, though its address is local."),
)
SIZE = Setting("pictures.size", N_("Fixed size"), "")
USER = Setting("pictures.user", N_("User name"), "")
SIDE = Setting(
    "pictures.side",
    N_("Resolution"),
    "1024",
    choices={"512": "512 (SD 1.5)", "768": "768", "1024": "1024 (SDXL, Flux)"},
)
STEPS = Setting("pictures.steps", N_("Sampling steps"), 25, bounds=(1, 100))
GUIDANCE = Setting("pictures.guidance", N_("CFG scale"), 7.0, bounds=(1, 20), step=0.5)
SAMPLER = Setting("pictures.sampler", N_("Sampler"), "")
AVOID = Setting("pictures.avoid", N_("Negative prompt"), "lowres, blurry, watermark, text")
A_DAY = Setting(
    "pictures.a_day",
    N_("At most, in a day"),
    5,
    N_("For all characters together. Pictures that you ask for do not count."),
    bounds=(1, 100),
)
TALLY = Setting("pictures.tally", "", "")
"""A day, and how many the characters sent on it."""
