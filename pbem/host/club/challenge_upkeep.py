"""The job that lapses challenges, calls off their games if somebody never joins, and announces new ones."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from pbem.errors import DamagedGame, NoSuchChallenge
from pbem.host.club.challenge_mail import ChallengeMail
from pbem.host.club.challenges import TIME_TO_JOIN, Challenges
from pbem.host.reactions.recorder import Recorder
from pbem.host.repository.game_repository import GameRepository
from pbem.host.repository.lineage import latest_of
from pbem.host.storage import Storage
from pbem.host.timekeeping.downtime import mailbox_read_at
from pbem.store import challenges
from pbem.store.challenges import CLOSED, OPEN, TAKEN, ChallengeRow
from pbem.store.database import COMMON

CLOSED_KEPT = timedelta(days=30)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ChallengeUpkeep:
    """Any number of processes may run it at once."""

    storage: Storage
    repository: GameRepository
    recorder: Recorder
    challenges: Challenges
    mail: ChallengeMail
    reads_mailbox: bool
    clock: Callable[[], datetime]

    def run(self, stopping: Callable[[], bool] = lambda: False) -> None:
        with self.storage.read() as tx:
            now, still_open, taken = self.clock(), challenges.in_state(tx, OPEN), challenges.in_state(tx, TAKEN)
            heard_until = min(now, mailbox_read_at(tx)) if self.reads_mailbox else now  # a "join" may lie there
        for row in still_open:
            if not stopping():
                with suppress(NoSuchChallenge):
                    self.challenges.close_if_dead(row.id)
        for row in taken:
            if row.first_game and row.closed_at and row.closed_at + TIME_TO_JOIN <= heard_until and not stopping():
                try:
                    self._end_joining(row.id, row.first_game)
                except DamagedGame as damage:
                    _log.warning("Challenge %s waits for its game to be mended. %s", row.id, damage)
        self.mail.announce()
        with self.storage.write(COMMON) as tx:
            challenges.drop_closed(tx, now - CLOSED_KEPT)

    def _end_joining(self, challenge: str, first_game: str) -> None:
        with self.storage.read() as tx:
            game = latest_of(tx, [first_game])[first_game]
        with self.repository.writing(game) as (tx, live):
            tx.lock_common()
            row, match = tx.get(ChallengeRow, challenge), live.match
            if not row or row.state != TAKEN or live.origin.replaced_by:  # then the next run finds its successor
                return
            row.state = CLOSED
            if match.status == "joining" and not live.origin.parent:  # a take-back is joined too, but had begun
                late = " and ".join(match.rules.named(seat) for seat in match.rules.seats if not match.has_joined(seat))
                row.why_closed = f"Its game was called off, since {late} did not join within {TIME_TO_JOIN.days} days."
                news = (
                    f"The game is called off, since {late} did not join within {TIME_TO_JOIN.days} days. Nobody loses. "
                    f'Its poster can send "repost challenge {row.id}" in reply to a mail about their account, '
                    'which "mail account" brings.'
                )
                self.recorder.record(tx, live, match.abandon(), news=news)
