"""The search index over what was said."""
