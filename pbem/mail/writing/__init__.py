"""What our mails say, and how that is set in plain text and in HTML."""
