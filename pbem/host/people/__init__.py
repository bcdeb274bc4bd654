"""Accounts, signing in, and who holds which seat."""
