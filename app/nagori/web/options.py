"""The owner's settings for the web."""

from nagori.domain.i18n import N_
from nagori.domain.settings import Setting

SEARXNG = "searxng"

IN_CHAT = Setting(
    "web.in_chat",
    N_("Use the web in chat mode too"),
    False,
    N_("Work mode and code mode always have it."),
)
ENGINE = Setting(
    "web.engine",
    N_("Search with"),
    "duckduckgo",
    choices={"duckduckgo": "DuckDuckGo", "yahoo": "Yahoo", SEARXNG: "SearXNG"},
)
SEARXNG_URL = Setting("web.searxng.url", N_("SearXNG address"), "")
PROXY = Setting("web.proxy", N_("Proxy"), "")
AGREED = Setting("web.agreed", N_("Search and read the web"), "")
"""The search service that the owner was told of when they agreed. Another one asks again."""
ALLOWED = Setting("web.allowed", N_("Private addresses that are allowed"), "")
"""A `host:port` on each line."""
PROGRAM = Setting("web.browser", N_("Browser program"), "")
SHOWN = Setting(
    "web.browser_shown",
    N_("Show the browser's window"),
    True,
    N_("You can watch, and sign in to sites yourself."),
)
BROWSING = Setting(
    "features.browsing",
    N_("Browser automation"),
    False,
    N_("Lets the character drive a browser with a profile of its own. Each action asks you."),
)
READING = Setting(
    "features.web",
    N_("The web"),
    True,
    N_("Lets the character search the web and read pages, once you have agreed."),
)
