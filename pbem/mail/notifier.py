"""Sends the mail that waits in the outbox."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pbem.host import Digest, Host, Notice, SingleMail, without_tokens
from pbem.mail.compose import compose
from pbem.mail.extras import extras_for
from pbem.mail.transport import AccountRefused, MaybeSent, NotSent, Outage, Rejected, send
from pbem.mail.writing.board import boards_in

_LONGEST_REASON = 450
_REST_RATIO, _LONGEST_REST_SECONDS, _MOST_RESTS = 10, 1, 60

_log = logging.getLogger(__name__)


def send_notices(
    host: Host, stopping: Callable[[], bool] = lambda: False, rest: Callable[[float], object] = lambda seconds: None
) -> int:
    """Sends every mail that is ready, and returns the count. Those that fail wait for another try.

    Writing a mail slows the orders in the same process. So after each it calls `rest`, with ten times the processor
    time that other threads used meanwhile, up to a second. After `_MOST_RESTS` mails it catches up without resting.
    """
    sent, pause = 0, host.login_pause("smtp")
    while not stopping() and (notice := host.outbox.lease_next()):
        if refusal := pause.reason():
            # It counts as a try, so that the host's page and the player's clock know that this mail is held up.
            host.outbox.failed(notice, refusal, in_doubt=False)
            host.outbox.report_outage(True)
            break
        began = _time_of_other_threads()
        try:
            _send(host, _with_uploads(host, notice), stopping)
        except Exception as error:
            reason = _without_secrets(error)
            fault = None if isinstance(error, NotSent) else error
            _log.warning("Mail %s (%s) was not sent. %s", notice.id, notice.kind, reason, exc_info=fault)
            host.outbox.failed(
                notice, reason, in_doubt=isinstance(error, MaybeSent), rejected=isinstance(error, Rejected)
            )
            if isinstance(error, NotSent):
                host.outbox.report_outage(isinstance(error, Outage))
            if isinstance(error, AccountRefused):
                pause.refused(reason)
            if isinstance(error, Outage):
                break
        else:
            host.outbox.sent(notice)
            if not host.settings.smtp:
                host.outbox.only_saved(notice)
            if not sent:
                host.outbox.report_outage(False)
                pause.accepted()
            if (sent := sent + 1) <= _MOST_RESTS:
                rest(min(_REST_RATIO * (_time_of_other_threads() - began), _LONGEST_REST_SECONDS))
    return sent


def _send(host: Host, mail: SingleMail | Digest, stopping: Callable[[], bool], *, with_files: bool = True) -> None:
    """If the mail server refuses a mail that has files, the mail goes without them, and says so."""
    settings = host.settings
    extras = extras_for(host, mail, pictures=settings.mail_pictures, with_files=with_files)
    message = compose(mail, settings.mail_from, pictures=settings.mail_pictures, extras=extras)
    try:
        send(message, mail.address, settings, stopping)
    except Rejected:
        if not extras.files:
            raise
        _send(host, mail, stopping, with_files=False)


def _with_uploads(host: Host, mail: SingleMail | Digest) -> SingleMail | Digest:
    """Lets each notice read its game's box pictures and attachments."""

    def completed(notice: Notice) -> Notice:
        game = notice.seat_view.game
        box = host.boxes.of_game(game) if boards_in(notice.seat_view.blocks) else None
        pictures = host.pictures.of(box) if box else None
        return replace(notice, box_pictures=pictures, read_attachment=partial(host.attachments.read, game))

    if isinstance(mail, Digest):
        return replace(mail, notices=tuple(map(completed, mail.notices)))
    return completed(mail) if isinstance(mail, Notice) else mail


def _time_of_other_threads() -> float:
    return time.process_time() - time.thread_time()


def _without_secrets(error: Exception) -> str:
    """The reason for a failure, fit to be stored and shown. A spam filter may quote the link that it disliked."""
    if not isinstance(error, NotSent):  # its words may be about what only this player knows
        return f"The mail could not be written ({type(error).__name__})."
    return without_tokens(str(error))[:_LONGEST_REASON]
