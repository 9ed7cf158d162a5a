"""The files that lead a reader through a brain: entry files, the listing and the log."""

import re
from collections.abc import Iterable
from datetime import date
from urllib.parse import quote

from nagori.formats.brain import secrets
from nagori.formats.brain.check import day_in
from nagori.formats.brain.folder import CARD, GUIDE, INDEX
from nagori.formats.brain.paste import GRAMMAR_CARD, GRAMMAR_CARD_ZH
from nagori.store.shipped import shipped

ENTRIES = {
    "Claude Code": "CLAUDE.md",
    "Codex": "AGENTS.md",
    "Cursor": ".cursor/rules/brain.mdc",
    "Copilot": ".github/copilot-instructions.md",
    "Gemini CLI": "GEMINI.md",
}

_CURSOR = "---\ndescription: How to use this memory\nalwaysApply: true\n---\n"
_LOG_TITLE = "# Log"


def standing_files() -> dict[str, bytes]:
    """Those that say the same in every brain."""

    def text(name: str) -> str:
        return shipped("resources", "brain", name).read_text(encoding="utf-8")

    texts = {path: _CURSOR * path.endswith(".mdc") + text("entry.md") for path in ENTRIES.values()}
    texts |= {GUIDE: text("guide.md"), INDEX: text("index.md")}
    texts |= {CARD: GRAMMAR_CARD, CARD.replace(".md", ".zh.md"): GRAMMAR_CARD_ZH}
    return {path: it.encode() for path, it in texts.items()}


def listing(entries: Iterable[tuple[str, str, str]]) -> str:
    """Each entry is a title, a path from the memory folder, and a hook."""
    return "".join(["# Memories\n\n", *(_line(*entry) for entry in entries)])


def _line(title: str, path: str, hook: str) -> str:
    link = re.sub(r"[^\w./-]", lambda found: quote(found[0]), path)
    line = f"- [{_inert(title)}]({link}) — {_inert(hook)}\n"
    return "" if secrets.scan(line) else line


def _inert(text: str) -> str:
    return re.sub(r"[\\\[\]<]", r"\\\g<0>", text)


def log_entry(day: date, line: str) -> str:
    return f"{_LOG_TITLE}\n\n## {day}\n\n- {line}\n"


def joined_logs(*logs: str) -> str:
    """Every line of each, under its day and newest first. A line that several have stands once."""
    days: dict[date, list[str]] = {}
    for log in logs:
        known, day = {day: set(lines) for day, lines in days.items()}, date.max
        for line in filter(str.strip, log.split("\n")):
            if line.startswith("## "):
                heading = day_in(line[3:].strip())
                day, line = heading or day, "" if heading else f"#{line}"
            is_title = day == date.max and line.startswith("# ") and day in known
            if line and not is_title and line not in known.get(day, ()):
                days.setdefault(day, []).append(line)
    parts = [days.pop(date.max, [_LOG_TITLE])]
    parts += [[f"## {day}", "", *days[day]] for day in sorted(days, reverse=True)]
    return "\n\n".join(map("\n".join, parts)) + "\n"
