"""A table for rule tests: set out a position, then type orders at it with the dice written down beforehand.

    game = position(italian={"0908": [bn("A", 4)]}, british={"1007": [bn("D", 4), fort(2)]})
    game.play("italian", "attack 1007 with A", dice=[3])
    game.refused("british", "retreat 0908", rule="12.3")

The map, counters and unprinted chart rows are fixtures, so tuning the game's own data changes no test.
The map has the rulebook's special hexes and boxes. It is otherwise clear and roadless, but for Berbera's coast.
"""

import re
from dataclasses import dataclass, field
from functools import cache
from unittest import mock

import msgspec

from pbem.engine.errors import Refusal
from pbem.engine.match import Match
from pbem.engine.message import play_message
from pbem.games.somaliland import MODULE, components, sequence, setup, stacks
from pbem.games.somaliland.board import Board
from pbem.games.somaliland.counters import BRITISH, ITALIAN, Side
from pbem.games.somaliland.game import Game
from pbem.games.somaliland.rules import Somaliland
from pbem.games.somaliland.state import Stage

_COLUMNS, _ROWS = 20, 14
_HEXES = [f"{column:02}{row:02}" for column in range(1, _COLUMNS + 1) for row in range(1, _ROWS + 1)]
_HQS = {"DESIMONE": "centre", "BERTOLDI": "left", "BERTELLO": "right", "PASSERONE": "coastal"}
_CONDITION = ("ch", "bh", "spent", "moved", "oos", "face_down")


@dataclass
class Unit:
    """A counter, and what has happened to it. Each maker below takes any field of either as a keyword."""

    counter: dict
    condition: dict
    companies: int = 0


def _unit(name, kind, size, usual, more):
    condition = {key: more.pop(key) for key in _CONDITION if key in more}
    companies = more.pop("companies", 0)
    return Unit({"id": name, "name": name, "kind": kind, "size": size, **usual, **more}, condition, companies)


def bn(name, combat=4, **more):
    """`companies=4` gives it the breakdown counters NAME-A to NAME-D."""
    return _unit(name, "infantry", "battalion", {"combat": combat, "move": "foot", "mp": 4}, more)


def brigade(numeral, battalions=3, combat=3, **more):
    return [bn(f"{numeral}-{n}", combat, brigade=numeral, **more) for n in range(1, battalions + 1)]


def coy(name, combat=1, **more):
    return _unit(name, "infantry", "company", {"combat": combat, "move": "foot", "mp": 4}, more)


def dubat(name, combat=2, **more):
    return _unit(name, "dubat", "company", {"combat": combat, "move": "foot", "mp": 5}, more)


def scc(name, combat=1, **more):
    return _unit(name, "scc", "company", {"combat": combat, "move": "camel", "mp": 5}, more)


def scc_mg(name="MG", **more):
    return _unit(name, "scc", "company", {"support": 1, "move": "carried"}, more)


def native(name, people="illalos", **more):
    return _unit(name, "native", "company", {"combat": 1, "move": "foot", "mp": 4, "native": people}, more)


def tank(name, support=2, **more):
    return _unit(name, "armour", "company", {"support": support, "move": "tracked", "mp": 6}, more)


def gun(name, bombard=2, **more):
    return _unit(name, "artillery", "battery", {"bombard": bombard, "move": "foot", "mp": 4}, more)


def ship(name, bombard=2, **more):
    usual = {"bombard": bombard, "aa": 1, "move": "naval", "damaged": {"bombard": 1, "aa": 1}}
    return _unit(name, "ship", "none", usual, more)


def hq(name="DESIMONE", value=5, **more):
    """One of the game's four, since each leads a column. Give other columns' units `column="left"` and so on."""
    return _unit(name, "hq", "none", {"range": value, "move": "foot", "column": _HQS[name]}, more)


def fort(value, **more):
    return _unit("", "fort", "none", {"fort": value}, more)


@cache
def _real_data():
    return MODULE.load_data(None)


def _charts():
    """The printed rows come from the game's data, where a test compares them with the rulebook."""
    real = _real_data()["tables"]
    printed = {name: real["terrain"][name] for name in ("clear", "hill", "mountain")}
    closed = dict.fromkeys(("foot", "motorised", "tracked", "camel"), "forbidden")
    last_row = {"die": 4, "results": ["2/1", "1/1", "2/2", "2/3", "1/3", "0/4", "0/5"]}
    return {
        "crt": {"odds": real["crt"]["odds"], "rows": [*real["crt"]["rows"][:3], last_row]},
        "terrain": {**printed, "coast": printed["clear"], "sea": {**closed, "attrition": 0, "air_reco": 6}},
        "features": {
            "village": {"drm": 1, "attrition": 2, "air_reco": 4},
            "pass": {"foot": 2, "motorised": 4, "tracked": 5, "camel": 1, "attrition": 4, "air_reco": 5},
        },
        "road": {"foot": 1, "motorised": "1/2", "tracked": 1, "camel": 1, "air_reco_die": -1},
        "path": {"discount": 1, "minimum": 1, "air_reco_die": -1},
        "air_coordination": real["air_coordination"],
        "bombardment": real["bombardment"],
    }


def _map(terrain, villages, passes, roads, paths, tracing):
    legend = {"c": "clear", "h": "hill", "m": "mountain", "o": "coast", "s": "sea"}
    letters = {kind: letter for letter, kind in legend.items()}
    terrain = {"1501": "coast", **terrain}
    rows = [
        "".join(letters[terrain.get(f"{column:02}{row:02}", "clear")] for column in range(1, _COLUMNS + 1))
        for row in range(1, _ROWS + 1)
    ]
    places = [{"hex": "1501", "name": "Berbera", "features": ["village"]}]
    places += [{"hex": place, "name": "", "features": ["village"]} for place in villages]
    places += [{"hex": place, "name": "", "features": ["pass"]} for place in passes]
    sources = {
        "british": [{"at": "1501"}, {"at": "0501", "while_holding": "Zeila"}],
        "italian": [
            *({"at": place} for place in ("0114", "1114", "1914", "Agin")),
            {"at": "0501", "while_holding": "Zeila"},
            {"at": "0204", "while_holding": "Dobo", "column": "coastal"},
        ],
    }
    return {
        "grid": {"columns": _COLUMNS, "rows": _ROWS, "shifted_down": "even"},
        "terrain": {"legend": legend, "rows": rows},
        "places": places,
        "roads": [{"hexes": route.split()} for route in roads],
        "paths": [{"hexes": route.split()} for route in paths],
        "boxes": [
            {"name": "Agin", "links": ["Dobo"]},
            {"name": "Dobo", "links": ["Agin", "Zeila"]},
            {"name": "Zeila", "links": ["Dobo", "0501"], "features": ["village"]},
        ],
        "special": _real_data()["map"]["special"],
        "supply": sources if tracing else {side: [{"at": place} for place in _HEXES] for side in sources},
    }


def _counters(units):
    """`units` are (side, unit) pairs. The counters that the rules themselves bring on are added."""
    always = [
        *((ITALIAN, hq(name)) for name in _HQS),
        *((ITALIAN, gun(name, 3, move="motorised")) for name in ("HVY1", "HVY2")),
        (BRITISH, gun("3PDR", 0, at=True)),
    ]
    counters = {}
    for side, unit in (*units, *always):
        name = unit.counter["id"] = unit.counter["id"] or f"FORT-{len(counters)}"
        counters.setdefault(name, {"side": side.value, "column": "centre" if side is ITALIAN else "", **unit.counter})
        for letter in "ABCDE"[: unit.companies]:
            counters[f"{name}-{letter}"] = {"side": side.value, **coy(f"{name}-{letter}", parent=name).counter}
    return {"units": list(counters.values())}


def _scenarios(arrivals):
    fixture = {"name": "A test", "coastal_column": {"units": 3, "min_european": 2}, "italian": []}
    return {
        "length": {"turns": 12},
        "start": _real_data()["scenarios"]["start"],
        "reinforcements": [
            *({"units": [unit.counter["id"]], "turn": turn, "at": "1501"} for turn, unit in arrivals.items()),
            {"units": ["HVY1", "HVY2"], "when": "fort_contact", "adjacent_to": "0312"},
            {"units": ["3PDR"], "when": "hobart_in_berbera", "at": "1501"},
        ],
        "scenarios": {"historical": fixture, "free": fixture},
    }


_BOARDS = {}


def _shared_board(*data):
    """A board never changes, and working out its costs would be most of a test's time."""
    key = msgspec.json.encode(data)
    if key not in _BOARDS:
        _BOARDS[key] = Board(*data)
    return _BOARDS[key]


class _Watched(Somaliland):
    """The rules, held to their contract. The match rolls a refused order back, which would hide a breach."""

    def __init__(self, options, data, opening=None):
        with mock.patch.object(components, "Board", _shared_board):
            super().__init__(MODULE.revision, MODULE.settle(options), data)
        self._opening = opening

    def start(self, table):
        if self._opening is None:
            return super().start(table)
        g = Game(self.components, setup.empty_table(self.components), table)
        self._opening(g)
        sequence.run(g)
        return g.state

    def apply(self, state, seat, order, table):
        before = msgspec.msgpack.encode(state)
        trial = Game(self.components, state)
        allowed = trial.allows(lambda: sequence.answer(trial, Side(seat), order))
        assert msgspec.msgpack.encode(state) == before, "the order changed the state before it was accepted"
        try:
            super().apply(state, seat, order, table)
        except Refusal:
            assert not allowed, "the order was refused after it was accepted"
            assert msgspec.msgpack.encode(state) == before and not table.lines, "a refusal left a trace"
            raise


@dataclass
class _Script:
    """Dice written down beforehand. `usual` gives a die to the purposes that a test does not care about."""

    left: list
    usual: dict = field(default_factory=dict)

    def __call__(self, draw):
        if draw.purpose == "cover":  # It only hides whether a secret roll was needed, and decides nothing.
            return [1]
        if draw.purpose in self.usual:
            return [self.usual[draw.purpose]] * draw.count
        assert len(self.left) >= draw.count, f"no dice are left for {draw.count}d{draw.sides} ({draw.purpose})"
        return [self.left.pop(0) for _ in range(draw.count)]

    def expect_used(self):
        assert not self.left, f"these dice were not rolled: {self.left}"


class Table:
    """A game in progress. Read it freely, but change it only by orders: the match rebuilds its state at will."""

    def __init__(self, rules, dice=()):
        self.match = Match(rules, whole_report=True)
        self._told = 0
        script = _Script(list(dice))
        for seat in rules.seats:
            self._send(seat, "join a phrase", script)
        script.expect_used()
        self._told = 0

    def _send(self, seat, text, script):
        self._told = self.match.seq + 1
        outcome = play_message(self.match, seat, text, via="cli", dice=script)
        if outcome.bug:
            raise outcome.bug.__cause__
        return outcome

    def send(self, seat, text, dice=()):
        """A message, come what may. Gives its outcome."""
        script = _Script(list(dice))
        outcome = self._send(seat, text, script)
        assert outcome.refused or not script.left, f"these dice were not rolled: {script.left}"
        return outcome

    def play(self, seat, text, dice=()):
        """A message whose every line must be accepted, rolling exactly these dice."""
        outcome = self.send(seat, text, dice)
        assert outcome.refused is None, outcome.refused
        return outcome

    def refused(self, seat, text, rule="", *, saying=""):
        """One line that must be refused and change nothing. Gives the reason.

        The reason must cite `rule`, or some rule if none is given. `rule=None` is for faults of language.
        """
        seq, state = self.match.seq, msgspec.msgpack.encode(self.state)
        outcome = self.send(seat, text)
        assert outcome.refused, f'"{text}" was accepted'
        assert (self.match.seq, msgspec.msgpack.encode(self.state)) == (seq, state)
        reason = outcome.refused.reason
        cited = re.findall(r"\d+(?:\.\d+)*", " ".join(re.findall(r"\(rules? ([^)]*)\)", reason)))
        assert rule is None or (rule in cited if rule else cited), reason
        assert saying in reason, reason
        return reason

    def skip_to(self, seat, stage, turn=None, dice=()):
        """Both sides do as little as they can until the seat is asked at that stage, or the game ends.

        OP dice come up 6, and so do Churchill's, which spares his will. Any others must be given.
        """
        script, told = _Script(list(dice), {"operation-points": 6, "churchill": 6}), self.match.seq + 1
        while self.asked and (self.asked != (seat, stage) or turn not in (None, self.tracks.turn)):
            line = "done"
            if self.asked[1] == Stage.CHOOSE_HQ:
                line = "pass" if self.tracks.activations else self.offers(self.due)[0]
            outcome = self._send(self.due, line, script)
            assert outcome.refused is None, outcome.refused
        script.expect_used()
        self._told = told

    @property
    def state(self):
        return self.match.state

    @property
    def tracks(self):
        return self.state.tracks

    @property
    def due(self):
        """The seat that the game waits for, or None at the end."""
        return self.match.due[0].seat if self.match.due else None

    @property
    def asked(self):
        """That seat and its stage, such as `("british", "defend")`."""
        return (self.due, self.state.steps[-1].stage.value) if self.due else None

    @property
    def prompt(self):
        return self.match.due[0].text

    @property
    def thirds(self):
        """What is left of the activation's OP."""
        return self.state.activation.thirds

    @property
    def vp(self):
        """Italy's, then Britain's."""
        return self.force("italian").score, self.force("british").score

    def force(self, side):
        return self.state.forces[Side(side)]

    def piece(self, name):
        """None once it is out of the game."""
        return next((p for force in self.state.forces.values() for p in force.pieces() if p.id == name), None)

    def where(self, name):
        """Its place: "" while it waits off the map, and None once it is out of the game."""
        return piece.place if (piece := self.piece(name)) else None

    def strength(self, *names):
        return sum(piece.strength for name in names if (piece := self.piece(name)))

    def offers(self, seat):
        return [offer.line for offer in self.match.rules.offers(self.state, seat)]

    def report(self, side, since=0):
        """All that the side has read, as one text. None is a spectator."""
        lines = (told.read_by(side) for told in self.match.books.report if told.seq >= since)
        return "\n".join(line.text for line in lines if line)

    def news(self, side):
        """What the side read of the last message."""
        return self.report(side, self._told)

    def look(self, seat, place):
        return " ".join(map(str, msgspec.to_builtins(self.play(seat, f"look {place}").answers[0].blocks)))


_STARTS = {
    "turn": None,
    "supply": Stage.SUPPLY,
    "choice": Stage.CHOOSE_HQ,
    "italian": Stage.CHOOSE_HQ,
    "british": Stage.CHOOSE_HQ,
    "end": Stage.ATTRITION,
}


def position(
    italian=None,
    british=None,
    *,
    start="italian",
    op=6,
    active="",
    dice=(),
    terrain=None,
    villages=(),
    passes=(),
    roads=(),
    paths=(),
    tracing=False,
    arrivals=None,
    taken=(),
    air=None,
    vp=(0, 0),
    asking=True,
    orders=None,
    options=None,
    **tracks,
):
    """Pieces by place, the first listed on top. Without an HQ, Italy gets De Simone in 1114 with a range of 20.

    start     "italian" or "british": that side's activation, with `op` OP (Italy's is that of the `active` HQ,
              or of the first). "turn": A1. "supply": A5. "choice": the start of phase B. "end": C1.
    dice      those rolled before the first question, other than the activation's `op`
    terrain   {hex: "hill"}; `roads` and `paths` are chains such as "0908 1007 1107"
    tracing   whether supply must be traced to the rulebook's sources. If not, every hex is a source.
    arrivals  {turn: unit}, for Britain
    taken     the villages and boxes that Italy controls, beside those that she stands in
    air       {side: (ArP, used, losses)}
    asking    whether both sides are asked every question of a combat. If not, the default standing orders answer.
    orders    {side: standing and queued orders given beforehand}
    tracks    any of `state.Tracks`: turn=5, sp=0, churchill=0
    """
    placed = [
        (side, place, unit)
        for side, pieces in ((ITALIAN, italian), (BRITISH, british))
        for place, units in (pieces or {}).items()
        for unit in units
    ]
    if not any(unit.counter["kind"] == "hq" for _, _, unit in placed):
        placed.append((ITALIAN, "1114", hq(value=20)))
    arrivals = arrivals or {}
    data = {
        "map": _map(terrain or {}, villages, passes, roads, paths, tracing),
        "tables": _charts(),
        "units": _counters([*((side, unit) for side, _, unit in placed), *((BRITISH, u) for u in arrivals.values())]),
        "scenarios": _scenarios(arrivals),
    }

    def opening(g):
        _set_out(g, placed, taken)
        for name, value in tracks.items():
            setattr(g.tracks, name, value)
        for side, points in zip(Side, vp, strict=True):
            force = g.forces[side]
            force.vp = {"the test": points} if points else {}
            force.arp, force.arp_used, force.air_losses = (air or {}).get(side, (force.arp, 0, 0))
        _go_to(g, start)
        for side in Side:
            lines = [f"set {topic} ask" for topic in ("fire", "defend", "losses", "path") if asking]
            for line in (*lines, *(orders or {}).get(side, "").splitlines()):
                sequence.answer(g, side, g.components.vocabulary.grammar.parse(line))
            stacks.restack_all(g, side)

    hqs = [unit.counter["id"] for _, _, unit in placed if unit.counter["kind"] == "hq" and not unit.condition]
    chooses = start == "italian" and len(hqs) > 1
    rolls_op = start in ("italian", "british") and not chooses
    game = Table(_Watched(options or {}, data, opening), [op, *dice] if rolls_op else dice)
    if chooses:
        game.play("italian", f"activate {active or hqs[0]}", dice=[op])
    return game


def _set_out(g, placed, taken):
    for side, place, unit in placed:
        piece = g.new_piece(unit.counter["id"])
        for name, value in unit.condition.items():
            setattr(piece, name, value)
        if piece.is_ship or piece.is_fort:
            piece.place = place
            (g.forces[side].ships if piece.is_ship else g.forces[side].forts).append(piece)
        else:
            stacks.shift(g, [piece], place)
        if piece.is_hq:
            g.tracks.leaders[piece.column] = piece.id
            g.tracks.entries[piece.column] = "1114"
        g.tracks.arrived.append(piece.id)
    for place in (*taken, *g.forces[ITALIAN].stacks):
        if place in g.tracks.control:
            g.tracks.control[place] = ITALIAN
            g.tracks.taken += [place] if place in g.board.villages and place not in g.tracks.taken else []


def _go_to(g, start):
    """Lays out the turn by the rules' own sequence, and drops the steps that come before `start`."""
    if start == "turn":
        g.then((Stage.TURN, ITALIAN))
        return
    sp = g.tracks.sp
    sequence.begin_turn(g, ITALIAN)
    g.tracks.sp = sp
    while g.step.stage is not _STARTS[start]:
        g.close()
    if start == "british":
        g.tracks.phase, g.tracks.activations = "B", 1
        g.then((Stage.BRITISH_OP, BRITISH))


def scenario(name="historical", dice=(), data=None, **options):
    """The real game from its set-up. A test of it may rely only on what the rulebook prints."""
    return Table(_Watched({"scenario": name, **options}, data or _real_data()), dice)
