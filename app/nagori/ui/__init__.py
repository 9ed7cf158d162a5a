"""The window: three panels and their dialogs."""
