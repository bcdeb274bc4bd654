"""Empties the outbox."""

import logging
import re
from collections.abc import Callable

from pbem.host.outbox import Notice
from pbem.host.service import Host
from pbem.mail.compose import compose
from pbem.mail.transport import NotSent, Outage, send

_LONGEST_REASON = 400

_log = logging.getLogger(__name__)


def send_notices(host: Host, stopping: Callable[[], bool] = lambda: False) -> int:
    """Sends every notice that is ready, and gives the count. Those that fail wait for another try."""
    sent = 0
    while not stopping() and (notice := host.outbox.claim()):
        try:
            send(compose(notice, host.settings.mail_from), notice.address, host.settings)
        except Exception as error:
            reason = _without_secrets(error, notice, host)
            _log.warning("Game %s: the mail to %s will be tried again. %s", notice.outlook.game, notice.seat, reason)
            host.outbox.failed(notice, reason)
            if isinstance(error, Outage):
                break
        else:
            host.outbox.sent(notice)
            sent += 1
    return sent


def _without_secrets(error: Exception, notice: Notice, host: Host) -> str:
    """A spam filter may quote the link that it disliked, and the reason is stored and shown."""
    reason = str(error) if isinstance(error, NotSent) else f"The mail could not be written: {error!r}"
    smtp = host.settings.smtp
    for secret in filter(None, (notice.link.token, smtp.password if smtp else "")):
        reason = re.sub(re.escape(secret), "...", reason, flags=re.IGNORECASE)
    return reason[:_LONGEST_REASON]
