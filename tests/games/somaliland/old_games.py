"""Finished games kept in logs/, one for each way to end, with what each side saw in them.

`python -m tests.games.somaliland.old_games` records those that are missing. Never record a released one again:
they are here to prove that it still replays.
"""

import gzip
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.strategies import STRATEGIES, scripted
from pbem.audit.export import export
from pbem.audit.playback import play_back
from pbem.audit.verify import checked_games
from pbem.engine.blocks import HexMap, Tracks
from pbem.engine.clock import Clock
from pbem.engine.contract import UMPIRE
from pbem.engine.outlook import view_of
from pbem.games.somaliland import MODULE, ideas, orders, paths
from pbem.games.somaliland.names import spelled
from pbem.host.playing.selfplay import Selfplay
from pbem.host.service import Host
from pbem.host.settings import Settings

FOLDER = Path(__file__).with_name("logs")
MODULES = {MODULE.id: MODULE}


def seen(log):
    """The counters and tracks that each side saw at a third, two thirds and the end, without their wording."""
    games = checked_games(log)
    last = games[-1].events[-1].head.seq
    views = {}
    for seq in (last // 3, 2 * last // 3, last):
        match = play_back(games, MODULES, seq).match
        for seat in match.rules.seats:
            lines = views[f"{seq} {seat}"] = []
            for block in view_of(match, seat).blocks:
                if isinstance(block, Tracks):
                    lines.append(" ".join(str(track.value) for track in block.tracks))
                for stack in block.stacks if isinstance(block, HexMap) else ():
                    faces = (
                        " ".join((c.id, *c.badges, *["spent"] * c.spent, *["oos"] * c.unsupplied))
                        for c in stack.counters
                    )
                    lines.append(f"{stack.place}: {', '.join(faces)}{' +' * stack.more}")
    return views


def ending(match):
    how = match.ended.reason if match.ended.reason != "rules" else match.state.tracks.ending
    return f"{how}-drawn" if match.ended.reason == "rules" and match.ended.winner is None else str(how)


def _conceding(lines):
    """The computer, until turn 3; then the lines, each with the order that passes the turn."""
    computer = STRATEGIES["computer"](0)

    def player(view, offers):
        g = view.facts.game
        return lines[view.facts.side] if g.tracks.turn == 3 and g.state.activation else computer(view, offers)

    return player


def _duel(italian, british):
    def make(seed):
        players = {"italian": STRATEGIES[italian](seed), "british": STRATEGIES[british](seed)}
        return lambda view, offers: players[view.facts.side](view, offers)

    return make


def _open_door(g, side):
    """Britain leaves Berbera empty, and Dubats walk in. With no battalion near, it does not surrender."""
    berbera, force = g.board.berbera, g.forces[side]
    if side == "british":
        yield from (orders.PlaceUnits(spelled([piece]), "Zeila") for piece in force.waiting if piece.is_ground)
        yield from (orders.Move(spelled([piece]), ("1601",)) for piece in g.at(berbera, side))
    elif g.step.stage == "actions" and not (party := g.on_map(side, ["DUB1", "BERTELLO"]))[0].moved:
        yield orders.Move(spelled(party), ideas.toward(g, party, paths.reach(g, party), berbera) or (berbera,))
    yield from (orders.Activate("bertello"), orders.Pass(), orders.Done())


def _played(scenario, make):
    def record(name):
        games = (Selfplay(MODULE, {"scenario": scenario}, make(seed)).play(seed) for seed in range(1, 30))
        return export(next(game for game in games if ending(game.match) == name).events, UMPIRE)

    return record


def _out_of_time(name):
    """Only a host keeps time, so this one is played on a real one."""
    now = [datetime(2000, 1, 1, tzinfo=UTC)]
    with TemporaryDirectory() as home:
        host = Host(Settings(Path(home)), MODULES, lambda: now[0])
        game = host.create(MODULE.id, {"italian": "host", "british": "host"}, clock=Clock(24, "forfeit"))
        for seat, text in (("italian", "join a"), ("british", "join b\nsetup default\ndone"), ("italian", "done")):
            host.submit(game, seat, text, via="cli")
        while host.outlook(game, None).status != "ended":
            now[0] += timedelta(minutes=9)
            host.clocks.tick()
        return host.export(game, None)


RECIPES = {
    "surrender": _played("historical", _duel("computer", "computer")),
    "surrender-drawn": _played("historical", _duel("computer", "computer")),
    "entry": _played("free", lambda _: scripted(_open_door)),
    "time": _played("as-printed", _duel("random", "random")),
    "resignation": _played("historical", lambda _: _conceding({"italian": "done", "british": "resign confirm"})),
    "agreement": _played("free", lambda _: _conceding({"italian": "offer draw\ndone", "british": "accept draw"})),
    "clock": _out_of_time,
}

if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, record in RECIPES.items():
        if not (FOLDER / f"{name}.jsonl.gz").exists():
            log = record(name)
            (FOLDER / f"{name}.jsonl.gz").write_bytes(gzip.compress(log, mtime=0))
            (FOLDER / f"{name}.json").write_text(json.dumps(seen(log), indent=0, ensure_ascii=False) + "\n", "utf-8")
