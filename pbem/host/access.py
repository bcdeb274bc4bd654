"""A site's database and keys, its address, and who may see which game."""

from collections.abc import Sequence
from typing import Self

from pbem.errors import NoSuchGame, Unavailable, WrongToken
from pbem.host.keyring import Keyring, token_hash
from pbem.host.model.records import HOST, Link, SeatRef
from pbem.host.repository.game_repository import game_id
from pbem.host.repository.lineage import carried_on, replacement
from pbem.host.seats.seat_changes import why_dead
from pbem.host.setting_values import NO_SITE, is_local
from pbem.host.settings import Settings
from pbem.host.storage import Storage
from pbem.store import games
from pbem.store.database import COMMON
from pbem.store.tables import SeatRow

_USUAL_ADDRESS = "http://127.0.0.1:8000"
_SERVED = "served"


class Access:
    """The part of a `Host` that opens no game."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._served: str | None = None
        self.storage = Storage(settings)
        try:
            with self.storage.write(COMMON) as tx:
                self._keys = Keyring(tx, settings.home / "keys")
        except BaseException:
            self.close()
            raise
        self.session_secret = self._keys.session_secret
        """For signing cookies. It outlasts a restart."""

    def close(self) -> None:
        self.storage.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # The site

    @property
    def base_url(self) -> str:
        """Where the host's own links point: the setting, or else the address last served. Never a request's claim."""
        given = self.settings.base_url
        return (given != NO_SITE and given) or self._served or self.storage.fact(_SERVED) or _USUAL_ADDRESS

    @property
    def public_url(self) -> str | None:
        """Where links in mail point. None if whoever gets the mail could not open them."""
        url = self.base_url
        return None if self.settings.base_url == NO_SITE or (self.settings.smtp and is_local(url)) else url

    def serving_at(self, url: str) -> None:
        self.storage.put_fact(_SERVED, url)
        self._served = url

    def healthy(self) -> bool:
        try:
            self.storage.fact(_SERVED)
        except Unavailable:
            return False
        return True

    def signing_keys(self) -> list[str]:
        """The public keys, oldest first. The last signs new games, and every game keeps the one it began with."""
        with self.storage.read() as tx:
            return [key.public for key in self._keys.signers(tx)]

    def add_signing_key(self) -> None:
        with self.storage.write(COMMON) as tx:
            self._keys.add_signer(tx)

    # Who may see what

    def seat_for(self, token: str) -> SeatRef:
        return SeatRef(*self._seat_with(token)[:2])

    def _seat_with(self, token: str) -> tuple[str, str, int]:
        found = self.storage.read_once(lambda tx: games.seat_by_token(tx, token_hash(token)))
        if found is None:
            raise WrongToken(self.why_dead(token))
        return found

    def seat_as_of(self, game: str, token: str) -> tuple[str, int]:
        """The seat that `admit` gives, and the `as_of` that follows its player if a lot or bids move them meanwhile."""
        own_game, seat, moved_at = self._seat_with(token)
        if own_game == (game := game.strip().lower()):
            return seat, moved_at
        with self.storage.read() as tx:
            found = games.seat_by_token(tx, token_hash(token))
            for row in carried_on(tx, *found[:2]) if found else ():
                if row.game == game:
                    return row.seat, row.moved_at
        raise WrongToken

    def moved_at(self, game: str) -> int:
        """The event at which a lot or bids moved the game's players to other seats, or 0."""
        with self.storage.read() as tx:
            return max((row.moved_at for row in games.seats(tx, game)), default=0)

    def seat_invited_as(self, game: str, seat: str) -> str | None:
        """The seat that a lot or bids have moved this seat's first player to, if they have."""
        return next((row.seat for row in self._seats(game) if row.invited_as == seat), None)

    def admit(self, game: str, token: str | None) -> str | None:
        """The seat that a token holds in this game or in one that it replaced.

        With no token: None, a spectator, if the game is public.
        """
        if token is not None:
            return self.seat_as_of(game, token)[0]
        with self.storage.read() as tx:
            row = games.game(tx, game_id(game))
        if row is None or not row.public:
            raise NoSuchGame(game)
        return None

    def links_onward(self, seat_ref: SeatRef) -> dict[str, Link]:
        """A seat's link in its game, and then in each fork that replaced that while the seat kept its player."""
        with self.storage.read() as tx:
            rows = carried_on(tx, seat_ref.game, seat_ref.seat)
        return {row.game: self._link(row, self.base_url) for row in rows}

    def latest_link(self, token: str) -> Link:
        """A link's own, or the one that it leads on to in the game that has replaced its game."""
        with self.storage.read() as tx:
            found = games.seat_by_token(tx, token_hash(token))
            rows = carried_on(tx, *found[:2]) if found else ()
        if not rows:
            raise WrongToken(self.why_dead(token))
        return self._link(rows[-1], self.base_url)

    def why_dead(self, token: str) -> str:
        """Why a link no longer opens its seat. Empty if it still does, or never did."""
        with self.storage.read() as tx:
            return why_dead(tx, token)

    def why_not_onward(self, seat_ref: SeatRef) -> str:
        """Why a seat's link does not lead on to the fork that its game goes on as. Empty if it does."""
        with self.storage.read() as tx:
            last = carried_on(tx, seat_ref.game, seat_ref.seat)[-1]
            fork = replacement(tx, last.game)
            return why_dead(tx, self._keys.seat_token(fork, last.seat, last.link)) if fork else ""

    def kept_links(self, game: str) -> dict[str, Link]:
        """The links of the seats that the host kept, and no others."""
        return {row.seat: self._link(row, self.base_url) for row in self._seats(game) if row.holder == HOST}

    def all_links(self, game: str) -> dict[str, Link]:
        """Every seat's link. Only for somebody who could read the keys anyway, so never for a page."""
        return {row.seat: self._link(row, self.base_url) for row in self._seats(game)}

    def _seats(self, game: str) -> Sequence[SeatRow]:
        with self.storage.read() as tx:
            rows = games.seats(tx, game_id(game))
        if not rows:
            raise NoSuchGame(game)
        return rows

    def _link(self, row: SeatRow, base_url: str) -> Link:
        token = self._keys.seat_token(row.game, row.token_seat, row.link)
        return Link(token, f"{base_url}/play/{token}")
