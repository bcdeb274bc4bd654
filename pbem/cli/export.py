"""`pbem export`: prints a stored game's log."""

import sys

import click

from pbem.cli.opening import open_host_to_read
from pbem.cli.output import CONTROL


@click.command()
@click.argument("game")
@click.option("--as", "seat", metavar="SEAT", help="Open this seat's own events too, while the game runs.")
def export(game: str, seat: str | None) -> None:
    """Write a game's log to standard output."""
    with open_host_to_read() as host:
        log = host.export(game, seat)
    if sys.stdout.isatty():  # as JSON's escapes, controls keep their values and cannot drive the terminal
        log = CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", log.decode(errors="replace")).encode()
    sys.stdout.buffer.write(log)  # as bytes: a log is UTF-8 whatever the console is
