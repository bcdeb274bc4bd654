"""Opens the host for the commands that need one."""

from collections.abc import Iterator
from contextlib import contextmanager

from pbem.cli.logs import log_to_stderr
from pbem.host import Host, for_reading, load_settings


def open_host() -> Host:
    log_to_stderr(tracebacks=False)
    return Host(load_settings())


@contextmanager
def open_host_to_read() -> Iterator[Host]:
    """Opens the host for a command that changes nothing. It works on a read-only data folder too."""
    log_to_stderr(tracebacks=False)
    with for_reading(load_settings()) as settings, Host(settings) as host:
        yield host


def describe_mail_setup(host: Host) -> str:
    """A sentence or two on where mail is read from and sent to."""
    imap = host.settings.imap
    replies = f"Replies are read from {imap.host}:{imap.port}. " if imap else ""
    if smtp := host.settings.smtp:
        return f"{replies}Mail is sent through {smtp.host}:{smtp.port}."
    return f"{replies}No SMTP server is set, so mail is saved in {host.settings.maildir}"
