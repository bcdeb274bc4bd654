"""North Africa 1942 on the board. Each side's action has a table, on which stands only what its briefing shows."""

from collections.abc import Iterator

from pbem.engine.made_up import hyphenated
from pbem.engine.orders import Order
from pbem.games.desert_1942.rules import DesertRules
from pbem.games.desert_1942.setup import muster
from pbem.games.desert_1942.state import AttackBattle, Context, RaidBattle, Sighting, State
from pbem.games.desert_1942.words import ADJECTIVES, ENEMY, GUN, KINDS, SIDES, men_text
from pbem.games.umpire.board.wiring import board_of
from pbem.games.umpire.miniatures.models import Model, ranks
from pbem.games.umpire.miniatures.rules import OnTables
from pbem.games.umpire.orders import Amend
from pbem.games.umpire.settings import DataStruct

_GUN, _TARGET = (50, 75), (100, 100)


class DesertOnTable(OnTables[State, DataStruct], DesertRules):
    table_size = "48x48"

    def table_names(self, state: State) -> tuple[str, ...]:
        return ("Coast", "Interior")

    def adjective(self, side: str) -> str:
        return ADJECTIVES[side]

    def battle(self, state: State) -> str:
        return next((f"day {state.day}{' night' * each.night}" for each in state.open_battles), "")

    def turn(self, state: State) -> tuple[str, str] | None:
        return next(((each.id, each.side) for each in state.open_battles), None)

    def handle(self, ctx: Context, order: Order) -> None:
        """An amendment says a unit's men aloud, so it also corrects what its last attack showed."""
        super().handle(ctx, order)
        if not isinstance(order, Amend):
            return
        for side, army in ctx.state.armies.items():
            for name, unit in army.units.items():
                shown = f"{side} attacker {name}" in board_of(ctx.state).units
                if shown and order.field == f"{side}-{hyphenated(name)}-men":
                    seen = {each.name: each for each in army.seen}
                    seen[name] = Sighting(name, unit.men, unit.full, seen[name].quality if name in seen else "")
                    army.seen = [each for each in seen.values() if each.men]

    def models(self, state: State) -> Iterator[Model]:
        nights = {each.night for each in state.open_battles}
        for table, side in enumerate(SIDES):
            battle = next((each for each in state.battles if each.side == side and each.night in nights), None)
            if isinstance(battle, AttackBattle):
                yield from self._attack(state, battle, table)
            elif battle:
                yield from _raid(state, battle, table)
            if battle is None or battle.outcome:
                yield from _survivors(state, side, table)

    def _attack(self, state: State, battle: AttackBattle, table: int) -> Iterator[Model]:
        side, enemy = battle.side, ENEMY[battle.side]
        for unit in battle.force:
            yield _attacker(side, unit.name, unit.men, table)
        if men := battle.attackers.men:
            yield Model(f"{side} extra", f"barracks men {ADJECTIVES[side]}", side, ranks(men), men_text(men), table)
        defenders = [(unit.name, unit.full) for unit in muster(self.settings(state), enemy).main]
        for name, men in (*defenders, *[("barracks men", battle.defenders.men)] * bool(battle.defenders.men)):
            yield Model(
                f"{enemy} defender {name}", f"{name} defending", enemy, ranks(men), men_text(men), table, "north"
            )
        if GUN in battle.obstacles:
            yield Model(f"{enemy} gun", f"{KINDS[GUN]} {ADJECTIVES[enemy]}", enemy, _GUN, "", table, "north")


def _attacker(side: str, name: str, men: int, table: int) -> Model:
    title = f"{name} {ADJECTIVES[side]}"
    return Model(f"{side} attacker {name}", title, side, ranks(men), men_text(men), table, dead=not men)


def _raider(state: State, side: str, name: str, table: int) -> Model:
    status = state.armies[side].commandos[name].status
    down = status != "ready"
    return Model(f"{side} raider {name}", f"{name} {ADJECTIVES[side]}", side, ranks(1), status * down, table, dead=down)


def _raid(state: State, battle: RaidBattle, table: int) -> Iterator[Model]:
    side, enemy = battle.side, ENEMY[battle.side]
    yield from (_raider(state, side, name, table) for name in battle.team)
    for number in range(1, battle.guards + 1):
        yield Model(
            f"{enemy} guard {number}", f"guard {number} {ADJECTIVES[enemy]}", enemy, ranks(1), "", table, "north"
        )
    yield _target(state, enemy, battle.target, table)


def _target(state: State, side: str, name: str, table: int) -> Model:
    target = state.armies[side].targets[name]
    title = f"{KINDS[target.kind]} {ADJECTIVES[side]}"
    return Model(f"{side} target {name}", title, side, _TARGET, "destroyed" * target.destroyed, table, "middle")


def _survivors(state: State, side: str, table: int) -> Iterator[Model]:
    """What is left on a table once its battle has a result, with the losses that were recorded."""
    there, army = board_of(state).units, state.armies[side]
    men = {each.name: each.men for each in army.seen}
    models = (
        *(_attacker(side, name, men.get(name, 0), table) for name in army.units),
        *(_raider(state, side, name, table) for name in army.commandos),
        *(_target(state, ENEMY[side], name, table) for name in state.armies[ENEMY[side]].targets),
    )
    return (model for model in models if model.key in there)
