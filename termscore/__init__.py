"""Turns teaching feedback into scores that can be trusted, read and audited."""

# Importing PyTorch, dbt or Great Expectations makes so many objects that collecting at Python's usual
# threshold takes a sixth of the time. Each process that termscore starts sets this one.
GC_THRESHOLD = 200_000
