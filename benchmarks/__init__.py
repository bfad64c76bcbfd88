"""Timings beside peers. `make bench` runs them; docs/benchmarks.md has the method and the results."""
