"""Deadlines, reminders and each player's own hours."""
