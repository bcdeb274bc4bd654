"""Everything that changes during a game, as plain data."""

from collections.abc import Callable
from enum import IntEnum
from functools import lru_cache, wraps
from operator import attrgetter
from typing import TypeVar

from msgspec import Struct

from pbem.games.somaliland.model.board import Place
from pbem.games.somaliland.model.counters import BRITISH, NOT_GROUND, FastEnum, Kind, Mode, PrintedCounter, Side, Size

T = TypeVar("T")

THIRDS = 3
"""Operation points are counted in thirds (R21)."""


class Zoc(IntEnum):
    NONE = 0
    SOFT = 1
    HARD = 2


NO_ZOC, SOFT, HARD = Zoc


class Piece(Struct, array_like=True, eq=False):
    """A counter in play, with its place and markers. `ch` and `bh` are combat and bombardment hits."""

    counter: PrintedCounter
    side: Side
    place: Place = ""
    column: str = ""
    ch: int = 0
    bh: int = 0
    spent: bool = False
    moved: bool = False
    oos: bool = False
    face_down: bool = False
    raised: bool = False
    """Its owner chose it for the top of its stack."""
    # The rest follows from the counter. The rules ask these things all the time, so they are worked out once.
    id: str = ""
    name: str = ""
    fights: bool = False
    """A combat unit: anything with a combat factor (R6)."""
    is_hq: bool = False
    is_ship: bool = False
    is_fort: bool = False
    is_ground: bool = False
    is_native: bool = False
    is_battalion: bool = False

    def __post_init__(self) -> None:
        if self.name:
            self.counter = _shared(self.counter)
        else:
            self.become(_shared(self.counter))

    def become(self, counter: PrintedCounter) -> None:
        """Sets its counter and the fields derived from it. Change the counter in no other way."""
        kind = counter.kind
        self.is_hq, self.is_ship, self.is_fort = kind is _HQ, kind is _SHIP, kind is _FORT
        self.counter, self.id = counter, counter.id
        self.name = counter.name if self.is_hq or self.is_ship else counter.id
        self.fights, self.is_ground = counter.combat > 0, kind not in NOT_GROUND
        self.is_native, self.is_battalion = bool(counter.native), counter.size is _BATTALION

    @property
    def strength(self) -> int:
        return self.counter.combat - self.ch


_HQ, _SHIP, _FORT, _BATTALION = Kind.HQ, Kind.SHIP, Kind.FORT, Size.BATTALION


@lru_cache(maxsize=512)
def _shared(counter: PrintedCounter) -> PrintedCounter:
    """Interns a counter. Each decoded state brings copies, and one shared object is much quicker to compare."""
    return counter


Appearance = tuple[PrintedCounter, int, int, bool, bool, bool]
appearance_of: Callable[[Piece], Appearance] = attrgetter("counter", "ch", "bh", "spent", "oos", "face_down")
"""A piece's counter and markers, as a cache key."""


def piece_with(looks: Appearance) -> Piece:
    """A piece with this counter and these markers, and no place or column."""
    counter, ch, bh, spent, oos, face_down = looks
    return Piece(counter, counter.side, ch=ch, bh=bh, spent=spent, oos=oos, face_down=face_down)


def cached_by_appearance(describe: Callable[[Piece], T]) -> Callable[[Piece], T]:
    """Caches a function of a piece by its counter and markers. The function sees nothing else of the piece."""
    described = lru_cache(maxsize=1024)(lambda looks: describe(piece_with(looks)))
    return wraps(describe)(lambda piece: described(appearance_of(piece)))


class LandStack(Struct, array_like=True):
    """One side's land pieces in one place, longest there first."""

    pieces: list[Piece]
    top: str = ""
    zoc: Zoc = Zoc.NONE
    unseen: bool = False
    """In what the enemy knows: something lies beneath the top, and is not in `pieces`."""
    blank: bool = False
    """In what the enemy knows: the top is face down, and is not in `pieces`."""
    zoc_unknown: bool = False
    """In what the enemy knows: he is not told the kind. `zoc` is soft, but may be hard, or under a `blank` top none."""

    @property
    def hides_pieces(self) -> bool:
        """In what the enemy knows: whether `pieces` lacks any of the stack."""
        return self.unseen or self.blank


Reach = tuple[Place, Mode, int]
"""Where a piece stood, how it moves, and its printed allowance."""


class Sighting(Struct, array_like=True):
    """A dated record of a whole enemy stack, seen in combat, by scouts or from the air (R48)."""

    turn: int
    source: str
    seen: str
    strength: int


class Force(Struct):
    """One side's pieces, air points (ArP), VP, sightings and standing orders."""

    arp: int
    arp_used: int
    air_losses: int
    vp: dict[str, int]
    """Points gained and spent, by cause."""
    stacks: dict[Place, LandStack] = {}
    ships: list[Piece] = []
    forts: list[Piece] = []
    waiting: list[Piece] = []
    """Off the map: not yet placed, or on the march between columns."""
    splits: dict[str, list[str]] = {}
    cut_off: dict[str, str] = {}
    """Why each unsupplied piece failed to trace."""
    sightings: dict[Place, Sighting] = {}
    standing: dict[str, tuple[str, ...]] = {}
    queued: list[str] = []
    conqueror: str = ""
    """The column that took Dobo."""
    reach: tuple[Reach, ...] = ()
    """Of its land pieces, when last recorded. It decides which enemy stacks' kinds of ZoC the side is told (R45)."""
    inspected: list[Place] = []
    """Further enemy stacks that it has been told of since: by a sighting, or for a retreat."""

    @property
    def score(self) -> int:
        return sum(self.vp.values())

    def land(self) -> list[Piece]:
        land: list[Piece] = []
        for stack in self.stacks.values():
            land += stack.pieces
        return land

    def pieces(self) -> list[Piece]:
        return [*self.land(), *self.ships, *self.forts, *self.waiting]


class Coastal(FastEnum):
    """How far the coastal column has got (6.4.2)."""

    NOT_YET = "unthought"
    DUE = "due"
    FORMED = "formed"
    MARCHING = "marching"
    LANDED = "landed"
    NEVER = "never"


class Ending(FastEnum):
    SURRENDER = "surrender"
    ENTRY = "entry"
    TIME = "time"


class PublicTracks(Struct):
    """What both players can see on the table (R46)."""

    turn: int
    sp: int
    churchill: int
    materiel: int
    control: dict[Place, Side]
    leaders: dict[str, str]
    """The HQ that commands each column."""
    entries: dict[str, Place] = {}
    """Where each column came onto the map."""
    phase: str = "set-up"
    activations: int = 0
    idle_activations: int = 0
    taken: list[Place] = []
    """The villages that Italy has taken at some time."""
    arrived: list[str] = []
    eliminated: list[str] = []
    evacuated: list[str] = []
    known_splits: list[str] = []
    heavy_guns_turn: int = 0
    transfer_brigade: str = ""
    transfer_turn: int = 0
    coastal: Coastal = Coastal.NOT_YET
    coastal_turn: int = 0
    """When it was formed; once launched, when it lands."""
    reconnoitred: bool = False
    raided: bool = False
    raid_scored: bool = False
    airfields_abandoned: bool = False
    port_damage: int = 0
    evacuation_turn: int = 0
    berbera_entered: bool = False
    ending: Ending | None = None


class Leg(Struct, array_like=True, frozen=True):
    """One step of a move, as things stood when it was taken."""

    origin: Place
    place: Place
    zoc: Zoc
    among_friends: bool
    """Whether it enters a ZoC where a friendly unit stands (R28)."""


class InterruptedMove(Struct):
    """A move that natives interrupted, and that may go on (R65)."""

    pieces: list[str]
    legs: list[Leg]
    ahead: list[Place]


class Activation(Struct):
    """One side's segment of phase B, or its free moves in C1."""

    side: Side
    hq: str = ""
    op: int = 0
    thirds: int = 0
    """What is left of the OP."""
    free: bool = False
    """True for the moves of unsupplied pieces in C1, which cost no OP (8.4.1)."""
    busy: bool = False
    fighting: bool = False
    paid: list[str] = []
    finished: list[str] = []
    """Pieces that can do no more in this activation."""
    attackers: list[str] = []
    attacked: list[Place] = []
    defenders: list[str] = []
    """Every piece that has been attacked."""
    fugitives: list[str] = []
    """Those of them that retreated."""
    refuges: list[Place] = []
    """The hexes next to the attacker's pieces where a retreat ended and found no combat unit."""
    tested: list[str] = []
    duties: list[Place] = []
    """The hexes where natives stood firm, which must be attacked (9.1)."""
    entrants: dict[str, Place] = {}
    """Pieces in an enemy-held box, with where they came from."""
    scouted: list[Place] = []
    march: InterruptedMove | None = None

    @property
    def is_unused(self) -> bool:
        """Whether nothing has been done in it yet."""
        return self.thirds == self.op * THIRDS and not self.busy


class Combat(Struct):
    """The combat being resolved (section 12). `side` attacks."""

    side: Side
    place: Place
    attackers: list[str]
    origins: list[Place]
    attacker_hits: int = 0
    defender_hits: int = 0
    defenders: list[str] = []
    """The combat units that can take the defender's hits."""


class Stage(FastEnum):
    """The steps of the sequence of play (section 3). `rules/sequence.py` says what each does."""

    SETUP = "setup"
    TURN = "turn"
    ADMIN = "admin"
    ARRIVALS = "arrivals"
    CHURCHILL = "churchill"
    SUPPLY = "supply"
    CHOOSE_HQ = "choose-hq"
    BRITISH_OP = "british-op"
    ACTIONS = "actions"
    CONTACT = "contact"
    FIRE = "fire"
    RESOLVE = "resolve"
    DEFEND = "defend"
    LOSSES = "losses"
    ADVANCE = "advance"
    END_COMBAT = "end-combat"
    END_ACTIVATION = "end-activation"
    COASTAL = "coastal"
    BERBERA = "berbera"
    ATTRITION = "attrition"
    OOS_MOVES = "oos-moves"
    EVACUATION = "evacuation"
    EMBARK = "embark"
    END_TURN = "end-turn"


class PendingStep(Struct, array_like=True):
    """A stage that is still to be played, and by which side."""

    stage: Stage
    side: Side = BRITISH
    asked: bool = False
    """Whether the game has stopped here for the side's answer."""
    committed: bool = False
    """In the Italian phase A, that A3 has begun. In C2, that evacuation is declared on `done`."""


class CombatLuck(Struct, array_like=True):
    """One side's attacks so far, in hits dealt less hits taken."""

    rolls: int = 0
    actual: int = 0
    expected: int = 0
    """In sixths."""
    variance: int = 0
    """In thirty-sixths."""


class State(Struct):
    tracks: PublicTracks
    forces: dict[Side, Force]
    steps: list[PendingStep]
    """What is still to happen, the next step last."""
    activation: Activation | None = None
    combat: Combat | None = None
    tallies: dict[Side, CombatLuck] = {}

    def clear_turn_markers(self) -> None:
        for force in self.forces.values():
            for piece in force.pieces():
                piece.bh, piece.spent, piece.moved = 0, False, False
