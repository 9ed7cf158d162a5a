"""The window's side of slide decks."""
