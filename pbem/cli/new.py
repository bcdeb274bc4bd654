"""`pbem new`: creates a game."""

from pathlib import Path

import click

from pbem.cli.opening import open_host
from pbem.cli.output import emit, json_option, say
from pbem.cli.pairs import pairs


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
@click.option("--private", is_flag=True, help="Admit no spectators.")
@json_option
def new(
    module: str, seats: dict[str, str], options: dict[str, str], data: Path | None, private: bool, as_json: bool
) -> None:
    """Create a game, and invite its players."""
    with open_host() as host:
        game = host.create(module, seats, options=options, public=not private, data=data)
        links = host.all_links(game)
        ordered = {seat.seat: links[seat.seat] for seat in host.game(game).seats}
    if as_json:
        emit({"game": game, "seats": ordered})
        return
    say(f"Created game {game}. Whoever has a link can play its seat.")
    for seat, link in ordered.items():
        say(f"  {seat:{max(map(len, ordered))}}  {link.url}")
    say('Invitations go out, and bots play, while "pbem serve" or "pbem worker" runs.')
