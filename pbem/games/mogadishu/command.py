"""Phases, command dice, pips and the end of a turn (L20, L127-138, L278)."""

from pbem.engine.errors import Illegal, OutOfTurn
from pbem.games.mogadishu import civilians, irregulars, orders
from pbem.games.mogadishu.sides import SNA, US
from pbem.games.mogadishu.state import MOST_MORALE, MOST_PIPS, Context, Phase
from pbem.games.mogadishu.timing import expect_activation, expect_battle, expect_lists, expect_phase, expect_side
from pbem.games.mogadishu.units import expect_between
from pbem.games.umpire.words import counted, dice_text


def start(ctx: Context, order: orders.Start) -> None:
    expect_lists(ctx)
    if ctx.state.stage == "battle":
        raise Illegal('The battle has begun. Correct a figure with "report amend".')
    for level in (order.us, order.sna):
        expect_between(level, 1, MOST_MORALE, "Force morale")
    ctx.state.stage, ctx.state.morale, ctx.state.pips = "battle", {US: order.us, SNA: order.sna}, {US: 0, SNA: 0}
    _begin(ctx, Phase(order.first))


def command(ctx: Context, order: orders.Command) -> None:
    """Rolls a side's command dice (L20, L127, L138). A coloured die that is dropped does not count as a six."""
    expect_phase(ctx)
    phase, force = ctx.state.phase, ctx.data.forces.of(ctx.side)
    if phase.rolled or phase.sortie:
        raise Illegal('This phase has no more command dice. When it is over, send "endphase".')
    count = force.dice if order.dice is None else order.dice
    expect_between(count, 1, force.dice, "The number of command dice")
    plain, (phase.coloured,) = ctx.roll("command", count), ctx.roll("coloured")
    counts = phase.coloured in force.coloured
    phase.rolled, phase.dice = True, sorted([*plain, *[phase.coloured] * counts], reverse=True)
    coloured = f"coloured die {phase.coloured}, {'which counts' if counts else 'dropped'}"
    ctx.tell_roll(f"{ctx.name} command {dice_text(plain)}; {coloured}.")
    if ctx.side == US and phase.sixes == 1:
        ctx.state.pips[US] = min(MOST_PIPS, ctx.state.pips[US] + 1)
        ctx.tell(f"A lone 6 earns a pip: US has {ctx.state.pips[US]}.")
    if phase.sixes > 1:
        ctx.tell(f"{ctx.name} may take the next phase too{', or the attack helicopter' if ctx.side == US else ''}.")


def raise_die(ctx: Context, order: orders.Raise) -> None:
    """Spends US pips to raise a command die (L130)."""
    expect_side(ctx, US, "raises command dice")
    expect_activation(ctx)
    phase, top = ctx.state.phase, ctx.data.figures.raise_to
    if not order.die < order.face <= top:
        raise Illegal(f"A die can only go up, and no higher than {top}.")
    if phase.dice.count(order.die) <= (phase.ones_spent if order.die == 1 else 0):
        raise Illegal(f"You have no {order.die} to raise. Your dice are {', '.join(map(str, phase.dice))}.")
    spend(ctx, order.face - order.die)
    phase.dice.remove(order.die)
    phase.dice = sorted([*phase.dice, order.face], reverse=True)


def pips(ctx: Context, order: orders.Pips) -> None:
    if not int(order.change) or ctx.state.pips[ctx.side] + int(order.change) > MOST_PIPS:
        raise Illegal(f'Add or spend some, as in "pips +1" or "pips -6". A side holds at most {MOST_PIPS}.')
    spend(ctx, -int(order.change))


def spend(ctx: Context, cost: int) -> None:
    if cost > (have := ctx.state.pips[ctx.side]):
        raise Illegal(f'That takes {counted(cost, "pip")}, and you have {have}. Enter those you earn with "pips +1".')
    ctx.state.pips[ctx.side] -= cost
    ctx.tell(f"{ctx.name} has {counted(have - cost, 'pip')}.")


def end_phase(ctx: Context, order: orders.EndPhase) -> None:
    state = ctx.state
    expect_phase(ctx)
    if not state.phase.sortie:
        expect_activation(ctx)
    if order.again and state.phase.sixes < 2:
        raise Illegal('Another phase takes two or more sixes on the command dice. Send "endphase".')
    for owed in state.owed:
        raise OutOfTurn(f"The phase cannot end until {ctx.rules.name(owed.side)} has answered: {owed.text}")
    if state.phase.us_fired:
        civilians.hear_firing(ctx)
    if ctx.side == SNA:
        for unit in state.units:
            unit.held = False
        if state.gunship:
            state.gunship = None
            ctx.tell("The attack helicopter leaves the table.")
    _begin(ctx, Phase(ctx.side if order.again else ctx.enemy, earned=order.again))


def _begin(ctx: Context, phase: Phase) -> None:
    ctx.state.phase = phase
    ctx.state.phases += 1
    ctx.heading(f"Turn {ctx.state.turn}, phase {ctx.state.phases}: {ctx.rules.name(phase.side)}")


def end_turn(ctx: Context, order: orders.EndTurn) -> None:
    """Ends the turn: motivation settles, and shaken irregulars test (L278-287)."""
    expect_battle(ctx)
    state, figures = ctx.state, ctx.data.figures
    ctx.heading(f"End of turn {state.turn}")
    state.motivation, state.driven_off = figures.resting_motivation, []
    state.effects = [each for each in state.effects if each.field != "motivation"]
    ctx.tell(f"Motivation settles at {state.motivation}, {figures.motivation[state.motivation - 1]}.")
    irregulars.end_of_turn(ctx)
    state.turn, state.turn_began = state.turn + 1, state.phases
