"""Makes the game in which a running one goes on under a newer revision."""

import logging
from datetime import datetime

from pbem.audit.bodies import created_of
from pbem.audit.events import Event
from pbem.audit.playback import rules_of
from pbem.engine import registry
from pbem.engine.errors import SetupError
from pbem.engine.play.faults import RulesBug
from pbem.engine.play.origin import ForkPoint, Origin
from pbem.engine.play.upgrades import upgraded_state
from pbem.host.creation.fork_identities import too_deep
from pbem.host.creation.notaries import new_id
from pbem.host.repository.live_game import LiveGame
from pbem.host.repository.quotas import SideUsage, Usage, size_of, too_large_to_fork
from pbem.store import log
from pbem.store.database import Transaction

_log = logging.getLogger(__name__)


def obstacle(live: LiveGame, revision: int) -> str:
    """Why the game could not go on under this revision now. Empty if it could. It tries that on a copy."""
    if why := too_deep(live) or too_large_to_fork(live.usage.size):
        return f"An upgrade is a fork. {why}"
    created, match = live.created, live.match
    try:
        rules = registry.build(live.module, revision, created.options, created.data, created.seats)
        upgraded_state(match.rules, match.state, rules)
    except (SetupError, RulesBug):  # their words may tell secrets
        _log.exception("Game %s: it cannot be upgraded to revision %s.", live.id, revision)
        return f"Revision {revision} of the rules cannot take over this game as it stands. Please tell the host."
    return ""


def upgraded(tx: Transaction, old: LiveGame, now: datetime) -> LiveGame:
    """The successor of a game whose log has just ended in the consent to an upgrade. It is not stored yet."""
    assert old.match.ended and old.match.ended.upgrade
    game, old_first = new_id(), Event.from_line(log.line(tx, old.id, 0))
    first = old.writer.upgrade(game, old.match.ended.upgrade, old_first, old.last, now)
    created, match = created_of(first), old.match.copy()
    match.upgrade(rules_of(old.module, created))
    rolled = {side: SideUsage(rolls=used.rolls) for side, used in old.usage.sides.items() if used.rolls}
    usage = Usage(old.usage.size + size_of([first]), sides=rolled)
    origin = Origin(
        ForkPoint(old.id, old.last.head.seq, replaced=True),
        notary=old.origin.notary,
        imported_ancestor=old.origin.imported_ancestor,
        upgraded=True,
    )
    return LiveGame(game, old.module, created, first.receipt, old.bots, old.writer, match, first, usage, origin=origin)
