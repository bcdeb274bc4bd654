"""`Tables`: the board of a miniatures game. It adds terrain, measuring, battles and whose move it is."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from pbem.engine.blanks import Blank
from pbem.engine.blocks import Block, Grid
from pbem.engine.contract import UMPIRE, Offer, View
from pbem.engine.errors import Illegal, OutOfTurn
from pbem.engine.forms import write
from pbem.engine.free_board import FreeBoard
from pbem.engine.orders import Order
from pbem.games.umpire.base import AnyContext, AnyRules
from pbem.games.umpire.board import logged, setting_up
from pbem.games.umpire.board import orders as board_orders
from pbem.games.umpire.board.changes import Actor
from pbem.games.umpire.board.equipment import Equipment
from pbem.games.umpire.board.position import Position
from pbem.games.umpire.board.reading import PlaceReader
from pbem.games.umpire.board.wiring import Board, board_of
from pbem.games.umpire.miniatures import measuring, models, orders, terrain
from pbem.games.umpire.miniatures.expanding import TableReader
from pbem.games.umpire.miniatures.hooks import TableHooks
from pbem.games.umpire.miniatures.scale import TABLE, grid_of, tables
from pbem.games.umpire.miniatures.shapes import KINDS, drawn
from pbem.games.umpire.state import BaseState
from pbem.games.umpire.words import labels_for

_TERRAIN, _ASKING = "Terrain and templates", "Ask about the board"
FORMS: dict[type[Order], tuple[str, str]] = {
    orders.Lay: ("Lay terrain or a template", _TERRAIN),
    orders.Arc: ("Show an arc of fire", _TERRAIN),
    orders.Shift: ("Shift terrain", _TERRAIN),
    orders.Scatter: ("Scatter", _TERRAIN),
    orders.Rename: ("Rename terrain", _TERRAIN),
    orders.Uncover: ("Uncover hidden terrain", _TERRAIN),
    orders.Erase: ("Erase terrain", _TERRAIN),
    orders.Backdrop: ("Lay your last picture under the table", _TERRAIN),
    orders.Resize: ("Change bases", "Pieces"),
    orders.ListTerrain: ("List the terrain", _ASKING),
    orders.Sight: ("Range and line of sight", _ASKING),
    orders.Within: ("What is within a distance", _ASKING),
}
_LABELS = {"reach": "Distance", "degrees": "Width in degrees", "new": "New name", "step": "Or distance and direction"}
_SECRECY = (board_orders.Conceal, board_orders.Hide, board_orders.Expose)


def _hand_over(actor: Actor, order: orders.Over) -> None:
    board, ctx = actor.state, actor.ctx
    if board.playing:
        raise OutOfTurn('The sides are playing together. Each ends its part with "ready".')
    if board.mover != ctx.side:
        raise OutOfTurn("It is the other side's move." if board.mover else "Nobody has a move on the table now.")
    board.mover, board.moves = ctx.enemy, board.moves + 1
    ctx.heading(f"Over to {ctx.rules.name(ctx.enemy)}")


class Tables(Board):
    handlers = Board.handlers | {
        orders.Lay: terrain.lay,
        orders.Arc: terrain.arc,
        orders.Shift: terrain.shift,
        orders.Scatter: terrain.scatter,
        orders.Rename: terrain.rename,
        orders.Uncover: terrain.uncover,
        orders.Erase: terrain.erase,
        orders.Resize: terrain.resize,
        orders.Backdrop: terrain.backdrop,
        orders.Over: _hand_over,
    }
    extra_orders = (*FORMS, orders.Over)

    def __init__(self, game: TableHooks[Any, Any]) -> None:
        self._game = game
        super().__init__(self.equipment_in(game.state_type()).data, game.own_verbs)

    def equipment_in(self, state: BaseState) -> Equipment:
        """The settings say what the tables are. They are frozen before anything lies on one."""
        return tables(self._game.table_names(state), self._game.settings(state)[TABLE], self._game.sides)

    def _equipment_shown(self, boards: Sequence[FreeBoard]) -> Equipment:
        return tables(tuple(board.title for board in boards), boards[0].boards[0], boards[0].sides)

    def _expanded(self, state: BaseState, side: str, order: Order) -> Sequence[Order]:
        return TableReader(self.equipment_in(state), board_of(state), side).expand(order)

    def _subject(self, ctx: AnyContext) -> str:
        """The sides' names are plurals, which the board's sentences do not suit."""
        return f"The {self._game.adjective(ctx.side)} side"

    def play(self, ctx: AnyContext, order: Order) -> None:
        if refusal := self._secrecy_refusal(ctx.state, ctx.side, order):
            raise Illegal(refusal)
        super().play(ctx, order)

    def _secrecy_refusal(self, state: BaseState, side: str, order: Order) -> str:
        """Where the game's rules say who sees a unit, the board cannot say otherwise."""
        board = board_of(state)
        if isinstance(order, _SECRECY):
            for piece in logged.pieces(Position.of(self.equipment_in(state), board), side, order.pieces):
                unit = board.units.get(piece.unit)
                if unit and unit.shown_by and bool(unit.secrecy) == isinstance(order, board_orders.Expose):
                    shown = f'Show it with "{unit.shown_by}".' if unit.secrecy else "The other side knows of it."
                    return f'This game\'s rules say who sees "{piece.id}". {shown}'
        return ""

    def after_order(self, ctx: AnyContext, order: Order) -> None:
        board, game = board_of(ctx.state), self._game
        if (battle := game.battle(ctx.state)) not in ("", board.battle):
            self._start(ctx, battle)
        turn, first = game.turn(ctx.state) or ("", "")
        if turn != board.turn:
            board.turn, board.mover, board.moves = turn, first, board.moves + 1
        if not battle and board.setting_up:  # the battle was over before both were ready
            board.playing = []
        board.setting_up &= bool(board.playing)
        super().after_order(ctx, order)

    def _start(self, ctx: AnyContext, battle: str) -> None:
        board = board_of(ctx.state)
        if board.battle:
            vars(board).clear()
            board.pieces, board.units, board.numbers, board.added = [], {}, {}, {}
            board.terrain = [each for each in board.terrain if not KINDS[each.kind].template]
            ctx.tell('The last battle\'s pieces are cleared away. Its terrain stays until you "erase" it.')
        board.battle, board.setting_up = battle, True
        board.playing, board.rounds = ctx.rules.in_play(ctx.state), board.rounds + 1
        ctx.tell('Both sides now set up on the board: lay the terrain, place your pieces, and send "ready".')

    def follow_units(self, ctx: AnyContext) -> None:
        """The game's own report says what became of its units, so only a loss is told again."""
        if not ctx.kit.begun:
            return
        board, game = board_of(ctx.state), self._game
        units = list(models.as_units(self.equipment_in(ctx.state), board, game.models(ctx.state)))
        for unit in (each for each in units if not (each.key in board.units or each.at or each.secrecy)):
            models.adopt(self._actor(ctx), unit)
        kept = () if game.battle(ctx.state) else tuple(board.units.values())
        setting_up.follow_units(self._server(ctx, quiet=True), (*kept, *units))

    def blocks(self, rules: AnyRules, state: BaseState, side: str | None) -> Iterator[Block]:
        board, grid = board_of(state), grid_of(self.equipment_in(state))
        features = [each for each in board.terrain if each.is_known_to(side)]
        features = sorted((*features, *self._game.templates(state, grid)), key=lambda each: KINDS[each.kind].template)
        for block in super().blocks(rules, state, side):
            if isinstance(block, FreeBoard):
                here = tuple(drawn(each, grid) for each in features if each.map == block.map)
                block = replace(block, terrain=here, backdrop=board.backdrops.get(block.title, ""))
            yield block

    def offers(self, state: BaseState, side: str) -> Iterator[Offer]:
        board = board_of(state)
        if board.mover == side and not board.playing:
            yield Offer(write(self._spelled[orders.Over]()), "End my move", stops_undo=True)
        for offer in super().offers(state, side) if side != UMPIRE else ():
            if not self._secrecy_refusal(state, side, self._game.grammar.parse(offer.line)):
                yield offer

    def forms(self, state: BaseState) -> Iterator[Blank]:
        yield from super().forms(state)
        for order, (label, group) in FORMS.items():
            choices = {"kind": {kind: kind.capitalize() for kind in KINDS}} if order is orders.Lay else {}
            fixed = frozenset({"picture"} & {*order.__struct_fields__})
            yield Blank(self._spelled[order], label, group, choices, labels=labels_for(order, _LABELS), fixed=fixed)

    def names(self, state: BaseState, side: str) -> list[str]:
        groups = (unit.group for unit in board_of(state).units.values() if unit.side == side and unit.group)
        return [*super().names(state, side), *terrain.known(board_of(state), side), *KINDS, *terrain.SEVERAL, *groups]

    def answer(self, view: View, question: Order) -> Sequence[Block]:
        boards = [block for block in view.blocks if isinstance(block, FreeBoard)]
        if boards and isinstance(question, orders.ListTerrain):
            rows = tuple((each.name, board.title, each.text) for board in boards for each in board.terrain)
            return (Grid("Terrain", ("Name", "Table", "What and where"), rows),)
        if boards and isinstance(question, orders.Sight | orders.Within):
            return measuring.answer(PlaceReader(self._equipment_shown(boards), None), boards, question)
        return super().answer(view, question)
