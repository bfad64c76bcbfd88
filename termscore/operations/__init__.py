"""Keeping a workspace for years: its calendar, approvals, backups and status."""
