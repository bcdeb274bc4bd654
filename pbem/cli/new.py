"""`pbem new`: creates a game."""

from pathlib import Path

import click

from pbem.cli.opening import open_host
from pbem.cli.output import emit, json_option, say
from pbem.cli.pairs import pairs
from pbem.host.setup import read_clock


@click.command()
@click.argument("module")
@click.option(
    "--seat",
    "seats",
    multiple=True,
    metavar="SEAT=ADDRESS",
    callback=pairs,
    help='Who plays a seat: an e-mail address, "bot" for the computer, or "host" for you, with no mail.',
)
@click.option("--option", "options", multiple=True, metavar="KEY=VALUE", callback=pairs, help="See: pbem modules.")
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder with the map, counters and tables to use in place of the module's own.",
)
@click.option(
    "--time", default="", metavar="TIME", help="The time for a decision, such as 36h or 3d. By default, no limit."
)
@click.option(
    "--timeout",
    default="",
    metavar="wait|play|forfeit",
    help="When time runs out: the waiting player decides (the default), the game's default order is played, "
    "or the late player loses.",
)
@click.option("--holidays", default="", metavar="DAYS", help="Each seat's days of holiday; 21 by default.")
@click.option("--private", is_flag=True, help="Admit no spectators.")
@json_option
def new(
    module: str,
    seats: dict[str, str],
    options: dict[str, str],
    data: Path | None,
    time: str,
    timeout: str,
    holidays: str,
    private: bool,
    as_json: bool,
) -> None:
    """Create a game, and invite its players."""
    clock = read_clock(time, timeout, holidays)
    with open_host() as host:
        game = host.create(module, seats, options=options, public=not private, data=data, clock=clock)
        links = host.all_links(game)
        ordered = {seat.seat: links[seat.seat] for seat in host.game(game).seats}
    if as_json:
        emit({"game": game, "seats": ordered})
        return
    say(f"Created game {game}. Whoever has a link can play its seat.")
    for seat, link in ordered.items():
        say(f"  {seat:{max(map(len, ordered))}}  {link.url}")
    say('Invitations go out, and bots play, while "pbem serve" or "pbem worker" runs.')
