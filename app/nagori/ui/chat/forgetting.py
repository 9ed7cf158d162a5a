"""A character will agree to forget something, but only the user can take it out of memory."""

import re

from nagori.domain.i18n import _
from nagori.memory.excerpt import excerpt
from nagori.ui.navigator import Navigator

LONGEST_WISH = 300

_WISH = re.compile(
    r"(?:^|[.!,?] +|please |(?:can|could) you )forget (?:that i|what i|about my|i (?:said|told))\b"
    r"|(?:^|[，。！？,]|[请請])你?(?:忘[掉记記]|忘了(?=我.*吧))[我刚剛关關]"
    r"|(?<![不别別没沒])把.{1,30}忘[掉了记記]了?吧"
    r"|(?:こと|話)[はを]忘れて(?:ください|ほしい|ね|[。！]|$)",
    re.IGNORECASE,
)


def asks_to_forget(text: str) -> bool:
    return len(text) <= LONGEST_WISH and _WISH.search(text.strip()) is not None


def show_how_to_forget(navigator: Navigator, wish: str) -> None:
    """The search finds the wish too, which would else bring the matter up again."""

    def search() -> None:
        navigator.show_page("memory")
        navigator.memory_wanted.emit(excerpt(wish, (), LONGEST_WISH))

    advice = _("Asking takes nothing out of memory. See what is remembered, and forget it there.")
    navigator.toasts.add(advice, details=search)
