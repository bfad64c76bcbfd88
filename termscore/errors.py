"""Errors whose message is meant for the user, and shown without a traceback."""


class TermscoreError(Exception):
    """A fault that the user can put right. Retrying does not help."""


class InputError(TermscoreError):
    """The campus's files or settings were refused."""


class PassingError(TermscoreError):
    """A fault of a machine or a network, which another try may not meet."""


def first_line(error: BaseException) -> str:
    """Postgres puts the offending row, which can hold answers, in the lines after the first."""
    return f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
