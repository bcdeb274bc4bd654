"""Looking back at a stored game: its replay, its recap and the verdict on its log."""
