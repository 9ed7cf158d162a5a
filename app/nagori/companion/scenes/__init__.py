"""Group scenes: several characters in one chat, each knowing only what it witnessed."""
