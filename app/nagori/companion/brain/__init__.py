"""Carrying a memory as a brain folder: exporting, importing and syncing it."""
