"""Errors whose message is meant for the user, and shown without a traceback."""


class TermscoreError(Exception):
    """A fault that the user can put right. Retrying does not help."""


class InputError(TermscoreError):
    """The campus's files or settings were refused."""
