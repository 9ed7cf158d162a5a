"""Copies of the home: making, keeping and restoring them. Everything here blocks."""
