"""All that the umpire remembers of a battle."""

from typing import Literal

import msgspec

from pbem.games.mogadishu.data import Data, Quality, Rank, UnitKind
from pbem.games.umpire.base import OrderContext
from pbem.games.umpire.state import BaseState

MOST_MORALE = 12
MOST_PIPS = 99

Place = Literal["reserve", "table", "melted", "retired", "removed"]
Nerve = Literal["broken", "pinned", "steady"]
Posture = Literal["unarmed", "armed", "fired"]
OwedKind = Literal["morale", "sniped", "melee", "specialist", "pick", "leader"]


class Unit(msgspec.Struct, omit_defaults=True):
    """A team, group, vehicle or leader. A leader who belongs to no team is a unit without men."""

    id: str
    side: str
    name: str
    kind: UnitKind
    quality: Quality
    men: list[str] = []
    """The weapon of each man. The unit's own leader is not among them."""
    lost: list[str] = []
    rank: Rank = ""
    leader: Literal["none", "fit", "wounded"] = "none"
    vehicle: bool = False
    wrecked: bool = False
    light_aa: bool = False
    item: str = ""
    """The support that it was bought as."""
    regulars: int = 0
    khat: bool = False
    khat_shown: bool = False
    rounds: int = 0
    seen: bool = False
    """Whether the enemy knows of it."""
    place: Place = "reserve"
    fate: str = ""
    """How it left the battle."""
    nerve: Nerve = "steady"
    posture: Posture = "unarmed"
    attached: str = ""
    bound: bool = False
    jop: str = ""
    """The jump-off point at which it melted away."""
    secured_by: str = ""
    held: bool = False
    """Whether it was secured, and its side's next phase is not over yet."""
    shots: dict[str, int] = {}
    """How many shots a sniper has fired at each target."""
    spotted: bool = False

    @property
    def figures(self) -> int:
        return len(self.men) + (self.leader != "none")


class Phase(msgspec.Struct, omit_defaults=True):
    """The state of the present phase, which is forgotten when the phase ends."""

    side: str = ""
    earned: bool = False
    """Whether it is an extra phase, earned by the same side's sixes."""
    sortie: bool = False
    """Whether it was given up for the attack helicopter."""
    rolled: bool = False
    dice: list[int] = []
    """The command dice that count."""
    coloured: int = 0
    ones_spent: int = 0
    us_fired: bool = False
    motivation_causes: list[str] = []
    """What has raised motivation already."""
    deeds: dict[str, list[str]] = {}
    """What each unit has done, or had done to it."""

    @property
    def sixes(self) -> int:
        return self.dice.count(6)


class OwedAnswer(msgspec.Struct):
    """A prompt that a side must answer before the phase can end."""

    number: int
    side: str
    kind: OwedKind
    text: str
    unit: str = ""
    kills: int = 0
    shock: int = 0
    cause: str = ""
    """For a morale test, the loss that called for it, as in `Effect.cause`."""


class Effect(msgspec.Struct, array_like=True):
    """What a loss did to a figure, kept so that amending the loss can take it back."""

    cause: str
    """A unit's id with `men` (one for each man), `wiped`, `leader`, `wrecked`, `place` or `state`: `r2-men`."""
    field: str
    """The key of the amendable figure."""
    amount: int
    amended: bool = False
    """Whether the players have set the figure since, and so may have allowed for this."""


class Score(msgspec.Struct):
    turn: int
    what: str
    points: int
    number: int = 0
    """The number of the declaration that scored the points."""


class Crowd(msgspec.Struct):
    id: str
    present: bool = True
    killed: int = 0
    latest: str = ""
    hour: int = 0
    """The direction of its latest move, if a die gave one."""


class Gunship(msgspec.Struct):
    edge: str
    fired: bool = False


class State(BaseState):
    stage: Literal["lists", "start", "battle"] = "lists"
    turn: int = 1
    phases: int = 0
    turn_began: int = 0
    """The number of the phase in which this turn began."""
    phase: Phase = msgspec.field(default_factory=Phase)
    morale: dict[str, int] = {}
    pips: dict[str, int] = {}
    motivation: int = 0
    ledger: list[Score] = []
    effects: list[Effect] = []
    press: Literal["absent", "present", "killed"] = "absent"
    withdrawing: bool = False
    """Whether any SNA unit has retired."""
    units: list[Unit] = []
    bought: dict[str, list[str]] = {}
    used: dict[str, list[str]] = {}
    approach: Literal["ready", "warned", "marked"] = "ready"
    """How far the sniper's helicopter has got, until it is on the table."""
    edge: str = ""
    gunship: Gunship | None = None
    driven_off: list[str] = []
    """The helicopters that cannot attack in this turn."""
    bearing: tuple[int, str] | None = None
    """The latest crash or stray fire: its hour of the clock, and what it was."""
    crowds: list[Crowd] = []
    owed: list[OwedAnswer] = []
    prompts: int = 0
    verdict: str = ""

    @property
    def political(self) -> int:
        return sum(score.points for score in self.ledger)

    def latest_points(self, cause: str) -> Effect | None:
        return next((each for each in reversed(self.effects) if (each.cause, each.field) == (cause, "political")), None)


Context = OrderContext[State, Data]
