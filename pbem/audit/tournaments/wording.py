"""The words for a tournament that the site, mail, the commands and the download share."""

from collections.abc import Sequence

from pbem.audit.tournaments.pairings import Pairing, Schedule
from pbem.audit.tournaments.record import POINTS, Decision, Record
from pbem.audit.tournaments.standings import Standing

MARKS = {
    "F": "forfeit: did not join, or declined",
    "W": "forfeit after a withdrawal",
    "R": "organiser's ruling",
    "T": "lost on time",
    "S": "a substitute played, or a player left",
    "C": "continued after a take-back, an upgrade or a restore",
    "A": "abandoned",
}
"""The letters that stand beside a score in a crosstable."""
RULINGS = {
    "first": "The player named first wins",
    "second": "The player named second wins",
    "draw": "A draw",
    "neither": "Both lose",
    "replay": "Play it again",
    "played": "Lift the ruling or forfeit",
}
COLUMNS = ("Place", "Points", "SB", "W-D-L", "Player")
_DECIDED = {"absence": "F", "refusal": "F", "forfeit": "W", "withdrawal": "W", "ruling": "R"}
_CONTINUED = {
    "take-back": "It went on after a take-back.",
    "upgrade": "It went on under a newer revision of the rules.",
    "restore": "It went on after the site was restored from a backup.",
    "notary": "It was made again with a player's notary.",
}
_HOW = {"resignation": " by resignation", "clock": " on time", "agreement": " by agreement"}
_OPEN = {"waiting": "Not begun.", "running": "Being played.", "unsettled": "It waits for the organiser's ruling."}


def marks(pairing: Pairing) -> str:
    found = _DECIDED[pairing.decision.kind] if pairing.decision else ""
    if played := pairing.played:
        found += "T" * (played.ended == "clock") + "S" * bool(played.substitutes) + "C" * bool(played.continued)
        found += "A" * (played.ended == "abandoned" and not pairing.decision)
    return found


def score(pairing: Pairing) -> str:
    return "-".join(map(str, POINTS[pairing.result])) if pairing.result else ""


def versus(record: Record, pairing: Pairing) -> str:
    return " v ".join(map(record.name, pairing.players))


def account_of(record: Record, pairing: Pairing) -> str:
    """What a pairing has come to, and all that was unusual on the way."""
    said, played = [], pairing.played
    if played:
        said += [_CONTINUED[each] for each in dict.fromkeys(played.continued)]
        said += [
            f"{record.name(one)}'s side passed to {who}." if who else f"{record.name(one)} left the game."
            for one, who in played.substitutes.items()
        ]
        if played.result:
            winner = record.name(pairing.players[played.result == "second"])
            outcome = "The game was drawn" if played.result == "draw" else f"{winner} won the game"
            said.append(f"{outcome}{_HOW.get(played.ended, '')}.")
        elif played.ended and record.cancelled and not pairing.decision:
            return " ".join((*said, "The game was not played out."))
        elif played.ended and not pairing.decision:
            said.append("The game was abandoned.")
        elif played.ended and pairing.decision and pairing.decision.kind == "ruling":
            said.append("The game was not played out.")
    said.append(decision_text(record, pairing.decision) if pairing.decision else _OPEN.get(pairing.state, ""))
    return " ".join(filter(None, said))


def decision_text(record: Record, decision: Decision) -> str:
    first, second = map(record.name, decision.players) if decision.players else ("", "")
    loser = second if decision.result == "first" else first
    who, by = record.name(decision.entrant) if decision.entrant else "", _organiser(decision)
    ruled = {
        "first": f"a win for {first}",
        "second": f"a win for {second}",
        "draw": "a draw",
        "neither": "a loss for both",
        "replay": "that it is played again",
        "played": "that the game's own result counts",
    }
    sentence = {
        "absence": "Neither player joined in time."
        if decision.result == "neither"
        else f"{loser} did not join in time.",
        "refusal": f"{loser} declined the game.",
        "forfeit": f"{loser} was out of the tournament before the game ended.",
        "ruling": f"{by} ruled {ruled.get(decision.result or '')}.",
        "withdrawal": f"{by} withdrew {who}." if decision.by else f"{who} withdrew.",
        "substitution": f"{by} gave the place of {decision.former} to {decision.successor}.",
        "cancellation": f"{by} cancelled the tournament." if decision.by else "The tournament was cancelled.",
    }[decision.kind]
    return f"{sentence} Reason: {decision.reason}" if decision.reason else sentence


def _organiser(decision: Decision) -> str:
    if decision.by_entrant is None:
        return decision.by
    stake = "game" if decision.by_entrant in (decision.players or ()) else "tournament"
    return f"{decision.by}, who plays in this {stake},"


def round_name(record: Record, number: int) -> str:
    to_go = (len(record.entrants) - 1).bit_length() - number if record.format == "knockout" else -1
    return {0: "Final", 1: "Semi-finals", 2: "Quarter-finals"}.get(to_go, f"Round {number}")


def outcome_text(record: Record, schedule: Schedule, standings: Sequence[Standing]) -> str:
    """Who has won a tournament that is over."""
    if record.cancelled:
        return "It was cancelled, and has no winner."
    best = [each for each in standings if each.place == 1]
    if record.format == "knockout":
        won = dict(schedule.reached)[best[0].entrant] > (len(record.entrants) - 1).bit_length()
        return f"{best[0].name} has won." if won else "Nobody has won."
    names = " and ".join(each.name for each in best)
    return f"{names} {'share first place' if best[1:] else 'has won'}, with {best[0].points} points."


def standing_cells(each: Standing) -> tuple[str, ...]:
    """Under `COLUMNS`."""
    figures = each.place, each.points, f"{each.sonneborn_berger:g}", f"{each.won}-{each.drawn}-{each.lost}"
    return *map(str, figures), each.name + " (withdrawn)" * each.withdrawn


def standings_lines(standings: Sequence[Standing]) -> list[str]:
    return ["{:>5}  {:>6}  {:>6}  {:>8}  {}".format(*row) for row in (COLUMNS, *map(standing_cells, standings))]


def pairing_line(record: Record, pairing: Pairing) -> str:
    return " ".join(
        filter(None, (pairing.label, f"{versus(record, pairing)}:", score(pairing), account_of(record, pairing)))
    )


def decision_lines(record: Record) -> list[str]:
    """Also those that have been lifted, or that no game shows."""
    return [
        " ".join(filter(None, (each.time[:10], each.pairing, decision_text(record, each)))) for each in record.decisions
    ]


def report(record: Record, schedule: Schedule, standings: Sequence[Standing]) -> str:
    """The whole tournament as plain text."""
    games = [pairing_line(record, each) for each in schedule.pairings]
    games += [f"{record.name(one)} had a bye in round {number}." for number, one in schedule.byes]
    ending = [outcome_text(record, schedule, standings)] if schedule.is_over or record.cancelled else []
    parts = ([record.title, *ending], standings_lines(standings), games, decision_lines(record))
    return "\n\n".join("\n".join(lines) for lines in parts if lines)
