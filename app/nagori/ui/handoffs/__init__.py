"""The window's part in hand-offs and boundaries."""
