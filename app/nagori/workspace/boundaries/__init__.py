"""Boundaries: where they are kept, and what their words catch."""
