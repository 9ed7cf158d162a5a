"""Storing the files and folders that `Transfer` brings in. Loaded with the first import."""
