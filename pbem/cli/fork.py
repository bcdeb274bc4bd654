"""`pbem fork`: starts a game from a position of a finished one."""

import click

from pbem.cli.game_setup import clock_options, notary_option, print_new_game, seat_option
from pbem.cli.opening import open_host
from pbem.cli.output import json_option
from pbem.host import clock_from


@click.command()
@click.argument("game")
@click.option("--at", required=True, type=click.IntRange(0), metavar="SEQ", help="The last event to keep.")
@seat_option
@clock_options
@notary_option
@click.option("--private", is_flag=True, help="Admit no spectators. A fork of a private game never does.")
@json_option
def fork(game: str, at: int, seats: dict[str, str], propose_notary: bool | None, private: bool, **flags: str) -> None:
    """Play on from any point of a finished game, with fresh dice."""
    clock = clock_from(flags)
    with open_host() as host:
        new = host.fork(game, at, seats, public=False if private else None, clock=clock, propose_notary=propose_notary)
        print_new_game(host, new)
