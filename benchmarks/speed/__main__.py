"""The command."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.speed import logs, orders, scale
from benchmarks.speed.processes import elsewhere
from benchmarks.speed.rehearsal import finished_log
from benchmarks.speed.report import Figure, hardware, table

PARTS = ("order", "games", "replay", "verify", "site")


@dataclass(frozen=True)
class Size:
    orders: int | None
    """In each game that is played over HTTP. None for the whole game."""
    in_turn: int
    at_once: int
    logs: int
    small_site: int
    large_site: int


FULL = Size(orders=None, in_turn=12, at_once=16, logs=24, small_site=100, large_site=10_000)
QUICK = Size(orders=40, in_turn=2, at_once=16, logs=4, small_site=12, large_site=1000)


def measure(parts: Sequence[str], size: Size, folder: Path | None) -> list[Figure]:
    finished = cache(lambda: elsewhere(finished_log, range(1 + size.logs)))
    run: dict[str, Callable[[Path], list[Figure]]] = {
        "order": lambda home: orders.one_at_a_time(home, size.in_turn, size.orders),
        "games": lambda home: orders.all_at_once(home, size.at_once, size.orders),
        "replay": lambda _: logs.replaying(finished()),
        "verify": lambda _: logs.verifying(finished()),
        "site": lambda home: scale.growing(home, size.small_site, size.large_site, size.orders),
    }
    figures = []
    for part in parts:
        click.echo(f"Measuring: {part}", err=True)
        with TemporaryDirectory(dir=folder) as home:
            figures += run[part](Path(home).absolute())
    return figures


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--quick", is_flag=True, help="Fewer and shorter games, for a rough idea.")
@click.option("--markdown", is_flag=True, help="Print the table as docs/speed.md has it.")
@click.option(
    "--folder",
    type=click.Path(exists=True, file_okay=False, writable=True, path_type=Path),
    help="Where to put the databases for the run: a real disk, with 1 GB free. By default the temporary folder.",
)
def main(parts: tuple[str, ...], quick: bool, markdown: bool, folder: Path | None) -> None:
    """Measure real Somaliland games, each figure beside its floor. With no part named, all are run."""
    figures = measure(parts or PARTS, QUICK if quick else FULL, folder)
    click.echo(f"{hardware()}\n\n{table(figures, markdown=markdown)}")


if __name__ == "__main__":
    main()
