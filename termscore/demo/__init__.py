"""A simulated university, for the demo and for tests that need to know the truth."""
