"""Plays two strategies against each other at Somaliland 1940: python -m benchmarks.balance ITALIAN BRITISH."""

import random
import statistics
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

import click

from benchmarks.plan_keeper import PlanKeeper
from benchmarks.strategies import STRATEGIES
from pbem.cli.pairs import pairs
from pbem.conformance.selfplay import MAX_MOVES, LazyOffers
from pbem.engine import registry
from pbem.engine.contract import Bot, View
from pbem.engine.errors import SetupError
from pbem.engine.play.entries import DiceRequest
from pbem.engine.play.match import Match
from pbem.games.somaliland import MODULE
from pbem.games.somaliland.model.counters import BRITISH, ITALIAN, Side
from pbem.games.somaliland.model.game import Game
from pbem.games.somaliland.model.state import Ending
from pbem.games.somaliland.module import Somaliland
from pbem.games.somaliland.rules import fog
from pbem.games.somaliland.rules.fog import Facts


@dataclass(frozen=True)
class Record:
    lead: int
    """Italy's VP less Britain's."""
    winner: str | None
    fall: int | None
    """The turn in which Berbera fell."""
    handoffs: int
    """How often the game waited for a player after it had last waited for the other. A plan's step is no wait."""
    floor: int
    """Two hand-offs for each pair of activations, which is the fewest without plans."""
    turns: int
    slowest: float
    """Seconds of processor time that a player thought in one activation."""


class SeededDice:
    """A stream for each purpose and side, so that two games of one seed keep much of their luck when play differs."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._streams: dict[str, random.Random] = {}
        self.rolled: Counter[tuple[str, str | None]] = Counter()
        """How many rolls each purpose and side has had."""

    def __call__(self, draw: DiceRequest) -> list[int]:
        self.rolled[draw.purpose, draw.owner] += 1
        name = f"{self._seed} {draw.purpose} {draw.owner}"
        if name not in self._streams:
            self._streams[name] = random.Random(name)
        return [self._streams[name].randint(1, draw.sides) for _ in range(draw.count)]


def play_out(match: Match, players: Mapping[Side, Bot], seed: int) -> Record:
    """Plays a match to its end, with no log, and with views that hold only what bots read.

    A player is called only when the game waits for it. Its text is taken as a mail's is, and may file a plan.
    """
    rules, dice = match.rules, SeededDice(seed)
    assert isinstance(rules, Somaliland)
    thinking: dict[tuple[Side, int, int], float] = {}
    keeper, waited_for = PlanKeeper(match, dice, via="mail"), list[Side]()
    for seat in rules.seats:
        if not match.has_joined(seat):
            match.join(seat, seat, "a phrase", dice)
    for _ in range(MAX_MOVES):
        if match.ended:
            break
        prompt = match.due[0]
        side, tracks = Side(prompt.seat), match.state.tracks
        view = View((), Facts(fog.knowledge(Game(rules.components, match.state), side), side))
        started = time.process_time()
        line = players[side](view, LazyOffers(match, prompt))
        activation = (side, tracks.turn, tracks.activations)
        thinking[activation] = thinking.get(activation, 0) + time.process_time() - started
        waited_for.append(side)
        outcome = keeper.send(prompt.seat, line)
        if outcome.refused and not match.ended:  # The last order may have a plan below it.
            raise click.ClickException(f'Seed {seed}: "{line}" from {side} was refused: {outcome.refused.reason}')
    if match.ended is None:
        raise click.ClickException(f"Seed {seed}: the game has not ended after {MAX_MOVES:,} orders.")
    tracks, scores = match.state.tracks, match.ended.scores
    return Record(
        scores[ITALIAN] - scores[BRITISH],
        match.ended.winner,
        tracks.turn if tracks.ending in (Ending.ENTRY, Ending.SURRENDER) else None,
        sum(one is not other for one, other in pairwise(waited_for)),
        2 * dice.rolled["operation-points", BRITISH],
        tracks.turn,
        max(thinking.values()),
    )


def play(italian: str, british: str, options: Mapping[str, str], data: Path | None, seed: int) -> Record:
    try:
        rules = registry.build(MODULE, MODULE.revision, dict(options), MODULE.load_data(data))
    except SetupError as error:
        raise click.ClickException(str(error)) from None
    return play_out(Match(rules), {ITALIAN: STRATEGIES[italian](seed), BRITISH: STRATEGIES[british](seed)}, seed)


def _with_margin(values: Sequence[float], style: str) -> str:
    """The mean, with its margin of error at 95% confidence if there is more than one value."""
    mean = format(statistics.mean(values), style)
    return f"{mean} ± {1.96 * statistics.stdev(values) / len(values) ** 0.5:.1f}" if values[1:] else mean


def comparison(records: Sequence[Record], others: Sequence[Record]) -> str:
    """How the first games differ from the others, seed by seed."""
    games = list(zip(records, others, strict=True))

    def change(figure: Callable[[Record], int]) -> str:
        return _with_margin([figure(one) - figure(other) for one, other in games], "+.1f")

    return (
        f"Italy's share of wins: {change(lambda record: 100 * (record.winner == ITALIAN))} points\n"
        f"Britain's share of wins: {change(lambda record: 100 * (record.winner == BRITISH))} points\n"
        f"Italy's lead in VP: {change(lambda record: record.lead)}"
    )


def summary(records: Sequence[Record]) -> str:
    leads = [record.lead for record in records]
    wins, falls = Counter(record.winner for record in records), Counter(record.fall for record in records)
    handoffs, floor, turns = (sum(getattr(r, name) for r in records) for name in ("handoffs", "floor", "turns"))
    by_turn = ", ".join(f"turn {turn}: {falls[turn]}" for turn in sorted(filter(None, falls)))
    return (
        f"{len(records)} games: Italy wins {wins[ITALIAN]}, Britain {wins[BRITISH]}, drawn {wins[None]}\n"
        f"Italy's lead in VP: mean {statistics.mean(leads):+.1f}, deviation {statistics.pstdev(leads):.1f}\n"
        f"Berbera falls: {by_turn or 'in no game'}; never: {falls[None]}\n"
        f"Hand-offs a game: {_with_margin([record.handoffs for record in records], '.1f')}\n"
        f"Hand-offs a turn: {handoffs / turns:.2f}, {handoffs / floor - 1:+.1%} on the floor of {floor / turns:.2f}\n"
        f"Slowest activation: {max(record.slowest for record in records):.2f} s"
    )


@click.command()
@click.argument("italian", type=click.Choice(list(STRATEGIES)))
@click.argument("british", type=click.Choice(list(STRATEGIES)))
@click.option("--games", type=click.IntRange(min=1), default=100, show_default=True)
@click.option("--seed", default=1, show_default=True, help="The first game's.")
@click.option("--option", "options", multiple=True, metavar="K=V", callback=pairs, help="One of the game's options.")
@click.option("--data", type=click.Path(path_type=Path), help="A folder of data files to try in place of ours.")
@click.option("--jobs", type=click.IntRange(min=1), help="Processes; by default one for each core.")
@click.option("--compare", is_flag=True, help="Also play computer against computer on these seeds, and compare.")
def main(
    italian: str,
    british: str,
    games: int,
    seed: int,
    options: dict[str, str],
    data: Path | None,
    jobs: int | None,
    compare: bool,
) -> None:
    seeds = range(seed, seed + games)
    with ProcessPoolExecutor(jobs) as pool:
        click.echo(summary(records := list(pool.map(partial(play, italian, british, options, data), seeds))))
        if compare:
            plain = list(pool.map(partial(play, "computer", "computer", options, data), seeds))
            click.echo(f"\nAgainst computer computer:\n{comparison(records, plain)}")


if __name__ == "__main__":
    main()
