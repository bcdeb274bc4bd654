"""The `dice` check: every roll reveals the next link of its chains, and shows the dice that those links give."""

from collections import Counter
from collections.abc import Mapping
from hashlib import sha256

from pbem.audit.bodies import Body, CreatedBody, RollBody
from pbem.audit.canon import canon
from pbem.audit.chain import GameLog
from pbem.audit.dice import derive, earlier_link, mix
from pbem.audit.events import Head
from pbem.audit.faults import fault
from pbem.audit.keys import is_signed, is_weak


def anchors_text(game: str, host_key: str, anchors: Mapping[str, str]) -> str:
    """The text that a notary signs when it registers a game."""
    return f"pbem-notary/1 {game} {host_key} {sha256(canon(anchors)).hexdigest()}"


def ask_text(notary_key: str, game: str, host_key: str, audience: str, n: int, cause: str) -> str:
    """What a host signs to ask for a roll."""
    return f"pbem-notary-ask/1 {notary_key} {game} {host_key} {audience} {n} {cause}"


def link_text(game: str, audience: str, n: int, cause: str, link: str) -> str:
    """What a notary signs for each roll."""
    return f"pbem-notary-roll/1 {game} {audience} {n} {cause} {link}"


class DiceChecker:
    """Checks each event's dice, once the `chain` check has added the event to its game.

    A chain is known by its anchor, so an upgraded game, which has its parent's anchors, goes on where that stopped.
    """

    def __init__(self) -> None:
        self._newest: dict[str, tuple[int, bytes]] = {}
        """The newest link seen of each chain, after its number."""
        self._rolls = Counter[str]()
        """The rolls so far on each of the host's chains, sealed or not."""
        self._cause = ""
        """The hash of the latest event that is not a roll."""
        self._mixed = ""

    def add(self, game: GameLog, body: Body | None) -> None:
        head = game.events[-1].head
        if isinstance(body, CreatedBody) and not body.is_upgrade:
            self._check_anchors(head, body)
            self._mixed = ""
        if head.type != "roll":
            self._cause = game.hashes[-1]
            return
        self._rolls[game.created.anchors[head.audience]] += 1
        if isinstance(body, RollBody):
            self._check_roll(head, body, game)

    def _check_anchors(self, head: Head, created: CreatedBody) -> None:
        notary = created.notary
        for anchor in (*created.anchors.values(), *(notary.anchors.values() if notary else ())):
            if anchor in self._newest:
                raise fault("dice", head, "it uses one chain of dice twice, so that one roll would give away another")
            self._newest[anchor] = (0, bytes.fromhex(anchor))
        if notary:
            if is_weak(notary.key):
                raise fault("dice", head, "its notary's key is one under which anybody can sign")
            if not is_signed(notary.key, anchors_text(head.game, created.key, notary.anchors), notary.sig):
                raise fault("dice", head, "the notary did not sign these chains of dice for this game and host")

    def _advance(self, anchor: str, n: int, link: bytes) -> bool:
        """Whether this is the chain's link `n`. Sealed rolls in between cost one hash each."""
        known_n, known = self._newest[anchor]
        self._newest[anchor] = (n, link)
        return earlier_link(link, n - known_n) == known

    def _check_roll(self, head: Head, roll: RollBody, game: GameLog) -> None:
        anchor, link = game.created.anchors[head.audience], bytes.fromhex(roll.link)
        n = self._rolls[anchor]
        if roll.n != n:
            raise fault("dice", head, f'it is numbered {roll.n}, but is roll {n} of the audience "{head.audience}"')
        if not self._advance(anchor, n, link):
            raise fault(
                "dice", head, "it is not the next roll of those locked in before play, so a roll was skipped or made up"
            )
        key = link + self._notary_link(head, roll, game)
        self._mixed = self._mixed or mix(game.phrases)
        fair = derive(key, game.dice_id, head.audience, n, self._mixed, roll.sides, len(roll.values))
        if list(roll.values) != fair:
            raise fault("dice", head, f"it shows {list(roll.values)}, but the dice locked in before play give {fair}")

    def _notary_link(self, head: Head, roll: RollBody, game: GameLog) -> bytes:
        notary = game.created.notary
        if notary is None:
            if roll.notary:
                raise fault("dice", head, "it has a notary's share, but the game has no notary")
            return b""
        if roll.notary is None:
            raise fault("dice", head, "it lacks the notary's share")
        link = bytes.fromhex(roll.notary.link)
        if not self._advance(notary.anchors[head.audience], roll.n, link):
            raise fault("dice", head, "its notary's share is not the next of those locked in before play")
        text = link_text(game.dice_id, head.audience, roll.n, self._cause, roll.notary.link)
        if not is_signed(notary.key, text, roll.notary.sig):
            raise fault("dice", head, "the notary did not give these dice for the order that this log puts before them")
        return link
