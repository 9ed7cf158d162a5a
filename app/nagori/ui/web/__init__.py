"""The window's side of the web."""
