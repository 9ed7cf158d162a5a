"""Cards' scripts, run in confinement: regular expressions, templates and variable updates."""
