"""Turns teaching feedback into scores that can be trusted, read and audited."""

import atexit
import gc


def calm_collector() -> None:
    """For each process that termscore starts.

    PyTorch, dbt and Great Expectations make so many objects that collecting them as Python usually does takes a
    sixth of their import, and a second more at exit.
    """
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
