"""The app lock, which hides the windows until a passcode is typed."""
