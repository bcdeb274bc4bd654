"""Previews: the state as one side knows it, and the odds of an order that rolls on a dice table."""

from collections.abc import Sequence

from pbem.engine.blocks import Grid
from pbem.games.umpire import declarations, page
from pbem.games.umpire.base import AnyRules, BaseRules, D, OrderContext
from pbem.games.umpire.dice_tables import DiceTable
from pbem.games.umpire.dry_run import DiceNeeded
from pbem.games.umpire.state import S, copied


def known_state(rules: AnyRules, state: S, side: str) -> S | None:
    """A copy without the other sides' drafts and secrets, the game's own included. The board is left to the caller."""
    if type(rules).forget_secrets is BaseRules.forget_secrets:
        return None
    known = copied(state)
    kit = known.kit
    kit.known_to, kit.history, kit.history_start = side, [], b""
    at_stake = (declarations.at_stake(rules, kit, claim) for claim in kit.waiting[: page.DETAILED])
    kit.if_it_falls = {each.number: declarations.forecast(rules, state, each) for each in at_stake if each}
    kit.drafts = {owner: lines for owner, lines in kit.drafts.items() if owner == side}
    filed = {
        owner: [each for each in kit.secrets.get(owner, ()) if owner == side or each.shown] for owner in rules.sides
    }
    kit.secrets = {owner: secrets for owner, secrets in filed.items() if secrets}
    rules.forget_secrets(known, side)
    return known


class TableConsulted(DiceNeeded):
    def __init__(self, odds: Sequence[Grid]) -> None:
        self.odds = odds


class OddsContext(OrderContext[S, D]):
    """Ends a dry run at its first dice table, with the chance of each outcome."""

    def before_consulting(self, table: DiceTable, modifiers: Sequence[tuple[str, int]]) -> None:
        raise TableConsulted(table.odds(modifiers))
