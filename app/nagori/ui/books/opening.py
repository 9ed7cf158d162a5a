"""Opening the world-book editor, which is too large to load before the window shows."""

from nagori.ui.navigator import Navigator


async def edit_book(navigator: Navigator, document_id: str = "") -> None:
    from nagori.ui.books import editor

    await editor.edit_book(navigator, document_id)


async def edit_card_book(navigator: Navigator, character_id: str) -> None:
    from nagori.ui.books import editor

    await editor.edit_card_book(navigator, character_id)
