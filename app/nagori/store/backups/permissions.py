"""What a restored file would let Nagori do that it may not do now.

MCP servers need no care: the approval to start one is in the key store, which is never restored.
"""

import json
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import urlsplit

import msgspec

from nagori.domain.i18n import N_, _
from nagori.domain.schedules import Job
from nagori.store.files import readable_json

PRIVACY = "privacy.json"
"""Its rule holds even when the owner restores permissions too."""

Document = dict[str, Any]
Rule = Callable[[Document, Document], Iterator[str]]
"""Takes out of a restored document what the current one does not allow, and names each."""

Reach = Callable[[object], int]
"""How much a setting's stored value allows. One that is missing or wrong counts as its default."""


def _if_on(value: object) -> int:
    return value is True


def _unless_off(value: object) -> int:
    return value is not False


def _if_set(value: object) -> int:
    return bool(value)


def _of_tier(value: object) -> int:
    return {"quiet": 0, "active": 2}.get(str(value), 1)


_GRANTS: dict[str, tuple[Reach, str]] = {
    "files.accept_edits": (_if_on, N_("Accept edits without asking")),
    "screen.watch": (_if_on, N_("Watch the screen")),
    "screen.tier": (_of_tier, N_("Send pictures of the screen more freely")),
    "screen.look_hotkey": (_if_set, N_("Hotkeys that look at the screen")),
    "screen.region_hotkey": (_if_set, N_("Hotkeys that look at the screen")),
    "dictation.hotkey": (_if_set, N_("Hotkey to dictate")),
    "speech.engine": (lambda it: it == "service", N_("A speech service")),
    "features.idle": (_if_on, N_("Work when idle")),
    "features.groups": (_if_on, N_("Group context")),
    "features.facts": (_unless_off, N_("Find facts automatically")),
    "features.summary": (_unless_off, N_("Summarise old turns")),
    "features.archiving": (_unless_off, N_("Automatic archiving")),
    "features.web": (_unless_off, N_("The web")),
    "features.browsing": (_if_on, N_("Browser automation")),
    "features.selfies": (_if_on, N_("Sends pictures by itself")),
    "pictures.a_day": (lambda it: it if isinstance(it, int) else 5, N_("Send more pictures a day")),
    "pictures.relays": (lambda it: it is not True, N_("Count the picture service as local")),
    "web.in_chat": (_if_on, N_("Use the web in chat mode too")),
    "schedules.nudges": (_if_on, N_("Bring up open tasks and anniversaries")),
    "api.on": (_if_on, N_("Local API")),
    "security.other_tools": (_unless_off, N_("Other AI tools may use your memory")),
    "bots.discord": (_if_on, N_("The Discord bot")),
    "bots.telegram": (_if_on, N_("The Telegram bot")),
    "security.commands": (_unless_off, N_("Commands from a terminal or a script")),
}
"""Each setting that the security centre revokes, but for the file tools."""

_NAMED = {
    "api.origins": N_("Web pages that may call"),
    "web.agreed": N_("Search and read the web"),
    "web.allowed": N_("Private addresses that are allowed"),
    "web.browser": N_("Browser program"),
    "pictures.url": N_("A picture service"),
}
"""Settings that name what is allowed."""


def _settings(restored: Document, current: Document) -> Iterator[str]:
    values, own = restored.setdefault("values", {}), current.get("values", {})
    for key, (reach, title) in _GRANTS.items():
        if reach(values.get(key)) > reach(own.get(key)):
            values.pop(key, None)
            values |= {key: own[key]} if key in own else {}
            yield _(title)
    barred = [key for key, on in own.items() if key.startswith("files.") and on is False]
    if lifted := [key for key in barred if key not in _GRANTS and _unless_off(values.get(key))]:
        values |= dict.fromkeys(lifted, False)
        yield _("Use the file tools that you switched off")
    for key, title in _NAMED.items():
        if values.get(key) not in (None, "", named := own.get(key, "")):
            values[key] = named
            yield _(title)
    yield from _key_variables(restored, current)
    yield from _places(restored, current)


def _places(restored: Document, current: Document) -> Iterator[str]:
    """A source that counts as remote here must not come back as local."""
    message = _("Count {name} as local")
    for source in sources_in(restored):
        host, place = host_of(source.get("url")), source.get("place", "")
        own = {it.get("place", "") for it in sources_in(current) if host_of(it.get("url")) == host}
        is_same = any(it == source for it in sources_in(current))
        if "remote" in own and place != "remote" and not is_same:
            source["place"] = "remote"
            yield message.format(name=source["name"])
        elif place == "local" and sources_in(current) and place not in own:
            source["place"] = ""
            yield message.format(name=source["name"])
    if current.get("values", {}).get("speech.relays") and not restored["values"].get(
        "speech.relays"
    ):
        restored["values"]["speech.relays"] = True
        yield message.format(name=_("A speech service"))


def _marks(restored: Document, current: Document) -> Iterator[str]:
    heard, own = restored.setdefault("heard", {}), current.get("heard", {})
    lists = [(heard.setdefault(witness, []), voices) for witness, voices in own.items()]
    lists.append((restored.setdefault("local_only", []), current.get("local_only", ())))
    missing = [(held, it) for held, wanted in lists for it in wanted if it not in held]
    for held, character in missing:
        held.append(character)
    if missing:
        yield _("Send the words of a character who uses local models only")


def _key_variables(restored: Document, current: Document) -> Iterator[str]:
    """A source at a server that is new here keeps its variable, and is listed with it."""
    for source in sources_in(restored):
        host, variable = host_of(source.get("url")), source.get("key_env")
        own = {
            it["name"]: it.get("key_env", "")
            for it in sources_in(current)
            if host_of(it.get("url")) == host
        }
        allowed = [own[source["name"]]] if source["name"] in own else own.values()
        if variable and own and variable not in allowed:
            source["key_env"] = own.get(source["name"], "")
            message = _("Read the key of {name} from {variable}")
            yield message.format(name=source["name"], variable=variable)


def _commands(restored: Document, current: Document) -> Iterator[str]:
    for project, rules in restored.get("allow", {}).items():
        for rule in [it for it in rules if it not in current.get("allow", {}).get(project, ())]:
            rules.remove(rule)
            yield _("Run {command} without asking").format(command=rule)
    for rule in current.get("deny", ()):
        if rule not in restored.setdefault("deny", []):
            restored["deny"].append(rule)
            yield _("Run {command}, which you forbade").format(command=rule)


def _boundaries(restored: Document, current: Document) -> Iterator[str]:
    for boundary in current.get("boundaries", ()):
        if boundary not in restored.setdefault("boundaries", []):
            others = [it for it in restored["boundaries"] if it.get("id") != boundary.get("id")]
            restored["boundaries"] = [*others, boundary]
            yield _("Cross your boundary: {never}").format(never=boundary.get("never"))


def _servers(restored: Document, current: Document) -> Iterator[str]:
    for name, entry in restored.get("mcpServers", {}).items():
        own = current.get("mcpServers", {}).get(name, {})
        if own.get("disabled") and not entry.get("disabled"):
            entry["disabled"] = True
            yield _("Start the MCP server {name}").format(name=name)
        for tool, digest in list(entry.get("always", {}).items()):
            if own.get("always", {}).get(tool) != digest:
                del entry["always"][tool]
                yield _("Use {tool} without asking").format(tool=f"{name} · {tool}")


def _plugins(restored: Document, current: Document) -> Iterator[str]:
    own = current.get("approved", {})
    for name, permit in restored.get("approved", {}).items():
        if own.get(name) != permit:
            yield _("Run the plugin {name}").format(name=name)
    restored["approved"] = own


def _links(restored: Document, current: Document) -> Iterator[str]:
    if restored.get("freed") and not current.get("freed"):
        restored["freed"] = False
        yield _("Run the scripts in a character's panels")


def _brain(restored: Document, current: Document) -> Iterator[str]:
    if current and (remote := restored.get("remote")) and remote != current.get("remote"):
        is_same_folder = restored.get("folder") == current.get("folder")
        restored["remote"] = current.get("remote", "") if is_same_folder else ""
        yield _("Sync a brain with {address}").format(address=host_of(remote) or remote)
    recipients = restored.get("recipients", [])
    for key in [it for it in recipients if it not in current.get("recipients", ())]:
        recipients.remove(key)
        yield _("Seal your keys for the computer {key}").format(key=key)


def _bots(restored: Document, current: Document) -> Iterator[str]:
    """One that is not set up here has no token here either, so it lets nobody in."""
    for platform in restored.keys() & current.keys():
        setup, own = restored[platform], current[platform]
        before, allowed = dict(setup), own.get("channels", {})
        if setup.get("owner"):
            setup["owner"] = own.get("owner", "")
        if setup.get("strangers"):
            setup["strangers"] = bool(own.get("strangers"))
        if "channels" in setup:
            setup["channels"] = {
                id: allowed[id] if channel.get("my_memory") else channel
                for id, channel in setup["channels"].items()
                if id in allowed
            }
        if setup != before:
            yield _("Let more people talk to the {platform} bot").format(platform=platform.title())


def _jobs(restored: Document, current: Document) -> Iterator[str]:
    """One that is not running here as it stands there comes back paused."""

    def terms(job: Document) -> list[object]:
        return [
            job.get(it) for it in ("id", "text", "kind", "timing", "character", "chat", "address")
        ]

    def is_on(job: Document) -> bool:
        return not (job.get("paused") or job.get("unapproved"))

    running = [terms(job) for job in current.get("jobs", ()) if is_on(job)]
    for job in restored.get("jobs", ()):
        if is_on(job) and terms(job) not in running and not msgspec.convert(job, Job).has_ended:
            job["paused"] = True
            yield _("Run the job “{text}”").format(text=str(job.get("text"))[:60])


def _diary(restored: Document, current: Document) -> Iterator[str]:
    readers = restored.get("readers", [])
    restored["readers"] = [it for it in readers if it in current.get("readers", ())]
    if restored["readers"] != readers:
        yield _("Let more characters recall your diary")
    if bared := [it for it in current.get("private", ()) if it not in restored.get("private", ())]:
        restored["private"] = [*restored.get("private", ()), *bared]
        yield _("Let characters recall entries that are just for you")


_RULES: dict[str, Rule] = {
    "settings.json": _settings,
    "command_rules.json": _commands,
    "boundaries.json": _boundaries,
    "mcp.json": _servers,
    PRIVACY: _marks,
    "plugins.json": _plugins,
    "bots.json": _bots,
    "schedules.json": _jobs,
    "links.json": _links,
    "diary/sharing.json": _diary,
    "*.link.json": _brain,
}


def rule_for(name: str) -> Rule | None:
    """The trash counts, since what is in it can come back. Windows ignores letter case."""
    path = PurePosixPath(name.casefold())
    found = (rule for pattern, rule in _RULES.items() if path.match(pattern))
    is_inert = path.parts[0] in ("sandbox", "plugins") or path.match("*/settings.json")
    return None if is_inert else next(found, None)


def document_in(data: bytes) -> Document:
    """An empty one if it is damaged."""
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}


def restrained(rule: Rule, restored: bytes, current: bytes) -> tuple[bytes, list[str]]:
    """If there is no telling what the restored file allows, the current one stays."""
    try:
        document = json.loads(restored or b"{}")
        withheld = list(rule(document, document_in(current)))
        return readable_json(document) if withheld else restored, withheld
    except (ValueError, RecursionError, AttributeError, TypeError):
        return current or b"{}", [_("Whatever a damaged file of settings or rules allows")]


def sources_in(settings: Document) -> list[Document]:
    sources = settings.get("sources")
    listed = sources if isinstance(sources, list) else []
    return [it for it in listed if isinstance(it, dict) and isinstance(it.get("name"), str)]


def host_of(address: object) -> str:
    try:
        return urlsplit(str(address or "")).netloc.rpartition("@")[2].casefold()
    except ValueError:
        return ""


def apart_from_keys(restored: bytes, current: bytes) -> bytes:
    """A key is kept under its source's name, so a namesake at another address is renamed."""
    settings, own = document_in(restored), sources_in(document_in(current))
    hosts = {it["name"]: host_of(it.get("url")) for it in own}
    names = {}
    for source in sources_in(settings):
        if hosts.get(source["name"], host := host_of(source.get("url"))) != host:
            names[source["name"]] = source["name"] = f"{source['name']} ({host})"
    if isinstance(values := settings.get("values"), dict):
        for key in ("source", "memory_source"):
            if str(values.get(key)) in names:
                values[key] = names[values[key]]
    return readable_json(settings) if names else restored
