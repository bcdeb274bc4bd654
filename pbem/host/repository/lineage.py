"""Follows the links between games: which replaced which, and which are forks of each other."""

from collections.abc import Collection

import msgspec

from pbem.audit.events import Event
from pbem.store import dial_outs, games, lineage, log, rewinds
from pbem.store.database import Transaction
from pbem.store.tables import SeatRow


def predecessor(tx: Transaction, game: str) -> str | None:
    """The game that this one took the place of: by its sides' consent, after a restore, or to have a notary."""
    if restored := rewinds.leading_to(tx, game):
        return restored.game
    return ((fork := lineage.fork(tx, game)) and fork.replaces) or dial_outs.leading_to(tx, game)


def replacement(tx: Transaction, game: str) -> str | None:
    """The game that it goes on as: by its sides' consent, after a restore, or to have a notary."""
    stopped = rewinds.of_game(tx, game)
    return stopped.successor if stopped else lineage.replacement(tx, game) or dial_outs.successor_of(tx, game)


def same_game(tx: Transaction, game: str) -> list[str]:
    """The game with those that it replaced and those that replaced it. They share their seats and their secrets."""
    line = lines_from(tx, [game])[game]
    while earlier := predecessor(tx, line[0]):
        line.insert(0, earlier)
    return line


def latest_of(tx: Transaction, ids: Collection[str]) -> dict[str, str]:
    """For each game, the last in the line of those that replaced it, or else itself."""
    return {game: line[-1] for game, line in lines_from(tx, ids).items()}


def lines_from(tx: Transaction, ids: Collection[str]) -> dict[str, list[str]]:
    """Each game, followed by those that have taken its place."""
    successors, lines = lineage.replacements(tx, ids), {game: [game] for game in ids}
    for line in lines.values():
        while line[-1] in successors:
            line.append(successors[line[-1]])
    return lines


def carried_on(tx: Transaction, game: str, seat: str) -> list[SeatRow]:
    """The seat in this game, and then in each fork that replaced it, for as long as its holder is the same."""
    first, forks = games.seat(tx, game, seat), lines_from(tx, [game])[game][1:]
    later = {row.game: row for row in games.seats(tx, forks) if row.seat == seat} if forks else {}
    rows = [first]
    for row in map(later.get, forks):
        if row is None or (row.generation, row.link, row.address) != (first.generation, first.link, first.address):
            break
        rows.append(row)
    return rows


def family(tx: Transaction, game: str, most: int) -> list[str]:
    """Its ancestors, itself, and as many of their forks as there is room for. Each comes after its parent."""
    found = [*(row.parent for row in reversed(lineage.ancestry(tx, game))), game]
    generation = found[::-1]
    while generation and len(found) < most:
        # The nearest first, so that a much-forked ancestor does not crowd out the game's own forks.
        rows = sorted(lineage.forks_of(tx, generation), key=lambda row: (generation.index(row.parent), row.seq))
        generation = [row.game for row in rows if row.game not in found][: most - len(found)]
        found += generation
    return found


def has_ended(tx: Transaction, game: str) -> bool:
    try:
        return Event.from_line(log.last(tx, game)).head.type == "ended"
    except (msgspec.MsgspecError, UnicodeError):
        return False
