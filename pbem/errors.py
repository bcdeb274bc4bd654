"""The errors that the host raises, each with a message fit to show to whoever asked.

They are outside `pbem.host` so that a command which needs no database can report them without loading one.
"""

import math
from datetime import timedelta

from pbem.words import counted


class HostError(Exception):
    pass


class Misconfigured(HostError):
    """The settings, the keys or the database cannot be used as they are."""


class Unavailable(HostError):
    """The database or the notary did not answer. The same request may work later."""


class InDoubt(Unavailable):
    """The database failed in a commit, which may have happened all the same."""


class BadRequest(HostError):
    """A seat, address, name, option or key that cannot be used."""


class NotForkable(HostError):
    """Not this game, not now, or not at that event."""


class LogRefused(HostError):
    """A log to import that is forged, unfinished or sealed."""


class BackupRefused(HostError):
    """A backup or a restore that would lose something, or a file that cannot be restored."""


class NoSuchGame(HostError):
    """Also what a stranger is told of a private game."""

    def __init__(self, game: str) -> None:
        super().__init__(f'There is no game "{game[:40]}".')


class NoSuchTournament(BadRequest):
    """Also what a stranger is told of a private one."""

    def __init__(self, tournament: str) -> None:
        super().__init__(f'There is no tournament "{tournament[:40]}".')


class NoSuchBox(BadRequest):
    """Also what is said of somebody else's box."""

    def __init__(self, box: str) -> None:
        super().__init__(f'You have no box "{box[:80]}".')


class NoSuchChallenge(HostError):
    """One that was closed long ago is forgotten."""


class NoSuchDraft(HostError):
    def __init__(self) -> None:
        super().__init__("You have no such draft. If you have finished it, it is among your boxes.")


class WrongToken(HostError):
    def __init__(self, message: str = "") -> None:
        usual = "This link or token opens no seat here. Check that it was copied whole, and is from the latest mail."
        super().__init__(message or usual)


class StaleStamp(HostError):
    def __init__(self) -> None:
        super().__init__("The game has moved on since these orders were written, so none was played. Look again.")


class KeyReused(HostError):
    def __init__(self) -> None:
        super().__init__("This idempotency key was already used for other orders, so none was played. Use a new key.")


class DamagedGame(HostError):
    """A stored log that no longer verifies or replays. Other games are not affected."""


class StillSecret(HostError):
    def __init__(self) -> None:
        super().__init__("The other views of this game open when it has ended.")


class TooOften(HostError):
    def __init__(self, complaint: str, wait: timedelta) -> None:
        self.seconds = math.ceil(wait.total_seconds())
        minutes = math.ceil(self.seconds / 60)
        span = counted(minutes, "minute") if minutes <= 90 else counted(math.ceil(minutes / 60), "hour")
        super().__init__(f"{complaint} Try again in {span}.")
