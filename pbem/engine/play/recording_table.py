"""The `Table` that the rules are given for one order. It records their dice, report lines and reveals."""

from collections.abc import Sequence

from pbem.engine.contract import ALL, OrderRef
from pbem.engine.play.entries import DiceRequest, DiceSource, Rolled
from pbem.engine.play.meta import MatchMeta
from pbem.engine.play.report import ReportItem


class RecordingTable:
    def __init__(self, meta: MatchMeta, seq: int, dice: DiceSource) -> None:
        """`meta` is only read. Its `waiting_rolls` are taken for this order's rolls so far."""
        self.rolls: list[Rolled] = []
        self.lines: list[ReportItem] = []
        self.revealed = False
        self.undo_barred = False
        self.counts = dict(meta.rolls)
        self.opened: list[OrderRef] = []
        self.order: OrderRef = (meta.forks, seq)
        self._dice = dice
        self._meta = meta

    def roll(
        self,
        purpose: str,
        count: int = 1,
        sides: int = 6,
        audience: str = ALL,
        *,
        owner: str | None = None,
        cover: bool = False,
    ) -> list[int]:
        if not (1 <= count <= 100 and 2 <= sides <= 10_000):
            raise ValueError(f"a log cannot hold a roll of {count}d{sides}")
        n = self.counts.get(audience, 0) + 1
        if len(self.rolls) < len(self._meta.waiting_rolls):
            values = list(self._meta.waiting_rolls[len(self.rolls)].values)
        else:
            values = self._dice(DiceRequest(audience, n, purpose, count, sides, self._meta.phrases, owner, cover))
        self.counts[audience] = n
        self.rolls.append(Rolled(audience, n, purpose, sides, tuple(values)))
        return values

    def tell(
        self,
        text: str,
        audience: str = ALL,
        *,
        others: str = "",
        places: Sequence[str] = (),
        heading: bool = False,
        mover: str = "",
    ) -> None:
        self.lines.append(ReportItem(self.order[1], audience, text, others, tuple(places), heading, mover))

    def reveal(self) -> None:
        self.revealed = True

    def bar_undo(self) -> None:
        self.undo_barred = True

    def open(self, order: OrderRef) -> None:
        self.opened.append(order)
        self.reveal()
