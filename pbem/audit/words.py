"""A verdict in words for a player."""

from pbem.audit.bodies import EndedBody
from pbem.audit.faults import Check
from pbem.audit.verify import Verdict

_FAILED: dict[Check, str] = {
    "chain": "the log is damaged or was altered",
    "signatures": "the log is not signed as it should be",
    "dice": "the dice are not those that were fixed before play",
    "receipts": "the log does not agree with your receipts",
    "rules": "the game did not follow its rules",
}
_ENDINGS = {
    "rules": "played to the end",
    "resignation": "by resignation",
    "agreement": "by agreement",
    "clock": "on time",
    "forked": "the game goes on as a fork",
    "abandoned": "the host abandoned the game",
}


def verdict_text(verdict: Verdict) -> str:
    if failure := verdict.failure:
        opening = f"FAILED ({failure.check}): {_FAILED[failure.check]}.\n{_one_line(failure.message)}"
    elif verdict.complete:
        opening = "VERIFIED, COMPLETE: this is a whole game, and it follows its rules."
    else:
        opening = "VERIFIED IN PART: no fault was found, but not everything could be checked."
    sections = {
        "Checked": _checked(verdict) if verdict.ok else [],
        "Not checked": verdict.not_checked,
        "Bear in mind": _cautions(verdict) if verdict.ok else [],
        "Keys": _keys(verdict),
    }
    lists = ("\n  - ".join([f"{title}:", *map(_one_line, lines)]) for title, lines in sections.items() if lines)
    return "\n\n".join([opening, *([_summary(verdict)] if verdict.ok else []), *lists])


def _one_line(text: str) -> str:
    """The host wrote what a verdict quotes, and must not be able to add lines to it."""
    return " ".join(text.split())


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _summary(verdict: Verdict) -> str:
    *ancestors, own = verdict.games
    fork = f", a fork of {ancestors[-1].game}" if ancestors else ""
    counts = f"{_count(verdict.events, 'event')}, {_count(verdict.rolls, 'roll')}"
    module = _one_line(f"{verdict.module:.60}")
    return f"Game {own.game} ({module}){fork}: {counts}. {_result(verdict.result)}"


def _result(result: EndedBody | None) -> str:
    if result is None:
        return "Not finished."
    return f"{f'Won by {result.winner}' if result.winner else 'No winner'} ({_ENDINGS[result.reason]})."


def _checked(verdict: Verdict) -> list[str]:
    lines = ["Every event is in its place, unchanged, and signed with its game's key."]
    if verdict.rolls:
        which = "Every roll that is not sealed" if verdict.sealed else "Every roll"
        lines.append(f"{which} is the next of the dice fixed before play: none was changed, skipped or rolled again.")
    if verdict.key_confirmed:
        lines.append("The game's key is the one that you gave.")
    if matched := verdict.receipts.matched:
        newest = verdict.receipts.newest
        reach = "" if newest is None else f": nothing up to event {newest} was rewritten, even by the host"
        lines.append(f"The log agrees with {_count(matched, 'receipt')}{reach}.")
    if verdict.replayed:
        ending = ", and the result is the one that they lead to" if verdict.result else ""
        lines.append(f"Played again by the rules, every order is legal and every roll was called for{ending}.")
    return lines


def _cautions(verdict: Verdict) -> list[str]:
    lines = []
    newest, own = verdict.receipts.newest, verdict.games[-1]
    if newest is None and verdict.key_confirmed:
        lines.append(
            "Without a receipt from your mail, nothing shows that the host did not rewrite or shorten the log."
        )
    elif newest is not None and newest < own.last:
        lines.append(
            f"Your newest receipt is for event {newest}, and the log goes on to {own.last} on the host's word."
        )
    if passed_over := verdict.receipts.passed_over:
        lines.append(f"Passed over: {_count(passed_over, 'receipt')} for other games, or from after a fork.")
    if verdict.result and verdict.result.reason == "clock":
        lines.append("The game ended on time. That the time had run out is the host's word.")
    if verdict.standard_data is False:
        lines.append("The log's map, counters or tables differ from those installed here. The log's own were used.")
    if any(game.notary for game in verdict.games):
        lines.append("A notary had a share in the dice. Confirm the notary's key with its owner.")
    if not all(game.notary for game in verdict.games):
        lines.append("With no notary, a host who plays or helps a player could have known the dice beforehand.")
    return lines


def _keys(verdict: Verdict) -> list[str]:
    holders = ((game.game, *pair) for game in verdict.games for pair in (("Host", game.key), ("Notary", game.notary)))
    return [f"{holder} of {game}: {key}" for game, holder, key in holders if key]
