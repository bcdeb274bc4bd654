"""Verifies and replays every stored game from its events alone, and checks every file. It changes nothing."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import msgspec

from pbem.audit.reader import MAX_LOG, Progress
from pbem.audit.verify import Verifier
from pbem.boxes import CONTENTS
from pbem.engine.contract import Module
from pbem.errors import DamagedGame, Unavailable
from pbem.host.keyring import Keyring
from pbem.host.repository.loader import GameLoader, seats_of
from pbem.host.repository.log_reader import damaged
from pbem.host.repository.positions import expect_stored_position
from pbem.host.repository.quotas import size_of
from pbem.host.storage import Storage
from pbem.host.uploads.file_store import box_holder, is_being_written
from pbem.store import boxes, files, games
from pbem.store.database import Transaction
from pbem.words import counted


class Damage(msgspec.Struct, frozen=True):
    game: str
    problem: str


class CheckReport(msgspec.Struct, frozen=True, omit_defaults=True):
    """Encoded as JSON, this is the answer of `pbem check`."""

    ok: bool
    games: int
    damaged: list[Damage]
    oversized: list[str] = []
    """Sound games whose logs an earlier release let grow past `MAX_LOG`."""
    damaged_files: list[str] = []
    """A sentence for each box, game or draft with a file that is missing, or that does not match its hash."""


def check_games(
    storage: Storage, keys: Keyring, modules: Mapping[str, Module], loader: GameLoader, progress: Progress
) -> CheckReport:
    with storage.read() as tx:
        ids = games.all_ids(tx)
    found, oversized = [], []
    for done, game in enumerate(ids):
        progress(done / len(ids))
        try:
            with storage.read() as tx:
                if _check(tx, keys, modules, loader, game) > MAX_LOG:
                    oversized.append(game)
        except Unavailable:
            raise
        except DamagedGame as damage:
            cause = "" if game in str(damage) else f"Game {game} comes from a damaged game. "
            found.append(Damage(game, f"{cause}{damage}"))
        except Exception as error:  # its words may quote a side's secrets, and the host may be playing
            found.append(Damage(game, f"Game {game} is damaged: opening it fails with a {type(error).__name__}."))
    bad_files = _check_files(storage)
    return CheckReport(not (found or bad_files), len(ids), found, oversized, bad_files)


def _check_files(storage: Storage) -> list[str]:
    with storage.read() as tx:
        linked = files.linked(tx)
        titles = {box_holder(box.hash): f'box "{box.title}" ({box.hash[:12]})' for box in boxes.every_box(tx)}
        damaged = Counter(holder for holder in titles if not files.links_of(tx, holder, [CONTENTS]))
    for file in linked:
        with storage.read() as tx:
            hashed = hashlib.sha256()
            for part in files.parts_of(tx, file):
                hashed.update(part)
            if hashed.hexdigest() != file:
                damaged.update(holder for holder in files.holders_of(tx, file) if not is_being_written(holder))
    return [
        f"The {titles.get(holder, holder)} has {counted(count, 'damaged file')}. Uploading the same again mends that."
        for holder, count in sorted(damaged.items())
    ]


def _check(tx: Transaction, keys: Keyring, modules: Mapping[str, Module], loader: GameLoader, game: str) -> int:
    """Gives the size of its log, or raises `DamagedGame`."""
    live = loader.as_created(tx, game)
    seats_of(tx, live)
    events = [event for part in loader.lineage(tx, game) for event in part.events]
    verifier = Verifier(modules)
    verifier.add(events)
    if failure := verifier.verdict(by_host=True).failure:
        where = "" if failure.game == events[-1].head.game else f" (of game {failure.game}, which it comes from)"
        raise damaged(game, failure.seq or 0, f"it fails the {failure.check} check{where}")
    if played := verifier.played:
        expect_stored_position(tx, keys, replace(live, last=played.last, match=played.match))
    return size_of(events)
