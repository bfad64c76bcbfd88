"""Turns teaching feedback into scores that can be trusted, read and audited."""
