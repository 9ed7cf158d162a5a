"""Erasing for good: the one thing that rewrites logs. It runs while no companion is open."""
