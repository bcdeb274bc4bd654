"""The subcommands of `pbem tournament` that need a site. They act as the host."""

from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile

import click
import msgspec

from pbem.audit.tournaments import wording
from pbem.audit.tournaments.pairings import Pairing
from pbem.audit.tournaments.record import FORMATS
from pbem.cli.game_setup import TermsReader, terms_options
from pbem.cli.opening import open_host, open_host_to_read
from pbem.cli.output import json_option, print_json, say, say_json, wants_json
from pbem.host import HOST, SEEDINGS, TOURNAMENT_CLOCK, Account, Host, Tournament, describe_regulations

_HOST = Account(HOST, None, "")
_MOST_LISTED = 1000
_reason = click.option("--reason", required=True, help="Why. Everybody who sees the crosstable reads it.")

commands = click.Group()


@commands.command()
@click.argument("module")
@click.option("--player", "players", multiple=True, metavar="ADDRESS", help="An entrant, best seed first. Repeat it.")
@click.option("--title", default="")
@click.option("--format", type=click.Choice(list(FORMATS)), default="round-robin", help="By default, round-robin.")
@click.option(
    "--entry",
    type=click.Choice(["open", "invited"]),
    help='Wait for "tournament start", and until then let any member sign up, or only those invited.',
)
@click.option("--seeding", type=click.Choice(list(SEEDINGS)), default="entry", help="By default, the order of entry.")
@click.option("--at-once", default="", metavar="GAMES", help="The most games that a player has running; 2 by default.")
@click.option("--join-days", default="", metavar="DAYS", help="The time to join a game or forfeit it; 7 by default.")
@terms_options
@json_option
def new(module: str, players: tuple[str, ...], entry: str | None, terms_for: TermsReader, **fields: str) -> None:
    """Create a tournament. With players and no --entry, it starts at once.

    Without --time, a player has 7 days for a decision, and then forfeits the game.
    """
    typed = {name.replace("_", "-"): value for name, value in fields.items()}
    start = bool(players) and not entry
    with open_host() as host:
        typed["entry"] = entry or ("invited" if start else "open")
        id = host.organising.announce(_HOST, terms_for(host, module, **TOURNAMENT_CLOCK), typed, players, start=start)
        tournament = _advanced(host, id)
        say_json({"tournament": id})
        say(f"Created tournament {id}: {host.base_url}{tournament.path}")
    say(
        'Its games start, and its mail goes out, while "pbem serve" or "pbem worker" runs.'
        if start
        else f'When everybody has entered, run "pbem tournament start {id}".'
    )


@commands.command("list")
@json_option
def list_() -> None:
    """List the tournaments, newest first."""
    with open_host_to_read() as host:
        rows = host.tournaments.newest(_HOST, 0, _MOST_LISTED)
    say_json({"tournaments": [row._asdict() for row in rows]})
    say("\n".join(f"{row.id}  {row.state:9}  {row.title}" for row in rows) or "There are no tournaments.")


@commands.command()
@click.argument("id")
@json_option
def show(id: str) -> None:
    """Show the standings, and every pairing, begun or not. Only --json gives addresses."""
    with open_host_to_read() as host:
        tournament, _ = host.tournaments.get(id, _HOST)
        addresses, module = host.tournaments.addresses(tournament), host.modules.get(tournament.record.module)
    if wants_json():
        print_json(_described(tournament, addresses))
        return
    if tournament.players:
        say(wording.report(tournament.record, tournament.schedule, tournament.standings))
    else:
        say("\n".join((tournament.title, *(f"  {each.name}: {each.state}" for each in tournament.entrants))))
    say(f"\n{describe_regulations(tournament.regulations, module)} {tournament.trouble}".rstrip())


@commands.command()
@click.argument("id")
@click.argument("players", nargs=-1, required=True, metavar="PLAYER...")
def invite(id: str, players: tuple[str, ...]) -> None:
    """Ask players by mail whether they will enter."""
    with open_host() as host:
        say(host.organising.invite(_HOST, id, players))


@commands.command()
@click.argument("id")
def start(id: str) -> None:
    """Close the entries, and start the first games."""
    with open_host() as host:
        host.organising.start(_HOST, id)
        say(f"It has begun, with {len(_advanced(host, id).players)} players.")


@commands.command()
@click.argument("id")
@click.argument("player")
@click.option("--reason", default="", help="Why. It is needed once the tournament has begun.")
def withdraw(id: str, player: str, reason: str) -> None:
    """Take a player out. Their results stand, and they forfeit the rest."""
    with open_host() as host:
        host.organising.remove(_HOST, id, player, reason)
        _advanced(host, id)
    say("The player is out.")


@commands.command()
@click.argument("id")
@click.argument("player")
@click.argument("successor")
@_reason
def substitute(id: str, player: str, successor: str, reason: str) -> None:
    """Give a player's place, points and games to come to another."""
    with open_host() as host:
        host.organising.substitute(_HOST, id, player, successor, reason)
        _advanced(host, id)
    say('The place has changed hands. To pass on a game that has begun, use "pbem substitute".')


@commands.command()
@click.argument("id")
@click.argument("game")
@click.argument("result", type=click.Choice(list(wording.RULINGS)))
@_reason
def rule(id: str, game: str, result: str, reason: str) -> None:
    """Decide a game, such as 2.3, for the player named first or second, or in another way."""
    with open_host() as host:
        host.organising.rule(_HOST, id, game, result, reason)
        tournament = _advanced(host, id)
    if pairing := tournament.schedule.find(game.strip().lower()):
        say(wording.pairing_line(tournament.record, pairing))


@commands.command()
@click.argument("id")
@_reason
@click.confirmation_option(prompt="This ends the tournament for good, with no winner. Go on?")
def cancel(id: str, reason: str) -> None:
    """End a tournament with no winner."""
    with open_host() as host:
        host.organising.cancel(_HOST, id, reason)
        _advanced(host, id)
    say("The tournament is cancelled. Games that have begun go on outside it.")


@commands.command()
@click.argument("id")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def export(id: str, file: Path) -> None:
    """Write the download: a zip with every log. FILE must not exist yet."""
    with open_host_to_read() as host, TemporaryFile() as whole:
        host.tournaments.write_download(id, whole)
        whole.seek(0)
        with file.open("xb") as saved:
            copyfileobj(whole, saved)
    say(f'Wrote {file}. Check it with "pbem tournament verify".')


def _advanced(host: Host, id: str) -> Tournament:
    """Starts the games that can start, without waiting for the worker."""
    host.running_tournaments.look_at(id.lower())
    tournament, _ = host.tournaments.get(id, _HOST)
    if tournament.trouble:
        say(f"pbem: {tournament.trouble} The worker tries again.", err=True)
    return tournament


def _described(tournament: Tournament, addresses: dict[int, str | None]) -> dict[str, object]:
    record = tournament.record

    def game(pairing: Pairing) -> dict[str, object]:
        return {
            "label": pairing.label,
            "round": pairing.round,
            "seats": {seat: addresses[one] for one in pairing.players for seat in pairing.seats(record, one)},
            "players": pairing.players,
            "game": pairing.played and pairing.played.game,
            "state": pairing.state,
            "points": [pairing.points(one) for one in pairing.players] if pairing.result else None,
            "note": wording.account_of(record, pairing),
        }

    return {
        "tournament": tournament.id,
        "title": tournament.title,
        "format": record.format,
        "state": tournament.state,
        "trouble": tournament.trouble or None,
        "entrants": [{"name": each.name, "state": each.state, "entrant": each.number} for each in tournament.entrants],
        "games": [game(each) for each in tournament.schedule.pairings],
        "standings": [
            msgspec.structs.asdict(each) | {"address": addresses[each.entrant]} for each in tournament.standings
        ],
        "decisions": record.decisions,
    }
