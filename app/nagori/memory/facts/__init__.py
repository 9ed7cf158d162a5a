"""Facts: reading what a model proposes, checking it against what was said, and keeping it."""
