"""Token counts without a tokeniser, since every model has its own."""

import string

MESSAGE_TOKENS = 5
"""What a chat template spends on the role and edges of one message."""
IMAGE_TOKENS = 1600
"""Services shrink a picture until it costs about this much at most."""

# Costs are in hundredths of a token. Every byte of UTF-8 costs the base, and some cost more.
_BASE = 23
_SURCHARGES = (
    (string.ascii_uppercase.encode(), 45),
    (string.digits.encode(), 90),
    (string.punctuation.encode(), 55),
    (b"\n\r\t", 60),
    (bytes(range(0xC2, 0xE0)), 20),  # Opens an accented, Greek, Cyrillic or Arabic letter.
    (bytes(range(0xE0, 0xF0)), 55),  # Opens a Chinese, Japanese or Korean character.
    (bytes(range(0xF0, 0xF8)), 200),  # Opens an emoji or a rare character.
)
_SURCHARGE = bytes(
    next((cost for group, cost in _SURCHARGES if byte in group), 0) for byte in range(256)
)
_PLAIN = bytes(byte for byte in range(256) if not _SURCHARGE[byte])


def estimate_tokens(text: str) -> int:
    """A little more than most models count. Joining texts never raises their total."""
    data = text.encode(errors="replace")
    return (_BASE * len(data) + sum(data.translate(_SURCHARGE, _PLAIN)) + 99) // 100


def message_tokens(text: str, images: int = 0) -> int:
    """The cost of `text` and its pictures as a message of their own."""
    return MESSAGE_TOKENS + estimate_tokens(text) + images * IMAGE_TOKENS
