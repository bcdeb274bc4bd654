"""`pbem restore`: restores a site from a backup."""

from datetime import UTC, datetime
from pathlib import Path

import click

from pbem.cli.logs import log_to_stderr
from pbem.cli.opening import open_host
from pbem.cli.output import json_option, progress_bar, say, say_json
from pbem.host import INVITED, load_settings
from pbem.host import restore as restore_backup
from pbem.words import counted


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--current",
    is_flag=True,
    help="For a planned move: the old site was stopped before the backup, and will never run again. "
    "Running games then go on as they are.",
)
@json_option
def restore(file: Path, current: bool) -> None:
    """Bring back a backup, into a site that has no games and is not being served.

    Players may have seen dice that the backup lacks, so its running games go on as forks with fresh dice.
    """
    log_to_stderr(tracebacks=False)
    settings = load_settings()
    with progress_bar("Restoring") as progress:
        done = restore_backup(settings, file, datetime.now(UTC), current=current, progress=progress)
    with open_host() as host, progress_bar("Forking") as progress:
        settings = host.settings  # with those that the backup has brought
        resumed = host.restored_games.carry_on(progress)
        empty = [
            (fork, seat.seat)
            for fork in resumed.successors.values()
            for seat in host.game(fork).seats
            if seat.holder == INVITED and not seat.address
        ]
    say_json(
        {
            "games": done.games,
            "forks": resumed.successors,
            "waiting": resumed.waiting,
            "empty_seats": [{"game": fork, "seat": seat} for fork, seat in empty],
            "resigned_seats": [{"game": fork, "seat": seat} for fork, seat in resumed.resigned],
            "notes": done.notes,
        }
    )
    place = settings.database or settings.usual_database
    say(f"Restored {counted(done.games, 'game')} as of {done.taken_at:%Y-%m-%d %H:%M} UTC, into the database {place}.")
    for line in (*done.notes, *(f"Game {old} goes on as game {new}." for old, new in resumed.successors.items())):
        say(line)
    for reason in resumed.waiting.values():
        say(f"{reason} It stays sealed, and the server keeps trying.")
    for fork, seat in (each for each in empty if each not in resumed.resigned):
        say(f"Game {fork} cannot start while a seat has no player. Run: pbem substitute {fork} {seat} ADDRESS")
    if current:
        say("Running games go on as they are. Never run the old site again.")
    else:
        say('Everybody is signed out, and no old link or API token works. For your own seats, run "pbem signin".')
        say('The players of running games are mailed new links once "pbem serve" or "pbem worker" runs.')
        if not settings.smtp:
            say(f"No SMTP server is set, so that mail is saved in {settings.maildir}, for you to pass on.")
        say('If a seat has changed its player or address since the backup, first run "pbem substitute" on its fork.')
