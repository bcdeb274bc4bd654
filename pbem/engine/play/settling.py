"""Settles a match's sides by lot or by bid: what its players are asked and told, and how they change seats."""

from typing import Any

from msgspec.structs import replace

from pbem.engine.blanks import Blank
from pbem.engine.contract import BY_BID, NOBODY, Offer, Prompt, Rules
from pbem.engine.errors import Illegal
from pbem.engine.forms import write
from pbem.engine.play.entries import DiceSource, Entry
from pbem.engine.play.faults import DiceNotReady
from pbem.engine.play.meta import MatchMeta, PlayedOrder
from pbem.engine.play.recording_table import RecordingTable
from pbem.engine.play.report import ReportItem
from pbem.engine.play.side_choice import PURPOSE, Bid, SideChoice, check_bid, decide, provisional_name, teams_of

NOT_SETTLED = 'The sides are not settled yet. Until both players have sent a "bid", there is no position to play.'


def prompts(meta: MatchMeta, rules: Rules[Any]) -> tuple[Prompt, ...]:
    """For the seats that have yet to bid."""
    teams = teams_of(rules.seats) if rules.sides_by == BY_BID else {}
    asked = (
        f"Send a sealed bid for the side that you want, {' or '.join(teams)}: the victory points that you would give "
        "the other player for it. If you both want one side, the higher bid has it. A bid is final."
    )
    waiting = ((seat, side) for side, team in teams.items() for seat in team if side not in meta.bids)
    return tuple(Prompt(seat, asked, "Has not bid yet.", write(Bid(side, 0))) for seat, side in waiting)


def offers(rules: Rules[Any]) -> tuple[Offer, ...]:
    bids = {side: write(Bid(side, 0)) for side in teams_of(rules.seats)}
    return tuple(Offer(line, f"Bid 0 for {rules.named(side)}", stops_undo=True) for side, line in bids.items())


def blank(rules: Rules[Any]) -> Blank:
    sides = {"": "Choose"} | {side: rules.named(side) for side in teams_of(rules.seats)}
    labels = {"side": "The side that you want", "points": "Victory points that you give for it"}
    return Blank(Bid, "Send your sealed bid", choices={"side": sides}, labels=labels)


def take_bid(meta: MatchMeta, rules: Rules[Any], seat: str, bid: Bid) -> None:
    """Records the bid that is about to be logged. The last one opens them all."""
    side, seq, who = rules.seats[seat], meta.seq + 1, _player(meta, rules, seat)
    if not any(prompt.seat == seat for prompt in meta.due):
        raise Illegal("Your bid is in, and cannot be changed." if side in meta.bids else "The umpire does not bid.")
    check_bid(bid, rules.seats)
    meta.bids = meta.bids | {side: (seq, bid)}
    if prompts(meta, rules):
        sealed = f"{who} has sent a sealed bid"
        meta.report.append(ReportItem(seq, side, f"{sealed}: {_bid_text(rules, bid)}.", f"{sealed}."))
    else:
        meta.opened += sorted((meta.forks, at) for at, _ in meta.bids.values())


def settle(meta: MatchMeta, rules: Rules[Any], played: PlayedOrder, dice: DiceSource) -> list[Entry]:
    """Decides the sides once every bid is in, and moves the players. Returns the lot's rolls that are not logged yet.

    If the lot must wait for a die, `played` is left waiting and the sides are not settled.
    """
    logged, bids = len(meta.waiting_rolls), {side: bid for side, (_, bid) in meta.bids.items()}
    table = RecordingTable(meta, played.seq, dice)
    try:
        choice = decide(rules.sides_by, rules.seats, bids, lambda faces: table.roll(PURPOSE, 1, faces, owner=NOBODY)[0])
    except DiceNotReady:
        meta.waiting, meta.waiting_rolls = played, table.rolls
    else:
        meta.waiting_rolls, meta.rolls = [], table.counts
        choice = replace(choice, settled_at=max(meta.seq, played.seq) + len(table.rolls) - logged)
        meta.announce(_outcome_text(meta, rules, choice), played.seq)
        _change_seats(meta, rules, choice)
    return [*table.rolls[logged:]]


def _outcome_text(meta: MatchMeta, rules: Rules[Any], choice: SideChoice) -> str:
    """`meta` must still have the provisional seats."""
    teams = teams_of(rules.seats)
    who = {side: " and ".join(_player(meta, rules, seat) for seat in team) for side, team in teams.items()}
    told = [f"{who[side]} bid {_bid_text(rules, bid)}." for side, bid in choice.bids.items()]
    if choice.by != BY_BID:
        told.append("The sides are drawn by lot.")
    elif not choice.points:
        told.append("They want different sides, so no points are given.")
    elif len(set(choice.bids.values())) == 1:
        told.append("The bids are equal, so the lot decides.")
    for side, team in teams.items():
        told.append(f"{who[side]} will play the {rules.named(rules.seats[choice.moves[team[0]]])} side.")
    told += (f"The {rules.named(side)} side is given {points} VP." for side, points in choice.points.items() if points)
    return " ".join(told)


def _change_seats(meta: MatchMeta, rules: Rules[Any], choice: SideChoice) -> None:
    """Each player takes their name and their clock along. Every stamp is new, so no earlier message fits a decision."""
    moved = {seat: choice.moves.get(seat, seat) for seat in rules.seats}
    stamp = max(record.stamp for record in meta.seats.values()) + 1
    meta.seats = {
        moved[seat]: replace(record, name=moved[seat] if record.name == seat else record.name, stamp=stamp)
        for seat, record in meta.seats.items()
    }
    new_side = {side: rules.seats[moved[seat]] for seat, side in rules.seats.items()}
    meta.timing = replace(
        meta.timing,
        timers={moved[seat]: timer for seat, timer in meta.timing.timers.items()},
        pause_offers=tuple(new_side[side] for side in meta.timing.pause_offers),
    )
    meta.sides, meta.draw_offers, meta.draw_offers_out_of_turn = choice, [], {}


def _player(meta: MatchMeta, rules: Rules[Any], seat: str) -> str:
    name = meta.seats[seat].name
    return provisional_name(rules.seats, seat) if name == seat else name


def _bid_text(rules: Rules[Any], bid: Bid) -> str:
    return f"{bid.points} VP for the {rules.named(bid.side)} side"
