"""The campus folder: its settings, its tables and the checks on them."""
