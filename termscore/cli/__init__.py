"""The command line. Each module here adds its commands, and imports its work only when called."""

import importlib
import pkgutil
import sys

import typer

from termscore import calm_collector
from termscore.errors import TermscoreError, first_line

# Tracebacks stay plain: Typer's own would print local variables, which can hold answers and passwords.
app = typer.Typer(
    help="Turn teaching feedback into scores that can be trusted, read and audited.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in pkgutil.iter_modules(__path__):
    app.add_typer(importlib.import_module(f"{__name__}.{module.name}").commands)


def main() -> None:
    calm_collector()
    try:
        app()
    except (TermscoreError, OSError) as error:
        sys.exit(f"error: {error}")
    except Exception as error:
        # Imported only now, so that --help stays instant.
        from psycopg import DatabaseError

        if not isinstance(error, DatabaseError):
            raise
        sys.exit(f"error: the database failed. {first_line(error)}")
