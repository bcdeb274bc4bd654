"""`pbem show`: a stored game as one seat sees it."""

import click

from pbem.cli.opening import open_host
from pbem.cli.output import emit, json_option, say
from pbem.host.clock_words import clock_lines
from pbem.render.text import outlook_text


@click.command()
@click.argument("game")
@click.option("--as", "seat", metavar="SEAT", help="See it as this seat does, not as a spectator.")
@json_option
def show(game: str, seat: str | None, as_json: bool) -> None:
    """Show how a game stands."""
    with open_host() as host:
        view = host.outlook(game, seat)
    if as_json:
        emit(view)
    else:
        say("\n\n".join(filter(None, (outlook_text(view), " ".join(clock_lines(view)), view.receipt))))
