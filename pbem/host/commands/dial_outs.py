"""Answers the polls of dial-out notaries, at once.

A game's `created` must name its notary, and never changes. So a game that proposes one starts with none. If a player
accepts before everybody has joined, it ends unplayed, and the same game with that notary takes its place.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from msgspec import convert
from msgspec.structs import replace

from pbem.engine.play.origin import NotaryInfo
from pbem.errors import DamagedGame
from pbem.host.creation.factory import GameFactory
from pbem.host.creation.notaries import Notaries, NotRegistered
from pbem.host.creation.relay import ONLINE
from pbem.host.keyring import Keyring
from pbem.host.reactions.recorder import Recorder
from pbem.host.repository.game_repository import GameRepository
from pbem.host.repository.lineage import has_ended, latest_of
from pbem.host.seats.notary_codes import hosts_seats, notary_command, seat_with_code
from pbem.host.storage import Storage
from pbem.notary.polls import InvitationStatus, Poll, PollAnswer, Request
from pbem.store import dial_outs, games, log, notaries, rewinds
from pbem.store.database import COMMON

_SEEN_EVERY = ONLINE * 3 / 4
"""A poll is noted only this often, so that an idle notary seldom costs a write."""


@dataclass(frozen=True)
class DialOuts:
    storage: Storage
    keys: Keyring
    repository: GameRepository
    notaries: Notaries
    factory: GameFactory
    recorder: Recorder
    clock: Callable[[], datetime]
    public_url: Callable[[], str | None]
    carry_on_restored: Callable[[str], None]

    def command(self, game: str, seat: str) -> str:
        """What the seat's player runs to be the game's notary. Empty unless they are, or are asked to be."""
        site = self.public_url()
        with self.repository.reading(game) as live, self.storage.read() as tx:
            return notary_command(tx, self.keys, live, seat, site)

    def poll(self, poll: Poll) -> PollAnswer:
        standings: dict[str, InvitationStatus] = {}
        for code in dict.fromkeys(poll.codes):
            try:
                standings[code] = self._standing(code, poll)
            except DamagedGame:  # it may be mended, and must not hold up the notary's other games
                standings[code] = InvitationStatus("accepting")
        for code, standing in standings.items():
            if standing.state == "serving" and standing.game and standing.game not in poll.checked:
                with self.storage.read() as tx:
                    standings[code] = replace(standing, created=log.line(tx, standing.game, 0).decode())
                break
        return PollAnswer(standings)

    def _standing(self, code: str, poll: Poll) -> InvitationStatus:
        game = code.partition("-")[0]
        with self.storage.read() as tx:
            proposal = dial_outs.proposal(tx, game)
            if not (proposal and (holder := seat_with_code(tx, self.keys, proposal, code))):
                return InvitationStatus("unknown")
            latest = latest_of(tx, [game])[game]
            notary, stopped = notaries.of_game(tx, latest), rewinds.of_game(tx, latest) is not None
            if has_ended(tx, latest):
                return InvitationStatus("over", latest)
            # Anybody can name the notary's key, so another player's code must not be able to answer in its place.
            was_used = holder == (proposal.seat, proposal.generation)
            if notary and not (was_used and (notary.proposed_in, notary.key) == (game, poll.key)):
                return InvitationStatus("taken", latest)
            if not notary and (stopped or latest != game):  # what goes on from it has invitations of its own
                return InvitationStatus("unknown")
        self._take_answers(game, poll)
        if notary is None and (standing := self._accept(game, *holder, poll.key)):
            return standing
        if stopped:
            self.carry_on_restored(latest)
        with self.storage.read() as tx:
            latest = latest_of(tx, [game])[game]
            waiting = [row for row in dial_outs.requests(tx, game) if row.notary == poll.key and row.answer is None]
            notary = notaries.of_game(tx, latest)
            requests = convert(waiting, list[Request], from_attributes=True)
            return InvitationStatus("serving" if notary and notary.key == poll.key else "accepting", latest, requests)

    def _take_answers(self, game: str, poll: Poll) -> None:
        """Stores them unchecked, for whoever asked to verify. It also notes that the notary is running."""
        now = self.clock()
        with self.storage.read() as tx:
            proposal = dial_outs.proposal(tx, game)
            noted = proposal and proposal.seen_at and abs(now - proposal.seen_at) < _SEEN_EVERY
            if noted and not (poll.answers and any(row.id in poll.answers for row in dial_outs.requests(tx, game))):
                return
        with self.storage.write(game, COMMON) as tx:
            if proposal := dial_outs.proposal(tx, game):
                proposal.seen_at = now
            for row in dial_outs.requests(tx, game):
                if row.notary == poll.key and row.answer is None:
                    row.answer = poll.answers.get(row.id)

    def _accept(self, game: str, seat: str, generation: int, key: str) -> InvitationStatus | None:
        """Replaces the proposing game, once the notary has fixed its dice. Gives a standing if it is too late."""
        with self.repository.reading(game) as live:
            if live.match.status != "joining":
                return None if live.match.ended else InvitationStatus("waived", game)
            rules, name = live.match.rules, f"The {live.match.rules.named(seat)} player's notary"
            if live.match.is_provisional:
                name = f"The notary of the player invited as {rules.named(seat)}"
        who = NotaryInfo(name, "", key, game)
        try:
            identity = self.notaries.register(rules.seats.values(), who, wait=False)
        except NotRegistered:
            return None
        with self.repository.writing(game) as (tx, live):
            proposal = dial_outs.proposal(tx, game)
            if proposal and live.match.status == "joining" and games.seat(tx, game, seat).generation == generation:
                # The host's own phrase protects nobody, so a host who has joined need not do so again.
                joined = {each: live.match.meta.seats.get(each) for each in hosts_seats(tx, game)}
                ending = live.match.abandon()
                successor = self.factory.with_notary(tx, live, identity)
                proposal.successor, proposal.seat, proposal.generation = successor.id, seat, generation
                self.recorder.record(tx, live, ending)
                news = f"{who.name} has a share in its dice, so it takes the place of game {game}."
                self.recorder.start(tx, successor, news, {each: was.name for each, was in joined.items() if was})
        return None
