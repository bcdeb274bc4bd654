"""Civilians and collateral damage (L520-546)."""

from typing import Annotated, Literal

from pbem.engine.contract import NOBODY
from pbem.engine.errors import Illegal
from pbem.games.mogadishu import politics, settings
from pbem.games.mogadishu.morale import raise_motivation
from pbem.games.mogadishu.orders import CROWD
from pbem.games.mogadishu.sides import SNA, US
from pbem.games.mogadishu.state import Context, Crowd
from pbem.games.mogadishu.timing import expect_activation, expect_side
from pbem.games.mogadishu.units import expect_between
from pbem.games.umpire.orders import Declaration
from pbem.games.umpire.words import counted, dice_text

_MOVES = {"stray": (1, True), "bolt": (2, True), "shelter": (1, False), "flee": (2, False)}
"""For each reaction that moves a crowd: how many dice, and whether the direction is random."""


class CiviliansMove(Declaration, frozen=True):
    """For the SNA, on a command die of 1: move a crowd one or two dice."""

    syntax = "civilians {crowd} move {dice}"
    crowd: Annotated[str, CROWD]
    dice: int


class CiviliansKilled(Declaration, frozen=True):
    """So many civilians are killed, and by whom."""

    syntax = "civilians {crowd} killed {count} by {side}"
    event_format = "civilians {crowd} killed"
    crowd: Annotated[str, CROWD]
    count: int
    side: Literal["us", "sna"]


class CiviliansDispersed(Declaration, frozen=True):
    """A US unit has reached a crowd, which leaves the table."""

    syntax = "civilians {crowd} dispersed"
    crowd: Annotated[str, CROWD]


class Collateral(Declaration, frozen=True):
    """For the SNA: roll for so many kills by US heavy weapons in a building, outside any free-fire zone."""

    syntax = "collateral {kills}"
    kills: int


def _crowd(ctx: Context, name: str) -> Crowd:
    present = {crowd.id: crowd for crowd in ctx.state.crowds if crowd.present}
    if name not in present:
        raise Illegal(f'No crowd on the table is called "{name[:40]}". There are: {", ".join(present) or "none"}.')
    return present[name]


def _moves(ctx: Context, crowd: Crowd, count: int, whither: str = "", *, at_random: bool = False) -> None:
    dice = ctx.roll("civilian-move", count, owner=NOBODY)
    crowd.hour = ctx.bearing("direction", owner=NOBODY) if at_random else 0
    crowd.latest = f'{sum(dice)}"' + (f" towards {crowd.hour} o'clock" if at_random else whither)
    clock_face = f"; {ctx.settings.clock_face}" if at_random else ""
    ctx.tell_roll(f"{crowd.id} moves {crowd.latest} ({dice_text(dice)}){clock_face}.")


def move(ctx: Context, order: CiviliansMove) -> None:
    """Moves a crowd on the SNA's order (L521-523)."""
    expect_side(ctx, SNA, "moves civilians")
    crowd = _crowd(ctx, order.crowd)
    expect_activation(ctx)
    expect_between(order.dice, 1, 2, "The number of dice")
    _moves(ctx, crowd, order.dice)


def killed(ctx: Context, order: CiviliansKilled) -> None:
    """Records civilian deaths, which raise motivation, and score if the US caused them (L230, L324)."""
    crowd = _crowd(ctx, order.crowd)
    expect_between(order.count, 1, 99, "The number killed")
    crowd.killed += order.count
    if order.side == US:
        points = order.count * ctx.data.figures.political.civilian
        politics.score(ctx, points, f"{counted(order.count, 'civilian')} killed by the US")
    raise_motivation(ctx, "civilian deaths")


def dispersed(ctx: Context, order: CiviliansDispersed) -> None:
    """Takes a crowd off the table (L525)."""
    _crowd(ctx, order.crowd).present = False
    ctx.tell(f"{order.crowd} leaves the table. Nobody tests morale.")


def hear_firing(ctx: Context) -> None:
    """Rolls each crowd's reaction to US fire (L529-541)."""
    for crowd in ctx.state.crowds:
        if not crowd.present:
            continue
        outcome = ctx.consult("civilian-reaction", crowd.id, owner=NOBODY)
        crowd.present, crowd.latest, crowd.hour = outcome != "gone", "halted", 0
        if outcome in _MOVES:
            count, at_random = _MOVES[outcome]
            _moves(ctx, crowd, count, " towards the nearest cover", at_random=at_random)


def collateral(ctx: Context, order: Collateral) -> None:
    """Rolls and scores collateral damage (L544-546)."""
    expect_side(ctx, SNA, "rolls for collateral damage")
    expect_between(order.kills, 1, 99, "The number of kills")
    ctx.state.phase.us_fired = True
    if ctx.settings[settings.FREE_FIRE]:
        ctx.tell("This is a free-fire zone, so there is no collateral damage.")
        return
    dice, table = ctx.roll("collateral", order.kills), ctx.settings.table("collateral")
    count = sum(table.outcome(die) == "damage" for die in dice)
    ctx.tell_roll(f"Collateral damage: {dice_text(dice)}: {counted(count, 'case')}.")
    if count:
        politics.score(
            ctx, count * ctx.data.figures.political.collateral, f"{counted(count, 'case')} of collateral damage"
        )
