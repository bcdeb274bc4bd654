"""Rebuilds a match from its log by playing it again, and checks that the rules lead to every entry."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial

from msgspec.structs import replace

from pbem.engine.errors import Refusal
from pbem.engine.play.clock import VIA_CLOCK
from pbem.engine.play.entries import DiceRequest, DiceSource, Ended, Entry, Joined, Named, Ordered, Rolled, Undone
from pbem.engine.play.faults import DiceNotReady, ReplayError, RulesBug
from pbem.engine.play.match import Match

Logged = tuple[int, Entry]

_CONSEQUENCES = (Rolled, Ended)


def replay(match: Match, log: Iterable[Logged]) -> dict[int, DiceRequest]:
    """Plays the logged entries on the match, or raises `ReplayError`. Returns each roll's request, by its seq.

    The log may stop anywhere. If it stops before an order's dice, the match is left `rolling`.
    After an error the match must not be used.
    """
    groups, names = _grouped(log)
    missing: list[Entry] = []
    requests: dict[int, DiceRequest] = {}
    for group, may_go_back in zip(groups, _states_to_keep(groups), strict=True):
        if missing:
            raise ReplayError(group[0][0], f"the log goes on where the rules lead to {_describe(missing[0])}")
        _apply_names(match, names, group[0][0])
        match.may_go_back = may_go_back
        missing = _replay_group(match, group, partial(_logged_dice, iter(group), requests))
    _apply_names(match, names, math.inf)
    return requests


def _apply_names(match: Match, names: deque[tuple[int, Named]], before: float) -> None:
    """Applies the changes of name up to a seq. They affect only what is shown, so none can make a log fail."""
    while names and names[0][0] < before:
        seq, named = names.popleft()
        if match.has_joined(named.seat):
            last = max(match.seq, seq)
            match.rename(named.seat, named.name)
            match.seq = last


def _states_to_keep(groups: list[list[Logged]]) -> list[bool]:
    """For each group, whether its state must be kept for undo: if an undo or the log's end precedes the next die.

    The last group's dice do not count, since the log may hold only some of them.
    """
    keep, wanted = [], True
    for group in reversed(groups):
        keep.append(wanted)
        if isinstance(group[0][1], Undone):
            wanted = True
        elif len(keep) > 1 and len(group) > 1 and isinstance(group[1][1], Rolled):
            wanted = False
    return keep[::-1]


def _replay_group(match: Match, group: list[Logged], dice: DiceSource) -> list[Entry]:
    """Plays one group and compares it with the log. Returns the entries that the rules add beyond it."""
    seq, cause = group[0]
    match.meta.seq = seq - 1
    try:
        made = _play(match, cause, dice)
    except Refusal as refusal:
        raise ReplayError(seq, f"{_describe(cause)} is not allowed: {refusal}") from None
    except RulesBug as bug:
        if isinstance(bug.__cause__, ReplayError):
            raise bug.__cause__ from None
        raise ReplayError(seq, f"{bug}: {bug.__cause__!r}") from bug
    for at, (seq, entry) in enumerate(group):
        if at < len(made) and made[at] == entry:
            continue
        if at == len(made) and isinstance(entry, Ended) and entry.reason == "abandoned" and not match.ended:
            made += match.abandon(scored=bool(entry.scores))
        if at >= len(made):
            raise ReplayError(seq, f"the log has {_describe(entry)}, which the rules do not ask for")
        if not _same(made[at], entry):
            raise ReplayError(seq, f"the log has {_describe(entry)}; the rules lead to {_describe(made[at])}")
    match.meta.seq = seq
    if len(group) > 1 and match.status == "playing":  # events of other types may lie between an order and its dice
        match.meta.fork_points[-1] = seq
    return made[len(group) :]


def _grouped(log: Iterable[Logged]) -> tuple[list[list[Logged]], deque[tuple[int, Named]]]:
    """Each thing that a player did, with the rolls and the ending that follow it; and apart, the changes of name."""
    groups: list[list[Logged]] = []
    names: deque[tuple[int, Named]] = deque()
    for seq, entry in log:
        if type(entry) is Named:
            names.append((seq, entry))
        elif groups and type(entry) in _CONSEQUENCES:
            groups[-1].append((seq, entry))
        else:
            groups.append([(seq, entry)])
    return groups, names


def _logged_dice(group: Iterator[Logged], requests: dict[int, DiceRequest], request: DiceRequest) -> list[int]:
    """Answers the request with the group's next roll, and notes it under that roll's seq."""
    asked = (request.audience, request.purpose, request.count, request.sides)
    for seq, roll in group:
        if isinstance(roll, Rolled):
            if asked != (roll.audience, roll.purpose, len(roll.values), roll.sides):
                raise ReplayError(seq, f"the log has {_describe(roll)}; the rules ask for {_roll(*asked)}")
            requests[seq] = request
            return list(roll.values)
    raise DiceNotReady


def _play(match: Match, cause: Entry, dice: DiceSource) -> list[Entry]:
    if isinstance(cause, _CONSEQUENCES):
        return match.resume(dice)
    if cause.seat not in match.rules.seats:
        raise Refusal(f"the game has no seat {cause.seat}.")
    if isinstance(cause, Ordered):
        if cause.via == VIA_CLOCK:
            return match.play_clock_order(cause.seat, cause.text, dice)
        return match.play(cause.seat, match.grammar.parse(cause.text), cause.via, dice, detail=cause.detail)
    if isinstance(cause, Joined):
        return match.join(cause.seat, cause.name, cause.phrase, dice)
    return match.undo(cause.seat, logged=True)


def _same(made: Entry, logged: Entry) -> bool:
    if isinstance(made, Ordered) and isinstance(logged, Ordered):
        return made.audience == logged.audience  # a later build may spell the same order more tidily
    if isinstance(made, Ended):
        return replace(made, player_left=False, upgrade=None) == logged
    return made == logged


def _roll(audience: str, purpose: str, count: int, sides: int) -> str:
    return f'a roll of {count}d{sides} for "{purpose}", seen by {audience}'


def _describe(entry: Entry) -> str:
    match entry:
        case Joined() | Named():
            return f"the joining of {entry.seat}"
        case Ordered():
            return f'the order "{entry.text}" of {entry.seat}, seen by {entry.audience},'
        case Rolled():
            return _roll(entry.audience, entry.purpose, len(entry.values), entry.sides)
        case Undone():
            return f"an undo by {entry.seat} of event {entry.target}"
        case Ended():
            return f"an ending ({entry.reason}) with winner {entry.winner} and scores {entry.scores}"
