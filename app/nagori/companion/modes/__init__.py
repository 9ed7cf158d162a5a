"""Modes, sub-modes and flows, delegated tasks, and going on until done."""
