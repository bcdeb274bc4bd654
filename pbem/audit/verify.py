"""Checks a log from its bytes alone, and gives a verdict."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse

import msgspec

from pbem.audit.bodies import EndedBody, data_hash
from pbem.audit.chain import ChainChecker, GameLog
from pbem.audit.derivation import LoggedRoll, rolls_of
from pbem.audit.dice_check import DiceChecker
from pbem.audit.dice_stats import DieStats, LuckStats, dice_by_size, luck_stats
from pbem.audit.events import Event, signed_text
from pbem.audit.faults import CheckFailure, Fault, NotALog, fault, fault_at
from pbem.audit.keys import is_signed, is_weak
from pbem.audit.notary_lists import NotaryTally, ObtainedList, check_notary_lists
from pbem.audit.order_lists import (
    LoggedOrder,
    MailedLists,
    OrderTally,
    expect_none_left_out,
    order_sentences,
    resigned_by_server,
    tally_orders,
)
from pbem.audit.playback import Playback, RulesMissing, can_replay, play_back
from pbem.audit.reader import Progress, read_events
from pbem.audit.receipts import Receipt, ReceiptTally, check_receipts
from pbem.audit.side_check import check_sides
from pbem.engine.contract import Module
from pbem.engine.play.side_choice import SideChoice

_SELF_CHECK = (
    "Whether the host rewrote the game or cut it short. This server is checking itself, "
    "so only the receipts in your mail can show that."
)

AskNotaries = Callable[[Sequence[GameLog]], Sequence[ObtainedList]]
"""Gets the notaries' lists for a log's games, once those are known."""


class GameSummary(msgspec.Struct, frozen=True):
    game: str
    last: int
    """The seq of its last event in the log."""
    key: str
    notary: str | None
    revision: int = 1
    upgraded: bool = False
    """Whether it is the game before it going on under a newer revision."""


class Verdict(msgspec.Struct):
    """The result of checking a log, and the JSON of `pbem verify`. After a failure the counts stop where it did."""

    ok: bool = False
    complete: bool = False
    """Whether the game has ended, nothing is sealed, and all of it was replayed."""
    events: int = 0
    rolls: int = 0
    sealed: int = 0
    key: str | None = None
    """The signing key of the log's own game, which is its last."""
    not_checked: list[str] = []
    failure: CheckFailure | None = None
    readable: bool = True
    """False if the file is no log at all."""
    module: str | None = None
    games: list[GameSummary] = []
    """The log's games, ancestors first."""
    receipts: ReceiptTally = ReceiptTally()
    orders: OrderTally | None = None
    """None unless a mail with a list of orders was given."""
    notary_lists: NotaryTally | None = None
    """None unless the notary's list was asked for."""
    resigned_by_server: list[LoggedOrder] = []
    sides: SideChoice | None = None
    """None unless the log's first game has its sides by lot or by bid."""
    key_confirmed: bool = False
    replayed: bool = False
    standard_data: bool | None = None
    """Whether the map, counters and tables are the installed module's own, now or in an earlier release of it.

    None if the rules were not run.
    """
    data_hash: str | None = None
    """The SHA-256 of the canonical JSON of the log's map, counters and tables."""
    result: EndedBody | None = None
    dice: list[DieStats] = []
    cover_rolls: int = 0
    """The open cover rolls that a replay has found. `dice` leaves them out."""
    luck: list[LuckStats] | None = None
    """None unless the log was replayed to its end."""
    every_roll: list[LoggedRoll] | msgspec.UnsetType = msgspec.UNSET

    @property
    def own_unshown_rolls(self) -> int:
        """How many rolls the notary gave for the log's last game, and the log lacks."""
        return sum(roll.game == self.games[-1].game for roll in self.notary_lists.unshown) if self.notary_lists else 0


def verify(
    log: bytes,
    modules: Mapping[str, Module],
    *,
    receipts: Iterable[Receipt] = (),
    listed: MailedLists | None = None,
    key: str | None = None,
    ask_notaries: AskNotaries | None = None,
    progress: Progress | None = None,
    list_rolls: bool = False,
    by_host: bool = False,
) -> Verdict:
    """Gives a verdict on any bytes. `key` is the host's, in lower-case hex, if the reader knows it.

    `by_host` is for a server that checks a log of its own, and so can say nothing of its origin.
    """
    verifier = Verifier(modules)
    verifier.add(read_events(log, progress))
    return verifier.verdict(
        receipts=receipts, listed=listed, key=key, ask_notaries=ask_notaries, list_rolls=list_rolls, by_host=by_host
    )


class Verifier:
    """Checks a log as its last game grows, and checks no event twice. It is for one thread at a time."""

    def __init__(self, modules: Mapping[str, Module]) -> None:
        self._modules = modules
        self._chain, self._rolls = ChainChecker(), DiceChecker()
        self._fault: Fault | None = None
        self.played: Playback | None = None
        """Where the replay stood at the latest verdict, if the rules could be checked."""

    @property
    def games(self) -> Sequence[GameLog]:
        """The games added so far, ancestors first."""
        return self._chain.games

    def add(self, events: Iterable[Event]) -> None:
        """Runs the chain, signature and dice checks on the log's next events, unless it has failed already.

        An ending must come in the same call as the order or roll that led to it.
        """
        if self._fault is None:
            try:
                _check_events(self._chain, self._rolls, events)
            except Fault as found:
                self._fault = found

    def verdict(
        self,
        *,
        receipts: Iterable[Receipt] = (),
        listed: MailedLists | None = None,
        key: str | None = None,
        ask_notaries: AskNotaries | None = None,
        list_rolls: bool = False,
        by_host: bool = False,
        seen: Sequence[list[Event]] = (),
    ) -> Verdict:
        """The verdict on the events so far. The options are those of `verify`.

        `seen` is each game's events as one reader may have them. The verdict then tells nothing that they seal.
        """
        games, verdict = self._chain.games, Verdict()
        if seen:
            games = [
                replace(game, events=events[: len(game.events)]) for game, events in zip(games, seen, strict=False)
            ]
        try:
            if self._fault:
                raise self._fault.with_traceback(None)
            verdict.sides = check_sides(games)
            if verdict.sides and verdict.sides.settled_at is None:
                verdict.not_checked.append("The sides: the log does not show them settled.")
            if by_host:
                verdict.not_checked.append(_SELF_CHECK)
            else:
                _check_origin(games, receipts, key, verdict)
                _check_lists(games, listed or MailedLists(), verdict)
            if ask_notaries:
                verdict.notary_lists = tally = NotaryTally()
                verdict.not_checked += check_notary_lists(games, ask_notaries(games), tally)
            self._check_rules(games, verdict)
            verdict.ok = True
        except Fault as found:
            secret = any(event.body is None for events in seen for event in events)
            verdict.failure = _without_details(found.failure) if secret else found.failure
            verdict.readable = not isinstance(found, NotALog)
            verdict.not_checked.append("Whatever comes after the failure: checking stops at the first.")
        _describe(games, verdict)
        rolls = list(rolls_of(games, self.played.requests if self.played else {})) if verdict.ok else []
        verdict.dice, verdict.every_roll = dice_by_size(rolls), rolls if list_rolls else msgspec.UNSET
        verdict.resigned_by_server = resigned_by_server(games) if verdict.ok else []
        verdict.cover_rolls = sum(roll.cover for roll in rolls)
        whole = verdict.result is not None and not verdict.sealed and not verdict.own_unshown_rolls
        unlisted = verdict.notary_lists is not None and games[-1].id in verdict.notary_lists.unlisted
        verdict.complete = verdict.replayed and whole and not unlisted
        return verdict

    def _check_rules(self, games: Sequence[GameLog], verdict: Verdict) -> None:
        last, not_checked = games[-1], verdict.not_checked
        sealed = [event for game in games for event in game.events if event.body is None]
        try:
            self.played = play_back(self._chain.games, self._modules, after=self.played)
        except RulesMissing as missing:
            not_checked.append(f"The rules: {missing}.")
        except Fault as found:
            self._fault = found
            raise
        else:
            stop = next(filterfalse(can_replay, sealed), None)
            verdict.replayed = stop is None
            if verdict.replayed:
                match = self.played.match
                verdict.luck = [] if match.state is None else luck_stats(match.rules.luck(match.state))
            module, verdict.data_hash = self._modules[last.created.module], data_hash(last.created.data)
            verdict.standard_data = verdict.data_hash in (data_hash(module.load_data(None)), *module.earlier_data)
            if stop:
                not_checked.append(f"The rules from event {stop.head.seq} of game {stop.head.game} on: it is sealed.")
        if sealed:
            what = f"What the sealed events hold ({len(sealed)} in all, {_rolls(sealed)} with dice)."
            if last.ended and last.ended.reason != "forked":
                what += " The game is over, so nothing should be sealed: ask the host for the open log."
            else:
                what += " They open when the game is over."
            not_checked.append(what)
        if last.ended is None:
            not_checked.append("The result: the log stops before the end of the game.")


def checked_games(log: bytes, progress: Progress | None = None) -> list[GameLog]:
    """A log's games, ancestors first, once chain, signatures and dice have passed. Otherwise a `Fault`."""
    chain = ChainChecker()
    _check_events(chain, DiceChecker(), read_events(log, progress))
    return chain.games


def _check_events(chain: ChainChecker, rolls: DiceChecker, events: Iterable[Event]) -> None:
    for event in events:
        body = chain.add(event)
        game = chain.games[-1]
        if event.head.seq == 0 and is_weak(game.created.key):
            raise fault("signatures", event.head, "its key is one under which anybody can sign")
        if not is_signed(game.created.key, signed_text(game.id, event.head.seq, game.hashes[-1]), event.sig):
            raise fault("signatures", event.head, "it was not signed with the game's key, or was changed since")
        rolls.add(game, body)


def _without_details(failure: CheckFailure) -> CheckFailure:
    """Replaces a failure's message, which may quote a sealed order or its dice."""
    message = (
        f"Event {failure.seq} of game {failure.game} fails the {failure.check} check. "
        "The details could give a secret away, so they are shown once the game is over."
    )
    return msgspec.structs.replace(failure, message=message)


def _check_origin(games: Sequence[GameLog], receipts: Iterable[Receipt], key: str | None, verdict: Verdict) -> None:
    game = games[-1]
    if key is not None and key != game.created.key:
        raise fault_at("signatures", game.id, 0, f"it is signed with the key {game.created.key}, not the one you gave")
    verdict.key_confirmed = key is not None
    verdict.receipts = check_receipts(games, receipts)
    # Anybody can fork a true log under a key of their own, so an ancestor's receipt does not vouch for a fork.
    if key is None and verdict.receipts.newest is None:
        verdict.not_checked.append(
            f"The log's origin and end are unchecked: neither a receipt for game {game.id} nor its key was given. "
            "Anybody could have written it, or cut it short."
        )


def _check_lists(games: Sequence[GameLog], listed: MailedLists, verdict: Verdict) -> None:
    if (tally := tally_orders(games, listed, verdict.sides)).seats:
        verdict.orders = tally
        expect_none_left_out(tally)
        verdict.not_checked += order_sentences(tally.unlisted, "Listed in none of the given mails")


def _rolls(events: Iterable[Event]) -> int:
    return sum(event.head.type == "roll" for event in events)


def _describe(games: Sequence[GameLog], verdict: Verdict) -> None:
    for game in games:
        created = game.created
        notary = created.notary.key if created.notary else None
        last = len(game.events) - 1
        verdict.games.append(GameSummary(game.id, last, created.key, notary, created.revision, created.is_upgrade))
        verdict.key, verdict.module, verdict.result = created.key, created.module, game.ended
        verdict.events += len(game.events)
        verdict.rolls += _rolls(game.events)
        verdict.sealed += sum(event.body is None for event in game.events)
