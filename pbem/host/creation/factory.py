"""Builds and stores games: new ones, forks, and the successor of one that is forked, upgraded or restored."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import msgspec

from pbem.audit.bodies import ParentRef, created_of
from pbem.audit.dice import chains_for
from pbem.audit.playback import rules_of
from pbem.audit.writer import LogWriter
from pbem.engine.play.clock import ClockSettings
from pbem.engine.play.match import Match
from pbem.engine.play.origin import ForkPoint, Imported, Origin, Restored
from pbem.errors import Unavailable
from pbem.host.creation import upgrading
from pbem.host.creation.fork_identities import ForkIdentities
from pbem.host.creation.notaries import GameIdentity, new_id
from pbem.host.creation.setup import GameSetup
from pbem.host.keyring import Keyring, token_hash
from pbem.host.model.records import BOT, HOST, INVITED
from pbem.host.repository.live_game import LiveGame
from pbem.host.repository.loader import GameLoader
from pbem.host.repository.quotas import Usage, size_of
from pbem.host.repository.summary import save_summary
from pbem.host.seats.seat_changes import address_for_host
from pbem.host.timekeeping import bank
from pbem.host.uploads.boxes import inherit
from pbem.store import clocks, contacts, dial_outs, games, lineage, log, notaries
from pbem.store.database import Transaction
from pbem.store.tables import ClaimRow, GameRow, SeatRow


class Branch(NamedTuple):
    """Where a fork leaves its parent, and the match as it stands there."""

    point: ForkPoint
    logged: ParentRef
    """The same point, by the parent's id in its log."""
    match: Match
    size: int
    """Bytes of the log up to there."""
    imported: Imported | None
    """The import that the line of forks starts from."""


@dataclass(frozen=True)
class GameFactory:
    """Creates games. Each must then get its first append from the `Recorder`, in the transaction that stored it."""

    keys: Keyring
    loader: GameLoader
    fork_identities: ForkIdentities
    clock: Callable[[], datetime]

    def successor(self, tx: Transaction, old: LiveGame) -> LiveGame | None:
        """Stores the fork or upgrade that the sides have just agreed to, if they have.

        Call it while the old game's clocks still run, since an upgrade takes them over as they are.
        """
        ended, offer = old.match.ended, old.match.meta.fork_offer
        if not ended or ended.reason != "forked":
            return None
        if ended.upgrade:
            live = self._take_over(tx, old, upgrading.upgraded(tx, old, self.clock()))
            for times in clocks.of_game(tx, old.id).values():
                clocks.add(tx, msgspec.structs.replace(times, game=live.id, pace=""))
            return live
        assert offer
        if isinstance(identity := self.fork_identities.of(old), str):
            raise Unavailable(identity)
        identity = identity or GameIdentity(new_id(), self.keys.signers(tx)[-1])
        branch = self.branch(tx, old, offer.seq, replaced=True)
        live = self._take_over(tx, old, self._build_like(old, identity, branch))
        bank.carry_over(tx, old.id, live.id)
        return live

    def after_restore(self, tx: Transaction, old: LiveGame, identity: GameIdentity) -> LiveGame:
        """Stores the successor of a game that a restore has stopped, from its last position that owes no die.

        One that had not begun has no position that a log can fork, so it is made again as it was first made.
        """
        stopped, points = old.origin.restored, old.match.meta.fork_points
        assert stopped
        branch = self.branch(tx, old, points[-1], replaced=True) if points else self._as_first_made(tx, old)
        live = self._build_like(old, identity, branch)
        live.origin = msgspec.structs.replace(live.origin, restored=Restored(stopped.backup, old.id))
        self._take_over(tx, old, live)
        if not points and not identity.notary and dial_outs.proposal(tx, old.id):
            tx.add(dial_outs.ProposalRow(game=live.id))
        return live

    def with_notary(self, tx: Transaction, old: LiveGame, identity: GameIdentity) -> LiveGame:
        """Stores the successor of a game that has not begun, and whose proposal of a notary has been accepted."""
        return self._take_over(tx, old, self._build_like(old, identity, self._as_first_made(tx, old)))

    def _build_like(self, old: LiveGame, identity: GameIdentity, branch: Branch | None) -> LiveGame:
        return self.build(setup_of(old, old.match.clock), identity, branch)

    def _as_first_made(self, tx: Transaction, old: LiveGame) -> Branch | None:
        if not (old.origin.parent and old.created.parent):
            return None
        match, size = self.loader.before_joining(tx, old.id)
        return Branch(old.origin.parent, old.created.parent, match, size, old.origin.imported_ancestor)

    def _take_over(self, tx: Transaction, old: LiveGame, live: LiveGame) -> LiveGame:
        """Stores the new game with the old one's players, their names and chat, and its spectators."""
        row = games.game(tx, old.id)
        assert row
        held = games.seats(tx, old.id)
        afresh = {"orders_mailed": 0, "invited_as": None, "moved_at": 0}
        seats = [SeatRow.model_validate(seat.model_dump(), update=afresh) for seat in held]
        for seat in seats:
            if (joined := old.match.meta.seats.get(seat.seat)) and (seat.address or seat.holder != INVITED):
                seat.former_name = "" if joined.name == seat.seat else joined.name
        self.store(tx, live, seats, row.public, row.mailed, in_place_of=row)
        inherit(tx, old.id, live.id)
        lineage.move_chat(tx, old.id, live.id)
        for claim in [claim for seat in held for claim in contacts.claims(tx, seat) if claim.confirmed]:
            tx.add(ClaimRow.model_validate(claim.model_dump(), update={"id": secrets.token_hex(16), "game": live.id}))
        old.origin = msgspec.structs.replace(old.origin, replaced_by=live.id)
        save_summary(tx, self.loader, old)
        return live

    def branch(
        self, tx: Transaction, parent: LiveGame, at: int, ancestor: str | None = None, *, replaced: bool
    ) -> Branch:
        match, last, size = self.loader.fork_of(tx, parent, at, ancestor)
        imported = parent.origin.imported or parent.origin.imported_ancestor
        point = ForkPoint(parent.id, at, replaced, ancestor)
        return Branch(point, ParentRef(last.head.game, at, last.hash), match, size, imported)

    def build(self, setup: GameSetup, identity: GameIdentity, branch: Branch | None = None) -> LiveGame:
        """Signs a new game's `created`. The game is not stored yet."""
        point, parent, match, inherited, imported = branch or (None, None, None, 0, None)
        writer = LogWriter(identity.key, chains_for(identity.game, secrets.token_bytes(32), identity.notary))
        first = writer.create(
            module=setup.module.id,
            revision=match.rules.revision if match else setup.revision,  # the fork may start before an upgrade
            options=setup.options,
            data=setup.data,
            seats=setup.seats,
            now=self.clock(),
            parent=parent,
            clock=setup.clock,
            notary=identity.notary,
            rated=setup.rated,
            pairing=setup.pairing,
        )
        # Logging sorts keys. Rules built from the log's own copy are the very rules that every replay will build.
        created = created_of(first)
        match = match or Match(rules_of(setup.module, created))
        match.clock, usage = setup.clock, Usage(inherited + size_of([first]))
        origin = Origin(point, notary=identity.who, imported_ancestor=imported)
        return LiveGame(
            identity.game, setup.module, created, first.receipt, frozenset(), writer, match, first, usage, origin=origin
        )

    def store(
        self,
        tx: Transaction,
        live: LiveGame,
        seats: Sequence[SeatRow],
        public: bool,
        mailed: bool,
        in_place_of: GameRow | None = None,
    ) -> None:
        game, keys, now = live.id, self.keys, self.clock()
        seed = keys.encrypt_seed(game, live.writer.chains.seed)
        row = GameRow(id=game, module=live.module.id, created_at=now, seed=seed, public=public, mailed=mailed)
        row.revision_told = max(live.created.revision, in_place_of.revision_told if in_place_of else 0)
        tx.add(row)
        for seat in seats:
            seat.game, seat.token_hash = game, token_hash(keys.seat_token(game, seat.seat, seat.link))
            if seat.holder == HOST and not seat.address:
                seat.address = address_for_host(tx, live.match.clock)
            tx.add(seat)
        if point := live.origin.parent:
            fork = lineage.ForkRow(game=game, parent=point.game, seq=point.seq, upgrade=live.origin.upgraded)
            fork.replaces = in_place_of.id if in_place_of and point.replaced else None
            tx.add(fork)
        if who := live.origin.notary:
            tx.add(notaries.NotaryRow(game=game, **msgspec.structs.asdict(who)))
        log.append(tx, game, 0, [live.last.line])
        live.bots = frozenset(seat.seat for seat in seats if seat.holder == BOT)


def setup_of(parent: LiveGame, clock: ClockSettings | None) -> GameSetup:
    created = parent.created
    return GameSetup(
        parent.module,
        created.revision,
        created.options,
        created.data,
        created.seats,
        clock,
        created.is_rated,
        created.pairing,
    )


def seat_rows(holders: Mapping[str, str]) -> list[SeatRow]:
    """Storing them fills in the game and the token."""
    rows = []
    for seat, given in holders.items():
        holder, address = (given, None) if given in (BOT, HOST) else (INVITED, given)
        rows.append(SeatRow(game="", seat=seat, holder=holder, address=address, token_hash=""))
    return rows
