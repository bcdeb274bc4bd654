"""Adds kept games for the newest revision of a module: `python -m tests.games.kept.record MODULE`.

It plays seeded games, measures which branches of the rules each one's replay takes, and keeps those that add most to
what the kept games take already. It never changes or removes a file.
"""

import gzip
import hashlib
from collections import Counter
from pathlib import Path

import click
from coverage import Coverage

from pbem import games
from pbem.audit.bodies import clock_of, entries_of
from pbem.audit.verify import checked_games
from pbem.engine import registry
from pbem.engine.play import settling, side_choice
from tests.games.kept import players, scripted
from tests.games.kept.transcripts import FOLDER, SIGNED_LOGS, Transcript, step_of

_WORTH = (1, 0.3, 0.1)
"""Of a branch that no kept game takes, or one, or two. One passage seldom shows all that a line does."""
_WORTH_OF_A_USE = 100
"""Of an order or an option that no kept game uses."""
_STEPS_FOR_A_FILE = 30
"""What a file costs beyond its steps."""
_SIDES = tuple(module.__file__ for module in (settling, side_choice))


def branches(transcript):
    """Those of the rules that its replay takes, as pairs, and what it `uses`, as strings."""
    include = [f"{Path(games.__file__).parent}/*", *_SIDES]
    coverage = Coverage(data_file=None, branch=True, config_file=False, include=include)
    with coverage.collect():
        transcript.check()
    data = coverage.get_data()
    return {(file, arc) for file in data.measured_files() for arc in data.arcs(file)} | transcript.uses()


def transcript_of(log):
    (game,) = checked_games(log)
    created, clock = game.created, clock_of(game.created)
    setup = {"module": created.module, "revision": created.revision, "options": created.options, "data": created.data}
    setup |= {"seats": list(created.seats), "clock": clock and [clock.hours, clock.timeout]}
    return Transcript(setup, [step_of(seq, entry) for seq, entry in entries_of(game.events[1:])])


def chosen(candidates, taken, steps):
    """Greedily, by worth for their length. `candidates` has each name's transcript and branches; `taken` grows."""

    def worth(name):
        transcript, its = candidates[name]
        total = sum(_WORTH[taken[each]] for each in its if taken[each] < len(_WORTH))
        total += _WORTH_OF_A_USE * sum(isinstance(each, str) and not taken[each] for each in its)
        return total / (len(transcript.steps) + _STEPS_FOR_A_FILE)

    left = list(candidates)
    while left := [name for name in left if len(candidates[name][0].steps) <= steps and worth(name)]:
        left.remove(best := max(left, key=worth))
        taken.update(candidates[best][1])
        steps -= len(candidates[best][0].steps)
        yield best


@click.command(help=__doc__)
@click.argument("module", type=click.Choice(list(registry.installed())))
@click.option("--games", "count", default=30, show_default=True, help="How many games to choose from.")
@click.option("--first-seed", default=0, show_default=True)
@click.option("--steps", default=6000, show_default=True, help="The most events and refusals to add.")
@click.option("--tests", multiple=True, help="A test file whose games are chosen from too.")
@click.option("--option", "options", multiple=True, nargs=2, help="An option of the seeded games, and its value.")
@click.option("--tries", type=int, help="The most lines to send in a seeded game.")
def record(module, count, first_seed, steps, tests=(), options=(), tries=None):
    module = registry.installed()[module]
    folder = FOLDER / f"{module.id}-{module.revision}"
    for log in SIGNED_LOGS:
        if not any(FOLDER.glob(f"*/{log.stem}.xz")):
            transcript = transcript_of(gzip.decompress(log.read_bytes()))
            if (transcript.setup["module"], transcript.setup["revision"]) == (module.id, module.revision):
                transcript.with_positions().write(folder / f"{log.stem}.xz")
    taken = Counter(each for path in folder.glob("*.xz") for each in branches(Transcript.read(path)))
    before, candidates = len(taken), {}
    for seed in range(first_seed, first_seed + count):
        if not (path := folder / f"seed-{seed}.jsonl.xz").exists():
            transcript = players.game(module, seed, options, tries)
            candidates[path] = transcript, branches(transcript)
    for transcript in scripted.games(module, tests) if tests else ():
        name = hashlib.sha256(repr(transcript.steps).encode()).hexdigest()[:8]
        if len(transcript.steps) <= steps and not (path := folder / f"scripted-{name}.jsonl.xz").exists():
            candidates[path] = transcript, branches(transcript)
    reached = len(set(taken).union(*(its for _, its in candidates.values())))
    for path in chosen(candidates, taken, steps):
        candidates[path][0].with_positions().write(path)
        click.echo(f"{path.name}: {len(candidates[path][0].steps)} steps")
    click.echo(f"{folder.name}: the kept games take {len(taken)} branches, up from {before}, of {reached} reached.")


if __name__ == "__main__":
    record()
