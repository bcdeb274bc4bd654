"""Checks a module by playing it: it plays random games, probes their positions, and replays their logs."""

import os
import random
import subprocess
import sys
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress

import msgspec

from pbem.audit.dice import DiceChains
from pbem.audit.export import as_file
from pbem.audit.playback import play_back
from pbem.audit.verify import checked_games, verify
from pbem.conformance.probing import Disguise, Nonconforming, Probe, difference, shown
from pbem.conformance.revisions import check_errata, check_upgrades
from pbem.conformance.selfplay import PlayedGame, Selfplay, SelfplayFailed, logged_data
from pbem.engine import registry
from pbem.engine.contract import BY_BID, SIDES_BY, Module
from pbem.engine.play.faults import RulesBug
from pbem.engine.play.match import Match
from pbem.engine.play.seat_view import view_of
from pbem.engine.play.side_choice import Bid, teams_of

_BID_POINTS = 7


def check(
    module: Module,
    *,
    games: int = 3,
    options: Mapping[str, object] | None = None,
    seats: Collection[str] = (),
    disguise: Disguise | None = None,
    visible: Collection[str] = (),
    every: int = 20,
    seed: int = 0,
) -> Counter[str]:
    """Plays and probes random games. Raises `Nonconforming`, or returns how often each verb was played.

    `seats` are the optional ones to fill. `visible` are the verbs of private orders that may change the other side's
    view with no report line. About one position in `every` is probed. The same arguments give the same run.
    """
    check_errata(module)
    check_bids(module, options or {})
    selfplay, verbs = Selfplay(module, options or {}, seats=seats), Counter[str]()
    chance = random.Random(seed)

    def probe(match: Match) -> None:
        Probe(match, chance, disguise, visible).run()

    def watch(match: Match) -> None:
        if match.status == "playing" and not match.is_provisional and chance.randrange(every) == 0:
            probe(match)

    for number in range(seed, seed + games):
        try:
            game = selfplay.play(number, watch)
        except SelfplayFailed as failure:
            cause = failure.__cause__
            raise Nonconforming(f"Seed {number}: {cause}" if isinstance(cause, Nonconforming) else failure) from cause
        log = as_file(game.events)
        _replays(module, game, log)
        if number == seed and registry.installed().get(module.id) is module:
            _replays_elsewhere(game, log)
        verbs += game.verbs
    check_upgrades(module, options or {}, seats, every, seed, probe)
    return verbs


def check_bids(module: Module, options: Mapping[str, object]) -> None:
    """Checks that a module which takes bids counts their points."""
    if not module.takes_bids:
        return
    rules = registry.build(module, module.revision, {**options, SIDES_BY: BY_BID}, logged_data(module))
    (wanted, bidders), (other, rivals) = teams_of(rules.seats).items()
    dice = DiceChains(module.id, bytes(32))  # the same in every match

    def scores_after(bid: Bid) -> dict[str, int]:
        match = Match(rules)
        for seat in rules.seats:
            match.join(seat, seat, seat, dice)
        match.play(bidders[0], Bid(wanted, _BID_POINTS), "bot", dice)
        match.play(rivals[0], bid, "bot", dice)
        return rules.scores(match.state)

    with suppress(RulesBug):
        usual = scores_after(Bid(other, 0))
        if scores_after(Bid(wanted, 0)) == usual | {other: usual.get(other, 0) + _BID_POINTS}:
            return
    raise Nonconforming("The module takes bids, but `give_points` does not add a bid's points to `scores`.")


def _replays(module: Module, game: PlayedGame, log: bytes) -> None:
    modules = {module.id: module}
    verdict = verify(log, modules)
    if not verdict.complete:
        raise Nonconforming(f"Its own log does not verify as complete: {verdict.failure or verdict.not_checked}")
    again = play_back(checked_games(log), modules).match
    for seat in (*again.rules.seats, None):
        if found := difference(shown(game.match, seat), shown(again, seat)):
            raise Nonconforming(f"A replay of the log ends differently for {seat}, in its {found}")


def _replays_elsewhere(game: PlayedGame, log: bytes) -> None:
    """Checks the replay in a process with another hash seed, where sets have another order."""
    hashing = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    command = [sys.executable, "-m", "pbem", "replay", "-", "--json"]
    run = subprocess.run(command, input=log, capture_output=True, env=os.environ | {"PYTHONHASHSEED": hashing})
    blocks = msgspec.json.decode(msgspec.json.encode(view_of(game.match, None).blocks))
    if run.returncode or msgspec.json.decode(run.stdout)["blocks"] != blocks:
        said = (run.stdout + run.stderr).decode(errors="replace")[:300] if run.returncode else "The last view differs."
        raise Nonconforming(f"The log replays differently in another process. Is a set iterated over? {said}")
