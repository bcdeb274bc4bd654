"""`pbem new`: creates a game."""

from pathlib import Path

import click

from pbem.cli.game_setup import TermsReader, notary_option, print_new_game, seat_option, terms_options
from pbem.cli.opening import open_host
from pbem.cli.output import json_option


@click.command()
@click.argument("module")
@seat_option
@terms_options
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder with the map, counters and tables to use in place of the module's own.",
)
@notary_option
@json_option
def new(
    module: str, seats: dict[str, str], terms_for: TermsReader, data: Path | None, propose_notary: bool | None
) -> None:
    """Create a game, and invite its players."""
    with open_host() as host:
        terms = terms_for(host, module)
        if terms.box:  # "Red Army", as the module has it, is the side red-army
            slugs = {"-".join(seat.lower().split()): holder for seat, holder in seats.items()}
            seats = slugs if len(slugs) == len(seats) else seats
        print_new_game(host, host.start(terms, seats, data=data, propose_notary=propose_notary))
