"""A self-hosted play-by-email turn server for wargames."""
