"""The game contract, the order grammar, views, undo and replay. Pure: no clock, randomness or storage."""
