"""The `screen` command."""

from pathlib import Path
from typing import Annotated

import typer

from termscore.errors import TermscoreError

commands = typer.Typer()


@commands.command()
def screen(
    file: Annotated[
        Path, typer.Argument(help="Ratings from 1 to 5: group, indicator, rating, optional round.")
    ],
    output: Annotated[Path, typer.Option(help="The folder for the table and the chart.")] = Path(),
    strict: Annotated[bool, typer.Option("--strict", help="Drop indicators that any group doubts.")] = False,
) -> None:
    """Decide which indicators to keep, from how important each group finds them."""
    from rich.console import Console

    from termscore import screening

    screened = screening.screen_file(file, strict=strict)
    stem = Path(file.name.removesuffix(".gz")).stem
    table, chart = output / f"{stem}-screening.csv", output / f"{stem}-screening.svg"
    try:
        output.mkdir(parents=True, exist_ok=True)
        screening.write_table(screened, table)
        screening.write_chart(screened, chart)
    except OSError as error:
        raise TermscoreError(f"cannot write to {output}: {error.strerror or error}") from error
    Console().print(screening.terminal_table(screened))
    typer.echo("\n".join(["", *screened.notices, f"Wrote {table} and {chart}"]))
