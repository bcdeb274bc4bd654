"""Sections 6.4.2, 16.2.2 and 12.2: the coastal column, Passerone's free column, and columns that lose their HQ."""

from collections.abc import Sequence

from pbem.engine.errors import Illegal
from pbem.games.somaliland import orders
from pbem.games.somaliland.model.board import Place
from pbem.games.somaliland.model.components import COASTAL, LEFT
from pbem.games.somaliland.model.counters import BRITISH, ITALIAN, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.names import by_rank, expect_on_map, find, find_hq
from pbem.games.somaliland.model.state import Coastal, Piece, Stage
from pbem.games.somaliland.model.wording import named
from pbem.games.somaliland.rules import attackers, command, control, stacks

SMALLEST_FREE_COLUMN = 3


def candidates(g: Game) -> list[Piece]:
    """R114, R137: the ground units that can join the coastal column."""
    special = g.board.special
    column = g.forces[ITALIAN].conqueror if g.components.free else LEFT
    pieces = (*g.at(special.entry_box, ITALIAN), *g.at(special.coastal_column_box, ITALIAN))
    return by_rank(piece for piece in pieces if piece.is_ground and piece.column == column)


def _europeans(units: Sequence[Piece]) -> int:
    return sum(unit.counter.european for unit in units)


def begin_coastal(g: Game, side: Side) -> None:
    if g.tracks.coastal is Coastal.DUE:
        units, wanted = candidates(g), g.components.scenario.coastal_column
        # R137: giving Passerone another column after Dobo has fallen does not spare the penalty.
        in_hand = not g.holds(BRITISH, g.board.special.coastal_column_box) and COASTAL not in g.tracks.leaders
        if in_hand and len(units) >= wanted.units and _europeans(units) >= wanted.min_european:
            g.ask(Stage.COASTAL, ITALIAN)
        else:
            _forgo(g)


def coastal_prompt(g: Game, side: Side) -> str:
    wanted = g.components.scenario.coastal_column
    european = f", at least {wanted.min_european} of them European" if wanted.min_european else ""
    return f"Dobo is taken. Form the coastal column from {wanted.units} units{european}, or lose 1 VP."


def decline_coastal(g: Game, side: Side, order: orders.NoCoastal) -> None:
    g.accept_and_close()
    _forgo(g)


def _forgo(g: Game) -> None:
    g.tracks.coastal = Coastal.NEVER
    g.score(ITALIAN, -1, "not forming the coastal column")


def form_coastal(g: Game, side: Side, order: orders.FormCoastal) -> None:
    able, wanted = candidates(g), g.components.scenario.coastal_column
    units = by_rank(find(g, side, order.units, lambda piece: piece in able))
    for unit in units:
        if unit not in able:
            raise Illegal(f"{unit.name} is not a ground unit of the left column in Agin or Dobo (rule 6.4.2).")
    if len(units) != wanted.units or _europeans(units) < wanted.min_european:
        raise Illegal(
            f"The coastal column has exactly {wanted.units} units, at least {wanted.min_european} of them European; "
            f"you named {len(units)}, with {_europeans(units)} (rule 6.4.2)."
        )
    g.accept_and_close()
    box = g.board.special.coastal_column_box
    g.tracks.coastal, g.tracks.coastal_turn = Coastal.FORMED, g.tracks.turn
    for unit in units:
        unit.oos = False  # R116
        g.forces[side].cut_off.pop(unit.id, None)
    if elsewhere := [unit for unit in units if unit.place != box]:
        stacks.shift(g, elsewhere, box)
    _give_to_passerone(g, units, box, "the coastal column")


def _give_to_passerone(g: Game, units: Sequence[Piece], place: Place, title: str) -> None:
    hq = g.new_piece(g.components.hqs[COASTAL])
    for unit in units:
        unit.column = COASTAL
    g.tracks.leaders[COASTAL] = hq.id
    g.tracks.entries[COASTAL] = place
    g.tracks.arrived.append(hq.id)
    opening = f"{hq.name} forms {title} in {place}"
    g.tell(f"{opening}, with {named(units)}.", place, to=ITALIAN, others=f"{opening}.")
    control.occupy(g, [hq], place)


def coastal_hq(g: Game) -> Piece | None:
    """Passerone, if launching his column must be the next activation (R115)."""
    if g.tracks.coastal is Coastal.FORMED and g.tracks.coastal_turn < g.tracks.turn:
        return g.located(ITALIAN, g.components.hqs[COASTAL])
    return None


def launch(g: Game, hq: Piece) -> None:
    """6.4.2: the coastal column leaves the map, and a die says when it lands."""
    tracks = g.tracks
    tracks.sp = max(tracks.sp - 1, 0)
    die = g.die("coastal-column", ITALIAN)
    tracks.coastal, tracks.coastal_turn = Coastal.MARCHING, tracks.turn + (die + 1) // 2
    landing = g.board.special.coastal_column_hex
    g.tell(
        f"The coastal column sets out (die {die}), to reach {landing} in turn {tracks.coastal_turn}. "
        f"Italy has {tracks.sp} SP left.",
        hq.place,
        landing,
    )
    stacks.send_away(g, [piece for piece in g.forces[ITALIAN].land() if piece.column == COASTAL])


def form_free(g: Game, side: Side, order: orders.Column) -> None:
    """16.2.2, R137: gives Passerone a column, in the free set-up scenario."""
    tracks, place = g.tracks, order.place
    if side is BRITISH or not g.components.free:
        raise Illegal("Only Italy, and only in the free set-up scenario, forms a column at will (rule 16.2.2).")
    if COASTAL in tracks.leaders:
        raise Illegal("Passerone has already been given a column (rule 16.2.2).")
    if (
        g.state.combat
        or g.step.stage in (Stage.SETUP, Stage.CONTACT, Stage.COASTAL)
        or place in attackers.contested_boxes(g)
    ):
        raise Illegal("A column cannot be formed during the set-up, a move or a combat (rule 16.2.2).")
    units = by_rank(find(g, side, order.units, lambda piece: piece.is_ground and bool(piece.place)))
    expect_on_map(units)
    if len(units) < SMALLEST_FREE_COLUMN or not all(unit.is_ground for unit in units):
        raise Illegal(f"A column needs at least {SMALLEST_FREE_COLUMN} units, all of them ground units (rule 16.2.2).")
    if all(unit.place != place for unit in units):
        raise Illegal(f"Passerone appears with one of his units, and none is in {place} (rule 16.2.2).")
    hq = g.new_piece(g.components.hqs[COASTAL])
    for unit in units:
        if (distance := g.board.distance(place, unit.place)) > hq.counter.range:
            raise Illegal(f"{unit.name} is {distance} hexes from {place}, beyond Passerone's range (rule 16.2.2).")
    expect_whole_brigades(g, units)
    g.accept()
    if tracks.coastal is Coastal.NOT_YET:
        tracks.coastal = Coastal.NEVER
    if g.state.activation:
        g.activation.march = None
    _give_to_passerone(g, units, place, "a column")


def expect_whole_brigades(g: Game, units: Sequence[Piece]) -> None:
    brigades = {unit.counter.brigade for unit in units} - {""}
    for piece in g.forces[ITALIAN].pieces():
        if piece.counter.brigade in brigades and piece not in units:
            raise Illegal(f"A brigade stays whole, so name all of {piece.counter.brigade} (rule 16.2.2).")


def leaderless(g: Game) -> list[str]:
    """R20: the destroyed HQs whose columns still await another."""
    return [hq for hq in dict.fromkeys(g.tracks.leaders.values()) if hq in g.tracks.eliminated]


def available_hqs(g: Game) -> list[Piece]:
    """The HQs that can take over a column that has lost its own."""
    return [hq for hq in command.hqs(g) if not command.awaits_launch(g, hq)]


def reassign(g: Game, side: Side, order: orders.AssignColumn) -> None:
    counter = g.components.vocabulary.counter(order.lost)
    if side is BRITISH or counter is None or counter.id not in leaderless(g):
        raise Illegal(
            f"Only a column whose HQ is destroyed can be reassigned, and {order.lost} has none such (rule 12.2)."
        )
    heir = find_hq(g, side, order.hq)
    if heir not in available_hqs(g):
        raise Illegal(f"{heir.name} is away with the coastal column (rule 6.4.2).")
    g.accept()
    attach(g, counter.id, heir)


def attach(g: Game, lost: str, heir: Piece) -> None:
    tracks = g.tracks
    tracks.leaders |= {column: heir.id for column, leader in tracks.leaders.items() if leader == lost}
    g.tell(f"{heir.name} takes over the troops of {g.components.counters[lost].name}.", heir.place)
