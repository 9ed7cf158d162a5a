"""Slide decks: from what a model wrote to pages that fit, and from those to a .pptx."""
