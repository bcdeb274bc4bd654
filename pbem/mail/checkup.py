"""Tries a host's mail settings for real, and says in plain words what is wrong."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime
from email import policy
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import format_datetime

import msgspec

from pbem.host.keyring import new_token
from pbem.host.post import tokens
from pbem.host.settings import Imap, Settings
from pbem.mail.imap import NoMailbox, opened
from pbem.mail.transport import NotSent, send

_PAUSE_SECONDS = 0.5


class Finding(msgspec.Struct, frozen=True):
    ok: bool
    text: str


def check_mail(settings: Settings, address: str, patience: float) -> Iterator[Finding]:
    """Sends one mail to the address, and one to our own reply address, which it looks for in the mailbox."""
    sending = _sending(settings, address)
    yield sending
    if settings.smtp and settings.mail_from == Settings.mail_from:
        yield Finding(False, "PBEM_MAIL_FROM is not set, so players' replies would go to turns@localhost.")
    if settings.imap is None:
        yield Finding(True, 'PBEM_IMAP_URL is not set, so replies count only if they are piped to "pbem mail deliver".')
        return
    try:
        with opened(settings.imap):
            pass
        yield Finding(
            True, f"Logged in to {settings.imap.host}:{settings.imap.port}, and found {settings.imap.folder}."
        )
        if sending.ok:
            yield _round_trip(settings, settings.imap, patience)
    except NoMailbox as error:
        yield Finding(False, f"{error} (PBEM_IMAP_URL)")


def _sending(settings: Settings, address: str) -> Finding:
    if settings.smtp is None:
        return Finding(
            False, f"PBEM_SMTP_URL is not set, so no mail leaves this machine. It goes to {settings.maildir}"
        )
    try:
        send(_test_mail(settings, address), address, settings)
    except NotSent as error:
        return Finding(False, f"{error} (PBEM_SMTP_URL)")
    return Finding(True, f"{settings.smtp.host} took a mail for {address}. See that it arrives, and not as spam.")


def _round_trip(settings: Settings, imap: Imap, patience: float) -> Finding:
    address = tokens.reply_address(settings, new_token())
    advice = "Check that PBEM_MAIL_FROM is this mailbox's address."
    if address != settings.mail_from[1]:
        advice += ' If the provider drops mail to name+anything@, set PBEM_PLUS_ADDRESSING to "no".'
    mail, deadline = _test_mail(settings, address), time.monotonic() + patience
    try:
        send(mail, address, settings)
    except NotSent as error:
        return Finding(False, f"A reply could not be sent to {address}. {error} {advice}")
    with opened(imap) as box:
        while not box.uids(f'HEADER Message-ID "{mail["Message-ID"]}"', charset=None):
            if time.monotonic() > deadline:
                return Finding(False, f"A mail to {address} was not in the mailbox after {patience:g} s. {advice}")
            time.sleep(_PAUSE_SECONDS)
            box.client.noop()
    return Finding(True, "A mail to the reply address arrived in the mailbox, so orders by reply will work.")


def _test_mail(settings: Settings, address: str) -> EmailMessage:
    mail = EmailMessage(policy.SMTP.clone(max_line_length=998))
    mail["From"] = Address(display_name=settings.mail_from[0] or "pbem", addr_spec=settings.mail_from[1])
    mail["To"] = Address(addr_spec=address)
    mail["Subject"] = "A test from pbem"
    mail["Date"] = format_datetime(datetime.now(UTC))
    mail["Message-ID"] = tokens.message_id(settings, new_token(), "0")
    mail["Auto-Submitted"] = "auto-generated"
    mail["X-Auto-Response-Suppress"] = "All"
    mail.set_content("The host of a pbem server sent this to test its mail settings.\nIt needs no answer.\n")
    return mail
