"""Turns one term's pooled answers into the tables of its record."""
