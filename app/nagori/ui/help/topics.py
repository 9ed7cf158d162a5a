"""The manual's contents, and the page that F1 opens from each place in the window."""

from PySide6.QtWidgets import QDialog, QWidget

from nagori.domain.i18n import N_, _
from nagori.ui.navigator import Navigator

GUIDE = "guide"

CONTENTS = {
    N_("Getting started"): "guide installing window models built-in-model importing",
    N_("Memory"): "memory-tab memory facts traits journal diary universes context recall vectors"
    " associations brain",
    N_("On the desktop"): "pet dictation speech screen schedules bots groups",
    N_("Files"): "files agent modes slides project-tools mcp handoffs other-tools api browser web",
    N_("Characters"): "scenes prompt world-books scripts pictures staging",
    N_("Keeping it safe"): "backups trash privacy app-lock security diagnostics",
    N_("Reference"): "limits data memory-files commands",
}
"""A page that is neither here nor for developers is listed last."""
FOR_DEVELOPERS = ("architecture", "performance", "features", "translating", "building")

TABS = {
    "welcome": "guide#connect-a-model",
    "chat": "window#chat",
    "files": "files",
    "diary": "diary",
}

MEMORY_SECTIONS = {
    "facts": "facts",
    "traits": "traits",
    "tables": "memory-tab#customising-tables",
    "tasks": "memory-tab#sections",
    "notes": "memory-tab#sections",
    "biography": "journal#biography",
    "days": "memory#layers",
    "journal": "journal#journal",
    "cold": "memory#layers",
    "groups": "groups#in-the-memory-tab",
    "connections": "associations",
    "instruct": "memory-tab#sections",
    "changes": "memory-tab#sections",
    "trash": "trash",
    "chats": "window#memory",
    "files": "memory-files",
}

PARTS = {
    "api": "api#switching-it-on",
    "api.browser": "browser",
    "backups": "backups",
    "backups.history": "backups#memory-history",
    "books": "world-books#the-editor",
    "bots": "bots",
    "brain": "brain",
    "chat.approval": "agent#approving",
    "context": "context#cleaning",
    "diagnostics": "diagnostics",
    "diagnostics.security": "security",
    "diagnostics.viewer": "diagnostics#the-log",
    "dialogs.character": "window#editors",
    "dialogs.import_report": "importing",
    "dialogs.macros": "prompt#macros",
    "dialogs.memory_presets": "memory#prompts",
    "dialogs.note": "prompt#notes-and-entries",
    "dialogs.palette": "window",
    "dialogs.persona": "window#editors",
    "dialogs.preset": "prompt#presets",
    "dialogs.scripts": "scripts#regex-scripts",
    "dialogs.settings": "window#themes",
    "dialogs.sources": "models",
    "diary": "diary",
    "editors": "other-tools",
    "files.command_pane": "project-tools#commands-ctrlj",
    "files.git_pane": "project-tools#git-ctrlshiftg",
    "files.quick_open": "files#keys",
    "files.search_pane": "project-tools#search-ctrlshiftf",
    "groups": "groups#in-the-memory-tab",
    "groups.settings": "groups",
    "handoffs": "handoffs",
    "handoffs.boundaries": "handoffs#boundaries",
    "lock": "app-lock",
    "mcp": "mcp",
    "modes": "modes#sub-modes",
    "modes.delegates": "modes#delegation",
    "modes.strip": "modes#flows",
    "plugins": "plugins",
    "meaning_panel": "vectors",
    "memory.item_editor": "memory-tab#sections",
    "memory.search": "memory-tab#search",
    "memory.table_editor": "memory-tab#customising-tables",
    "memory.traits": "traits",
    "musing.versions": "journal#biography",
    "pet": "pet",
    "pictures": "pictures",
    "pictures.gallery": "pictures#the-gallery",
    "roster": "staging#finding-a-character",
    "scenes": "scenes",
    "schedules": "schedules",
    "screen": "screen",
    "screen.log": "screen#what-is-kept",
    "screen.preview": "screen#looking-once",
    "slides": "slides#preview-and-changes",
    "speech": "speech",
    "stage": "staging",
    "stage.quick_editor": "staging#quick-replies",
    "tending_panel": "memory#p1-to-p6",
    "trash": "trash",
    "trash.erasing": "trash#erase-for-good",
    "universes": "universes",
    "voice": "dictation",
    "web": "web",
    "voice.timeline": "dictation#recordings",
}
"""By the module or package under `nagori.ui` that defines a dialog or a pane."""

TITLES = {
    N_("Agent permissions"): "agent#approving",
    N_("Branch into a new universe"): "universes#branching-into-a-new-universe",
    N_("Dictation"): "dictation",
    N_("Erase words for good"): "trash#erase-for-good",
    N_("New universe"): "universes",
    N_("Rebuild"): "universes#rebuild",
    N_("Rename the universe"): "universes",
    N_("Second folder"): "backups#a-second-folder",
    N_("What was sent"): "prompt#the-record",
    N_("Written from"): "journal",
}
"""For dialogs that have no class of their own."""


def topic_at(navigator: Navigator, widget: QWidget | None) -> str:
    """The topic of the nearest thing around `widget` that has one, or else of the open tab."""
    titles = {_(title): topic for title, topic in TITLES.items()}
    while widget is not None:
        titled = titles.get(widget.windowTitle()) if isinstance(widget, QDialog) else None
        if topic := topic_of_class(type(widget)) or titled:
            return topic
        widget = widget.parentWidget()
    if navigator.page == "memory":
        return MEMORY_SECTIONS.get(navigator.memory_section, "memory-tab")
    return TABS[navigator.page]


def topic_of_class(kind: type) -> str | None:
    """A package speaks only for its dialogs, since its small widgets stand all over the window."""
    module = kind.__module__.removeprefix("nagori.ui.")
    package = module.partition(".")[0] if issubclass(kind, QDialog) else ""
    return PARTS.get(module) or PARTS.get(package)
