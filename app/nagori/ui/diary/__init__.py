"""The Diary tab."""
