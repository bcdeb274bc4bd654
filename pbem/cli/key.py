"""`pbem key`: shows the site's signing keys, or adds one."""

import click

from pbem.audit.keys import fingerprint
from pbem.cli.opening import open_host
from pbem.cli.output import json_option, say, say_json


@click.command()
@click.option("--new", is_flag=True, help="Make a key for the games that start from now on.")
@json_option
def key(new: bool) -> None:
    """Show the public key that signs new games. Every game keeps the key that it began with."""
    with open_host() as host:
        if new:
            host.add_signing_key()
        *earlier, newest = host.signing_keys()
    say_json({"key": newest, "earlier": earlier})
    say(f"New games are signed with:\n  {fingerprint(newest)}")
    if earlier:
        say("\n  ".join(("Older games keep theirs:", *map(fingerprint, earlier))))
    if new:
        say("Take a backup now: the older ones lack this key.")
