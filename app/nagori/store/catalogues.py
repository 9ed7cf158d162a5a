"""Loading the gettext catalogues in `i18n/`."""

import gettext
import io

from nagori.domain.i18n import use_catalogue
from nagori.store.shipped import shipped

_TRADITIONAL = {"tw", "hk", "mo", "hant"}


def language_for(locale: str) -> str:
    """The nearest of Nagori's languages to a name such as `zh-Hant-HK` or `ja_JP.UTF-8`."""
    language, *rest = locale.lower().partition(".")[0].replace("-", "_").split("_")
    if language == "zh":
        return "zh_TW" if _TRADITIONAL & set(rest) and "hans" not in rest else "zh_CN"
    return "ja" if language == "ja" else "en"


def speak(language: str) -> None:
    """Translate all text from now on."""
    if language == "en":
        use_catalogue(gettext.NullTranslations())
        return
    import polib

    # Compiled here, in a few milliseconds, so that no compiled copy can go stale.
    compiled = polib.pofile(str(shipped("i18n", f"{language}.po"))).to_binary()
    use_catalogue(gettext.GNUTranslations(io.BytesIO(compiled)))
