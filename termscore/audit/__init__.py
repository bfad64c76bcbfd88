"""For auditors: each run's report, and rebuilding a record to compare it."""
