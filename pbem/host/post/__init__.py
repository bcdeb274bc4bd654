"""Which mail is owed to whom, and what a mail that comes in may do. `pbem.mail` writes, sends and reads it."""
