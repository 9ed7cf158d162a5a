"""The window's part in universes."""
