"""One connection to an IMAP server, with its failures put in words for the host."""

import imaplib
import re
import ssl
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import date, datetime
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

from pbem.host import Imap, Settings
from pbem.mail.imap_names import folder_argument, listed_folders, quoted
from pbem.mail.login_errors import APP_PASSWORD, NoToken, SignInNeeded, TokenRefused, sanitised, xoauth2
from pbem.mail.oauth import refusal_advice, with_login
from pbem.mail.reading import MAX_BYTES
from pbem.mail.time_limit import TimeLimit

DONE = "PbemDone"
"""The keyword of a mail that has been dealt with. Unlike a bookmark, it outlasts a restore of the site."""

_PORTS = "Port 993 takes imaps://, and port 143 imap+starttls://."
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_JUNK_NAME = re.compile(r"(?i)(inbox[./])?(junk|junk[ -]?e?-?mail|spam|bulk|bulk mail)")


class MailboxError(Exception):
    """The mailbox cannot be used. The message says why, for the host."""


class LoginRefused(MailboxError):
    pass


class OutOfTime(MailboxError):
    """The connection lasted as long as one may."""


class Folder(NamedTuple):
    name: str
    is_junk: bool
    uid_validity: int
    next_uid: int
    keeps_keywords: bool


class MailSummary(NamedTuple):
    """A mail's UID, time of arrival and flags, which can be fetched without its content."""

    uid: int
    arrived: datetime
    seen: bool
    done: bool


class _NoSuchFolder(imaplib.IMAP4.error):
    pass


class Mailbox:
    def __init__(self, account: Imap, limit: TimeLimit) -> None:
        self.account, self.limit = account, limit
        self._selected: Folder | None = None
        self._is_empty = True
        self.client = (_ImapsClient if account.scheme == "imaps" else _ImapClient)(account, limit)

    def log_in(self, secret: str) -> None:
        account, user = self.account, self.account.user
        if account.scheme == "imap+starttls":
            self.client.starttls(ssl.create_default_context())  # it checks no certificate unless given a context
        try:
            if not account.password:
                # A server gives its reasons for refusing as a second challenge, which takes an empty answer.
                answers = iter([xoauth2(user, secret).encode()])
                self.client.authenticate("XOAUTH2", lambda challenge: next(answers, b""))
            elif (user + secret).isascii():
                self.client.login(quoted(user), secret)
            else:
                self.client.authenticate("PLAIN", lambda challenge: f"\0{user}\0{secret}".encode())
        except imaplib.IMAP4.abort:
            raise
        except imaplib.IMAP4.error as error:
            words = sanitised(error.args[0], user, secret)
            if not account.password:
                raise TokenRefused(f'{_named(account)} refused the OAuth token: "{words}".') from None
            raise LoginRefused(f'{_named(account)} refused the user and password: "{words}". {APP_PASSWORD}') from None

    def folders(self) -> list[Folder]:
        """The folder that the settings name, then the junk folders, known by attribute (RFC 6154) or by usual names."""
        try:
            found = [self._select(self.account.folder, is_junk=False)]
        except _NoSuchFolder:
            raise MailboxError(f'{_named(self.account)} has no folder "{self.account.folder}".') from None
        for name, attributes in listed_folders(self.client.list()[1]):
            if ("\\junk" in attributes or _JUNK_NAME.fullmatch(name)) and name != self.account.folder:
                with suppress(_NoSuchFolder):  # a name may stand for no more than the folders under it
                    found.append(self._select(name, is_junk=True))
        return found

    def has_issued(self, folder: Folder, uid: int) -> bool:
        """Whether the folder has given out this UID. It forgets one only if the server is restored from a backup."""
        return uid < folder.next_uid or uid < self._select(folder.name, is_junk=folder.is_junk).next_uid

    def search(self, folder: Folder, criteria: str) -> list[int]:
        self._ensure_selected(folder)
        return [] if self._is_empty else self._uids(criteria)

    def first_since(self, folder: Folder, day: date) -> int | None:
        return next(iter(self.search(folder, f"SINCE {day.day}-{_MONTHS[day.month - 1]}-{day.year}")), None)

    def summaries(self, folder: Folder, uids: Sequence[int]) -> list[MailSummary]:
        """The summaries of these mails in the order of their UIDs, without those that have been deleted meanwhile."""
        found = {}
        for line in self._fetch(folder, uids, "(UID FLAGS INTERNALDATE)") if uids else ():
            text = line.decode(errors="replace") if isinstance(line, bytes) else ""
            uid, arrived = re.search(r"\bUID (\d+)", text), re.search(r'INTERNALDATE "([^"]+)"', text)
            if uid and arrived:  # the server may also volunteer news of other mail's flags
                flags = re.split(r"[ ()]", text.lower())
                when = parsedate_to_datetime(arrived[1].replace("-0000", "+0000"))
                found[int(uid[1])] = MailSummary(int(uid[1]), when, "\\seen" in flags, DONE.lower() in flags)
        return [found[uid] for uid in sorted(uids) if uid in found]

    def content(self, folder: Folder, uid: int) -> bytes | None:
        """Fetches a mail, and sets no flag."""
        parts = self._fetch(folder, [uid], f"(BODY.PEEK[]<0.{MAX_BYTES + 1}>)", check=False)
        return next((part[1] for part in parts if isinstance(part, tuple)), None)

    def mark_done(self, folder: Folder, uid: int) -> None:
        """Flags a mail as done, if the folder allows it."""
        self._ensure_selected(folder)
        flags = f"(\\Seen {DONE})" if folder.keeps_keywords else "(\\Seen)"
        self.client.uid("STORE", str(uid), "+FLAGS.SILENT", flags)

    def _uids(self, criteria: str) -> list[int]:
        status, lines = self.client.uid("SEARCH", criteria)
        if status != "OK":
            raise imaplib.IMAP4.error("it does not search its mail")
        return sorted(int(uid) for line in lines if line for uid in line.split() if uid.isdigit())

    def _fetch(self, folder: Folder, uids: Sequence[int], items: str, *, check: bool = True) -> list[object]:
        self._ensure_selected(folder)
        status, parts = self.client.uid("FETCH", ",".join(map(str, uids)), items)
        if check and status != "OK":
            raise imaplib.IMAP4.error(f'it does not list the mail in "{folder.name}"')
        return parts

    def _ensure_selected(self, folder: Folder) -> None:
        selected = self._selected
        if selected is None or selected.name != folder.name:
            selected = self._select(folder.name, is_junk=folder.is_junk)
        if selected.uid_validity != folder.uid_validity:
            raise imaplib.IMAP4.error(f'it has just renumbered the mail in "{folder.name}"')

    def _select(self, name: str, *, is_junk: bool) -> Folder:
        self._selected = None
        try:
            status, counts = self.client.select(folder_argument(name))
        except imaplib.IMAP4.readonly:  # its mail cannot be marked, but the bookmark keeps our place
            status, counts = self.client.select(folder_argument(name), readonly=True)
        if status != "OK":
            raise _NoSuchFolder(f'it does not open the folder "{name}"')
        self._is_empty = counts[-1] == b"0"
        validity, next_uid, flags = map(self._told, ("UIDVALIDITY", "UIDNEXT", "PERMANENTFLAGS"))
        after_the_last = int(next_uid) if next_uid else max(self._uids("ALL"), default=0) + 1
        # RFC 3501, 7.1: `\*` among a folder's permanent flags lets us make up our own.
        keywords = b"\\*" in flags or DONE.lower().encode() in flags.lower()
        self._selected = Folder(name, is_junk, int(validity or 0), after_the_last, keywords)
        return self._selected

    def _told(self, code: str) -> bytes:
        """What the server last said in a response code."""
        value = self.client.response(code)[1][-1]
        return value if isinstance(value, bytes) else b""


class _ImapClient(imaplib.IMAP4):
    """An IMAP client whose connection is under the time limit before the server's greeting is read."""

    def __init__(self, account: Imap, limit: TimeLimit) -> None:
        self._limit = limit
        tls: dict[str, Any] = {"ssl_context": ssl.create_default_context()} if account.scheme == "imaps" else {}
        super().__init__(account.host, account.port, timeout=limit.silence, **tls)

    def open(self, *given: Any, **named: Any) -> None:
        super().open(*given, **named)
        self._limit.watch(self.socket())


class _ImapsClient(_ImapClient, imaplib.IMAP4_SSL):
    """The same, over TLS from the start."""


@contextmanager
def opened(settings: Settings, stopping: Callable[[], bool] = lambda: False) -> Iterator[Mailbox]:
    """Connects to the settings' mailbox and logs in. Any failure of the server within the block is a `MailboxError`."""
    assert settings.imap
    account = settings.imap
    with ExitStack() as stack:
        try:
            box = with_login(settings, account, lambda secret: stack.enter_context(_session(account, secret, stopping)))
        except TokenRefused as error:
            raise LoginRefused(f"{error} {refusal_advice(settings, 'IMAP')}") from None
        except NoToken as error:
            raise (LoginRefused if isinstance(error, SignInNeeded) else MailboxError)(str(error)) from None
        yield box


@contextmanager
def _session(account: Imap, secret: str, stopping: Callable[[], bool]) -> Iterator[Mailbox]:
    with TimeLimit(stopping) as limit:
        try:
            box = Mailbox(account, limit)
            try:
                box.log_in(secret)
                yield box
                with suppress(imaplib.IMAP4.error, OSError):
                    box.client.logout()
            finally:
                with suppress(OSError):
                    box.client.shutdown()
        except (OSError, imaplib.IMAP4.error) as error:
            if limit.passed:
                raise OutOfTime(f"{_named(account)} is too slow: it was cut off after {limit.seconds} s.") from None
            raise MailboxError(f"{_named(account)} {_explained(error, account, secret)}") from None


def _named(account: Imap) -> str:
    return f"The IMAP server {account.host}:{account.port}"


def _explained(error: Exception, account: Imap, secret: str) -> str:
    match error:
        case ssl.SSLCertVerificationError():
            return f"has a certificate that is not trusted: {error.verify_message}"
        case ssl.SSLError():
            return f"does not speak TLS as expected ({error.reason}). {_PORTS}"
        case TimeoutError():
            return f"timed out. A firewall may block the port, or it expects TLS. {_PORTS}"
        case OSError():
            return f"cannot be used: {error.strerror or error}"
    if str(error).startswith("TLS not supported"):
        return f"offers no STARTTLS. {_PORTS}"
    if str(error).startswith("unexpected response"):
        return f"does not speak IMAP. {_PORTS}"
    if "authenticated but not connected" in str(error):  # Microsoft's words
        return (
            "took the login, but opens no mailbox. Check that IMAP is switched on, and that the URL's user signed in."
        )
    return f"cannot be used: {sanitised(str(error), account.user, secret)}"
