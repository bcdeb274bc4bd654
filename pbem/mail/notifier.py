"""Empties the outbox."""

import logging
from collections.abc import Callable

from pbem.host.post.tokens import without_tokens
from pbem.host.service import Host
from pbem.mail.compose import compose
from pbem.mail.transport import InDoubt, NotSent, Outage, send

_LONGEST_REASON = 400

_log = logging.getLogger(__name__)


def send_notices(host: Host, stopping: Callable[[], bool] = lambda: False) -> int:
    """Sends every notice that is ready, and gives the count. Those that fail wait for another try."""
    sent = 0
    while not stopping() and (notice := host.outbox.claim()):
        try:
            settings = host.settings
            send(compose(notice, settings.mail_from, pictures=settings.mail_pictures), notice.address, settings)
        except Exception as error:
            reason = _without_secrets(error, host)
            fault = None if isinstance(error, NotSent) else error
            _log.warning("Mail %s (%s) will be tried again. %s", notice.id, notice.kind, reason, exc_info=fault)
            host.outbox.failed(notice, reason, in_doubt=isinstance(error, InDoubt))
            if isinstance(error, NotSent):
                host.outbox.report_outage(isinstance(error, Outage))
            if isinstance(error, Outage):
                break
        else:
            host.outbox.sent(notice)
            if not sent:
                host.outbox.report_outage(False)
            sent += 1
    return sent


def _without_secrets(error: Exception, host: Host) -> str:
    """A spam filter may quote the link that it disliked, and the reason is stored and shown."""
    if not isinstance(error, NotSent):  # its words may be about what only this player knows
        return f"The mail could not be written ({type(error).__name__})."
    reason = str(error)
    if (smtp := host.settings.smtp) and smtp.password:
        reason = reason.replace(smtp.password, "...")
    return without_tokens(reason)[:_LONGEST_REASON]
