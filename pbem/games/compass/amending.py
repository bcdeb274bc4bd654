"""What a mis-tap can spoil, and `report amend` can put right."""

from collections.abc import Iterator
from functools import partial
from typing import get_args

from pbem.games.compass.state import SWITCHES, Battle, Dump, Game, Outcome, State, Vehicle
from pbem.games.compass.vehicles import STATUSES
from pbem.games.umpire.settings import YES_OR_NO, Amendable, choice, number


def amendables(state: State) -> Iterator[Amendable]:
    battle, game = state.battle, state.next_game
    if battle and game:
        yield Amendable("turn", "The turn", number(1, 999), partial(setattr, battle, "turn"))
        for switch, label in SWITCHES.items():
            yield Amendable(switch, f"{label} in this battle", YES_OR_NO, partial(_switch, game, battle, switch))
        for name, vehicle in battle.vehicles.items():
            yield Amendable(f"{name}-status", f"{name}: status", choice(*STATUSES), partial(_status, vehicle))
        for name, unit in battle.units.items():
            yield Amendable(f"{name}-pins", f"{name}: pins", number(0, 9), partial(setattr, unit, "pins"))
            statuses = choice("active", "surrendered", "removed")
            yield Amendable(f"{name}-status", f"{name}: status", statuses, partial(setattr, unit, "status"))
        for name, dump in battle.dumps.items():
            if dump.lit:
                fires = choice("intact", "burning", "exploding")
                yield Amendable(f"{name}-status", f"{name}: status", fires, partial(_fire, dump))
    for at, played in enumerate(state.games[: state.played], 1):
        outcomes = choice(*filter(None, get_args(Outcome)))
        yield Amendable(f"game{at}", f"Result of {played.title}", outcomes, partial(setattr, played, "outcome"))


def _switch(game: Game, battle: Battle, switch: str, on: bool) -> None:
    """Storms and dumps go with their rule, since no order could reach them."""
    game.switches = [each for each in SWITCHES if (on if each == switch else each in game.switches)]
    if "storm" not in game.switches:
        battle.storms = {}
    if "dumps" not in game.switches:
        battle.dumps = {}


def _status(vehicle: Vehicle, status: str) -> None:
    """It has its turn before it again."""
    vehicle.status, vehicle.rolled, vehicle.busy = status, False, False


def _fire(dump: Dump, status: str) -> None:
    dump.exploding = status == "exploding"
    if status == "intact":
        dump.lit, dump.smoke, dump.blast = 0, None, None
