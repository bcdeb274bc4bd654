"""A game in play: its state in memory, and each message from its door to the log."""
