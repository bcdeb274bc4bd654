"""The mail door: it writes the notices that the host owes, and sends them."""
