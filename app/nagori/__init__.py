"""Nagori, a desktop AI companion that remembers."""
