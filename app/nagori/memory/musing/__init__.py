"""Echoes, the journal and the biography: what a character makes of the talk."""
