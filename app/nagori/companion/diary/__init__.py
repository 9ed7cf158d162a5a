"""The user's own diary: writing, recalling, importing and binding it."""
