"""A finished game of each umpired module, kept in logs/ with what everybody saw in it.

`python -m tests.games.umpire.old_games` records those that are missing. Never record a released one again: they are
here to prove that it still replays.
"""

import gzip
import json
from pathlib import Path

from pbem.audit.export import export
from pbem.audit.playback import play_back
from pbem.audit.verify import checked_games
from pbem.engine import registry
from pbem.engine.contract import UMPIRE
from pbem.host.playing.selfplay import Selfplay

FOLDER = Path(__file__).with_name("logs")
MODULES = {name: module for name, module in registry.installed().items() if module.optional_seats}
_SEEDS = 12


def seen(log):
    """Who was due, and each side's tracks and gauges, at a third, two thirds and the end."""
    games = checked_games(log)
    last, views = games[-1].events[-1].head.seq, {}
    for seq in (last // 3, 2 * last // 3, last):
        match = play_back(games, MODULES, seq).match
        views[f"{seq} due"] = " ".join(prompt.seat for prompt in match.due)
        for side in match.rules.sides:
            figures = views[f"{seq} {side}"] = []
            for block in match.rules.view(match.state, side).blocks:
                gauges = (gauge for card in getattr(block, "cards", ()) for gauge in card.gauges)
                if values := [str(each.value) for each in (*getattr(block, "tracks", ()), *gauges)]:
                    figures.append(" | ".join(values))
    return views


def record(module):
    """Of some random games with an umpire, the one with the most kinds of order."""
    games = (Selfplay(module, {}, seats=[UMPIRE]).play(seed) for seed in range(_SEEDS))
    return export(max(games, key=lambda game: (len(game.verbs), -len(game.events))).events, UMPIRE)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, module in MODULES.items():
        if not (path := FOLDER / f"{name}-{module.revision}.jsonl.gz").exists():
            log = record(module)
            path.write_bytes(gzip.compress(log, mtime=0))
            (FOLDER / f"{name}-{module.revision}.json").write_text(json.dumps(seen(log), indent=0) + "\n")
