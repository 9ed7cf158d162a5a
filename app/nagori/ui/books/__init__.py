"""The world book editor."""
