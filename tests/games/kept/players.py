"""Seeded games for the recorder to choose from: played by bots, at random, and carelessly."""

import random
import re
import traceback
from collections import Counter, defaultdict
from itertools import chain, islice

from benchmarks.strategies import STRATEGIES
from pbem.audit.canon import canon, parse
from pbem.conformance.forms import filled, sent
from pbem.conformance.selfplay import LazyOffers
from pbem.engine.contract import SIDES_BY, UMPIRE
from pbem.engine.errors import Refusal
from pbem.engine.forms import write
from pbem.engine.play.seat_view import offers_of, view_of
from pbem.games import somaliland
from pbem.games.umpire.module import BOARD
from tests.games.kept.transcripts import Transcript, step_of
from tests.games.mogadishu import test_careless
from tests.games.mogadishu.battle import GROUPS
from tests.games.somaliland import chaos

_REFUSALS_OF_A_KIND = 3
MOST_TRIES = 4000
CARELESS_TRIES = 700
"""In an umpired game. After these the players take any offer, and so come to an end."""


def game(module, seed, given=(), tries=None):
    """A transcript without positions. It may stop short of the game's end. `given` options are not left to chance."""
    chance = random.Random(f"{module.id} {seed}")
    chosen = (option for option in module.options if option.choices and option is not BOARD)
    options = {option.key: chance.choice(list(option.choices)) for option in chosen} | dict(given)
    data, seats = module.load_data(None), [seat for seat in module.optional_seats if chance.random() < 0.3]
    if SIDES_BY in options:
        seats = []  # the sides must have as many seats each
    if module is not somaliland.MODULE:
        player = _umpired
        if module.name_seats and seed % 2:
            options["sides"] = "red blue green"
    elif seed % 3:
        player, data = _careless_somaliland, chaos.close_quarters(chance.choice([4, 6, 8]))
    else:
        player = _scripted_somaliland
    setup = {"module": module.id, "revision": module.revision, "options": module.settle(options)}
    recording = _Recording(setup | {"data": parse(canon(data)), "seats": seats, "clock": None}, seed)
    lines = chain(_bids(recording.match, chance), player(recording.match, chance))
    for seat, line in islice(lines, tries or MOST_TRIES):
        recording.send(seat, line)
        if recording.match.ended:
            break
    return recording.finished(chance)


class _Recording:
    def __init__(self, setup, seed):
        self.transcript, self.dice = Transcript(setup, []), chaos.SeededDice(seed)
        self.match = self.transcript.new_match()
        self.refused = defaultdict(list)
        """By the lines of the rules that led to each refusal."""
        for seat in self.match.rules.seats:
            self._log(self.match.join(seat, seat, f"phrase {seed}", self.dice))

    def send(self, seat, line):
        match, order = self.match, None
        try:
            if line == "undo":
                self._log(match.undo(seat))
                return
            typed = match.grammar.parse(line)
            for order in [typed] if match.is_provisional else match.rules.expand(match.state, seat, typed):
                self._log(match.play(seat, order, "api", self.dice))
        except Refusal as refusal:
            frames = [(frame.f_code.co_filename, at) for frame, at in traceback.walk_tb(refusal.__traceback__)]
            if order is not None and "games" in frames[-1][0]:
                self.refused[tuple(frames[-2:])].append([match.seq, "refused", seat, write(order)])

    def finished(self, chance):
        some = (chance.sample(steps, min(len(steps), _REFUSALS_OF_A_KIND)) for steps in self.refused.values())
        steps = [*self.transcript.steps, *(step for steps in some for step in steps)]
        return Transcript(self.transcript.setup, sorted(steps, key=lambda step: step[0]))

    def _log(self, entries):
        for seq, entry in enumerate(entries, self.match.seq - len(entries) + 1):
            self.transcript.steps.append(step_of(seq, entry))


def _bids(match, chance):
    """Low ones, so that some are equal."""
    while match.is_provisional:
        yield match.due[0].seat, f"bid {chance.choice(list(match.rules.seats))} {chance.choice([2, 3])}"


def _scripted_somaliland(match, chance):
    names = ["computer", "computer", *sorted(STRATEGIES.keys() - {"random", "planner"})]
    bots = {seat: STRATEGIES[chance.choice(names)](chance.randrange(1000)) for seat in match.rules.seats}
    while True:
        seat = match.due[0].seat
        if chance.random() < 0.03:
            yield from _babbled(match, seat, chance, 4)
        else:
            yield seat, bots[seat](view_of(match, seat), LazyOffers(match, match.due[0]))


def _careless_somaliland(match, chance):
    bot, skill = somaliland.MODULE.bot, chance.choice([0, 0.3, 0.6])
    for seat in match.rules.seats:
        if chance.random() < 0.5:
            yield seat, "set all ask"
    while True:
        seat, luck, seq = match.due[0].seat, chance.random(), match.seq
        if luck < 0.02:
            yield seat, "undo"
        elif luck < 0.06:
            side = chance.choice(list(match.rules.seats))
            yield side, chaos.Babbler(chance, match.rules, match.state, side).private()
        elif luck < 0.6:
            yield from _babbled(match, seat, chance, 40 if match.state.combat else 8)
        if match.seq == seq and chance.random() < skill:
            yield seat, bot(view_of(match, seat), LazyOffers(match, match.due[0]))
        if match.seq == seq:
            yield seat, chaos.offered(chance, offers_of(match, seat), seat)


def _babbled(match, seat, chance, tries):
    """Some made-up lines that are illegal, and then the first that is legal."""
    babbler = chaos.Babbler(chance, match.rules, match.state, seat)
    scratch = chaos.thawed(match.rules, chaos.frozen(match.state))
    for line in (babbler.line() for _ in range(tries)):
        if chaos.refusal_of(match, scratch, seat, line, chaos.SeededDice(0))[0] is None:
            yield seat, line
            return
        if chance.random() < 0.15:
            yield seat, line


def _umpired(match, chance):
    """Offers, forms filled at random, and lines sent again. It leans toward the kinds of order tried least."""
    rules, tried, earlier, carelessness = match.rules, Counter(), [], chance.choice([0.3, 0.5, 0.7])
    endings = ("end", "result") if "sna" in rules.seats else ("end",)

    def seldom_tried(choices, kind_of):
        (choice,) = chance.choices(choices, [1 / (1 + tried[kind_of(each)]) for each in choices])
        tried[kind_of(choice)] += 1
        return choice

    if "sna" in rules.seats and chance.random() < 0.7:
        yield from _mogadishu_lists(chance)
    for _ in range(CARELESS_TRIES):
        luck, seat, waiting = chance.random(), chance.choice(list(rules.seats)), match.state.kit.waiting
        if luck < 0.02:
            line = "resign confirm" if luck < 0.001 and len(rules.in_play(match.state)) > 2 else "undo"
        elif waiting and chance.random() < 0.6:
            item = chance.choice(waiting)
            seat = chance.choice([each for each, side in rules.seats.items() if side not in (item.side, UMPIRE)])
            line = f"confirm {item.number}"
        elif luck < 0.15 and earlier:
            seat, line = chance.choice(earlier[-40:])
            line = re.sub(r"\d+", lambda number: str(abs(int(number[0]) + chance.choice([0, 0, 0, 1, -1]))), line)
        elif luck < carelessness and (blanks := rules.blanks(match.state, seat)):
            blank = seldom_tried(blanks, lambda blank: blank.order)
            order = sent(match.grammar, blank, filled(blank, chance))
            if order is None or _verb(line := write(order)) in endings:
                continue
        else:
            seat = chance.choice(match.due).seat
            lines = _offered(match, seat)
            line = seldom_tried([line for line in lines if _verb(line) not in endings] or lines, _verb)
        earlier.append((seat, line))
        yield seat, line
    for _ in range(CARELESS_TRIES // 8):
        seat = chance.choice(match.due).seat
        yield seat, chance.choice(_offered(match, seat))


def _offered(match, seat):
    """Careless orders can leave a seat with nothing to suggest. That is no reason to stop recording."""
    return [offer.line for offer in offers_of(match, seat)] or ["note nothing is offered"]


def _verb(line):
    return line.removeprefix("report ").split()[0]


def _mogadishu_lists(chance):
    """Forces with most kinds of support, which lists made at random seldom have."""
    settings = ["us-support 40", "sna-support 40", "civilians 3", *["edition ww2"] * chance.randrange(2)]
    yield from (("us", f"set {setting}") for setting in settings)
    yield from (("us", "accept"), ("sna", "accept"))
    for seat, lines in (("us", test_careless.US), ("sna", f"{GROUPS}\n{test_careless.SNA}\nattach jl1 g2")):
        yield from ((seat, line) for line in lines.splitlines() if not line.startswith("buy") or chance.random() < 0.9)
        yield seat, "seal"
