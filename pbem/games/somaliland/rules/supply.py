"""Sections 8.1 to 8.3: supply lines."""

from collections.abc import Collection

from pbem.games.somaliland.model.board import MP, ZEILA, Place
from pbem.games.somaliland.model.components import COASTAL
from pbem.games.somaliland.model.counters import BRITISH, ITALIAN, SIDES, Mode, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.names import by_rank
from pbem.games.somaliland.model.searches import gets_to, linked, within
from pbem.games.somaliland.model.state import Coastal, Piece
from pbem.games.somaliland.rules import command, fog, stacks, zoc

REACH = 5
"""MP from a unit to its HQ, entry hex or road."""


class Lines:
    """Traces one side's supply lines as the map stands."""

    def __init__(self, g: Game, side: Side) -> None:
        self._g = g
        self._side = side
        self.blocked = _blocked(g, side)
        self._boxes = _supplied_boxes(g, side)
        self._faults: dict[tuple[Place, str, str, Mode], str | None] = {}
        self._ends: dict[tuple[str, ...], tuple[Place, ...]] = {}
        self._networks: dict[tuple[tuple[Place, ...], Place], Collection[Place]] = {}

    def why_cut(self, piece: Piece, at: Place = "") -> str | None:
        """Why the piece, where it stands or `at` another place, cannot trace. R52 (!): all but natives must."""
        place = at or piece.place
        if piece.is_native:
            return None
        # Pieces that stand together mostly trace alike.
        apart = piece.id if piece.is_hq or command.is_heavy_gun(self._g, piece) else ""
        like = (place, apart, piece.column, piece.counter.move)
        if like not in self._faults:
            self._faults[like] = self._trace(piece, place)
        return self._faults[like]

    def _trace(self, piece: Piece, place: Place) -> str | None:
        if self._side is BRITISH:
            return self._british_fault(place)
        if command.awaits_launch(self._g, piece) or place == self._g.board.special.entry_box:
            return None
        return self._hq_fault(piece, place) if piece.is_hq else self._italian_fault(piece, place)

    def area(self) -> set[Place]:
        """Where a British unit could trace, or an Italian one on foot, if it were of the right column."""
        g = self._g
        if self._side is BRITISH:
            found = self._around(Mode.MOTORISED, self._network(self._sources(()), ""))
            special = (*g.board.boxes, *self.blocked)
            found = found.difference(special) | {place for place in special if not self._british_fault(place)}
        else:
            found = {g.board.special.entry_box} | self._around(Mode.FOOT, self._sources(tuple(g.tracks.leaders)))
            for hq in command.hqs(g):
                if not self.why_cut(hq):
                    found |= self._around(hq.counter.move, [hq.place])
        return found - g.forces[self._side.enemy].stacks.keys()

    def _around(self, mode: Mode, goals: Collection[Place]) -> set[Place]:
        """Every start from which `_traces` holds, found by walking back from the goals."""
        return set(self._g.board.leading_to(goals, mode, REACH * MP, self.blocked))

    def _british_fault(self, place: Place) -> str | None:
        """8.2, R58, R59 (!)."""
        if self._g.board.is_box(place):
            return None if place in self._boxes else "Zeila is lost (rule 8.2)"
        if self._traces(place, Mode.MOTORISED, REACH, self._network(self._sources(()), place)):
            return None
        return f"it is not within {REACH} motorised MP of an open road or path to Berbera or Zeila (rule 8.2)"

    def _hq_fault(self, hq: Piece, place: Place) -> str | None:
        """8.1, R56, R57, R59 (!)."""
        if self._g.board.is_box(place):
            return None if place in self._boxes else "no chain of Italian boxes links it to Agin (rule 8.1.2)"
        columns = tuple(column for column, leader in self._g.tracks.leaders.items() if leader == hq.id)
        if self._traces(place, hq.counter.move, hq.counter.range, self._network(self._sources(columns), place)):
            return None
        return f"it is not within {hq.counter.range} MP of an entry hex, or of an open road or path to one (rule 8.1)"

    def _italian_fault(self, unit: Piece, place: Place) -> str | None:
        """8.1, 8.1.1, 8.1.2, R108."""
        g = self._g
        sources = self._sources((unit.column,))
        own_mode = unit.counter.move
        if self._traces(
            place, own_mode, REACH, self._network(sources, place) if command.is_heavy_gun(g, unit) else sources
        ):
            return None
        hq = command.hq_of(g, unit)
        if hq is None:
            return "it has no HQ, and no entry hex is near (rule 8.1)"
        if self.why_cut(hq):
            return f"{hq.name} is itself out of supply, and no entry hex is near (rule 8.1)"
        if self._traces(place, hq.counter.move, REACH, [hq.place]):
            return None
        if g.board.is_box(place):
            return f"{hq.name} is not in {place} (rule 8.1.2)"
        return f"it has no open line of {REACH} {hq.counter.move} MP to {hq.name}, and no entry hex is near (rule 8.1)"

    def _sources(self, columns: tuple[str, ...]) -> tuple[Place, ...]:
        """The hexes where lines may end. R116: the coastal column has one of its own once it has landed."""
        g = self._g
        if columns not in self._ends:
            served = [column for column in columns if column != COASTAL or g.tracks.coastal is Coastal.LANDED]
            self._ends[columns] = tuple(
                source.at
                for source in g.board.data.supply.get(self._side, ())
                if not g.board.is_box(source.at)
                and (not source.column or source.column in served)
                and (not source.while_holding or self._holds(source.while_holding, by_chain=not source.column))
            )
        return self._ends[columns]

    def _holds(self, box: Place, by_chain: bool) -> bool:
        return box in self._boxes if by_chain else self._g.tracks.control.get(box) is self._side

    def _network(self, sources: tuple[Place, ...], own: Place) -> Collection[Place]:
        """The sources, and the roads and paths that lead to them. R55: the tracer's own hex never blocks."""
        key = (sources, own if own in self.blocked else "")
        if key not in self._networks:
            blocked = self.blocked - {own} if own in self.blocked else self.blocked
            self._networks[key] = self._g.board.network(sources, blocked)
        return self._networks[key]

    def _traces(self, start: Place, mode: Mode, allowance: int, goals: Collection[Place]) -> bool:
        """8.3.1, R54: as if walking there, with no charge for ZoC."""
        if start in goals:
            return True
        steps, limit = self._g.board.steps(mode), allowance * MP
        unopposed = within(start, steps, limit)
        if unopposed.isdisjoint(goals):
            return False
        blocked = unopposed & self.blocked
        return not blocked or gets_to(unopposed.intersection(goals), start, steps, limit, blocked)


def _blocked(g: Game, side: Side) -> frozenset[Place]:
    """8.3.1, R55: the hexes that cut a line: enemy pieces, and their ZoC wherever no friendly unit stands."""
    held: set[Place] = set()
    zones: set[Place] = set()
    for place, stack in g.forces[side.enemy].stacks.items():
        present, projects = True, bool(stack.zoc)
        if g.components.weak_raiders and not stack.hides_pieces:
            regulars = [piece for piece in stack.pieces if not piece.is_native]
            present, projects = bool(regulars), any(piece.fights and not piece.oos for piece in regulars)
        if present:
            held.add(place)
        if projects:
            zones.update(g.board.neighbours[place])
    friends = [place for place in g.forces[side].stacks if place in zones and zoc.has_friend(g, side, place)]
    return frozenset(held.union(zones.difference(friends)))


def _supplied_boxes(g: Game, side: Side) -> Collection[Place]:
    board, control = g.board, g.tracks.control
    if side is BRITISH:
        return board.boxes if control.get(ZEILA) is BRITISH else ()
    held = {
        box: [link for link in board.links.get(box, ()) if board.is_box(link) and control[link] is ITALIAN]
        for box in board.boxes
    }
    return linked([board.special.entry_box], held)


def check(g: Game, side: Side) -> None:
    """A5, R53: marks both sides' unsupplied pieces at once. The marks stand until the next A5."""
    faults = {}
    for each in SIDES:
        lines = Lines(g, each)
        faults[each] = {piece.id: fault for piece in g.forces[each].land() if (fault := lines.why_cut(piece))}
    for each in SIDES:
        force = g.forces[each]
        force.cut_off = faults[each]
        pieces = by_rank([piece for piece in force.land() if piece.oos or piece.id in force.cut_off])
        restored = [piece for piece in pieces if piece.oos and piece.id not in force.cut_off]
        for piece in pieces:
            piece.oos = piece.id in force.cut_off
        stacks.choose_tops(g, each)
        for place in dict.fromkeys(piece.place for piece in pieces):
            stacks.restack(g, each, place)
        fog.tell_of(g, restored, "back in supply")
        fog.tell_of(g, [piece for piece in pieces if piece.oos], "out of supply")
