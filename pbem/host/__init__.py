"""What a server does: create, join, submit, notify. It owns the transactions.

Nothing is imported here, so that self-play and the errors load without the database.
"""
