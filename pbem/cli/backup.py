"""`pbem backup`: copies the whole site into one file."""

from datetime import UTC, datetime
from pathlib import Path

import click

from pbem.cli.logs import log_to_stderr
from pbem.cli.output import json_option, progress_bar, say, say_json
from pbem.host import back_up, for_reading, load_settings
from pbem.words import counted


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@json_option
def backup(file: Path) -> None:
    """Copy the site, with its keys and settings, into a new file. The server can keep running."""
    log_to_stderr(tracebacks=False)
    with for_reading(load_settings()) as settings, progress_bar("Copying") as progress:
        games = back_up(settings, file.expanduser(), datetime.now(UTC), progress)
    say_json({"file": str(file), "games": games})
    say(f"Backed up {counted(games, 'game')} from {settings.home} to {file}, and checked the file.")
    say("It holds the keys and every side's secrets, so keep it private.")
