"""`pbem replay`: prints the view at any point of a game, from its log alone."""

from pathlib import Path
from typing import BinaryIO

import click
import msgspec

from pbem.audit.chain import GameLog
from pbem.audit.faults import Fault, NotALog
from pbem.audit.playback import RulesMissing, play_back
from pbem.audit.reader import MAX_FILE
from pbem.audit.verify import checked_games
from pbem.cli import output
from pbem.cli.output import progress_bar
from pbem.cli.picture import picture_options, save_picture
from pbem.engine import registry
from pbem.engine.play.seat_view import build_seat_view
from pbem.render.text import seat_view_text


@click.command()
@click.argument("log", type=click.File("rb"))
@click.option("--to", type=click.IntRange(min=0), metavar="SEQ", help="Stop after this event. [default: the last]")
@click.option("--as", "seat", metavar="SEAT", help="See what this seat saw. [default: a spectator]")
@picture_options
@output.json_option
def replay(log: BinaryIO, to: int | None, seat: str | None, picture: Path | None, place: str) -> None:
    """Show a game at any point, from its log alone.

    The log of a running game can be replayed only up to its first sealed event.
    """
    content = log.read(MAX_FILE + 1)
    try:
        with progress_bar("Checking") as progress:
            games = checked_games(content, progress)
        seat = None if seat is None else _seat(games[-1], seat)
        if to is not None and to >= len(games[-1].events):
            raise output.CommandError(
                f"There is no event {to}: game {games[-1].id} stops at {len(games[-1].events) - 1}."
            )
        played = play_back(games, registry.installed(), to)
    except NotALog as fault:
        raise output.CommandError(str(fault)) from None
    except Fault as fault:
        raise output.CommandError(f"The log fails the {fault.failure.check} check. {fault}", output.REFUSED) from None
    except RulesMissing as missing:
        raise output.CommandError(f"The log cannot be replayed: {missing}.", output.REFUSED) from None

    last, stopped = played.last, None
    if played.sealed:
        stopped = (
            f"Event {played.sealed.head.seq} of game {last.head.game} is sealed, "
            f"so this log can be replayed only up to event {last.head.seq}."
        )
        if to is not None:
            raise output.CommandError(stopped, output.REFUSED)
    # A game that a fork replaced is exported whole only once that fork has ended.
    played.match.unsealed = not played.sealed
    view = build_seat_view(
        played.match, seat, game=last.head.game, module=games[0].created.module, receipt=last.receipt
    )
    if picture:
        save_picture(picture, place, view)
    # Whether a fork replaced its parent is more than its log tells.
    created = next(game for game in games if game.id == last.head.game).created
    parent = created.parent
    if output.wants_json():
        origin = {"parent": parent and {"game": parent.game, "seq": parent.seq}, "upgraded": created.is_upgrade}
        output.print_json(msgspec.to_builtins(view) | origin | ({"stopped": stopped} if stopped else {}))
    else:
        what = f"an upgrade to revision {created.revision}" if created.is_upgrade else "a fork"
        label = f"This is {what} of game {parent.game} from its event {parent.seq}." if parent else ""
        output.say("\n\n".join(filter(None, (label, seat_view_text(view).rstrip("\n"), stopped))))


def _seat(game: GameLog, typed: str) -> str:
    seat = typed.strip().lower()
    if seat not in game.created.seats:
        raise output.CommandError(f'The game has no seat "{typed}". It has: {", ".join(game.created.seats)}.')
    return seat
