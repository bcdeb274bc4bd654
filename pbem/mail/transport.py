"""Hands a finished mail to an SMTP server, or to the local Maildir."""

import mailbox
import re
import smtplib
import ssl
from contextlib import closing, suppress
from email.message import EmailMessage
from pathlib import Path

from pbem.host.settings import Settings, Smtp

TIMEOUT_SECONDS = 30
APP_PASSWORD = "Many providers want an app password here, not the account's own."

_PORTS = "Port 465 takes smtps://, and port 587 smtp+starttls://."
_NO_RELAYING = re.compile(r"(?i)^530|relay(ing)? (access )?(denied|not permitted)|unable to relay|authenticat")
"""Said of an address, but meant for us: the server will not carry our mail."""


class NotSent(Exception):
    """The message says why, for the host."""


class Outage(NotSent):
    """No other mail would fare better just now."""


class InDoubt(Outage):
    """The line failed with the mail under way, so it may have arrived."""


def send(message: EmailMessage, recipient: str, settings: Settings) -> None:
    if settings.smtp:
        _by_smtp(message, settings.mail_from[1], recipient, settings.smtp)
    else:
        save(message.as_bytes(policy=message.policy.clone(linesep="\n")), settings.maildir)


def save(raw: bytes, folder: Path) -> None:
    """Adds a mail to a Maildir, which is made if need be."""
    try:
        for part in (folder, folder / "tmp", folder / "new", folder / "cur"):
            part.mkdir(mode=0o700, exist_ok=True)
        mailbox.Maildir(folder, create=False).add(raw)
    except (OSError, mailbox.Error) as error:
        raise Outage(f"The Maildir {folder} cannot be written: {error}") from None


def _by_smtp(message: EmailMessage, sender: str, recipient: str, smtp: Smtp) -> None:
    server = f"The mail server {smtp.host}:{smtp.port}"
    under_way = False
    try:
        with closing(_connect(smtp, sender.rpartition("@")[2])) as client:
            client.ehlo_or_helo_if_needed()
            if smtp.scheme == "smtp+starttls":
                if not client.has_extn("starttls"):
                    raise Outage(f"{server} offers no STARTTLS, so nothing was sent. {_PORTS}")
                client.starttls(context=ssl.create_default_context())
            if smtp.user:
                client.login(smtp.user, smtp.password)
            under_way = True
            client.sendmail(sender, [recipient], message.as_bytes())
            with suppress(OSError):  # it has the mail; a bad goodbye must not make us send it twice
                client.quit()
    except smtplib.SMTPRecipientsRefused as error:
        reply = _reply(*error.recipients[recipient])
        failure = Outage if _NO_RELAYING.search(reply) else NotSent
        raise failure(f"{server} refused the address: {reply}{_login_advice(smtp, reply)}") from None
    except smtplib.SMTPSenderRefused as error:
        reply = _reply(error.smtp_code, error.smtp_error)
        advice = _login_advice(smtp, reply) or ". PBEM_MAIL_FROM must be an address that this account may use."
        raise Outage(f"{server} refused the sender {sender}: {reply}{advice * (error.smtp_code >= 500)}") from None
    except smtplib.SMTPNotSupportedError:
        raise Outage(f"{server} takes no login on this connection. Leave the login out, or use TLS. {_PORTS}") from None
    except smtplib.SMTPDataError as error:
        raise NotSent(f"{server} refused the mail: {_reply(error.smtp_code, error.smtp_error)}") from None
    except smtplib.SMTPAuthenticationError as error:
        raise Outage(f"{server} refused the user and password (code {error.smtp_code}). {APP_PASSWORD}") from None
    except smtplib.SMTPResponseException as error:
        if error.smtp_code < 0:
            raise Outage(f"{server} does not speak SMTP. {_PORTS}") from None
        raise Outage(f"{server} answered: {_reply(error.smtp_code, error.smtp_error)}") from None
    except ssl.SSLCertVerificationError as error:
        raise Outage(f"{server} has a certificate that is not trusted: {error.verify_message}") from None
    except OSError as error:
        if isinstance(error, ssl.SSLError) and not under_way:
            raise Outage(f"{server} does not speak TLS as expected ({error.reason}). {_PORTS}") from None
        if isinstance(error.__context__ or error, TimeoutError) and not under_way:
            raise Outage(f"{server} timed out. A firewall may block the port, or it expects TLS. {_PORTS}") from None
        raise (InDoubt if under_way else Outage)(f"{server} cannot be used: {error.strerror or error}") from None


def _connect(smtp: Smtp, domain: str) -> smtplib.SMTP:
    # Left to name itself, smtplib asks DNS with no time-out. And it checks no certificate unless given a context.
    if smtp.scheme == "smtps":
        return smtplib.SMTP_SSL(
            smtp.host, smtp.port, domain, timeout=TIMEOUT_SECONDS, context=ssl.create_default_context()
        )
    return smtplib.SMTP(smtp.host, smtp.port, domain, timeout=TIMEOUT_SECONDS)


def _login_advice(smtp: Smtp, reply: str) -> str:
    wanted = not smtp.user and _NO_RELAYING.search(reply)
    return ". It seems to want a user and password, and the URL has none." if wanted else ""


def _reply(code: int, words: bytes | str) -> str:
    text = words.decode(errors="replace") if isinstance(words, bytes) else words
    return f"{code} {' '.join(text.split())}"
