"""The source of dice: hash chains that are fixed before play, and the values that each link gives."""

import hmac
import struct
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import sha256

from pbem.audit.bodies import NotaryAnchors, NotaryLink
from pbem.audit.canon import canon
from pbem.engine.contract import ALL, NOBODY
from pbem.engine.play.entries import DiceRequest
from pbem.engine.play.faults import DiceNotReady, OutOfDice

CHAIN_LENGTH = 16_384
"""Rolls for each audience. It must never change: stored seeds would give other chains."""

_STRIDE = 128
_LINK = 32


@dataclass(frozen=True)
class DiceChains:
    """A game's hash chains, one for each audience, from one secret seed of 32 bytes. It is a `DiceSource`."""

    game: str
    seed: bytes = field(repr=False)
    shares: dict[tuple[str, int], NotaryLink] | None = field(default=None, repr=False)
    """In a game with a notary, the links that it has given and that are not logged yet."""

    def link(self, audience: str, n: int) -> bytes:
        if n > CHAIN_LENGTH:
            raise OutOfDice(
                f"This game has used all {CHAIN_LENGTH:,} rolls that were locked in before play, "
                "so it can go on only as a fork."
            )
        last = hmac.digest(self.seed, f"pbem-chain/1 {self.game} {audience}".encode(), "sha256")
        mark, steps = divmod(CHAIN_LENGTH - n, _STRIDE)
        return earlier_link(_checkpoints(last)[mark * _LINK : (mark + 1) * _LINK], steps)

    def anchors(self, sides: Iterable[str]) -> dict[str, str]:
        return {audience: self.link(audience, 0).hex() for audience in dict.fromkeys((ALL, NOBODY, *sides))}

    def __call__(self, request: DiceRequest, /) -> list[int]:
        key = self.link(request.audience, request.n)
        if share := self.share(request.audience, request.n):
            key += bytes.fromhex(share.link)
        return derive(key, self.game, request.audience, request.n, mix(request.phrases), request.sides, request.count)

    def share(self, audience: str, n: int) -> NotaryLink | None:
        """The notary's part of a roll. None only in a game with no notary."""
        if self.shares is None:
            return None
        if (audience, n) not in self.shares:
            raise DiceNotReady
        return self.shares[audience, n]


def chains_for(game: str, seed: bytes, notary: NotaryAnchors | None) -> DiceChains:
    return DiceChains(game, seed, {} if notary else None)


def earlier_link(link: bytes, steps: int) -> bytes:
    for _ in range(steps):
        link = sha256(link).digest()
    return link


@lru_cache(maxsize=1024)
def _checkpoints(last: bytes) -> bytes:
    """Every 128th link, from the last back to the anchor: 4 KB that bring any link within 127 hashes."""
    marks = [last]
    for _ in range(CHAIN_LENGTH // _STRIDE):
        marks.append(earlier_link(marks[-1], _STRIDE))
    return b"".join(marks)


def mix(phrases: Mapping[str, str]) -> str:
    """The hash of each seat's first phrase, which goes into every die."""
    return sha256(canon(dict(phrases))).hexdigest()


def derive(key: bytes, game: str, audience: str, n: int, mixed: str, sides: int, count: int) -> list[int]:
    """Roll `n`'s dice. `key` is the host's link, followed by the notary's if there is one."""
    fair_below = 65536 - 65536 % sides
    values: list[int] = []
    j = 0
    while len(values) < count:
        block = hmac.digest(key, f"pbem-dice/1 {game} {audience} {n} {mixed} {j}".encode(), "sha256")
        values += [word % sides + 1 for word in struct.unpack(">16H", block) if word < fair_below]
        j += 1
    return values[:count]
