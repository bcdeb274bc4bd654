"""What must hold after any fault. Each check gives a list of what is wrong."""

import re
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from itertools import pairwise

from pbem.audit.saved_mail import read_receipts
from pbem.audit.verify import verify
from pbem.engine.play.clock import EXPIRED, EXTENDED
from pbem.host.commands.outages import MOST_REPRIEVES
from tests.faults.child import MODULES
from tests.faults.players import Absentee, Campaigner, Correspondent, section, text_of
from tests.faults.timed import CLOCK, REMINDERS
from tests.support.hosting import sql, stored


def problems(site, players):
    """Call it once a worker has done all that was waiting, and is gone. It ends the games."""
    found = defaultdict(list)
    with site.host() as host:
        for player in players:
            orders = [event for event in stored(site.home, player.game) if event.head.type == "order"]
            own = [event for event in orders if event.head.seat == player.seat and event.body["via"] in ("api", "mail")]
            report = host.whole_report(player.game, player.seat)
            if isinstance(player, Correspondent):
                found["answers"] += _answers(site, player)
                found["dice"] += _dice_by_mail(site, player, own, report)
            if isinstance(player, Absentee):
                found["clocks"] += _time_outs(site, player) + _reminders(site, player, orders)
            if isinstance(player, Campaigner):
                found["orders"] += _campaign(player, own)
                found["snapshots"] += _snapshot(site, player)
            else:
                found["orders"] += _race(player, own)
            found["dice"] += _dice(player, report)
            found["notices"] += _notices(site, host, player, orders) + _outbox(site, player)
        for game in {player.game for player in players}:
            found["logs"] += _log(site, host, game, [player for player in players if player.game == game])
    return {check: wrong for check, wrong in found.items() if wrong}


def _race(player, own):
    """Every acknowledged message is there as it was acknowledged, none is there twice, and no other is there."""
    messages = []
    for line in (event.body["text"] for event in own):
        if line.startswith("note") or not messages:
            messages.append([])
        messages[-1].append(line)
    notes, acknowledged = Counter(lines[0] for lines in messages), {lines[0] for lines in player.acknowledged}
    return [
        *(f"lost: {lines}" for lines in player.acknowledged if lines not in messages),
        *(f"twice: {note}" for note, times in notes.items() if times > 1),
        *(f"played although denied: {note}" for note in player.denied if note in notes),
        *(f"played but never acknowledged: {note}" for note in notes.keys() - acknowledged),
    ]


def _campaign(player, own):
    """The seat's orders are just those that were acknowledged."""
    logged, told = [event.body["text"] for event in own], [line for lines in player.acknowledged for line in lines]
    return [] if logged == told else [f"logged: {logged}, but acknowledged: {told}"]


def _answers(site, player):
    """Each mail has one answer, however often that came, and was played unless its game was waiting for dice."""
    wrong = []
    for name, note in player.written.items():
        answers = site.mails(name)
        if (number := len({mail["Message-ID"] for mail in answers})) != 1:
            wrong.append(f"{number} answers to {note}")
        for accepted in {section(mail, "Accepted") for mail in answers}:
            if lines := re.findall(r"(?m)^\| (.*)", accepted):
                player.acknowledged.append(lines)
            elif "dice" not in section(answers[0], "Refused"):
                wrong.append(f"{note} was not accepted: {text_of(answers[0])[:500]}")
    return wrong


def _dice(player, report):
    return [f"shown but not so: {line}" for line in player.shown - {(line.seq, line.text) for line in report}]


def _dice_by_mail(site, player, own, report):
    """An answer shows the dice of its own orders: all of them, or those that the notary had given."""
    dice, wrong = re.compile(rf"(?:You peek at a|{player.seat} dashes) \d").findall, []
    notes = [event for event in own if event.body["text"].startswith("note")]
    ends = [*(event.head.seq for event in notes), float("inf")]
    spans = {event.body["text"]: span for event, span in zip(notes, pairwise(ends), strict=True)}
    for name, note in player.written.items():
        first, last = spans.get(note, (0, 0))
        rolled = dice(" ".join(line.text for line in report if first <= line.seq < last))
        for mail in site.mails(name):
            shown = dice(section(mail, "What came of it"))
            if shown != rolled[: len(shown) if "notary for the dice" in text_of(mail) else None]:
                wrong.append(f"mailed but not so: {shown} for {rolled}")
    return wrong


def _time_outs(site, player):
    """The clock passes the turn once, and only when its whole time has run."""
    events = stored(site.home, player.game)
    wrong, said, began = [], [], max(event.head.time for event in events if event.head.type == "joined")
    for event in (event for event in events if event.head.type == "order"):
        if event.head.seat == player.seat:
            said.append(event.body["text"])
        if event.body["text"] == "done":
            taken = datetime.fromisoformat(event.head.time) - datetime.fromisoformat(began)
            if event.head.seat == player.seat and taken < timedelta(hours=CLOCK.hours):
                wrong.append(f"timed out after {taken}")
            began = event.head.time
    reprieves = f"({EXTENDED},){{0,{MOST_REPRIEVES}}}"
    if not re.fullmatch(f"({reprieves}{EXPIRED},done,)*{reprieves}", "".join(f"{line}," for line in said)):
        wrong.append(f"the clock played {said}")
    told = {mail["Message-ID"] for mail in site.mails(player.address) if _is_of_own_time_out(mail)}
    return wrong + [f"{len(told)} mails for {said.count(EXPIRED)} time-outs"] * (len(told) != said.count(EXPIRED))


def _is_of_own_time_out(mail):
    lead = " ".join(text_of(mail).partition("\n\n")[0].split())
    return "ran out of time" in lead and "your turn" not in lead


def _reminders(site, player, orders):
    """So many of each decision that ran out, and no more of the one that is open."""
    newest_first = site.mails(player.address)[::-1]
    mails = {mail["Message-ID"]: _seq(mail) for mail in newest_first if "A reminder" in text_of(mail)}
    query = "SELECT 1 FROM outbox WHERE game = ? AND seat = ? AND kind = 'reminder'"
    if (queued := len(sql(site.home, query, player.game, player.seat))) != len(mails):
        return [f"{queued} reminders were queued, and {len(mails)} came"]
    ends = [event.head.seq for event in orders if (event.head.seat, event.body["text"]) == (player.seat, EXPIRED)]
    counts = [sum(first <= seq < last for seq in mails.values()) for first, last in pairwise([0, *ends, float("inf")])]
    return [] if set(counts[:-1]) <= {REMINDERS} and counts[-1] <= REMINDERS else [f"reminders by turn: {counts}"]


def _snapshot(site, player):
    """A process that starts from the stored snapshot shows what the log alone gives."""
    with site.host() as host:
        from_snapshot = host.seat_view(player.game, player.seat)
    sql(site.home, "DELETE FROM snapshots WHERE game = ?", player.game)
    with site.host() as host:
        return [] if host.seat_view(player.game, player.seat) == from_snapshot else ["it is not what the log gives"]


def _notices(site, host, player, orders):
    """A player who is due has had a mail from this turn. In a race with no notary, each turn queued one notice."""
    view, mails = host.seat_view(player.game, None), site.mails(player.address)
    theirs, wrong = [each for each in orders if each.head.seat != player.seat], []
    if view.module == "race":
        theirs = [each for each in theirs if each.body["text"] in ("done", "dash")]
    since = theirs[-1].head.seq if theirs else 1
    if player.seat in [due.seat for due in view.due] and max(map(_seq, mails), default=0) < since:
        wrong.append(f"{player.address} is due, and has no mail that says so")
    query = "SELECT 1 FROM outbox WHERE game = ? AND seat = ? AND kind = 'turn'"
    notices, turns = len(sql(site.home, query, player.game, player.seat)), len(theirs) + (player.seat == "red")
    if view.module == "race" and not view.notary and notices != turns:
        wrong.append(f"{notices} notices for {turns} turns")
    return wrong + ["the game still waits for dice"] * (view.status == "rolling")


def _outbox(site, player):
    """No mail is left, and each that is noted as sent has come under one id. One that was dropped may have come too."""
    query = "SELECT state FROM outbox WHERE game = ? AND seat = ? AND (tries > 0 OR state <> 'dropped')"
    states = Counter(state for (state,) in sql(site.home, query, player.game, player.seat))
    came = len({mail["Message-ID"] for mail in site.mails(player.address)})
    sound = states.keys() <= {"sent", "dropped"} and states["sent"] <= came <= states.total()
    return [] if sound else [f"{came} mails came of {dict(states)}"]


def _log(site, host, game, players):
    if not host.game(game).result:
        host.seating.abandon(game)
    receipts = {_receipt(mail) for player in players for mail in site.mails(player.address)}
    receipts = receipts.union(*(player.receipts for player in players))
    verdict = verify(host.export(game, None), MODULES, receipts=read_receipts(["\n".join(receipts).encode()]).receipts)
    return [] if verdict.complete and verdict.receipts.matched == len(receipts) else [verdict.failure or verdict]


def _receipt(mail):
    return " ".join(mail["PBEM-Receipt"].split())


def _seq(mail):
    """Of the latest event when it was written."""
    (receipt,) = read_receipts([_receipt(mail).encode()]).receipts
    return receipt.seq
