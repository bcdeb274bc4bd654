"""`pbem mail`: receives a mail from a mail server, shows how one is read, and tests the settings."""

import logging
import sys
from typing import BinaryIO

import click

from pbem.cli.output import REFUSED, CommandError, json_option, say, say_json
from pbem.engine import registry
from pbem.engine.contract import Module
from pbem.engine.grammar import Grammar
from pbem.engine.language import builtin_orders
from pbem.errors import HostError
from pbem.host import MAIL_ORDERS, load_settings, mailbox
from pbem.mail.reading import MAX_BYTES, Reading, read

TRY_LATER = 75
"""EX_TEMPFAIL. A mail server takes most other failures as final, and sends a bounce to whoever the mail names."""

_KINDS = {
    "automatic": "A program sent this mail, so it is neither obeyed nor answered.",
    "bounce": "This is a bounce: a mail did not arrive.",
    "empty": "This mail holds no order.",
}

_log = logging.getLogger(__name__)

# `parse` needs no database, so the others import theirs when they run.


@click.group()
def mail() -> None:
    """Take in a mail, see how one is read, sign in to Microsoft, or test the mail settings."""


@mail.command()
@click.argument("file", type=click.File("rb"))
@click.option("--module", metavar="MODULE", help="Read with this game's orders only, not with every game's.")
@json_option
def parse(file: BinaryIO, module: str | None) -> None:
    """Show what would be read from a saved mail, and do nothing. A FILE of "-" is standard input."""
    modules = registry.installed()
    chosen = modules.values() if module is None else [registry.find(module, modules)]
    reading = read(file.read(MAX_BYTES + 1), *map(_grammar, chosen))
    say_json(reading)
    say("\n".join(_describe(reading)))
    if reading.refusal:
        raise SystemExit(REFUSED)


def _grammar(module: Module) -> Grammar:
    rules = registry.build(module, module.revision, {}, module.load_data(None))
    return rules.grammar.extended((*builtin_orders.ORDERS, *MAIL_ORDERS))


def _describe(reading: Reading) -> list[str]:
    lines = [line for line in (reading.refusal, _KINDS.get(reading.kind)) if line]
    if bounce := reading.bounce:
        facts = {"To": bounce.recipient, "Status": bounce.status, "Reason": bounce.reason, "Mail": bounce.message_id}
        lines += [f"  {label}: {fact}" for label, fact in facts.items() if fact]
    for title, texts in (
        ("Orders", reading.orders),
        ("Stopped at", (reading.slip.line, reading.slip.reason) if reading.slip else ()),
        ("Held", reading.unplayed),
        ("Ignored", reading.ignored),
        ("Attachments", reading.attachments),
        ("Not attached", reading.not_attached),
    ):
        if texts:
            lines += [f"{title}:", *(f"  {text}" for text in texts)]
    return lines


@mail.command()
def deliver() -> None:
    """Take one mail on standard input, from a mail server's pipe.

    The exit status is 0 once the mail is dealt with, and 75 if the mail server should try again later.
    """
    try:
        raw = sys.stdin.buffer.read(MAX_BYTES + 1)
        while sys.stdin.buffer.read(2**16):  # a mail server takes a closed pipe for a failure
            pass
        _deliver(raw)
    except (Exception, KeyboardInterrupt) as error:
        # If the mail server gives up after some days, it shows these words to the sender.
        reason = str(error) if sys.stderr.isatty() else "Give it to this command at a terminal to see why."
        raise CommandError(f"This mail cannot be taken just now. {reason}", TRY_LATER) from None


def _deliver(raw: bytes) -> None:
    from pbem.cli.opening import open_host
    from pbem.mail.receiver import receive
    from pbem.mail.transport import save

    with open_host() as host:
        try:
            receive(host, raw)
        except HostError:
            raise
        except Exception:
            # Trying again would fail again, and end in a bounce.
            folder = host.settings.home / "unread"
            save(raw, folder)
            _log.exception("A mail could not be dealt with, and was saved in %s.", folder)
            host.outbox.report_incoming(f'pbem failed on a mail, and saved it in {folder}. See "pbem mail deliver".')
        else:
            if host.settings.imap is None and not any(host.settings.home.glob("unread/new/*")):
                host.outbox.report_incoming(None)


@mail.command()
def signin() -> None:
    """Sign in to Outlook or Microsoft 365, with a code that you type into a browser."""
    from pbem.cli.opening import open_host
    from pbem.mail.login_errors import NoToken
    from pbem.mail.microsoft import sign_in

    try:
        account = sign_in(load_settings(), lambda url, code: say(f"Open {url} on any device, and type the code {code}"))
    except NoToken as error:
        raise CommandError(str(error), REFUSED) from None
    say(f"Signed in as {account}.")
    with open_host() as host:
        host.outbox.hurry()


@mail.command()
@click.argument("address")
@click.option(
    "--wait",
    type=click.IntRange(0, 600),
    default=30,
    show_default=True,
    help="Seconds to wait for a mail to reach our own mailbox.",
)
@json_option
def test(address: str, wait: int) -> None:
    """Send a mail to ADDRESS, and say what is wrong with the SMTP or IMAP settings."""
    from pbem.mail.checkup import check_mail

    found = mailbox(address)
    if found is None:
        raise CommandError(f"{address[:80]!r} is not an e-mail address.")
    findings = []
    for finding in check_mail(load_settings(), found[1], wait):
        findings.append(finding)
        say(f"{'ok   ' if finding.ok else 'WRONG'}  {finding.text}")
    ok = all(finding.ok for finding in findings)
    say_json({"ok": ok, "findings": findings})
    if not ok:
        raise SystemExit(REFUSED)
