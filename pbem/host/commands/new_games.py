"""Starts a new game, or a fork of a finished one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pbem.engine import registry
from pbem.engine.contract import Json, Module
from pbem.engine.errors import Refusal, SetupError
from pbem.engine.play.clock import ClockSettings
from pbem.engine.play.forks import check_point
from pbem.errors import BadRequest, NotForkable, Unavailable
from pbem.host.commands.rolls import Rolls
from pbem.host.creation.factory import GameFactory, seat_rows, setup_of
from pbem.host.creation.fork_identities import too_deep
from pbem.host.creation.notaries import Notaries
from pbem.host.creation.setup import holders_for, set_up_game, why_not_rated
from pbem.host.creation.terms import Terms
from pbem.host.keyring import Keyring
from pbem.host.model.records import HOST
from pbem.host.queries.history import History
from pbem.host.reactions.recorder import Recorder
from pbem.host.repository.game_repository import GameRepository
from pbem.host.repository.live_game import LiveGame
from pbem.host.repository.quotas import too_large_to_fork
from pbem.host.seats.notary_codes import hosts_seats, invited_holders
from pbem.host.seats.one_side import hashed
from pbem.host.storage import Storage
from pbem.host.uploads.boxes import BoxChoice, contents_of, hold, inherit
from pbem.store import accounts, boxes, dial_outs, games
from pbem.store.database import Transaction


@dataclass(frozen=True)
class NewGames:
    storage: Storage
    keys: Keyring
    repository: GameRepository
    history: History
    modules: Mapping[str, Module]
    notaries: Notaries
    factory: GameFactory
    recorder: Recorder
    rolls: Rolls
    public_url: Callable[[], str | None]

    def start(
        self,
        terms: Terms,
        seats: Mapping[str, str],
        *,
        data: Path | None = None,
        mailed: bool = True,
        news: str = "",
        propose_notary: bool | None = None,
        pairing: Json | None = None,
        also: Callable[[Transaction, str], None] | None = None,
    ) -> str:
        """Creates a game on these terms, as `create` does."""
        box = None
        if terms.box:
            with self.storage.read() as tx:
                box = BoxChoice(terms.box.hash, terms.box.setup, contents_of(tx, terms.box.hash))
        return self.create(
            terms.module,
            seats,
            options=terms.options,
            public=terms.public,
            data=data,
            box=box,
            clock=terms.clock,
            rated=terms.rated,
            mailed=mailed or terms.clock is not None,
            news=news,
            propose_notary=propose_notary,
            pairing=pairing,
            also=also,
        )

    def create(
        self,
        module: str,
        seats: Mapping[str, str],
        *,
        options: Mapping[str, object] | None = None,
        public: bool = True,
        data: Path | Json | None = None,
        box: BoxChoice | None = None,
        clock: ClockSettings | None = None,
        rated: bool = False,
        mailed: bool = True,
        news: str = "",
        propose_notary: bool | None = False,
        pairing: Json | None = None,
        also: Callable[[Transaction, str], None] | None = None,
    ) -> str:
        """Gives the new game's id. Each seat goes to an e-mail address, `BOT` or `HOST`. Invitations carry `news`.

        With `propose_notary` they ask a player to run a notary, or if it is None, they do so if the host has a seat.
        When a player does, another game takes this one's place, as after a take-back.
        `also` gets the transaction that stores the game, and its id. If it raises, there is no game.
        `pairing` is logged, as the game's place in a tournament.
        """
        try:
            setup, holders = set_up_game(registry.find(module, self.modules), seats, options or {}, data, clock, box)
            if rated and (why := self.why_not_rated(setup.seats, holders)):
                raise BadRequest(f"{why} Make it unrated.")
            setup = replace(setup, rated=rated, pairing=pairing)
            live = self.factory.build(setup, self.notaries.register(setup.seats.values()))
        except SetupError as error:
            raise BadRequest(str(error)) from None
        with self._starting(live, holders, public, mailed, news, propose_notary) as tx:
            if box:
                hold(tx, live.id, box.box, box.setup)
            if also:
                also(tx, live.id)
        if live.created.notary:
            with suppress(Unavailable):  # the game exists, and the worker would fetch them too
                self.rolls.fetch(live.id)  # a game of bots alone starts at once
        return live.id

    def why_not_rated(self, sides: Mapping[str, str], holders: Mapping[str, str]) -> str:
        with self.storage.read() as tx:
            own = (host := accounts.account(tx, HOST)) and host.address
        return why_not_rated(sides, holders, lambda who: hashed(self.keys, own if who == HOST and own else who))

    def fork(
        self,
        game: str,
        at: int,
        seats: Mapping[str, str],
        *,
        ancestor: str | None = None,
        public: bool | None = None,
        with_box: bool = True,
        with_attachments: bool = True,
        clock: ClockSettings | None = None,
        mailed: bool = True,
        news: str = "",
        propose_notary: bool | None = False,
    ) -> str:
        """A new game from a finished one's position after event `at`. By default it is as public as that.

        With `ancestor`, the event is one that the game inherited from the game of that id in its log.
        Only its players may fork it `with_attachments`, which brings the box too. Its box's owner may `with_box`.
        """
        points = self.history.fork_points(game, ancestor) if ancestor else self.fork_points(game)
        with self.repository.reading(game) as parent:
            _expect_forkable(parent, at, points)
            setup = replace(setup_of(parent, clock), rated=False, pairing=None)
            holders = holders_for(parent.module, parent.match.rules.seats, seats)
        with self.storage.read() as tx:
            was_public = (row := games.game(tx, parent.id)) is not None and row.public
            if public and not was_public:
                raise NotForkable("A fork's log holds its parent's, so a fork of a private game is private too.")
            branch = self.factory.branch(tx, parent, at, ancestor, replaced=False)
        if why := too_large_to_fork(branch.size):
            raise NotForkable(f"{why} Fork it at an earlier event.")
        live = self.factory.build(setup, self.notaries.register(setup.seats.values()), branch)
        with self._starting(live, holders, was_public and public is not False, mailed, news, propose_notary) as tx:
            if with_attachments:
                inherit(tx, parent.id, live.id)
            elif with_box and (held := boxes.of_game(tx, parent.id)):
                hold(tx, live.id, *held)
        return live.id

    def fork_points(self, game: str) -> tuple[int, ...]:
        """The events that a fork can start after."""
        with self.repository.reading(game) as live:
            return tuple(live.match.meta.fork_points)

    @contextmanager
    def _starting(
        self, live: LiveGame, holders: Mapping[str, str], public: bool, mailed: bool, news: str, propose: bool | None
    ) -> Iterator[Transaction]:
        """The block runs between storing the game and its first append."""
        may_propose = propose is not False and not live.created.notary and self.public_url()
        with self.storage.write(live.id) as tx:
            self.factory.store(tx, live, seat_rows(holders), public, mailed)
            if may_propose and (propose or hosts_seats(tx, live.id)) and invited_holders(tx, live.id):
                tx.add(dial_outs.ProposalRow(game=live.id))
            yield tx
            self.recorder.start(tx, live, news)


def _expect_forkable(parent: LiveGame, at: int, points: Sequence[int]) -> None:
    match, fork = parent.match, parent.origin.replaced_by
    if not match.ended:
        raise NotForkable(
            f"Game {parent.id} is still being played, so a fork needs every side's consent: "
            f'one sends "offer fork {at}", and the others "accept fork {at}".'
        )
    if match.ended.reason == "forked" and not match.unsealed:
        onward = f"game {fork}" if fork else "a fork"
        raise NotForkable(f"Game {parent.id} goes on as {onward}, and keeps its secrets until that has ended.")
    if why := too_deep(parent):
        raise NotForkable(why)
    try:
        check_point(points, at)
    except Refusal as refusal:
        raise NotForkable(str(refusal)) from None
