"""Fetches replies from an IMAP mailbox, and marks each only after the host has dealt with it."""

import imaplib
import logging
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from imap_tools.errors import ImapToolsError, MailboxFolderSelectError, MailboxLoginError
from imap_tools.mailbox import BaseMailBox, MailBox, MailBoxStartTls, MailBoxUnencrypted

from pbem.host.errors import Unavailable
from pbem.host.service import Host
from pbem.host.settings import Imap
from pbem.mail.reading import MAX_BYTES
from pbem.mail.receiver import receive
from pbem.mail.transport import APP_PASSWORD

TIMEOUT_SECONDS = 30
DONE = "PbemDone"
"""Our own keyword, so that a mail is not lost because the host looked at it first."""

_PORTS = "Port 993 takes imaps://, and port 143 imap+starttls://."

_log = logging.getLogger(__name__)


class NoMailbox(Exception):
    """The message says why, for the host."""


class Poller:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._stuck: set[str] = set()

    def poll(self, stopping: Callable[[], bool] = lambda: False) -> int:
        """Deals with every new mail, oldest first, and gives the count. Trouble goes to the host's page."""
        imap = self._host.settings.imap
        if imap is None:
            return 0
        taken, trouble = 0, None
        try:
            with opened(imap) as box:
                keywords = _keeps_keywords(box)
                waiting = sorted(box.uids(f"UNKEYWORD {DONE}" if keywords else "UNSEEN", charset=None), key=int)
                self._stuck = self._stuck.intersection(waiting)
                for uid in waiting:
                    if stopping():
                        break
                    if uid not in self._stuck and self._take(uid, _fetch(box, uid)):
                        _mark(box, uid, f"\\Seen {DONE}" if keywords else "\\Seen")
                        taken += 1
        except NoMailbox as error:
            trouble = str(error)
        if self._stuck and not trouble:
            trouble = f"Mails in the mailbox that pbem failed on, and will try again: {len(self._stuck)}. See its log."
        if self._host.outbox.report_incoming(trouble) and trouble:
            _log.warning("%s", trouble)
        return taken

    def try_again(self) -> None:
        """Mails that could not be dealt with are left alone until this is called."""
        self._stuck = set()

    def _take(self, uid: str, raw: bytes | None) -> bool:
        try:
            if raw is None:
                raise ValueError("the mail server did not give it")
            receive(self._host, raw)
        except Unavailable:
            raise
        except Exception:
            _log.exception("Mail %s in the mailbox could not be dealt with, and waits to be tried again.", uid)
            self._stuck.add(uid)
            return False
        return True


@contextmanager
def opened(imap: Imap) -> Iterator[BaseMailBox]:
    """Logged in, with the folder selected. Any failure of the server within the block is a `NoMailbox`."""
    server = f"The IMAP server {imap.host}:{imap.port}"
    try:
        box = _connect(imap)
        try:
            login = box.login if (imap.user + imap.password).isascii() else box.login_utf8
            try:
                login(imap.user, imap.password, initial_folder=None)
            except imaplib.IMAP4.abort:
                raise
            except (MailboxLoginError, imaplib.IMAP4.error):
                raise NoMailbox(f"{server} refused the user and password. {APP_PASSWORD}") from None
            box.folder.set(imap.folder)
            yield box
            with suppress(ImapToolsError, imaplib.IMAP4.error, OSError):
                box.logout()
        finally:
            with suppress(OSError):
                box.client.shutdown()
    except MailboxFolderSelectError:
        raise NoMailbox(f'{server} has no folder "{imap.folder}".') from None
    except ssl.SSLCertVerificationError as error:
        raise NoMailbox(f"{server} has a certificate that is not trusted: {error.verify_message}") from None
    except ssl.SSLError as error:
        raise NoMailbox(f"{server} does not speak TLS as expected ({error.reason}). {_PORTS}") from None
    except TimeoutError:
        raise NoMailbox(f"{server} timed out. A firewall may block the port, or it expects TLS. {_PORTS}") from None
    except OSError as error:
        raise NoMailbox(f"{server} cannot be used: {error.strerror or error}") from None
    except (ImapToolsError, imaplib.IMAP4.error) as error:
        if str(error).startswith("TLS not supported"):
            raise NoMailbox(f"{server} offers no STARTTLS. {_PORTS}") from None
        if str(error).startswith("unexpected response"):
            raise NoMailbox(f"{server} does not speak IMAP. {_PORTS}") from None
        raise NoMailbox(f"{server} cannot be used: {str(error).replace(imap.password, '...')[:200]}") from None


def _connect(imap: Imap) -> BaseMailBox:
    if imap.scheme == "imap":
        return MailBoxUnencrypted(imap.host, imap.port, TIMEOUT_SECONDS)
    # It checks no certificate unless given a context.
    secure = MailBox if imap.scheme == "imaps" else MailBoxStartTls
    return secure(imap.host, imap.port, TIMEOUT_SECONDS, ssl_context=ssl.create_default_context())


def _keeps_keywords(box: BaseMailBox) -> bool:
    """RFC 3501, 7.1: `\\*` among a folder's permanent flags lets us make up our own."""
    flags = b" ".join(each for each in box.client.response("PERMANENTFLAGS")[1] if isinstance(each, bytes))
    return b"\\*" in flags or DONE.lower().encode() in flags.lower()


def _fetch(box: BaseMailBox, uid: str) -> bytes | None:
    """The library's own fetch would take a mail of any size, and parse it."""
    _, parts = box.client.uid("FETCH", uid, f"(BODY.PEEK[]<0.{MAX_BYTES + 1}>)")
    return next((part[1] for part in parts if isinstance(part, tuple)), None)


def _mark(box: BaseMailBox, uid: str, flags: str) -> None:
    """The library's own would also expunge whatever else is marked as deleted."""
    status, _ = box.client.uid("STORE", uid, "+FLAGS.SILENT", f"({flags})")
    if status != "OK":
        raise imaplib.IMAP4.error("it does not let us mark a mail as done")
