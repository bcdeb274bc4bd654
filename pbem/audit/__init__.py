"""The signed log: writing it, sealing it and checking it, as docs/log-format.md fixes it. No database, no Flask."""
