"""How pages, mail and the command line tell of a newer revision of a game's rules."""

from collections.abc import Iterator

from pbem.engine.play.seat_view import SeatView

WHAT_STAYS = (
    "The position, the dice, the clock, your standing orders, drafts and notes, and the chat all stay as they are. "
    "The game gets a new id, to which your links and mails lead on. Neither the upgrade nor an order before it can be "
    "taken back."
)


def offer_lines(view: SeatView) -> Iterator[str]:
    """For a player, while an upgrade is on offer."""
    if not (view.side and (upgrade := view.upgrade) and upgrade.sides):
        return
    what = f"upgrade to revision {upgrade.revision} of the rules"
    if view.side in upgrade.sides:
        yield f'Your side has agreed to an {what}. To withdraw, send "decline upgrade".'
    else:
        how = f'To agree, send "accept upgrade {upgrade.revision}". To refuse, send "decline upgrade".'
        yield f"An {what} is on offer. {how}"


def how_to_offer(view: SeatView) -> str:
    """Empty if there is no newer revision, or it is on offer already."""
    if not (upgrade := view.upgrade) or upgrade.sides:
        return ""
    return (
        f'To propose the upgrade, send "offer upgrade {upgrade.revision}". It takes every side\'s consent. '
        f"If you do nothing, the game goes on under revision {view.revision}."
    )


def change_lines(view: SeatView) -> Iterator[str]:
    """For a terminal."""
    if upgrade := view.upgrade:
        changes = (f"  - {change}" for change in upgrade.changes)
        yield "\n".join(
            (f"Revision {upgrade.revision} of the rules is available{':' if upgrade.changes else '.'}", *changes)
        )
        if view.side and (how := how_to_offer(view)):
            yield how
