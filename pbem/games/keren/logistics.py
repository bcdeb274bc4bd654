"""Supply markers (L13-17, L27). Only their own side knows where they are."""

from typing import Annotated

from pbem.engine.errors import Illegal
from pbem.engine.orders import Order, Quoted
from pbem.games.keren.battle import Battle, Context, expect_tables
from pbem.games.keren.data import Formation
from pbem.games.keren.state import IN_THE_AIR, SideSecrets, SupplyMarker
from pbem.games.keren.words import CINC, MARKER, FormationId
from pbem.games.umpire import notes
from pbem.games.umpire.orders import Note, Sealed

_MarkerId = Annotated[str, MARKER]
_WHERE = {
    "reserve": "is still in reserve",
    "travelling": "is still on the road",
    "delivered": "has been delivered",
    "returning": "is on its way back, and free at the next half hour",
}


class Send(Sealed, frozen=True):
    """Start a supply marker towards a formation, or turn one towards another."""

    syntax = "supply send {marker} to {formation}"
    slot_format = "supply {marker}"
    marker: _MarkerId
    formation: FormationId


class Arrived(Order, frozen=True):
    """A marker has reached its formation on the table."""

    syntax = "supply arrived {marker}"
    marker: _MarkerId


class Destroyed(Order, frozen=True):
    """A marker of yours was fired on or assaulted. It is free again at the next half hour."""

    syntax = "supply destroyed {marker}"
    marker: _MarkerId


class Resupply(Order, frozen=True):
    """Spend a delivered marker to put its formation in supply."""

    syntax = "supply use {marker} resupply"
    marker: _MarkerId


class Engineer(Order, frozen=True):
    """Spend a marker delivered to the engineers' table on one task. It is filed as a secret that you can reveal."""

    syntax = "supply use {marker} engineer {engineers} {task}"
    marker: _MarkerId
    engineers: FormationId
    task: Quoted


def send(b: Battle, side: str, order: Send) -> str:
    marker, formation = _marker(b.state.staffs[side], order.marker), b.on_table(side, order.formation)
    if marker.status == "returning" or marker.to == formation.id:
        raise Illegal(f"{marker.id} {_WHERE[marker.status]}{f', for {marker.to}' if marker.to else ''}. Send another.")
    marker.status, marker.to = "travelling", formation.id
    return f"{marker.id} sets out for {formation.id}."


def arrived(ctx: Context, order: Arrived) -> None:
    expect_tables(ctx)
    marker = _handled(ctx, order.marker, "travelling")
    marker.status = "delivered"
    ctx.tell(f"{marker.id} is delivered to {marker.to}.", ctx.side)


def destroyed(ctx: Context, order: Destroyed) -> None:
    if ctx.state.step not in IN_THE_AIR:
        expect_tables(ctx)
    marker = _handled(ctx, order.marker, "travelling", "delivered")
    spend(marker)
    ctx.table.reveal()
    ctx.tell(f"{marker.id} is destroyed.", ctx.side, others=f"A supply marker is lost by {ctx.name}.")


def resupply(ctx: Context, order: Resupply) -> None:
    expect_tables(ctx)
    marker = _handled(ctx, order.marker, "delivered")
    _file(ctx, marker, f"{marker.id} puts {marker.to} in supply.")


def engineer(ctx: Context, order: Engineer) -> None:
    expect_tables(ctx)
    b = Battle.of(ctx)
    engineers = b.on_table(ctx.side, order.engineers)
    if not _is_engineers(b, engineers):
        raise Illegal(f"{engineers.id} has no engineers.")
    marker = _handled(ctx, order.marker, "delivered")
    here, there = b.placement(engineers).table, b.placement(b.roster[marker.to]).table
    if here != there:
        raise Illegal(f"{marker.id} is with {marker.to} on {there}, but {engineers.id} is on {here}.")
    if not order.task:
        raise Illegal('Say what the task is, as in "clear the roadblock".')
    _file(ctx, marker, f"{marker.id} pays for a task of {engineers.id} on {here}: {order.task}")


def engineers_near(b: Battle, side: str, marker: SupplyMarker) -> list[Formation]:
    table = b.placement(b.roster[marker.to]).table
    return [each for each in b.fielded_on(side, table) if _is_engineers(b, each)]


def _is_engineers(b: Battle, formation: Formation) -> bool:
    return any(kind.engineer for kind, _ in b.left(formation))


def delivered_marker(b: Battle, guns: Formation) -> SupplyMarker | None:
    """A marker that was delivered to the guns, or to the formation that they are attached to."""
    markers = b.state.staffs[guns.side].markers
    holders = (guns.id, b.placement(guns).parent)
    return next((each for to in holders for each in markers if each.status == "delivered" and each.to == to), None)


def responsible_seats(b: Battle, marker: SupplyMarker) -> tuple[str, str]:
    """The seats that may say what became of a marker that is out."""
    formation = b.roster[marker.to]
    return CINC[formation.side], b.commander(formation)


def spend(marker: SupplyMarker) -> None:
    marker.status, marker.to, marker.recalled = "returning", "", None


def restock(staff: SideSecrets) -> None:
    """Returns spent and destroyed markers to the reserve (L17)."""
    for marker in staff.markers:
        if marker.status == "returning":
            marker.status = "reserve"


def _file(ctx: Context, marker: SupplyMarker, text: str) -> None:
    notes.note(ctx, Note(text))
    spend(marker)


def _marker(staff: SideSecrets, id: str) -> SupplyMarker:
    for marker in staff.markers:
        if marker.id == id:
            return marker
    raise Illegal(f"Your side has no marker {id}. It has {len(staff.markers)}, numbered from S1.")


def _handled(ctx: Context, id: str, *statuses: str) -> SupplyMarker:
    b, marker = Battle.of(ctx), _marker(ctx.state.staffs[ctx.side], id)
    if marker.status not in statuses:
        raise Illegal(f"{id} {_WHERE[marker.status]}. That needs a marker that is {' or '.join(statuses)}.")
    if ctx.seat not in responsible_seats(b, marker):
        raise Illegal(f"{id} is for {marker.to}, so it is for {b.commander(b.roster[marker.to])} to handle.")
    return marker
