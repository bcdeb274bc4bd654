"""Hands a finished mail to an SMTP server, or to the local Maildir."""

import asyncio
import mailbox
import re
import socket
import ssl
from base64 import b64encode
from collections.abc import Callable, Coroutine
from contextlib import closing, suppress
from dataclasses import dataclass, field
from email.message import EmailMessage
from functools import partial
from pathlib import Path

import aiosmtplib

from pbem.host import Settings, Smtp
from pbem.mail.login_errors import APP_PASSWORD, NoToken, SignInNeeded, TokenRefused, sanitised, xoauth2
from pbem.mail.oauth import refusal_advice, with_login
from pbem.mail.time_limit import TimeLimit
from pbem.threads import in_thread

_PORTS = "Port 465 takes smtps://, and port 587 smtp+starttls://."
_NO_RELAYING = re.compile(r"(?i)^530|relay(ing)? (access )?(denied|not permitted)|unable to relay|authenticat")
"""Refusals of a recipient that really mean that the server relays none of our mail."""
_ABOUT_THE_SITE = re.compile(r"(?i)^421|sender (address|verif)|client host|SendAsDenied|address is not verified")
_OVER_QUOTA = re.compile(
    r"(?i)\b5\.4\.5\b|\b(daily|hourly|sending|relay|rate)\b.{0,20}(quota|limit)"
    r"|\b(outgoing|outbound|exceeded your)\b.{0,20}quota|\bhour limit|\bper (day|hour|minute)\b"
    r"|SubmissionQuota|throttl|ratelimit|too many (messages|e?-?mails)"
)
"""Gmail's 550 5.4.5 and its like. The code says "never", but the same mail is taken on the next day."""


class NotSent(Exception):
    """A mail was not sent. The message says why, for the host."""


class Rejected(NotSent):
    """The server refuses this mail or its address for good."""


class Outage(NotSent):
    """A failure that would hit any other mail too, for now."""


class AccountRefused(Outage):
    """The login is refused, or the account has sent all that it may. Insisting could get it locked."""


class MaybeSent(Outage):
    """The connection failed while the mail was being sent, so it may have arrived."""


def send(
    message: EmailMessage, recipient: str, settings: Settings, stopping: Callable[[], bool] = lambda: False
) -> None:
    if settings.smtp is None:
        save(message.as_bytes(policy=message.policy.clone(linesep="\n")), settings.maildir)
        return
    try:
        with_login(settings, settings.smtp, partial(_send_by_smtp, message.as_bytes(), recipient, settings, stopping))
    except TokenRefused as error:
        raise AccountRefused(f"{error} {refusal_advice(settings, 'SMTP')}") from None
    except NoToken as error:
        raise (AccountRefused if isinstance(error, SignInNeeded) else Outage)(str(error)) from None


def save(raw: bytes, folder: Path) -> None:
    """Adds a mail to a Maildir, which is made if need be."""
    try:
        for part in (folder, folder / "tmp", folder / "new", folder / "cur"):
            part.mkdir(mode=0o700, exist_ok=True)
        mailbox.Maildir(folder, create=False).add(raw)
    except (OSError, mailbox.Error) as error:
        raise Outage(f"The Maildir {folder} cannot be written: {error}") from None


def _send_by_smtp(mail: bytes, recipient: str, settings: Settings, stopping: Callable[[], bool], secret: str) -> None:
    assert settings.smtp
    smtp = settings.smtp
    with TimeLimit(stopping) as limit:
        conversation = _Conversation(smtp, secret, limit)
        try:
            # A socket of our own can be cut at any moment, and gives each of a host's addresses its own time.
            with socket.create_connection((smtp.host, smtp.port), limit.silence) as connection:
                limit.watch(connection)
                _run(conversation.send(connection, settings.mail_from[1], recipient, mail))
        except (OSError, aiosmtplib.SMTPException) as error:
            if limit.passed and not isinstance(error, aiosmtplib.SMTPDataError):
                slow = f"{_named(smtp)} is too slow: it was cut off after {limit.seconds} s."
                raise (MaybeSent if conversation.under_way else Outage)(slow) from None
            raise _not_sent(error, smtp, secret, conversation.under_way) from None


def _run(work: Coroutine[None, None, None]) -> None:
    """In this thread, unless it already runs an event loop: `send_notices` rests for the time that others use."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        asyncio.run(work)
    else:
        in_thread(partial(asyncio.run, work)).result()


@dataclass
class _Conversation:
    smtp: Smtp
    secret: str = field(repr=False)
    limit: TimeLimit
    under_way: bool = False

    async def send(self, connection: socket.socket, sender: str, recipient: str, mail: bytes) -> None:
        client = aiosmtplib.SMTP(
            sock=connection,
            hostname=self.smtp.host,
            local_hostname=sender.rpartition("@")[2],  # left to name itself, it asks DNS with no time-out
            timeout=self.limit.silence,
            use_tls=self.smtp.scheme == "smtps",
            start_tls=False,
            tls_context=None if self.smtp.scheme == "smtp" else ssl.create_default_context(),
        )
        with closing(client):
            await client.connect()
            await self._greet(client)
            if self.smtp.user:
                await self._log_in(client)
            self.under_way = True
            await client.mail(sender, options=[f"SIZE={len(mail)}"] * client.supports_extension("size"))
            await client.rcpt(recipient)
            # A server may check the body for minutes, and giving up sooner sends it twice (RFC 5321).
            with self.limit.extended():
                await client.data(mail, timeout=None)
            with suppress(OSError, aiosmtplib.SMTPException):  # a bad goodbye must not make us send it twice
                await client.quit()

    async def _greet(self, client: aiosmtplib.SMTP) -> None:
        try:
            await client.ehlo()
        except aiosmtplib.SMTPHeloError:
            if not client.is_connected:
                raise
            await client.helo()
        if self.smtp.scheme == "smtp+starttls":
            if not client.supports_extension("starttls"):
                raise Outage(f"{_named(self.smtp)} offers no STARTTLS, so nothing was sent. {_PORTS}")
            await client.starttls()
            await client.ehlo()

    async def _log_in(self, client: aiosmtplib.SMTP) -> None:
        server, refusal = _named(self.smtp), None
        if not client.supports_extension("auth"):
            raise Outage(f"{server} takes no login on this connection. Leave the login out, or use TLS. {_PORTS}")
        if not self.smtp.password:
            await self._log_in_with_token(client)
            return
        ways = {"cram-md5": client.auth_crammd5, "plain": client.auth_plain, "login": client.auth_login}
        for way in client.supported_auth_methods:
            try:
                await ways[way](self.smtp.user, self.secret)
                return
            except (OSError, aiosmtplib.SMTPException) as error:
                # The first refusal says why. By the next way of logging in, some servers have hung up.
                refusal = refusal or error
        raise refusal or Outage(f"{server} takes no password. It may want OAuth: see PBEM_OAUTH_CLIENT_ID.")

    async def _log_in_with_token(self, client: aiosmtplib.SMTP) -> None:
        """The library puts the token into the command, where most are too long to be allowed (RFC 4954, 4)."""
        asked = aiosmtplib.SMTPStatus.auth_continue
        reply = await client.execute_command(b"AUTH", b"XOAUTH2")
        if reply.code in (500, 502, 504):
            words = sanitised(reply.message, self.smtp.user, self.secret)
            raise Outage(f"{_named(self.smtp)} takes no OAuth login: {reply.code} {words}. Give the URL a password.")
        if reply.code == asked:
            reply = await client.execute_command(b64encode(xoauth2(self.smtp.user, self.secret).encode()))
        if reply.code == asked:  # its reasons for refusing, which take an empty answer
            reply = await client.execute_command(b"")
        if reply.code != aiosmtplib.SMTPStatus.auth_successful:
            raise aiosmtplib.SMTPAuthenticationError(reply.code, reply.message)


def _not_sent(error: Exception, smtp: Smtp, secret: str, under_way: bool) -> Exception:
    server, failed = _named(smtp), MaybeSent if under_way else Outage
    if isinstance(error, aiosmtplib.SMTPResponseException):
        if error.code < 0:
            return failed(f"{server} does not speak SMTP. {_PORTS}")
        return _from_error_reply(error, f"{error.code} {sanitised(error.message, smtp.user, secret)}", smtp)
    if isinstance(error, TimeoutError) and not under_way:
        return Outage(f"{server} timed out. A firewall may block the port, or it expects TLS. {_PORTS}")
    match cause := error.__cause__ or error:
        case ssl.SSLCertVerificationError():
            return Outage(f"{server} has a certificate that is not trusted: {cause.verify_message}")
        case ssl.SSLError() if not under_way:
            return Outage(f"{server} does not speak TLS as expected ({cause.reason}). {_PORTS}")
    return failed(f"{server} cannot be used: {getattr(cause, 'strerror', None) or error}")


def _from_error_reply(error: aiosmtplib.SMTPResponseException, reply: str, smtp: Smtp) -> Exception:
    server, permanent = _named(smtp), error.code >= 500
    if isinstance(error, aiosmtplib.SMTPAuthenticationError):
        if not smtp.password:
            return TokenRefused(f'{server} refused the OAuth token: "{reply}".')
        return AccountRefused(f'{server} refused the user and password: "{reply}".' + f" {APP_PASSWORD}" * permanent)
    if isinstance(error, aiosmtplib.SMTPRecipientRefused):
        return _from_refusal("the address", reply, smtp)
    too_large = error.code == 552  # a server that is told the size says so as it is given the sender
    if isinstance(error, aiosmtplib.SMTPDataError) or too_large or _OVER_QUOTA.search(reply):
        return _from_refusal("the mail", reply, smtp)
    if isinstance(error, aiosmtplib.SMTPSenderRefused):
        advice = _login_advice(smtp, reply) or ". PBEM_MAIL_FROM must be an address that this account may use."
        return Outage(f"{server} refused the sender {error.sender}: {reply}{advice * permanent}")
    return Outage(f"{server} answered: {reply}")


def _from_refusal(what: str, reply: str, smtp: Smtp) -> NotSent:
    """Classifies a refusal by its words, since servers put off most until they have the recipient or the mail."""
    words = re.sub(r"\S*@\S*", "", reply)
    if _OVER_QUOTA.search(words):
        return AccountRefused(f"{_named(smtp)} takes no more mail from this account for now: {reply}")
    told = f"{_named(smtp)} refused {what}: {reply}{_login_advice(smtp, words)}"
    if _NO_RELAYING.search(words) or _ABOUT_THE_SITE.search(words):
        return Outage(told)
    return Rejected(told) if reply.startswith("5") else NotSent(told)


def _named(smtp: Smtp) -> str:
    return f"The mail server {smtp.host}:{smtp.port}"


def _login_advice(smtp: Smtp, reply: str) -> str:
    wanted = not smtp.user and _NO_RELAYING.search(reply)
    return ". It seems to want a user and password, and the URL has none." if wanted else ""
