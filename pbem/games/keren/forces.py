"""Formations: deploying, attaching, moving and showing them, and their losses (L126-168)."""

from collections.abc import Iterable, Iterator
from typing import Annotated

from pbem.engine.errors import Illegal, OutOfTurn
from pbem.engine.orders import Counts, Order
from pbem.games.keren import logistics
from pbem.games.keren.battle import Battle, Context, expect_cinc, expect_deployed, expect_tables
from pbem.games.keren.data import Formation
from pbem.games.keren.state import IN_THE_AIR, Sighting, TurnStep
from pbem.games.keren.words import BASE, CINC, SEATS, FormationId, FormationIds, TableId, unique
from pbem.games.umpire.orders import Fact, Sealed
from pbem.games.umpire.words import listed


class Deploy(Sealed, frozen=True):
    """In your sealed deployment, put formations on a table. "move" means the same then."""

    syntax = "deploy {formations} [to] {table}"
    formations: FormationIds
    table: TableId

    @property
    def slot(self) -> str:
        return " ".join(self.formations)


class DeployWith(Sealed, frozen=True):
    """In your sealed deployment, attach support to a formation, or give any to a seat. "attach" means the same then."""

    syntax = "deploy {formations} with {parent}"
    formations: FormationIds
    parent: FormationId

    @property
    def slot(self) -> str:
        return " ".join(("command",) * (self.parent in SEATS) + self.formations)


class Move(Order, frozen=True):
    """Take your formations to the next table, or bring them on. What is attached goes along. It stays secret."""

    syntax = "move {formations} [to] {table}"
    formations: FormationIds
    table: TableId


class Attach(Order, frozen=True):
    """For a CinC: attach support to a formation, or put any formation under a seat's command. It stays secret."""

    syntax = "attach {formations} to {parent}"
    formations: FormationIds
    parent: FormationId


class Show(Order, frozen=True):
    """Tell everybody where your formations are, what is attached to them, and their quality."""

    syntax = "show {formations}"
    public = True
    formations: FormationIds


class Loss(Fact, frozen=True):
    """Report further bases lost by a formation of yours. One with a single base needs no figures."""

    syntax = "report loss {formation} [{bases}]"
    owned = True
    subject_format = "loss {formation}"
    formation: FormationId
    bases: Annotated[Counts, BASE] = ()


class Routed(Fact, frozen=True):
    """Report that a formation of yours has routed. It takes no further part."""

    syntax = "report routed {formation}"
    subject_format = "routed {formation}"
    formation: FormationId


def deploy(b: Battle, side: str, order: Deploy | DeployWith) -> None:
    for id in order.formations:
        formation = b.available(side, id)
        if isinstance(order, DeployWith):
            _attach(b, formation, order.parent)
        else:
            _expect_entry(b, side, order.table)
            _put(b, formation, order.table)


def expect_complete(b: Battle, side: str) -> None:
    if absent := [each.id for each in b.formations(side) if each.role == "garrison" and not b.placement(each).table]:
        raise Illegal(f'The garrison starts entrenched, so deploy {listed(absent)}, or send "seal default".')
    if not b.fielded(side):
        raise Illegal('Deploy at least one formation, or send "seal default".')


def default_deployment(b: Battle, side: str) -> Iterator[Deploy]:
    """The default deployment: each command on a table of its own, or the garrison one to a table from the front."""
    if garrison := [each.id for each in b.formations(side) if each.role == "garrison"]:
        entries = [table for row in reversed(b.layout.rows) for table in row if table in b.layout.entries(side)]
        groups = [[id] for id in garrison]
        groups[-1] += [each.id for each in b.commandable(side) if each.role != "garrison"]
    else:
        entries = list(b.layout.entries(side))
        commands = ([each.id for each in b.commandable(side) if each.seat == seat] for seat in reversed(SEATS))
        groups = [ids for ids in commands if ids]
    for at, table in enumerate(entries):
        if ids := [id for group in groups[at :: len(entries)] for id in group]:
            yield Deploy(tuple(ids), table)


def move(ctx: Context, order: Move) -> None:
    expect_tables(ctx)
    b = Battle.of(ctx)
    b.layout.expect(order.table)
    formations = [b.available(ctx.side, id) for id in unique(order.formations)]
    formations = [each for each in formations if b.placement(each).parent not in order.formations]
    for formation in formations:
        if not (ctx.state.step is TurnStep.REORGANISING and ctx.seat == CINC[ctx.side]):
            b.expect_commander(ctx.seat, formation)
        here = b.placement(formation).table
        if here == order.table:
            raise Illegal(f"{formation.id} is on {here} already.")
        if here:
            b.layout.expect_joined((here, order.table))
        else:
            _expect_entry(b, ctx.side, order.table)
    for formation in formations:
        parent = b.placement(formation).parent
        _put(b, formation, order.table)
        ctx.tell(
            f"{_with_attached(b, formation)} is on {order.table}{f', leaving {parent}' if parent else ''}.", ctx.side
        )


def attach(ctx: Context, order: Attach) -> None:
    expect_cinc(ctx, "attaches")
    expect_deployed(ctx)
    if ctx.state.step in IN_THE_AIR:
        raise OutOfTurn("Nothing is attached while the flights are up. Wait until they are home.")
    b = Battle.of(ctx)
    for id in unique(order.formations):
        formation = b.available(ctx.side, id)
        # A report lapses if its author loses the command, which would tell the enemy so.
        for each in (formation, *b.attached(formation)):
            if ctx.kit.is_reported(Loss(each.id).subject, Routed(each.id).subject):
                raise Illegal(f"A report on {each.id} is waiting. Settle that first.")
        here = b.placement(formation).table
        _attach(b, formation, order.parent)
        if here and b.placement(formation).table != here:
            raise Illegal(f"{id} is on {here} and {order.parent} is not. Move them to the same table first.")
        ctx.tell(f"{id} is {'commanded by' if order.parent in SEATS else 'attached to'} {order.parent}.", ctx.side)


def show(ctx: Context, order: Show) -> None:
    expect_deployed(ctx)
    b = Battle.of(ctx)
    formations = [b.on_table(ctx.side, id) for id in unique(order.formations)]
    for formation in formations:
        b.expect_commander(ctx.seat, formation)
    for formation in formations:
        placement = b.placement(formation)
        sight(b, [formation, *b.attached(formation)])
        ctx.state.seen[formation.id].quality = placement.quality
        if placement.called:
            ctx.table.open(placement.called)
        quality = (placement.quality or formation.quality).capitalize()
        ctx.tell(f"Shown on {placement.table}: {_with_attached(b, formation)}, {quality}.")


def sight(b: Battle, formations: Iterable[Formation]) -> None:
    """Makes public where the formations are, and which of them are attached to which."""
    seen, placements = b.state.seen, {each.id: b.placement(each) for each in formations}
    for id, placement in placements.items():
        parent = placement.parent if placement.parent in placements else ""
        seen[id] = Sighting(placement.table, b.state.clock, parent, seen[id].quality if id in seen else "")


def loss(ctx: Context, fact: Loss) -> None:
    b = Battle.of(ctx)
    formation = _reported(ctx, b, fact.formation)
    counts = fact.bases or (((formation.bases[0][0].id, 1),) if formation.strength == 1 else ())
    if not any(count for _, count in counts):
        raise Illegal(f'Say which bases were lost, as in "report loss {formation.id} {b.left(formation)[0][0].id}=1".')
    lost = []
    for word, count in counts:
        kind, left = next(((kind, left) for kind, left in b.left(formation) if kind.is_called(word)), (None, 0))
        if count > left:
            has = " ".join(f"{kind.id}={left}" for kind, left in b.left(formation)) or "nothing"
            raise Illegal(f"{formation.id} cannot lose {word}={count}. It has {has}.")
        if kind and count:
            losses = ctx.state.losses.setdefault(formation.id, {})
            losses[kind.id] = losses.get(kind.id, 0) + count
            lost.append(f"{count} {kind.name}")
    remains = b.remaining(formation)
    outcome = f"has {remains} of {formation.strength} bases left" if remains else "is destroyed"
    ctx.tell(f"{formation.id} loses {listed(lost)}, and {outcome}.")
    release(b)


def routed(ctx: Context, fact: Routed) -> None:
    b = Battle.of(ctx)
    ctx.state.routed.append(_reported(ctx, b, fact.formation).id)
    ctx.tell(f"{fact.formation} has routed.")
    release(b)


def release(b: Battle) -> None:
    """Detaches support from routed and destroyed formations, leaving it in place, and recalls their supply (L17)."""
    out = {id for id in (*b.state.losses, *b.state.routed) if b.fate(b.roster[id])}
    for staff in b.state.staffs.values():
        for id, placement in staff.placements.items():
            if placement.parent and (id in out or placement.parent in out):
                placement.parent, placement.parted_from = "", placement.parent
        for marker in staff.markers:
            if marker.to in out:
                to, travelling = marker.to, marker.status == "travelling"
                logistics.spend(marker)
                marker.recalled = to, "travelling" if travelling else "delivered"


def _reported(ctx: Context, b: Battle, id: str) -> Formation:
    expect_deployed(ctx)
    formation = b.on_table(ctx.side, id)
    b.expect_commander(ctx.seat, formation)
    return formation


def _expect_entry(b: Battle, side: str, table: str) -> None:
    b.layout.expect(table)
    if table not in b.layout.entries(side):
        raise Illegal(f"The British come on at their own edge: {listed(b.layout.entries(side), 'or')}.")


def _put(b: Battle, formation: Formation, table: str) -> None:
    b.placement(formation).parent = b.placement(formation).parted_from = ""
    for each in (formation, *b.attached(formation)):
        b.placement(each).table = table


def _attach(b: Battle, formation: Formation, to: str) -> None:
    placement, side = b.placement(formation), formation.side
    placement.parted_from = ""
    if to in SEATS:
        if b.seats.get(to) != side:
            raise Illegal(f"No player of your side has the seat {to}. Choose {listed(b.rules.seats_of(side), 'or')}.")
        placement.parent = ""
        for each in (formation, *b.attached(formation)):
            b.placement(each).seat = to
        return
    parent = b.available(side, to)
    if formation.role != "support":
        raise Illegal(f'{formation.id} is not support. It can be put under a seat, as in "to {CINC[side]}".')
    if parent.role == "support":
        raise Illegal(f"{to} is itself support. Attach {formation.id} to a regiment.")
    placement.parent, placement.seat, placement.table = to, b.placement(parent).seat, b.placement(parent).table


def _with_attached(b: Battle, formation: Formation) -> str:
    attached = [each.id for each in b.attached(formation)]
    return f"{formation.id} (with {listed(attached)})" if attached else formation.id
