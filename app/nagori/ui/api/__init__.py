"""The window's side of the local API and the browser."""
