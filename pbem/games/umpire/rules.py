"""`UmpireRules`: the engine's `Rules` contract, implemented by the kit's modules and a game's hooks."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import msgspec
from msgspec.structs import replace

from pbem.engine.blanks import Blank
from pbem.engine.blocks import Block
from pbem.engine.box import BoxData
from pbem.engine.contract import ALL, UMPIRE, Forecast, Json, Offer, Prompt, Result, Table, View
from pbem.engine.errors import Illegal, Malformed, OutOfTurn, Refusal, SetupError
from pbem.engine.forms import form_of, write
from pbem.engine.grammar import Grammar
from pbem.engine.made_up import hyphenated
from pbem.engine.orders import Order, Question
from pbem.engine.planning import DecisionKind, Situation
from pbem.games.umpire import (
    agreement,
    declarations,
    names,
    notes,
    offers,
    orders,
    page,
    previews,
    prompts,
    reach,
    reports,
    sealing,
)
from pbem.games.umpire.base import BaseRules, D, Handlers, OrderContext
from pbem.games.umpire.dry_run import DiceNeeded, DryRunTable
from pbem.games.umpire.errata import DeclarationErrata, Errata
from pbem.games.umpire.orders import ActFor, Declaration, Fact, Sealed
from pbem.games.umpire.settings import AgreedSettings, ValueType
from pbem.games.umpire.state import S, trial_copy
from pbem.games.umpire.words import VOCABULARY

if TYPE_CHECKING:
    from pbem.games.umpire.board.wiring import Board

_AT_ANY_TIME: Handlers = {
    orders.ChangeSetting: agreement.set_,
    orders.Accept: agreement.accept,
    orders.Note: notes.note,
    orders.Reveal: notes.reveal,
    orders.Roll: notes.roll,
}
_AGREEING: Handlers = {
    orders.Confirm: reports.confirm,
    orders.Dispute: reports.dispute,
    orders.Withdraw: reports.withdraw,
    orders.DiceOff: reports.dice_off,
    orders.Rule: reports.rule,
    orders.Amend: agreement.amend,
    orders.End: agreement.end,
}
_TAKING_BACK: Handlers = {
    orders.Concede: reports.concede,
    orders.Settle: declarations.check_settlement,
    orders.Retract: declarations.check_retraction,
}
"""For a game with declarations. The handlers of `Settle` and `Retract` only check them; `reports` applies them."""
_SEALING: Handlers = {
    orders.Seal: sealing.seal,
    orders.Unseal: sealing.unseal,
    orders.Clear: sealing.clear,
    orders.Drop: sealing.drop,
}


class UmpireRules(BaseRules[S, D]):
    board: "Board | None" = None

    def __init__(self, revision: int, options: Json, data: Json) -> None:
        self.errata = Errata(revision)
        own = {name: content for name, content in data.items() if name not in ("settings", "tables", "box")}
        try:
            self.data = msgspec.convert(own, self.data_type)
        except msgspec.ValidationError as error:
            raise SetupError(f"The game's data cannot be used: {error}") from None
        self._settings = AgreedSettings.load(self.declared_settings, data.get("settings", {}), data.get("tables", {}))
        self._settings.expect_tables(self.declared_tables)
        self._handlers = {**self.handlers, **_AT_ANY_TIME, **_AGREEING, **(_SEALING if self.sealed_orders else {})}
        if any(issubclass(each, Declaration) for each in self.handlers) and DeclarationErrata.of(self).conceding:
            self._handlers |= _TAKING_BACK
        known: list[type[Order]] = [*self.sealed_orders, *self._handlers, *self.questions, ActFor]
        known += [orders.Reach] * ("reach" not in self.own_verbs)
        self.board = self.new_board(options, data)
        if self.board:
            self._handlers |= {each: self.board.play for each in self.board.orders if not issubclass(each, Question)}
            known += self.board.orders
        elif "box" in data:
            raise SetupError("This game cannot be played with a box.")
        vocabulary = {**VOCABULARY, **self.vocabulary}
        if self.errata.names_as_written:
            vocabulary = {term: read for term, read in vocabulary.items() if not term.made_up}
        self.grammar = Grammar(known, vocabulary, shorthand=self.shorthand)

    def new_board(self, options: Json, data: Json) -> "Board | None":
        if (box := self.board_data(options, data)) is None:
            return None
        from pbem.games.umpire.board.wiring import Board  # a game with no board never loads it

        return Board(box, self.own_verbs)

    @property
    def own_verbs(self) -> set[str]:
        return {form_of(each).verb for each in (*self.handlers, *self.sealed_orders, *self.questions)}

    def start(self, table: Table) -> S:
        ctx = OrderContext(self, self.state_type(), next(iter(self.seats)), table)
        ctx.kit.board = self.board.start() if self.board else None
        if self.has_setup:
            ctx.heading("Set-up")
        else:
            ctx.kit.begun = True
            self.begin(ctx)
        if self.board:
            self.board.follow_units(ctx)
        return ctx.state

    def due(self, state: S) -> Sequence[Prompt]:
        return tuple(prompts.prompts(self, state))

    def offers(self, state: S, seat: str) -> Sequence[Offer]:
        legal: dict[str, Offer] = {}
        for offer in offers.candidates(self, state, seat):
            with suppress(Refusal):  # a name of the players' own may make a line unreadable, too
                order, table = self.grammar.parse(offer.line), DryRunTable()
                with suppress(DiceNeeded):
                    self._play(OrderContext(self, trial_copy(state), seat, table), order)
                legal.setdefault(offer.line, replace(offer, stops_undo=table.stops_undo))
        on_board = self.board.offers(state, self.seats[seat]) if self.board and state.kit.begun else ()
        return (*legal.values(), *on_board)

    def blanks(self, state: S, seat: str) -> Sequence[Blank]:
        kit = state.kit
        if kit.over or self.seats[seat] in kit.dropped_out:
            return ()
        on_board = self.board.forms(state) if self.board and kit.begun and self.seats[seat] != UMPIRE else ()
        return (*on_board, *offers.blanks(self, state, seat))

    def decision_kinds(self, seat: str) -> Sequence[DecisionKind]:
        return prompts.decision_kinds(self, has_board=self.board is not None)

    def situation(self, state: S, seat: str) -> Situation:
        return prompts.situation(self, state, seat)

    def typed_names(self, state: S, seat: str) -> Sequence[str]:
        return self.board.names(state, self.seats[seat]) if self.board else ()

    def expand(self, state: S, seat: str, order: Order) -> Sequence[Order]:
        if isinstance(order, ActFor):
            player = order.seat if self.seats[seat] == UMPIRE and order.seat in self.seats else seat
            return [ActFor(order.seat, inner) for inner in self.expand(state, player, order.order)]
        if self.board and type(order) in self.board.orders and state.kit.begun and self.seats[seat] != UMPIRE:
            return self.board.expand(state, self.seats[seat], order)
        if isinstance(order, orders.Rule) and self.seats[seat] == UMPIRE:
            return (self._ruling_as_meant(state, seat, order),)
        order = names.as_first_written(order, self.names_in_use(state, seat, order))
        if isinstance(order, orders.Amend):
            return (self._amendment_as_meant(state, order),)
        if isinstance(order, orders.ChangeSetting):
            return (replace(order, value=self._value_as_logged(self._value_types(state), order.key, order.value)),)
        return (order.as_meant() if isinstance(order, orders.Roll) else order,)

    def _amendment_as_meant(self, state: S, order: orders.Amend) -> orders.Amend:
        kinds, settles = self._value_types(state), orders.Settle in self._handlers
        order = order.as_meant() if settles else order
        key = order.field if order.field in kinds or hyphenated(order.field) not in kinds else hyphenated(order.field)
        order = replace(order, field=key, value=self._value_as_logged(kinds, key, order.value))
        return declarations.with_dispute_named(self, state, order) if settles else order

    def _value_types(self, state: S) -> dict[str, ValueType[Any]]:
        figures = self.amendables(state) if state.kit.begun else ()
        return {each.key: each.kind for each in self._settings.declared.values()} | {f.key: f.kind for f in figures}

    def _value_as_logged(self, kinds: Mapping[str, ValueType[Any]], key: str, typed: str) -> str:
        value = kinds[key].as_logged(typed) if key in kinds else typed
        if as_logged := self.naming_settings.get(key):
            return as_logged(value, partial(names.in_setting, errata=self.errata))
        return value

    def _ruling_as_meant(self, state: S, seat: str, order: orders.Rule) -> orders.Rule:
        """Expands the fact in an umpire's ruling as a player's report would be expanded."""
        if order.ruling.strip(" .").lower() in ("stands", "falls"):
            return order
        fact, *more = self.grammar.read("report " + re.sub("(?i)^report ", "", order.ruling))
        if more:
            raise Malformed("A ruling is one fact.")
        (meant,) = self.expand(state, seat, fact)
        if isinstance(meant, orders.Settle) and type(fact) is orders.Amend and fact.as_meant() == fact:
            meant = orders.Amend(meant.field, meant.value)  # the ruling itself names what it settles
        return orders.Rule(order.number, write(meant).removeprefix("report "))

    def audience(self, seat: str, order: Order) -> str:
        if orders.is_public(order):
            return ALL
        acting = isinstance(order, ActFor) and self.seats[seat] == UMPIRE and order.seat in self.seats
        return self.seats[cast(ActFor, order).seat if acting else seat]

    def apply(self, state: S, seat: str, order: Order, table: Table) -> None:
        ctx = OrderContext(self, state, seat, table)
        self._play(ctx, order)
        reports.lapse(ctx)
        self.after_order(ctx)
        if self.board:
            self.board.after_order(ctx, order)

    def substitute(self, state: S, seat: str) -> None:
        side = self.seats[seat]
        if side != UMPIRE and seat in self.drafters(side):
            sealing.forget(state.kit, side)
        if state.kit.board:
            state.kit.board.awaited.clear()

    def drop_out(self, state: S, seat: str, table: Table) -> None:
        ctx = OrderContext(self, state, seat, table)
        ctx.kit.dropped_out.append(ctx.side)
        sealing.forget(ctx.kit, ctx.side)
        reports.go_on_without(ctx)
        sealing.open_if_all_sealed(ctx)

    def view(self, state: S, side: str | None) -> View:
        on_board = self.board.blocks(self, state, side) if self.board and state.kit.begun else ()
        blocks = (*page.blocks(self, state, side), *on_board)
        return View(
            tuple(map(page.without_buttons, blocks) if side in state.kit.dropped_out else blocks),
            self.facts(state, side),
        )

    def box_in_play(self, state: S) -> BoxData | None:
        return self.board.equipment_in(state).data if self.board and state.kit.begun else None

    def answer(self, view: View, question: Question) -> Sequence[Block]:
        if isinstance(question, orders.Reach):
            return reach.answer(view.blocks, question.unit, self.movement_advice)
        if self.board and type(question) in self.board.orders:
            return self.board.answer(view, question)
        return self.questions[type(question)](view.facts, question)

    def known_state(self, state: S, side: str) -> S | None:
        if side == UMPIRE:
            return state
        known = previews.known_state(self, state, side)
        if known and self.board:
            self.board.forget_secrets(self, known, side)
        return known

    def forecast(self, state: S, seat: str, order: Order) -> Forecast:
        odds = self.board.odds(state, order) if self.board else ()
        if not (self.board and type(order) in self.board.orders):
            try:
                self._play(previews.OddsContext(self, trial_copy(state), seat, DryRunTable()), order)
            except previews.TableConsulted as consulted:
                odds = consulted.odds
            except DiceNeeded:
                pass
        # An order that meets a waiting report may confirm it, or make it lapse.
        told = isinstance(order, (Declaration, orders.ChangeSetting, orders.Reveal, *self.foreseeable))
        # An umpire's report takes effect at once. What a retraction would undo is in the history, which has secrets.
        is_report = isinstance(order, Fact) and not isinstance(order, orders.Retract)
        told = told or (is_report and self.seats[seat] != UMPIRE)
        told = told or bool(self.board and self.board.only_shows_own(order))
        is_last_seal = isinstance(order, orders.Seal) and len(state.kit.sealed) + 1 >= len(self.in_play(state))
        return Forecast("", odds, False if told and not state.kit.waiting else is_last_seal or None)

    def result(self, state: S) -> Result | None:
        return Result(state.kit.winner) if state.kit.over else None

    def _play(self, ctx: OrderContext[S, D], order: Order) -> None:
        if isinstance(order, ActFor):
            ctx, order = self._as_proxy(ctx, order), order.order
        if orders.is_public(order):
            ctx.table.reveal()  # the other side may have acted on it, and numbers must keep their meaning
        if type(order) in _AT_ANY_TIME:
            self.handle(ctx, order)
        elif not ctx.kit.begun:
            raise OutOfTurn('Set-up comes first: every side sends "accept".')
        elif isinstance(order, Fact):
            reports.report(ctx, order)
        elif ctx.side == UMPIRE and type(order) not in _AGREEING:
            raise Illegal('The umpire gives a player\'s order as in "proxy SEAT ORDER".')
        elif isinstance(order, Declaration):
            declarations.declare(ctx, order)
        elif isinstance(order, Sealed):
            sealing.add(ctx, order)
        else:
            self.handle(ctx, order)

    def _as_proxy(self, ctx: OrderContext[S, D], order: ActFor) -> OrderContext[S, D]:
        if ctx.side != UMPIRE:
            raise Illegal("Only an umpire acts for another seat.")
        if order.seat not in self.players:
            raise Illegal(f'No player has the seat "{order.seat}". The seats are: {", ".join(self.players)}.')
        if self.seats[order.seat] in ctx.kit.dropped_out:
            raise Illegal(f"The side of {order.seat} has resigned.")
        if type(order.order) not in (*self._handlers, *self.sealed_orders):
            raise Illegal("The umpire can give only the game's own orders for a player.")
        ctx.tell(f"The umpire acts for {order.seat}.", self.audience(ctx.seat, order))
        return ctx.acting_as(order.seat)
