"""The web's tools: search, reading and the browser."""
