"""What a mail says of a host who could foresee the dice, and to a player who runs a notary or is asked to."""

from collections.abc import Iterator

from pbem.host import INVITATION, Notice
from pbem.mail.writing.parts import Part, Prose, Verbatim


def advice(notice: Notice) -> Iterator[Part]:
    yield from _reminder(notice)
    if notice.notary_command and not notice.seat_view.notary and not notice.seat_view.players[notice.seat]:
        who = "The host plays in this game. They" if notice.host_plays else "The host"
        yield Prose(
            f"{who} can read your hidden units and orders, and so far could know the dice before they fall. To stop "
            "that, run a notary: it adds a secret from your computer to every die. Do it BEFORE you join, with your "
            "own copy of pbem:",
            "warning",
        )
        yield Verbatim(notice.notary_command)
        yield Prose(
            "A new invitation then follows. The command opens no port and cannot play your seat, so a friend can run "
            "it for you: send them only that line. Dice wait while it is not running. If you join now, you waive the "
            "notary."
        )
    elif notice.host_plays and notice.seat_view.notary:
        yield Prose("The host plays in this game, and can read your hidden units and orders, but not foresee the dice.")
    elif notice.host_plays:
        yield Prose(
            "The host plays in this game, and there is no notary. The host can read your hidden units and orders, and "
            "can know the dice before they fall. Play only if you trust them, or ask for a game with a notary.",
            "warning",
        )


def _reminder(notice: Notice) -> Iterator[Part]:
    """For the player whose notary it is: how to check that, and how to start it when the game waits for it."""
    view = notice.seat_view
    if not (notice.notary_command and view.notary):
        return
    if notice.kind == INVITATION and not view.players[notice.seat]:
        yield Prose(
            "Before you join, check that your notary has printed the same receipt as this mail has at its end. "
            "If neither you nor a friend has run one, it is the host's own, and protects you from nothing."
        )
    elif not view.players[notice.seat]:
        yield Prose(f"Before you join, check that your notary has printed this game's id, {view.game}.")
    elif view.stalled or (view.restored and not view.restored.replaces and not view.replaced_by):
        yield Prose('The game waits for your notary. On the computer that ran it before, run "pbem notary", or this:')
        yield Verbatim(notice.notary_command)
