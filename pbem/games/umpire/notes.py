"""Sealed notes and free rolls."""

from pbem.engine.contract import ALL
from pbem.engine.errors import Illegal
from pbem.games.umpire.base import AnyContext
from pbem.games.umpire.orders import Note, Reveal, Roll
from pbem.games.umpire.state import Secret
from pbem.games.umpire.words import dice_of, sum_text

MOST_SECRETS = 500


def note(ctx: AnyContext, order: Note) -> None:
    _expect_room(ctx)
    _file(ctx, order.text)


def roll(ctx: AnyContext, order: Roll) -> None:
    count, sides, added = dice_of(order.dice)
    if not (1 <= count <= 100 and 2 <= sides <= 100):
        raise Illegal("A free roll has 1 to 100 dice, each of 2 to 100 sides.")
    if order.secret:
        _expect_room(ctx)
    dice = ctx.roll("free", count, sides, ctx.side if order.secret else ALL)
    text = f"{order.dice} for {order.purpose.rstrip('.')}: {sum_text(dice, added)}"
    if order.secret:
        _file(ctx, text, others=f"A secret roll is made by {ctx.name}.")
    else:
        ctx.tell_roll(f"Rolled by {ctx.name}, {text}.")


def reveal(ctx: AnyContext, order: Reveal) -> None:
    secrets = ctx.kit.secrets.get(ctx.side, [])
    if not 1 <= order.number <= len(secrets):
        raise Illegal(f"Your side has no secret {order.number}. It has filed {len(secrets)}.")
    if secrets[order.number - 1].shown:
        raise Illegal(f"Secret {order.number} is revealed already.")
    _show(ctx, ctx.side, secrets[order.number - 1])


def reveal_all(ctx: AnyContext) -> None:
    """Opens every side's secrets, as at the end of a battle."""
    for side in ctx.rules.sides:
        for secret in ctx.kit.secrets.get(side, []):
            if not secret.shown:
                _show(ctx, side, secret)


def _expect_room(ctx: AnyContext) -> None:
    if len(ctx.kit.secrets.get(ctx.side, [])) >= MOST_SECRETS:
        raise Illegal(f"A side can file {MOST_SECRETS} secrets in one game.")


def _file(ctx: AnyContext, text: str, others: str = "") -> None:
    """Stores a secret for the acting side, dated by the order being played."""
    secrets = ctx.kit.secrets.setdefault(ctx.side, [])
    secrets.append(Secret(text, ctx.table.order, ctx.rules.game_date(ctx.state)))
    ctx.tell(f"Secret {len(secrets)} is filed: {text}", ctx.side, others=others)


def filed_text(secret: Secret) -> str:
    return ", ".join(filter(None, (secret.when, f"event {secret.order[1]}")))


def _show(ctx: AnyContext, side: str, secret: Secret) -> None:
    secret.shown = True
    ctx.table.open(secret.order)
    ctx.tell(f"Revealed by {ctx.rules.name(side)}, as filed at {filed_text(secret)}: {secret.text}")
