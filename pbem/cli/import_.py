"""`pbem import`: imports a finished game from another server."""

from typing import BinaryIO

import click

from pbem.audit.reader import MAX_LOG
from pbem.cli.opening import open_host
from pbem.cli.output import json_option, progress_bar, say, say_json
from pbem.host import origin_lines


@click.command("import")
@click.argument("log", type=click.File("rb"))
@click.option(
    "--public/--private",
    default=None,
    help="Show it to anybody, or to the host alone. By default a new import is public, and an old one is unchanged.",
)
@json_option
def import_(log: BinaryIO, public: bool | None) -> None:
    """Verify a finished game's log, and keep it to replay or fork."""
    content = log.read(MAX_LOG + 1)
    with open_host() as host:
        with progress_bar("Checking") as progress:
            imported = host.import_log(content, public=public, progress=progress)
        view, url = host.seat_view(imported.game, None), f"{host.base_url}/games/{imported.game}"
    say_json({"game": imported.game})
    say(f"{imported.outcome}: {url}")
    for line in origin_lines(view):
        say(line)
