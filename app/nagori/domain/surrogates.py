"""Pasted text and JSON can hold half of a surrogate pair, which UTF-8 cannot."""


def well_formed(text: str) -> str:
    return text.encode(errors="replace").decode()
