"""Translation of visible text. English is the source language."""

from gettext import NullTranslations

LANGUAGES = {"en": "English", "zh_CN": "简体中文", "zh_TW": "繁體中文", "ja": "日本語"}

_catalogue = NullTranslations()


def use_catalogue(catalogue: NullTranslations) -> None:
    global _catalogue
    _catalogue = catalogue


def _(text: str) -> str:
    # gettext answers an empty string with the catalogue's header.
    return _catalogue.gettext(text) if text else ""


def ngettext(one: str, many: str, count: int) -> str:
    return _catalogue.ngettext(one, many, count)


def N_(text: str) -> str:
    """Mark the text of a record for the catalogues; whoever shows it calls `_` on it."""
    return text
