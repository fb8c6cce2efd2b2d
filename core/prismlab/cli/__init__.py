"""The `prismlab` command. Commands import their work when run, so that start-up stays quick."""

import sys

import typer

from prismlab.cli import app, files, measure, reconstruct, train
from prismlab.errors import PrismlabError

cli = typer.Typer(
    help="Hyperspectral cubes from CASSI snapshots.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    app.app,
    files.info,
    reconstruct.simulate,
    reconstruct.reconstruct,
    train.train,
    measure.evaluate,
    measure.perf,
    files.download,
):
    cli.command()(command)


def main() -> None:
    try:
        cli(prog_name="prismlab")
    except (PrismlabError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
