"""`pbem check`: verifies and replays every stored game."""

import click

from pbem.audit.reader import MAX_LOG
from pbem.cli.opening import open_host_to_read
from pbem.cli.output import REFUSED, json_option, progress_bar, say, say_json
from pbem.words import counted


@click.command()
@json_option
def check() -> None:
    """Verify and replay every stored game, and name each damaged one. The server can keep running."""
    with open_host_to_read() as host, progress_bar("Checking") as progress:
        found = host.check(progress)
    say_json(found)
    for damage in found.damaged:
        say(damage.problem)
    for problem in found.damaged_files:
        say(problem)
    for game in found.oversized:
        say(f"Game {game} is sound, but its log is over {MAX_LOG // 2**20} MB, so no other site can import it.")
    damaged = len(found.damaged) + len(found.damaged_files)
    say(f"Checked {counted(found.games, 'game')} in {host.settings.home}. Damaged: {damaged or 'none'}.")
    if not found.ok:
        raise SystemExit(REFUSED)
