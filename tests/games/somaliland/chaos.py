"""A player with no judgement: it makes up orders of every verb, most of them illegal, as well as taking offers."""

import random
from functools import cache, partial

import msgspec

from pbem.engine import registry
from pbem.engine.errors import Refusal
from pbem.engine.forms import Shape, form_of
from pbem.engine.orders import Question
from pbem.engine.play.match import Match
from pbem.engine.play.message import play_message
from pbem.engine.play.recording_table import RecordingTable
from pbem.engine.play.seat_view import offers_of
from pbem.games.somaliland import MODULE, orders
from pbem.games.somaliland.model.counters import BRITISH, ITALIAN, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.state import Stage
from pbem.games.somaliland.rules import sequence
from pbem.games.somaliland.rules.standing import ASK, TOPICS, Takes, topics_of

SCENARIOS = ("historical", "as-printed", "free", "tug-argan")
KINDS = tuple(kind for kind in orders.ORDERS if not issubclass(kind, Question))

_FREE = (orders.Top, orders.AbandonAirfields, orders.LandGun, orders.Column)
_QUEUEABLE = (
    orders.BuySp, orders.BuyAir, orders.Repair, orders.Split, orders.Move, orders.MoveTo, orders.PlaceUnits,
    orders.Evacuate, orders.NoEvacuation, orders.Embark, orders.EmbarkNone,
)  # fmt: skip
_WEIGHTS = {orders.Move: 6, orders.MoveTo: 3, orders.Attack: 4, orders.Retreat: 8, orders.Fire: 3, orders.Done: 0.2}


_FORWARD_ENTRIES = {"0114": "0909", "1114": "0603", "1914": "2003"}


def scenario_for(seed):
    """Each in turn, shifted by one each round, so that it does not go in step with a test's other uses of the seed."""
    rounds, place = divmod(seed, len(SCENARIOS))
    return SCENARIOS[(rounds + place) % len(SCENARIOS)]


def close_quarters(turns=6):
    """The game's data made short and violent, since aimless armies never reach Berbera from the frontier."""
    data = MODULE.load_data(None)
    board, book = data["map"], data["scenarios"]
    book["length"]["turns"] = turns
    book["start"] |= {"churchill_will": 3, "italian_sp": 14}
    board["special"]["entry_hexes"] = list(_FORWARD_ENTRIES.values())
    lines = [line for scenario in book["scenarios"].values() for line in scenario["italian"]]
    for entry in (*board["supply"]["italian"], *lines):
        if "at" in entry:
            entry["at"] = _FORWARD_ENTRIES.get(entry["at"], entry["at"])
        for key in entry.keys() & {"one_each", "suggested"}:
            entry[key] = [_FORWARD_ENTRIES.get(place, place) for place in entry[key]]
    return data


@cache
def rules_for(scenario, raiders="printed", attrition="under", *, close=False):
    """A battle begins at close quarters as it is, so `close` leaves it alone."""
    options, data = {"scenario": scenario, "raiders": raiders, "attrition": attrition}, MODULE.load_data(None)
    if close and scenario not in data["scenarios"]["battles"]:
        data = close_quarters()
    return registry.build(MODULE, MODULE.revision, options, data)


class SeededDice:
    """Like the server's dice, each roll depends only on its audience and number."""

    def __init__(self, seed):
        self.seed = seed

    def __call__(self, draw):
        chance = random.Random(f"{self.seed} {draw.audience} {draw.n}")
        return [chance.randint(1, draw.sides) for _ in range(draw.count)]


def joined(rules, dice):
    match = Match(rules)
    for seat in rules.seats:
        match.join(seat, seat, "a phrase", dice)
    return match


def send(match, seat, text, dice):
    outcome = play_message(match, seat, text, via="api", dice=dice)
    if outcome.bug:
        raise outcome.bug
    return outcome


def frozen(state):
    return msgspec.msgpack.encode(state)


def thawed(rules, encoded):
    return msgspec.msgpack.decode(encoded, type=rules.state_type)


def refusal_of(match, state, seat, line, dice):
    """Puts a line straight to the rules, on `state`. Gives the refusal, if any, and the table it was played at."""
    table = RecordingTable(match.meta, 0, dice)
    try:
        match.rules.apply(state, seat, match.grammar.parse(line), table)
    except Refusal as refusal:
        return refusal, table
    return None, table


class Babbler:
    """Makes up lines for one side in one position. It leans toward what is near, so that some are legal."""

    def __init__(self, chance, rules, state, side):
        self.chance, self.state, self.side = chance, state, Side(side)
        self.components, self.board = rules.components, rules.components.board
        self.own = state.forces[self.side].pieces()
        self.enemy = sorted(state.forces[self.side.enemy].stacks)

    def line(self):
        """Usually of a verb that answers the open question."""
        chance = self.chance
        if chance.random() < 0.2:
            return self.order(chance.choice(KINDS if chance.random() < 0.7 else _FREE))
        kinds = list(sequence.ANSWERS[self.state.steps[-1].stage])
        return self.order(chance.choices(kinds, [_WEIGHTS.get(kind, 1) for kind in kinds])[0])

    def private(self):
        """A standing or queued order, or the withdrawal of one."""
        return self.order(self.chance.choice([orders.Set] * 8 + [orders.Next] * 4 + [orders.Unset, orders.NextClear]))

    def question(self):
        return self.order(self.chance.choice([orders.Look, orders.Odds, orders.Odds]))

    def order(self, kind):
        if kind is orders.Set or kind is orders.Unset:
            return self._standing(kind is orders.Set)
        if kind is orders.Next:
            return f"next {self.order(self.chance.choice(_QUEUEABLE))}"
        self.actors = self._actors(kind)
        self.origin = self.actors[0].place if self.actors and self.actors[0].place else self._anywhere()
        return self._phrase(form_of(kind), kind)

    def _phrase(self, form, kind):
        words = []
        for clause in form.clauses:
            if not clause.optional or self.chance.random() < (0.2 if "leaving" in clause.parts else 0.6):
                words += [part if isinstance(part, str) else self._value(part, kind) for part in clause.parts]
        return " ".join(words)

    def _value(self, field, kind):
        chance = self.chance
        if field.shape is Shape.NUMBER:
            return str(chance.choice([0, 1, 1, 1, 2, 2, 3, 3, 4, 25]))
        if field.shape is Shape.PHRASES:
            return " and ".join(self._phrase(field.phrase, kind) for _ in range(chance.choice([1, 1, 2])))
        if field.term is orders.UNITS:
            if kind in (orders.Hold, orders.Lose, orders.Retreat) and self.actors:
                return " ".join(chance.choice(self.actors).id for _ in range(chance.randint(1, 3)))
            return " ".join(dict.fromkeys(map(self._name, self.actors))) or self._counter()
        if field.term is orders.UNIT:
            return self._name(self.actors[0]) if self.actors else self._counter()
        if field.term is orders.HQ:
            return chance.choice(list(self.components.hqs.values()))
        if field.term is orders.BRIGADE:
            return chance.choice(self.components.brigades)
        if field.term is orders.PLACES:
            return " ".join(self._path(kind))
        if field.term is orders.TARGET and chance.random() < 0.25:
            return chance.choice(["port", "airfields", "hobart", "ceres"])
        return self._place(kind)

    def _actors(self, kind):
        """A few pieces from one place, and now and then a stranger."""
        chance, state, pool = self.chance, self.state, self.own
        if chance.random() < 0.85:
            if kind in (orders.Bombard, orders.Fire):
                pool = [piece for piece in pool if piece.counter.bombard]
            elif state.combat:
                pool = [piece for piece in pool if piece.id in state.combat.attackers + state.combat.defenders]
            elif kind in (orders.Rally, orders.Replace):
                pool = [piece for piece in pool if piece.ch or piece.bh]
            elif kind is orders.Embark:
                pool = [piece for piece in pool if piece.place == self.board.berbera]
            elif kind is orders.FormCoastal:
                pool = [piece for piece in pool if piece.place in self.board.boxes]
            elif kind is orders.PlaceUnits:
                pool = [piece for piece in pool if not piece.place]
            elif state.activation and state.activation.side is self.side:
                pool = self._usable(state.activation, kind)
        pool = pool or self.own
        if not pool:
            return []
        first = chance.choice(pool)
        near = [p for p in pool if p is not first and (p.place == first.place or chance.random() < 0.04)]
        more = 2 if kind is orders.FormCoastal else chance.choice([0, 0, 0, 1, 1, 2, 4])
        return [first, *chance.sample(near, min(more, len(near)))]

    def _usable(self, activation, kind):
        leaders = self.state.tracks.leaders
        pool = [
            piece
            for piece in self.own
            if piece.oos == activation.free
            and (not piece.spent or piece.id in activation.paid)
            and (not activation.hq or leaders.get(piece.column) == activation.hq)
        ]
        if kind in (orders.Attack, orders.Odds):
            return [piece for piece in pool if piece.place and self._enemies_near(piece.place)]
        return pool

    def _name(self, piece):
        luck = self.chance.random()
        if piece.counter.brigade and luck < 0.6:
            return piece.counter.brigade + (f"@{piece.place}" if piece.place and luck < 0.4 else "")
        if luck > 0.95 and piece.place:
            return f"all@{piece.place}"
        return self._counter() if luck > 0.92 else piece.id

    def _counter(self):
        """Any counter in the box: the enemy's, a dead one, one yet to come."""
        return self.chance.choice(list(self.components.counters))

    def _anywhere(self):
        return self.chance.choice(list(self.board.ground))

    def _exits(self, place):
        return self.board.neighbours[place] + self.board.links.get(place, ())

    def _enemies_near(self, place):
        return [near for near in (place, *self._exits(place)) if near in self.enemy]

    def _place(self, kind):
        chance = self.chance
        if chance.random() < 0.1 or (kind is orders.PlaceUnits and self.state.steps[-1].stage is Stage.SETUP):
            return self._anywhere()
        if kind is orders.Column:
            return self.origin
        if kind is orders.PlaceUnits:
            return chance.choice(self._exits(self.components.heavy_guns.adjacent_to or self.origin))
        if kind is orders.MoveTo:
            return self._path(kind)[-1]
        if kind is orders.Fire and self.state.combat:
            return chance.choice(self.state.combat.origins)
        near = [] if kind in (orders.Air, orders.Recon) else self._enemies_near(self.origin)
        return chance.choice(near or self.enemy or [self.origin])

    def _path(self, kind):
        chance, board, here = self.chance, self.board, self.origin
        march = self.state.activation and self.state.activation.march
        if kind is orders.Go and march and self.state.activation.side is self.side:
            here = march.legs[-1].place
        if self.actors and self.actors[0].is_ship:
            return [chance.choice([place for place in board.hexes if board.is_water(place)])]
        foe = min(self.enemy, key=lambda place: board.distance(here, place), default=board.berbera)
        goal = chance.choice([foe, foe, board.berbera] if self.side is BRITISH else [foe, board.berbera])
        start, path = here, []
        for _ in range(chance.choice([1, 1, 2, 2, 3, 3, 4])):
            exits = sorted(self._exits(here), key=lambda _: chance.random())
            if kind is orders.Retreat:
                here = max(exits, key=lambda place: board.distance(start, place))
            else:
                here = exits[0] if chance.random() < 0.2 else min(exits, key=lambda place: board.distance(goal, place))
            path.append(here)
        return path

    def _standing(self, giving):
        chance = self.chance
        if chance.random() < 0.08:
            return "set all ask" if giving else "unset all"
        name = chance.choice(list(TOPICS if chance.random() < 0.1 else topics_of(self.side)))
        value, takes = chance.choice([*TOPICS[name].values.items(), (ASK, Takes.NOTHING)])
        self.actors = self._actors(orders.Set)
        self.origin = self.actors[0].place if self.actors and self.actors[0].place else self._anywhere()
        unit = self._name(self.actors[0]) if self.actors else self._counter()
        argument = {
            Takes.NOTHING: "",
            Takes.NUMBER: str(chance.randint(0, 6)),
            Takes.ODDS: chance.choice(self.components.charts.crt.odds),
            Takes.HEX: self._anywhere(),
            Takes.HEXES: " ".join(self._path(orders.Retreat)[:2]),
            Takes.UNITS: " ".join(map(self._name, self.actors)) or unit,
        }[takes]
        local = TOPICS[name].local or chance.random() < 0.1
        scope = chance.choice(["", "", f"at {self.origin}", f"for {unit}"]) if local else ""
        return f"set {name} {value} {argument} {scope}" if giving else f"unset {name} {scope}"


def offered(chance, offers, side):
    """One of the offers. Italy seldom passes or idles, so that the armies meet."""
    weights = {"attack": 12, "bombard": 6, "move": 3, "activate": 3, "set": 0.2, "unset": 0.5, "top": 0.3, "done": 0.7}
    if Side(side) is ITALIAN:
        weights |= {"move": 5, "air": 0.5}
    return chance.choices(offers, [weights.get(offer.line.split()[0], 1) for offer in offers])[0].line


def wander(rules, seed):
    """Plays a game quickly, giving the match, seat and line before each order. Offers are a last resort."""
    chance, dice = random.Random(seed), SeededDice(seed)
    match = joined(rules, dice)
    for seat in rules.seats if seed % 2 else ():
        send(match, seat, "set all ask", dice)
    while not match.ended:
        seat, state = match.due[0].seat, match.state
        babbler, trial = Babbler(chance, rules, state, seat), Game(rules.components, state)
        lines = (babbler.private() if chance.random() < 0.02 else babbler.line() for _ in range(12))
        legal = (line for line in lines if trial.allows(partial(_answer, trial, Side(seat), rules.grammar, line)))
        line = next(legal, None) if chance.random() < 0.6 else None
        line = line or offered(chance, offers_of(match, seat), seat)
        yield match, seat, line
        match.play(seat, match.grammar.parse(line), "api", dice)


def _answer(g, side, grammar, line):
    sequence.answer(g, side, grammar.parse(line))
