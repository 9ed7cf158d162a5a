"""Scheduled jobs: keeping them, and running them when they are due."""
