"""Section 4: the alternating activations of phase B."""

from collections.abc import Sequence

from pbem.engine.errors import Illegal
from pbem.engine.orders import Order
from pbem.games.somaliland import orders
from pbem.games.somaliland.model.counters import BRITISH, ITALIAN, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.names import by_rank, find, find_hq
from pbem.games.somaliland.model.state import THIRDS, Activation, Piece, Stage
from pbem.games.somaliland.model.wording import listed, named, op
from pbem.games.somaliland.rules import (
    admin,
    air,
    attackers,
    columns,
    command,
    disclosure,
    fog,
    natives,
    reinforcements,
    standing,
    supply,
)

_IDLE_LIMIT = 2
_EVACUATION_WARNING = 2


def why_not_activate(g: Game, hq: Piece, *, oos: bool) -> str | None:
    """4.1.1, 4.2.1, R16, R57: why the HQ cannot be activated, or None."""
    if not hq.place or command.awaits_launch(g, hq):
        return f"{hq.name} is busy with the coastal column (rule 6.4.2)."
    if oos:
        return f"{hq.name} is out of supply, and cannot be activated (rule 4.2.2)."
    if hq.spent:
        return f"{hq.name} has moved this turn, and cannot be activated again (rule 4.2.1)."
    if not g.tracks.sp:
        return "Activating an HQ costs 1 SP, and you have none (rule 4.1.1)."
    return None


def eligible(g: Game) -> list[Piece]:
    """The HQs that can be activated. In phase A, those that will be, once supply has been checked."""
    lines = supply.Lines(g, ITALIAN) if g.tracks.phase == "A" else None
    hqs = command.hqs(g)
    return [hq for hq in hqs if not why_not_activate(g, hq, oos=bool(lines.why_cut(hq)) if lines else hq.oos)]


def _british_reply(g: Game, *, then_choose: bool = True) -> None:
    """R14 (!): schedules the one British activation that follows every Italian one."""
    if then_choose:
        g.then((Stage.CHOOSE_HQ, ITALIAN))
    g.then((Stage.BRITISH_OP, BRITISH))


def begin_choice(g: Game, side: Side) -> None:
    """4.1.1: asks Italy for an HQ, unless the choice is forced or the phase is over."""
    tracks = g.tracks
    tracks.phase = "B"
    first = not tracks.activations
    if passerone := columns.coastal_hq(g):
        tracks.activations += 1
        g.headline(f"Italian activation {tracks.activations}: {passerone.name}")
        columns.launch(g, passerone)
        _british_reply(g)
    elif tracks.idle_activations >= _IDLE_LIMIT:  # R15 (!)
        g.tell("Two Italian activations in a row did nothing, so the activation phase ends.")
    elif not (able := eligible(g)):
        g.tell(f"Italy has no {'HQ that can be activated' if tracks.sp else 'SP'}, and must pass.")
        if first:
            _british_reply(g, then_choose=False)
    elif first and len(able) == 1:
        _activate(g, able[0])
    else:
        g.ask(Stage.CHOOSE_HQ, side)


def choice_prompt(g: Game, side: Side) -> str:
    names = listed((hq.counter.spelling for hq in eligible(g)), "or")
    otherwise = ", or pass to end the turn" if g.tracks.activations else ""
    return f"Turn {g.tracks.turn}: you have {g.tracks.sp} SP. Activate {names}{otherwise}."


def activate(g: Game, side: Side, order: orders.Activate) -> None:
    hq = find_hq(g, side, order.hq)
    g.refuse_if(why_not_activate(g, hq, oos=hq.oos))
    g.accept_and_close()
    _activate(g, hq)


def _activate(g: Game, hq: Piece) -> None:
    g.tracks.sp -= 1
    g.tracks.activations += 1
    g.headline(f"Italian activation {g.tracks.activations}: {hq.name}")
    _british_reply(g)
    _roll_op(g, ITALIAN, hq.id, f", and {g.tracks.sp} SP left")
    g.ask(Stage.ACTIONS, ITALIAN)


def _roll_op(g: Game, side: Side, hq: str = "", note: str = "") -> None:
    die = g.die("operation-points", side)
    g.state.activation = Activation(side, hq, die, die * THIRDS)
    disclosure.record_reach(g)
    g.tell(f"Die {die}: {side.nation} has {die} OP{note}.")
    g.then((Stage.END_ACTIVATION, side), (Stage.COASTAL, ITALIAN), (Stage.BERBERA, side))
    natives.scout(g, side, by_rank([piece for piece in g.forces[side].land() if piece.is_native]))


def pass_turn(g: Game, side: Side, order: orders.Pass) -> None:
    """4.3: Italy ends the activation phase."""
    if not g.tracks.activations:
        raise Illegal("Italy cannot pass before the turn's first activation (rule 4.3).")
    g.accept_and_close()
    g.tell("Italy passes.")


def from_admin(g: Game, order: orders.Activate | orders.Pass) -> Sequence[Order]:
    """The orders that `activate` or `pass` stands for during Italy's phase A. One that will fail is refused now."""
    admin.expect_finished(g, ITALIAN)
    g = fog.knowledge(g, ITALIAN)
    passerone, able = columns.coastal_hq(g), eligible(g)
    hq = find_hq(g, ITALIAN, order.hq) if isinstance(order, orders.Activate) else None
    if passerone and hq is not passerone:
        raise Illegal("This turn's first activation must be the coastal column's: activate passerone (rule 6.4.2).")
    if hq is None and able:
        raise Illegal("Italy cannot pass before the turn's first activation (rule 4.3).")
    # With weak raiders, a stack that seems to cut a line may hide nothing but natives.
    doubtful = g.components.weak_raiders and any(
        not why_not_activate(g, h, oos=False) and h not in able for h in command.hqs(g)
    )
    doubtful = doubtful or len(eligible(fog.at_best(g, ITALIAN))) > len(able)
    if doubtful and not passerone and (hq not in able or len(able) == 1):
        raise Illegal('Which HQs have supply is not yet certain (rule 8.1). Send "done", and it will be checked.')
    if hq and not passerone and hq not in able:
        reason = why_not_activate(g, hq, oos=False)
        raise Illegal(
            reason
            or f"{hq.name} is about to be marked out of supply, and cannot be activated (rule 4.2.2): "
            f'{supply.Lines(g, ITALIAN).why_cut(hq)}. Send "units" to see what cuts the line.'
        )
    return (orders.Done(), order) if not passerone and len(able) > 1 else (orders.Done(),)


def begin_british(g: Game, side: Side) -> None:
    """4.1.2: rolls the British OP, even if they idle, since a skipped activation would tell Italy something."""
    g.headline("British activation")
    _roll_op(g, BRITISH)
    order = standing.applicable(g, side, "idle")
    if order.asks:
        g.ask(Stage.ACTIONS, side)
    else:
        british_opportunities(g)
        standing.obeyed(g, side, order, "this activation is given up")


def british_opportunities(g: Game) -> None:
    """Plays the British standing orders that apply whenever they are due: the airfields, and Hobart's gun."""
    air.abandon_by_standing_order(g)
    reinforcements.land_by_standing_order(g)


def prompt(g: Game, side: Side) -> str:
    activation, tracks = g.activation, g.tracks
    who = g.components.counters[activation.hq].name if activation.hq else "Britain"
    text = f"Turn {tracks.turn}: {who} has {op(activation.thirds)} left of {activation.op}. "
    if owed := attackers.owed(g):
        text += f"You must attack {listed(owed)} before you finish."
    elif activation.fighting:
        text += 'Make another attack, or send "done".'
    else:
        text += 'Move, bombard and fly; attack last; then send "done".'
    if (
        side is BRITISH
        and not g.components.battle
        and tracks.churchill <= _EVACUATION_WARNING
        and not tracks.evacuation_turn
        and "evacuate" not in g.forces[side].standing
    ):
        text += ' You will soon be asked about evacuating: "set evacuate asap", "turn N" or "never" saves that wait.'
    return text


def ready(g: Game, side: Side, order: orders.Ready) -> None:
    """R23: pays for units now, so that they can act later in this activation."""
    units = by_rank(find(g, side, order.units, lambda piece: not piece.is_hq and not command.why_not_command(g, piece)))
    command.expect_before_combat(g)
    for unit in units:
        if unit.is_hq:
            raise Illegal("An HQ needs no OP: just move it (rule 4.2.1).")
        g.refuse_if(command.why_not_command(g, unit))
    command.expect_payable(g, units)
    g.accept()
    command.pay(g, units)
    g.tell(f"Paid for: {named(units)}.", *dict.fromkeys(unit.place for unit in units), to=side)


def done(g: Game, side: Side, order: orders.Done) -> None:
    if owed := attackers.owed(g):
        if g.board.is_box(owed[0]):
            raise Illegal(f'Your units in {owed[0]} must fight: send "attack {owed[0]}" first (rule 6.2.1).')
        raise Illegal(f"The natives in {owed[0]} stood firm, and must be attacked first (rule 9.1).")
    g.accept_and_close()


def end(g: Game, side: Side) -> None:
    activation = g.activation
    g.state.activation = None
    spent = activation.op * THIRDS - activation.thirds
    g.tell(f"The {side.adjective} activation ends, with {op(spent)} spent.")
    if side is ITALIAN:
        busy = activation.busy or (g.errata.rally_is_not_idle and spent > 0)  # R15
        g.tracks.idle_activations = 0 if busy else g.tracks.idle_activations + 1
