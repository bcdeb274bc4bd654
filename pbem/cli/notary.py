"""`pbem notary`: runs a notary, which contributes to the dice of other hosts' games."""

import re
import secrets

import click
from click.core import ParameterSource

from pbem.audit.keys import fingerprint
from pbem.cli import output
from pbem.cli.logs import log_to_stderr
from pbem.cli.notary_lists import own_ledger
from pbem.cli.output import CommandError, say
from pbem.cli.signals import stop_signal
from pbem.host import load_settings
from pbem.notary.ledger import Invitation, Ledger, LedgerUnusable, TooManyGames
from pbem.notary.polls import CODE
from pbem.notary.protocol import MAX_NAME, NotaryRefused

_SITE = r"https?://[A-Za-z0-9._:\[\]-]{1,300}(/[A-Za-z0-9._~%/-]{0,300})?"
_CLINGING = "<>\"'`.,;"


def _name(context: click.Context, option: click.Parameter, typed: str) -> str:
    name = " ".join(typed.split())
    if not (0 < len(name) <= MAX_NAME and name.isprintable()):
        raise click.BadParameter(f"a name is 1 to {MAX_NAME} printable characters.")
    return name


def _site(typed: str) -> str:
    if not re.fullmatch(_SITE, site := typed.strip(_CLINGING)):
        raise click.UsageError("The site's address must look like https://games.example.org, as in the invitation.")
    return site.rstrip("/")


def _invitation(context: click.Context, argument: click.Parameter, words: tuple[str, ...]) -> Invitation | None:
    """A mail program may have broken the code in two."""
    if not words:
        return None
    site, code = _site(words[0]), "".join(words[1:]).strip(_CLINGING).lower()
    if not re.fullmatch(CODE, code):
        raise click.UsageError("The invitation's code is missing or not whole. Copy all of the command, as one line.")
    return Invitation(code, site)


@click.command()
@click.argument("invitation", nargs=-1, metavar="[SITE CODE]", callback=_invitation)
@click.option("--name", default="An unnamed notary", callback=_name, help="Who runs it, and how players reach them.")
@click.option("--host", "address", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8001, show_default=True, help="0 takes any free port.")
@click.option("--list", "game", metavar="GAME", help="Print the signed list of the rolls given for a game, and exit.")
@click.option("--forget", metavar="SITE", help="Stop dialling a site, and exit.")
@click.option("--restored", is_flag=True, help="After restoring a backup: give up every earlier game, and exit.")
@click.option("--moved", is_flag=True, help="After moving the stopped notary's folder: keep its games, and exit.")
def notary(
    invitation: Invitation | None,
    name: str,
    address: str,
    port: int,
    game: str | None,
    forget: str | None,
    restored: bool,
    moved: bool,
) -> None:
    """Run a notary, so that no host can know a die before its order is fixed.

    With the SITE and CODE of an invitation it dials out, and opens no port. From then on, "pbem notary" alone
    dials out for all your games. Otherwise, or with --name, --host or --port, it listens for any host.
    """
    source = click.get_current_context().get_parameter_source
    listens = any(source(each) is not ParameterSource.DEFAULT for each in ("name", "address", "port"))
    chores = [game, forget, restored, moved]
    if sum(map(bool, chores)) > 1 or (invitation and (listens or any(chores))):
        raise click.UsageError("Give only one of an invitation, --list, --forget, --restored and --moved, and no more.")
    try:
        ledger = own_ledger() if any(chores) else Ledger(load_settings().home / "notary")
        if restored:
            say(f"The notary will serve new games only. Earlier games given up: {ledger.accept_restore():,}.")
        elif moved:
            ledger.accept_move()
            say("The notary will go on with its games. Never run the old copy again.")
        elif game:
            output.print_json(ledger.list_given(game.strip().lower(), secrets.token_hex(16)))
        elif forget:
            _forget(ledger, _site(forget))
        else:
            ledger.check()
            say(f"The notary's data is in {ledger.folder}")
            if invitation or (ledger.has_dialled() and not listens):
                _dial(ledger, invitation)
            else:
                if not (listens or ledger.has_listened()):
                    say("No invitation was used in this folder. If a game waits for you, run the command in its mail.")
                _serve(ledger, name, address, port)
    except (LedgerUnusable, NotaryRefused, TooManyGames) as error:
        raise CommandError(str(error), output.REFUSED) from None


def _forget(ledger: Ledger, site: str) -> None:
    invitations = ledger.invitations()
    if site not in (sites := sorted({each.site for each in invitations})):
        raise CommandError(f"The notary does not dial {site}. It dials: {', '.join(sites) or 'no site'}.")
    for each in invitations:
        if each.site == site:
            ledger.forget(each.code)
    say(f"The notary no longer dials {site}. To serve a game there again, run the command in its mail.")


def _dial(ledger: Ledger, invitation: Invitation | None) -> None:
    from pbem.notary.dialling import dial

    if invitation:
        ledger.keep(invitation)
    say(f"Its key is {fingerprint(ledger.key.public)}")
    say('Leave this running: dice wait while it is off. To start it again, run "pbem notary".')
    if ledger.has_listened():
        say('Games that reach this notary at its port need "pbem notary --name NAME" to be running as well.')
    with stop_signal() as stopping:
        if not dial(ledger, say, stopping):
            raise SystemExit(output.REFUSED)
        if not stopping():
            say("No game needs this notary now. Keep its folder, for checking the logs.")


def _serve(ledger: Ledger, name: str, address: str, port: int) -> None:
    from pbem.cli.http_server import HttpServer, listen, url_of
    from pbem.notary.service import create_app

    log_to_stderr(tracebacks=True)
    with stop_signal() as stopping, listen(address, port) as listener:
        server = HttpServer(create_app(ledger, name), listener, None, stopping, idle_seconds=20)
        say(f"Tell players its key yourself: {fingerprint(ledger.key.public)}")
        say(f"The notary is serving on {url_of(listener)}")
        server.run()
