"""A Mem-Forever brain: a memory as a folder of Markdown that other AIs can read."""
