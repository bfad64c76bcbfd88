"""Commands that judge the models, and carry one between campuses."""

from pathlib import Path
from typing import Annotated

import typer

from termscore.errors import TermscoreError

commands = typer.Typer()


@commands.command()
def backtest(
    experiments: Annotated[
        list[str] | None, typer.Argument(help="models, dimensions, ablation or transfer. By default, all.")
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The folder for the table and plots.")
    ] = Path("backtest"),
    terms: Annotated[int, typer.Option(min=1, help="How many of the newest terms are predicted.")] = 3,
    seeds: Annotated[int, typer.Option(min=1, max=100, help="How many times each model is trained.")] = 5,
    rows: Annotated[
        int, typer.Option(min=100, help="How many of the newest classes each learns from.")
    ] = 30_000,
    transfer_from: Annotated[str | None, typer.Option(metavar="NAME", help="An imported model.")] = None,
) -> None:
    """Repeat the papers' experiments on this campus's published terms."""
    from termscore.modelling.backtest import backtest as run_backtest

    for results in run_backtest(experiments or [], output, terms, seeds, rows, transfer_from):
        first = results.row(0, named=True)
        typer.echo(
            f"\n{first['experiment']}: {first['task']} of {first['target']}, {first['classes']:,} classes"
        )
        typer.echo(f"{'':<24}{'RMSE':>8}{'accuracy':>10}{'P':>7}{'R':>7}  RMSE against {first['reference']}")
        for row in results.iter_rows(named=True):
            typer.echo(
                "{model:<24}{rmse:8.4f}{accuracy:10.3f}{precision:7.3f}{recall:7.3f}  "
                "{change:+.4f} ({change_low:+.4f} to {change_high:+.4f}) {verdict}".format(**row)
            )
    typer.echo(f"\nWrote backtest.csv and the plots to {output}")


@commands.command()
def export_model(file: Annotated[Path, typer.Argument(help="The file to write.")]) -> None:
    """Write the newest forecasting network, for another campus to start from."""
    from termscore.modelling.exchange import exported
    from termscore.workspace import whole_file

    with whole_file(file) as output:
        output.write(exported())
    typer.echo(f"Wrote {file}")


@commands.command()
def import_model(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A file from `export-model`.")],
    name: Annotated[str | None, typer.Option(help="By default, the file's name without its ending.")] = None,
) -> None:
    """Add another campus's network, for `models.start_from` in campus.yml."""
    from termscore.modelling import exchange

    if file.stat().st_size > exchange.MOST_BYTES:
        raise TermscoreError(f"{file} is past the limit of {exchange.MOST_BYTES:,} bytes for a model.")
    name = name or file.stem
    network = exchange.add(name, file.read_bytes())
    typer.echo(f"Added. In campus.yml:\n\nmodels:\n  network: {network}\n  start_from: {name}")
