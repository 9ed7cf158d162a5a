"""The tools that outline and write a slide deck."""
