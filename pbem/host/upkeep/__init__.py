"""Keeping a site alive: backups, moves, checks and pruning."""
