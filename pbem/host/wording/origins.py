"""How mail and the command line say that a game is a fork, was imported or restored, or has a notary."""

from collections.abc import Iterator

from pbem.audit.keys import fingerprint
from pbem.engine.play.origin import Restored
from pbem.engine.play.seat_view import SeatView
from pbem.host.wording.upgrades import offer_lines


def origin_lines(view: SeatView) -> Iterator[str]:
    if imported := view.imported:
        fork, key = f", a fork of {imported.fork_of}" if imported.fork_of else "", fingerprint(imported.key)
        yield f"Imported: this was played elsewhere as game {imported.game}{fork}, under the key {key}."
    if view.parent and view.upgraded:
        yield f"This was game {view.parent.game} until its upgrade to revision {view.revision} of the rules."
    elif parent := view.parent:
        how = ", which it replaces," if parent.replaced else ""
        earlier = f" of its earlier game {parent.ancestor}" if parent.ancestor else ""
        yield f"This is a fork of game {parent.game}{how} from event {parent.seq}{earlier}. It has dice of its own."
    if imported := view.imported_ancestor:
        key = fingerprint(imported.key)
        yield f"It began as an import, which was played elsewhere as game {imported.game}, under the key {key}."
    restored = view.restored
    if restored and not restored.replaces:
        onward = f"as game {view.replaced_by}" if view.replaced_by else "once its notary answers"
        yield f"{restore_notice(restored)} This game goes on with fresh dice {onward}."
    elif view.replaced_by and view.result and view.result.upgrade:
        yield f"By agreement, this game has been upgraded, and goes on as game {view.replaced_by}."
    elif view.replaced_by and view.result and view.result.reason == "abandoned":
        yield f"This game was never played: game {view.replaced_by}, which has a notary, takes its place."
    elif view.replaced_by:
        yield f"By agreement, this game goes on as its fork, game {view.replaced_by}."
    elif restored and view.status == "joining":
        yield f"{restore_notice(restored)} {restore_advice(restored)}"


def restored_lead(view: SeatView, title: str, *, invited: bool) -> str:
    """The first words of a mail that tells of a restore. Empty for any other."""
    if view.restored and not view.restored.replaces:
        return f"Your game of {title} was restored from a backup. Another mail will ask you to join it again."
    if view.restored and invited:
        return f"Your game of {title} was restored from a backup. Every player joins it again with a new phrase."
    return ""


def restore_notice(restored: Restored) -> str:
    taken = f"{restored.backup[:10]} {restored.backup[11:16]} UTC"
    return f"The host has put the site back to a backup of {taken}, so whatever was played after that is lost."


def restore_advice(restored: Restored) -> str:
    return (
        f"So that nobody knows a die in advance, this game takes the place of game {restored.replaces}. "
        "Keep your old mails: their receipts still count, though their links no longer work. If you have passed your "
        "seat on or changed your address since the backup, do so again. "
        "If the game had ended, ask the host to end this one."
    )


def pending_lines(view: SeatView) -> Iterator[str]:
    """A fork or an upgrade on offer, and why dice have not come."""
    if (offer := view.fork_offer) and view.side in offer.sides:
        yield f'Your side has agreed to a fork at event {offer.seq}. To withdraw, send "decline fork".'
    elif offer and view.side:
        yield (
            f"A fork is on offer: the game would go back to event {offer.seq}, with fresh dice. "
            f'To agree, send "accept fork {offer.seq}". To refuse, send "decline fork" or play on.'
        )
    yield from offer_lines(view)
    if view.stalled:
        yield view.stalled


def notary_lines(view: SeatView, *, with_url: bool = True) -> Iterator[str]:
    if (notary := view.notary) and notary.proposed_in:
        yield f"{notary.name} has a share in every die. Its key is {fingerprint(notary.key)}."
    elif notary:
        where = f" at {notary.url}" if with_url else ""
        yield (
            f'The notary for the dice is "{notary.name}"{where}, with the key {fingerprint(notary.key)}. '
            "Confirm that key with its owner."
        )
