"""A reply's Markdown as Telegram's plain text with styles, which cannot be refused or ping."""

import re

from telegram import MessageEntity

from nagori.bots.splitting import units

_STYLED = re.compile(
    r"^[ \t]*(?P<fence>`{3,})(?P<language>[^`\n]*)\n(?P<pre>(?s:.+?))\n[ \t]*(?P=fence)`*[ \t]*$"
    r"|`(?P<code>[^`\n]+)`"
    r"|\*\*(?P<bold>[^*`\n]+)\*\*"
    r"|(?<![\w*])\*(?P<italic>[^*`\s](?:[^*`\n]*[^*`\s])?)\*(?!\*)",
    re.MULTILINE,
)
_NAME = re.compile(r"(?<![A-Za-z0-9])@(?=\w)")
_MOST_STYLES = 100


def styled(text: str) -> tuple[str, list[MessageEntity]]:
    """The text is never longer than it was."""
    plain, styles, at = "", list[MessageEntity](), 0
    for found in _STYLED.finditer(text):
        if len(styles) == _MOST_STYLES:
            break
        kind = str(found.lastgroup)
        # Telegram looks for no names inside code.
        words = found[kind] if kind in ("pre", "code") else _silent(found[kind])
        plain += _silent(text[at : found.start()])
        language = (found["language"] or "").strip() or None
        styles.append(MessageEntity(kind, units(plain), units(words), language=language))
        plain, at = plain + words, found.end()
    return plain + _silent(text[at:]), styles


def _silent(text: str) -> str:
    """Telegram has no switch against pings, so a name gets a sign that only looks the same."""
    return _NAME.sub("＠", text)
