"""Written comments: redaction, sentiment and theme."""
