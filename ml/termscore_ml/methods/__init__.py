"""The evaluation mathematics, on numpy arrays. NaN marks a missing or undefined value."""
