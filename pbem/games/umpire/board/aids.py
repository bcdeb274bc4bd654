"""The handlers for tracks, dice tables, remarks, and playing at the same time."""

from collections.abc import Sequence

from pbem.engine.blocks import Grid
from pbem.engine.box import ResultTable
from pbem.engine.errors import Illegal, Malformed
from pbem.engine.made_up import name_key
from pbem.games.umpire.board import logged, orders
from pbem.games.umpire.board.changes import Actor
from pbem.games.umpire.board.equipment import Equipment
from pbem.games.umpire.board.logged import unquoted
from pbem.games.umpire.board.pieces import checked_name
from pbem.games.umpire.dice_tables import chance_table
from pbem.games.umpire.words import listed, sum_text

MOST_COUNTERS = 50
"""That a side can make."""
_LARGEST = 1_000_000


def set_track(actor: Actor, order: orders.SetTrack) -> None:
    name, tracks = unquoted(order.name), actor.state.tracks
    if name not in tracks:
        raise Illegal(f'There is no track "{name[:80]}".')
    steps, old = actor.equipment.steps(name), tracks[name]
    if order.amount:
        new = old + int(order.amount)
    elif unquoted(order.value) in steps:
        new = steps.index(unquoted(order.value))
    else:
        new = logged.number(order.value, -_LARGEST, _LARGEST)
    if not (0 <= new < len(steps) if steps else abs(new) <= _LARGEST):
        raise Illegal(f'That is off the end of "{name}".')
    actor.touch(f"[{name}]")
    tracks[name] = new
    actor.say(f"{actor.name} changes {name} from {steps[old] if steps else old} to {steps[new] if steps else new}.")


def make_counter(actor: Actor, order: orders.MakeCounter) -> None:
    name, state = checked_name(order.name), actor.state
    if name_key(name) in map(name_key, state.tracks):
        raise Illegal(f'There is a track "{name}" already.')
    if list(state.counters.values()).count(actor.side) >= MOST_COUNTERS:
        raise Illegal(f"A side can make {MOST_COUNTERS} counters.")
    actor.touch(f"[{name}]")
    state.tracks[name], state.counters[name] = 0, actor.side
    actor.say(f"{actor.name} starts the counter {name}.")


def remark(actor: Actor, order: orders.Remark) -> None:
    actor.say(f"{actor.name}: {order.text}")


def roll_on(actor: Actor, order: orders.RollOn) -> None:
    name, column = unquoted(order.table), unquoted(order.column)
    if name not in actor.equipment.tables:
        raise Illegal(f'There is no table "{name[:80]}".')
    table = actor.equipment.box.tables[actor.equipment.tables[name]]
    if column not in table.columns and (column or table.columns[1:]):
        raise Malformed(f'Name a column of "{name}": {listed(table.columns, "or") or "it has none"}.')
    dice, added = actor.table.roll("table", table.dice, table.sides, owner=actor.side), int(order.modifier or 0)
    result = _result(table, column, sum(dice) + added)
    meaning = dict(table.legend).get(result)
    about = "".join((f" at {column}" * bool(column), f" for {order.purpose.rstrip('.')}" * bool(order.purpose)))
    outcome = (result or "no effect") + (f" ({' '.join(meaning.split()).rstrip('.')})" if meaning else "")
    actor.say_roll(f"{actor.name} rolls on {name}{about}: {sum_text(dice, added)}: {outcome}.")


def _result(table: ResultTable, column: str, total: int) -> str:
    row = next((row for row in table.rows if total <= row.up_to), table.rows[-1])
    return row.results[table.columns.index(column) if column else 0]


def odds(equipment: Equipment, order: orders.RollOn) -> Sequence[Grid]:
    name, column, added = unquoted(order.table), unquoted(order.column), int(order.modifier or 0)
    table = equipment.box.tables[equipment.tables[name]]
    title = name + f" at {column}" * bool(column) + f", {added:+}" * bool(added)
    return chance_table(
        title, table.dice, table.sides, lambda roll: _result(table, column, roll + added) or "no effect"
    )


def together(actor: Actor, order: orders.Together) -> None:
    sides = actor.ctx.rules.in_play(actor.ctx.state)
    if set(actor.state.playing) & set(sides):
        raise Illegal('The sides are playing together already. Each ends its part with "ready".')
    actor.state.playing, actor.state.rounds = sides, actor.state.rounds + 1
    actor.say(f"{actor.name} asks all sides to play on the board at once.")


def ready(actor: Actor, order: orders.Ready) -> None:
    if actor.side not in actor.state.playing:
        raise Illegal('"ready" ends your part after "together", and you have none now.')
    actor.state.playing.remove(actor.side)
    actor.say(f"{actor.name} is ready.")
