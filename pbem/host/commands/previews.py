"""A message that asks for a preview, and the `yes` that then sends it. Its lines wait as the seat's held orders."""

import re
import secrets
from collections.abc import Sequence

from msgspec.structs import replace

from pbem.engine.errors import Refusal
from pbem.engine.line import Line
from pbem.engine.play.message import RefusedLine, order_lines
from pbem.engine.play.preview import PREVIEW, lines_to_preview, preview_message
from pbem.host.keyring import Keyring
from pbem.host.messaging import held_orders
from pbem.host.messaging.mail_lines import Yes, sort_lines
from pbem.host.messaging.notices import HeldOrders, MailAnswer
from pbem.host.model.records import IncomingMail, Via
from pbem.host.model.results import SubmitResult, within_limits
from pbem.host.repository.live_game import LiveGame
from pbem.host.rules_bugs import guarded
from pbem.store.tables import SeatRow

_ID = re.compile("[0-9a-f]{16}")
_LAPSED = "The game has moved on since this preview, so it cannot be sent. Preview the orders again."
_NONE_WAITS = "No preview waits for it: it has been sent or replaced, or the game has moved on. Nothing was played."


def preview(keys: Keyring, seat: SeatRow, live: LiveGame, lines: Sequence[str], via: Via) -> SubmitResult:
    """Its only effect is on the seat's held orders, which it replaces."""
    match, seat.held_orders = live.match, None
    for_the_game = sort_lines(lines, match).orders if via == "mail" else lines
    with guarded():
        try:
            shown = preview_message(match, seat.seat, for_the_game, via=via, newest=live.module.revision).preview
        except Refusal as refusal:
            return SubmitResult(refused=RefusedLine(PREVIEW, f"{refusal} Nothing was played."))
    shown = replace(shown, answers=within_limits(shown.answers), lines=tuple(lines) if shown.can_send else shown.lines)
    if shown.can_send:
        shown = replace(shown, id=secrets.token_hex(8))
        held = HeldOrders(RefusedLine(PREVIEW, _LAPSED), shown.lines, shown.id, match.stamp(seat.seat), match.seq)
        seat.held_orders = keys.encrypt_struct(held)
    return SubmitResult(preview=shown)


def answer_to(keys: Keyring, seat: SeatRow, live: LiveGame, mail: IncomingMail) -> MailAnswer | None:
    """None unless the mail asks for a preview. Lines that were in doubt are previewed too, as they were read."""
    if lines_to_preview(live.match, "\n".join(mail.orders)) is None:
        return None
    lines = lines_to_preview(live.match, "\n".join((*mail.orders, *mail.unplayed, *mail.attaching))) or []
    result, slip = preview(keys, seat, live, lines, "mail"), mail.mistyped
    doubt = [f'Check the orders below, since we were not sure of "{slip.line}". {slip.reason}'] if slip else []
    remarks, held = (*doubt, *mail.not_attached), held_orders.stored(keys, seat)
    return MailAnswer(refused=result.refused, preview=result.preview, ignored=mail.ignored, remarks=remarks, held=held)


def yes_in(text: str) -> str | None:
    """If the message is only a `yes`: the id of the preview that it names, which may be empty."""
    lines = order_lines(text) if Yes.syntax in text[:200].lower() else []
    word, *rest = Line(lines[0]).words if len(lines) == 1 else [""]
    return "".join(rest) if word == Yes.syntax and (not rest or _ID.fullmatch(" ".join(rest))) else None


def send(keys: Keyring, seat: SeatRow, live: LiveGame, text: str, named: str) -> str | SubmitResult:
    """The message that a `yes` stands for, or its refusal. The preview is forgotten, so that it is played once."""
    held = held_orders.waiting(keys, seat, live.match)
    if held and held.previewed_at and named in ("", held.id):
        seat.held_orders = None
        return "\n".join(sort_lines(held.lines, live.match).orders)
    if Yes.syntax in live.match.grammar.verbs and not named:
        return text  # the game has such an order
    return SubmitResult(refused=RefusedLine(Yes.syntax, _NONE_WAITS))
