"""Pictures and selfies: asking for one, seeing it under its message, and the gallery."""
