"""The browser of all characters: search, tags and favourites."""
