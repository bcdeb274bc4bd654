"""`pbem show`: prints a stored game as one seat sees it."""

from pathlib import Path

import click

from pbem.cli.opening import open_host_to_read
from pbem.cli.output import json_option, print_json, say, wants_json
from pbem.cli.picture import picture_options, save_picture
from pbem.host import change_lines, clock_lines, notary_lines, origin_lines, pending_lines
from pbem.render.text import seat_view_text


@click.command()
@click.argument("game")
@click.option("--as", "seat", metavar="SEAT", help="See it as this seat does, not as a spectator.")
@picture_options
@json_option
def show(game: str, seat: str | None, picture: Path | None, place: str) -> None:
    """Show how a game stands."""
    with open_host_to_read() as host:
        view = host.seat_view(game, seat)
        if picture:
            box = host.boxes.of_game(view.game) if seat else None
            save_picture(picture, place, view, host.pictures.of(box) if box else None)
    if wants_json():
        print_json(view)
    else:
        notes = (
            " ".join(clock_lines(view)),
            *pending_lines(view),
            *change_lines(view),
            *notary_lines(view),
            view.receipt,
        )
        say("\n\n".join(filter(None, (*origin_lines(view), seat_view_text(view), *notes))))
