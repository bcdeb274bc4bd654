"""Games that the computer plays against itself before anything is timed."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.speed.processes import elsewhere
from pbem.audit.export import export
from pbem.conformance.selfplay import Selfplay
from pbem.engine.play.match import Match
from pbem.engine.play.message import play_message
from pbem.engine.play.seat_view import offers_of, view_of
from pbem.games.somaliland import MODULE, bot
from pbem.host import Host, Settings


@dataclass(frozen=True)
class Move:
    token: str
    text: str
    stamp: str
    turn: int
    """0 during the set-up."""
    seq: int
    """Of the last event that it leads to."""


@dataclass(frozen=True)
class Script:
    """The orders of a game that a site holds, as its dice will have it go."""

    game: str
    moves: tuple[Move, ...]

    def part(self, start: int, end: int) -> "Script":
        return Script(self.game, self.moves[start:end])


@dataclass(frozen=True)
class Rehearsed:
    """A site whose games have not begun, and how each will go. Every copy has the same keys, and so the same dice."""

    home: Path
    scripts: list[Script]

    def copy(self, home: Path) -> Path:
        shutil.copytree(self.home, home)
        os.sync()  # or the first commits would wait for the copy to reach the disk
        return home


def rehearse(home: Path, games: int, most: int | None) -> Rehearsed:
    with Host(Settings(home)) as host:
        made = [new_game(host, str(number)) for number in range(games)]
    return Rehearsed(home, scripts(home, made, most))


def finished_log(seed: int) -> bytes:
    return export(Selfplay(MODULE, {}, bot.choose).play(seed).events, None)


def new_game(host: Host, name: str, *, mailed: bool = True) -> str:
    """With both seats joined. Unless they are `mailed`, its players have chosen to get no mail."""
    game = host.create(MODULE.id, {seat: f"{seat}.{name}@example.org" for seat in MODULE.seats})
    for seat in MODULE.seats:
        if not mailed:
            host.contacts.choose(game, seat, "none")
        host.submit(game, seat, f"join {seat} {name}", via="api")
    while letter := host.outbox.lease_next():
        host.outbox.sent(letter)
    return game


def scripts(home: Path, games: Sequence[str], most: int | None) -> list[Script]:
    """Each to its game's end, or for `most` orders."""
    return elsewhere(_script, [(home, game, most) for game in games])


def _script(job: tuple[Path, str, int | None]) -> Script:
    home, game, most = job
    with Host(Settings(home)) as host:
        links = host.all_links(game)
        with host.repository.reading(game) as live:
            match, dice = Match.restore(live.match.rules, live.match.snapshot()), live.writer.chains
    moves: list[Move] = []
    while not match.ended and len(moves) != most:
        seat, tracks = match.due[0].seat, match.state.tracks
        text = bot.choose(view_of(match, seat), offers_of(match, seat))
        stamp, turn = match.stamp(seat), 0 if tracks.phase == "set-up" else tracks.turn
        if refused := play_message(match, seat, text, via="api", dice=dice).refused:
            raise RuntimeError(f'The computer\'s order "{text}" was refused: {refused.reason}')
        moves.append(Move(links[seat].token, text, stamp, turn, match.seq))
    return Script(game, tuple(moves))
