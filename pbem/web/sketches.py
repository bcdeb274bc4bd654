"""The planning board: its page, the drawing of a sketch for its script, and the saving of one.

A sketch is drawn on what the replay would show this visitor, so it holds no other secret. Nothing here sends an order.
"""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from flask import Blueprint, abort, jsonify, make_response, redirect, render_template, request, url_for
from msgspec.structs import replace
from werkzeug import Response

from pbem.engine.blocks import Block, HexMap
from pbem.engine.play.sketch import Sketch, SketchedPosition, changes
from pbem.host import LONGEST_SKETCH_NAME, MOST_MARKS, read_sketch
from pbem.web.replay import SPECTATOR, own_viewing
from pbem.web.seat_context import SeatContext, seat_context
from pbem.web.visitor import current_host

routes = Blueprint("sketches", __name__, url_prefix="/games/<game>/sketch")

_CHANGES_LISTED = 40


class Ground(NamedTuple):
    """The position that a sketch is drawn on."""

    at: str
    blocks: Sequence[Block]
    caption: str
    """Empty for the present."""
    side: str | None
    present: str
    """The present moment, if the sketch is of a seat's own view. Only then can it be carried there, or give orders."""
    changes: Sequence[str]


@routes.route("", methods=["GET", "POST"])
def page(game: str) -> Response:
    """With `sketch` it opens that one, with `new` or a replay's `at` a fresh one, and else the one begun last."""
    ctx, query = seat_context(game), request.args
    if request.method == "POST":
        return _save(ctx) if "drawn" in request.form else _delete(ctx)
    if ctx.was_upgraded and "at" not in query:
        return redirect(ctx.url("forks.onward"), 303)
    kept = kept_sketches(ctx)
    latest = max(kept, default="") if "new" not in query and "at" not in query else ""
    sketch = kept.get(query.get("sketch", latest)) or _fresh(kept)
    ground = ground_of(ctx, sketch)
    position = SketchedPosition(ground.blocks, sketch.marks)
    shown = {"sketch": sketch, "ground": ground, "position": position, "state": _state(ctx, sketch, ground, position)}
    limits = {"longest_name": LONGEST_SKETCH_NAME, "most_marks": MOST_MARKS}
    return make_response(render_template("pages/sketch.html", ctx=ctx, **shown, **limits))


@routes.get("/drawing")
def drawing(game: str) -> Response:
    """A kept sketch as it now stands, with what other devices have added. 204 if it is not kept."""
    ctx = seat_context(game)
    if ctx.seat is None:
        abort(403, "Only a player's sketches are kept. Sign in, or open the link in any mail about this game.")
    sketch = kept_sketches(ctx).get(request.args.get("sketch", ""))
    return _drawn(ctx, sketch) if sketch else Response(status=204)


def kept_sketches(ctx: SeatContext) -> dict[str, Sketch]:
    return current_host().sketches.of(ctx.game_going_on(), ctx.seat) if ctx.seat else {}


def ground_of(ctx: SeatContext, sketch: Sketch) -> Ground:
    view, present = None, ""
    if ctx.seat and sketch.viewpoint in ("", ctx.seat):
        view = current_host().seat_view(ctx.info.id, ctx.seat)
        present = f"{view.game}-{view.seq}"
        if sketch.at in ("", present):
            return Ground(present, view.blocks, "", view.side, present, ())
    viewing = own_viewing(ctx.info.id, sketch.viewpoint or ctx.seat or SPECTATOR)
    timeline = viewing.timeline
    frame = timeline.frame(viewing.wanted(sketch.at) if sketch.at else len(timeline.moments) - 1)
    since = changes(frame.blocks, view.blocks, sketch.marks) if view else ()
    at = f"{frame.moment.game}-{frame.moment.seq}"
    return Ground(at, frame.blocks, viewing.caption(frame.moment), timeline.side, present, since)


def _fresh(kept: dict[str, Sketch]) -> Sketch:
    """It is stored when it is first changed. Ids sort by age."""
    query, names = request.args, {each.name for each in kept.values()}
    word = "What if" if "at" in query else "Sketch"
    name = next(name for number in range(1, len(kept) + 2) if (name := f"{word} {number}") not in names)
    id = query.get("sketch") or f"{int(current_host().clock().timestamp()):09x}{secrets.token_hex(3)}"
    return read_sketch(msgspec.json.encode(Sketch(id, name, query.get("at", ""), query.get("as", "").lower())).decode())


def _save(ctx: SeatContext) -> Response:
    """A spectator's sketch is only drawn: their tab keeps it."""
    sketch = read_sketch(request.form["drawn"])
    if ctx.seat is None or not request.form.get("keep"):
        return _drawn(ctx, sketch)
    sketch = replace(sketch, at=ground_of(ctx, sketch).at)
    current_host().sketches.keep(ctx.game_going_on(), ctx.seat, sketch, as_of=ctx.as_of)
    return redirect(url_for("sketches.drawing", game=ctx.info.id, seat=ctx.seat, sketch=sketch.id), 303)


def _delete(ctx: SeatContext) -> Response:
    seat = ctx.seat or abort(403, "Only a player's sketches are kept.")
    current_host().sketches.delete(ctx.game_going_on(), seat, request.form.get("delete", ""), as_of=ctx.as_of)
    return redirect(ctx.url("sketches.page"), 303)


def _drawn(ctx: SeatContext, sketch: Sketch) -> Response:
    ground = ground_of(ctx, sketch)
    position = SketchedPosition(ground.blocks, sketch.marks)
    html = render_template("parts/sketch_drawing.html", ctx=ctx, ground=ground, blocks=position.blocks())
    return jsonify(_state(ctx, sketch, ground, position) | {"html": html})


def _state(ctx: SeatContext, sketch: Sketch, ground: Ground, position: SketchedPosition) -> dict[str, object]:
    """What the script needs beside the drawing. `keys` lists each place's pieces in the order of drawing."""
    places = position.by_place()
    off_map = places.pop("", [])
    if any(isinstance(block, HexMap) for block in position.maps):
        places = {}
        for stack, pieces in position.stacks():
            places.setdefault(stack.place, []).extend(pieces)
    moved = [(position.pieces[key], to) for key, to in position.moves.items()]
    trails = dict.fromkeys((piece.place, to, piece.side in ("", ground.side)) for piece, to in moved)
    kept, more = kept_sketches(ctx), len(ground.changes) - _CHANGES_LISTED
    return {
        "sketch": msgspec.to_builtins(sketch),
        "kept": [(each.id, each.name) for each in kept.values()],
        "at": ground.at,
        "present": ground.present,
        "caption": ground.caption,
        "side": ground.side,
        "changes": [*ground.changes[:_CHANGES_LISTED], *[f"and {more} more"] * (more > 0)],
        "keys": {place: [piece.key for piece in pieces] for place, pieces in places.items()},
        "aside": [(each.key, each.name) for each in off_map if each.shown.id],
        "trails": list(trails),
        "arrows": [(mark.start, mark.to) for mark in position.arrows],
    }
