"""The options that choose a game's seats, terms and clock, and what `pbem new` and `pbem fork` print."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from pbem.cli.output import say, say_json
from pbem.cli.pairs import pairs
from pbem.engine import registry
from pbem.engine.contract import SIDES_BY
from pbem.host import HOST, TERMS_FIELDS, GameInfo, Host, Terms, expect_address, mailbox


def _seats(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    """Parses --seat. A person typed these addresses, so one that looks mistyped is queried."""
    seats = pairs(context, option, given)
    return {seat: expect_address(to) if mailbox(to.strip().removesuffix(".")) else to for seat, to in seats.items()}


seat_option = click.option(
    "--seat",
    "seats",
    multiple=True,
    metavar="SEAT=ADDRESS",
    callback=_seats,
    help='Who plays a seat: an e-mail address, "bot" for the computer, or "host" for you.',
)
notary_option = click.option(
    "--propose-notary/--no-propose-notary",
    default=None,
    help="Ask a player to run a notary, so that you cannot foresee the dice. By default, if you have a seat.",
)
_CLOCK_OPTIONS = (
    click.option(
        "--time",
        default="",
        metavar="TIME",
        help="The time for a decision, such as 36h, 3d or none. A single game has none by default.",
    ),
    click.option(
        "--increment", default="", metavar="TIME", help="With --bank: the time that each move adds, such as 1d."
    ),
    click.option(
        "--bank",
        default="",
        metavar="TIME",
        help="Save the time that is left over, up to so much. It starts at --time.",
    ),
    click.option(
        "--weekends", default="", metavar="count|off", help="Whether clocks run at weekends. By default they do."
    ),
    click.option(
        "--timeout",
        default="",
        metavar="wait|play|forfeit",
        help="When time runs out: the waiting player decides (the default), the game's default order is played, "
        "or the late player loses.",
    ),
    click.option("--holidays", default="", metavar="DAYS", help="Each seat's days of holiday; 21 by default."),
)


def clock_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the flags that choose a clock. The command gets them as keywords, for `clock_from`."""
    for option in reversed(_CLOCK_OPTIONS):
        option(command)
    return command


_TERMS_OPTIONS = (
    click.option("--option", "options", multiple=True, metavar="KEY=VALUE", callback=pairs, help="See: pbem modules."),
    click.option("--box", default="", help='A box to play with: its hash or its title, as "pbem box list" gives them.'),
    click.option("--setup", default="", metavar="NAME", help="Which of the box's set-ups. By default, the first."),
    *_CLOCK_OPTIONS,
    click.option(
        f"--{SIDES_BY}",
        default="",
        metavar="choice|lot|bid",
        help="How players get their sides: as seated (the default), by lot, or by sealed bid in victory points.",
    ),
    click.option("--private", is_flag=True, help="Admit no spectators."),
    click.option("--rated", is_flag=True, help="Count the result towards the players' ratings. They are told first."),
)
TermsReader = Callable[..., Terms]
"""Gives the terms that the flags chose for a host's module. Keywords give the clock's defaults without `--time`."""


def terms_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the flags that choose a game's terms. The command gets a `TermsReader` as its argument `terms_for`."""

    @wraps(command)
    def with_terms(*given: object, options: dict[str, str], private: bool, rated: bool, **named: Any) -> None:
        fields = {name: named.pop(name) for name in TERMS_FIELDS if name in named}
        fields[SIDES_BY] = named.pop("sides_by")
        fields |= {"access": "private" if private else "public", "rated": "yes" if rated else "no"}
        if fields["setup"] and not fields["box"]:
            raise click.UsageError("--setup names one of a box's set-ups, so give --box too.")

        def terms_for(host: Host, module: str, **clock: str) -> Terms:
            usual = {name: value for name, value in clock.items() if not (fields["time"] or fields[name])}
            return host.read_terms(registry.find(module, host.modules), HOST, options, fields | usual)

        command(*given, terms_for=terms_for, **named)

    for option in reversed(_TERMS_OPTIONS):
        option(with_terms)
    return with_terms


def warn_of_unmailed_seats(info: GameInfo) -> None:
    for seat in info.seats:
        if info.clock and seat.holder == HOST and not seat.address:
            click.echo(
                f"pbem: Your {seat.seat} seat can run out of time, and gets no mail to say that it is your turn. "
                'To get some, sign in with "pbem signin" and add your address under Settings.',
                err=True,
            )


def print_new_game(host: Host, game: str) -> None:
    info, links = host.game(game), host.all_links(game)
    warn_of_unmailed_seats(info)
    ordered = {seat.seat: links[seat.seat] for seat in info.seats}
    say_json({"game": game, "seats": ordered})
    fork = f", a fork of {info.parent.game} from event {info.parent.seq}" if info.parent else ""
    say(f"Created game {game}{fork}. Whoever has a link can play its seat.")
    for seat, link in ordered.items():
        say(f"  {seat:{max(map(len, ordered))}}  {link.url}")
    if asked := [seat for seat in ordered if host.dial_outs.command(game, seat)]:
        say(f"A notary is proposed to {' and '.join(asked)}. If one is run, the game goes on under a new id.")
    say('Invitations go out, and bots play, while "pbem serve" or "pbem worker" runs.')
