"""Plays two strategies against each other at Somaliland 1940: python -m benchmarks.balance ITALIAN BRITISH."""

import dataclasses
import statistics
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click

from benchmarks.strategies import STRATEGIES
from pbem.cli.pairs import pairs
from pbem.engine.contract import Offer, View
from pbem.games.somaliland import MODULE
from pbem.games.somaliland.counters import BRITISH, ITALIAN
from pbem.games.somaliland.state import Ending
from pbem.host.playing.selfplay import Selfplay, SelfplayFailed


@dataclass(frozen=True)
class Record:
    lead: int
    """Italy's VP less Britain's."""
    fall: int | None
    """The turn in which Berbera fell."""
    handoffs: int
    floor: int
    """Two hand-offs for each pair of activations."""
    turns: int
    slowest: float
    """Seconds of processor time that a player thought in one activation."""


def play(italian: str, british: str, options: Mapping[str, str], data: Path | None, seed: int) -> Record:
    players = {ITALIAN: STRATEGIES[italian](seed), BRITISH: STRATEGIES[british](seed)}
    thinking: dict[tuple[str, int, int], float] = {}
    pairs_in_turn: dict[int, int] = {}

    def player(view: View, offers: Sequence[Offer]) -> str:
        g, side = view.facts.game, view.facts.side
        started = time.process_time()
        line = players[side](view, offers)
        sitting = (side, g.tracks.turn, g.tracks.activations)
        thinking[sitting] = thinking.get(sitting, 0) + time.process_time() - started
        if side is BRITISH and g.tracks.phase == "B":
            pairs_in_turn[g.tracks.turn] = max(g.tracks.activations, 1)
        return line

    module = dataclasses.replace(MODULE, load_data=lambda _: MODULE.load_data(data))
    try:
        match = Selfplay(module, options, player).play(seed).match
    except SelfplayFailed as failed:
        raise click.ClickException(str(failed)) from None
    assert match.ended is not None
    tracks, scores = match.state.tracks, match.ended.scores
    return Record(
        scores[ITALIAN] - scores[BRITISH],
        None if tracks.ending is Ending.TIME else tracks.turn,
        match.handoffs,
        2 * sum(pairs_in_turn.values()),
        tracks.turn,
        max(thinking.values()),
    )


def summary(records: Sequence[Record]) -> str:
    leads = [record.lead for record in records]
    falls = Counter(record.fall for record in records)
    handoffs, floor, turns = (sum(getattr(r, name) for r in records) for name in ("handoffs", "floor", "turns"))
    by_turn = ", ".join(f"turn {turn}: {falls[turn]}" for turn in sorted(filter(None, falls)))
    return (
        f"{len(records)} games: Italy wins {sum(lead > 0 for lead in leads)}, "
        f"Britain {sum(lead < 0 for lead in leads)}, drawn {leads.count(0)}\n"
        f"Italy's lead in VP: mean {statistics.mean(leads):+.1f}, deviation {statistics.pstdev(leads):.1f}\n"
        f"Berbera falls: {by_turn or 'in no game'}; never: {falls[None]}\n"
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
def main(
    italian: str, british: str, games: int, seed: int, options: dict[str, str], data: Path | None, jobs: int | None
) -> None:
    with ProcessPoolExecutor(jobs) as pool:
        click.echo(summary(list(pool.map(partial(play, italian, british, options, data), range(seed, seed + games)))))


if __name__ == "__main__":
    main()
