"""The theme and the widget kit."""
