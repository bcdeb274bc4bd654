"""The replay viewer, and the recap on a game's page of what happened since the player last looked."""

import re
from dataclasses import dataclass, replace
from itertools import dropwhile

from flask import Blueprint, Response, abort, render_template, request, url_for

from pbem.engine.play.entries import Rolled
from pbem.errors import StillSecret
from pbem.host import GameInfo, Moment, Stride, Timeline, scenes
from pbem.web.board_picture import board_response
from pbem.web.seat_context import SeatContext, seat_context
from pbem.web.visitor import current_host, known_among

routes = Blueprint("replay", __name__, url_prefix="/games/<game>/replay")

EVERYTHING, SPECTATOR = "everything", "spectator"

_MOMENT = re.compile(r"(?:([a-z0-9]{6,32})-)?([0-9]{1,12})")
_MOMENTS_OF_CONTEXT = 20


@dataclass(frozen=True)
class _ReplayView:
    """A game's history from one viewpoint, as a visitor asked for it."""

    ctx: SeatContext
    viewpoint: str
    """A seat, `SPECTATOR` or `EVERYTHING`."""
    choices: list[str]
    denied: bool
    """Whether the address asked for another viewpoint, which is not this visitor's to use yet."""
    timeline: Timeline

    @property
    def seat(self) -> str | None:
        return None if self.viewpoint in (EVERYTHING, SPECTATOR) else self.viewpoint

    @property
    def has_board(self) -> bool:
        return current_host().box_data(self.ctx.info.id) is not None

    def key(self, moment: Moment) -> str:
        return str(moment.seq) if moment.game == self.timeline.game else f"{moment.game}-{moment.seq}"

    def url(self, moment: Moment | None = None, viewpoint: str = "", endpoint: str = "replay.page") -> str:
        """A moment's address. It names no seat of the visitor's, so it can be passed on."""
        query = {"as": viewpoint or self.viewpoint} | ({"at": self.key(moment)} if moment else {})
        return url_for(endpoint, game=self.ctx.info.id, **query)  # type: ignore[arg-type]

    def caption(self, moment: Moment) -> str:
        turn = f"Turn {moment.turn}" if moment.turn else ""
        if turn and re.search(rf"\b{re.escape(turn)}\b", moment.heading, re.IGNORECASE):
            return moment.heading
        return " · ".join(filter(None, (turn, moment.heading))) or f"Event {moment.seq}"

    def wanted(self, key: str = "") -> int:
        """That moment, or the address's. With none, the start of a finished game, or the present of a running one."""
        typed = (key or request.args.get("at", "")).strip().lower()
        if not typed:
            return 0 if self.ctx.info.open else len(self.timeline.moments) - 1
        found = _MOMENT.fullmatch(typed)
        if found is None:
            abort(400, f'"{typed[:40]}" is not a moment of a game. Give the number of an event, such as at=12.')
        game, seq, ends = found[1] or self.timeline.game, int(found[2]), self.timeline.last_seqs
        if game not in ends:
            abort(404, f"This game is not a fork of game {game}.")
        if seq > ends[game]:
            abort(404, f"There is no event {seq} here: game {game} stops at event {ends[game]}.")
        return self.timeline.find(game, seq)


@routes.get("")
def page(game: str) -> str:
    viewing = _viewing(game)
    outline = [(viewing.key(each), each.begins, viewing.caption(each)) for each in viewing.timeline.moments]
    return _show("pages/replay.html", viewing, outline=outline, boarded=viewing.has_board)


@routes.get("/frame")
def frame(game: str) -> str:
    """The parts of the page that a step changes."""
    return _show("parts/replay_frame.html", own_viewing(game))


@routes.get("/recap")
def recap(game: str) -> str:
    """One scene of what happened from a moment on."""
    viewing = own_viewing(game)
    found = scenes(viewing.timeline, viewing.seat, viewing.wanted(), each_order=viewing.has_board)
    number = max(1, min(request.args.get("scene", 1, type=int), len(found)))
    index, lines = found[number - 1] if found else (len(viewing.timeline.moments) - 1, ())
    scene = {"frame": viewing.timeline.frame(index), "lines": lines, "number": number, "count": max(1, len(found))}
    return render_template("parts/recap_scene.html", viewing=viewing, boarded=viewing.has_board, **scene)


@routes.get("/board.jpg")
def board_picture(game: str) -> Response:
    viewing = own_viewing(game)
    shown = viewing.timeline.frame(viewing.wanted())
    return board_response(viewing.ctx, shown.blocks, shown.moment.lines, None)


def _viewing(game: str, wanted: str = "") -> _ReplayView:
    ctx, history = seat_context(game), current_host().history
    opened = ctx.info.open
    seats = [each.seat for each in ctx.info.seats]
    choices = [EVERYTHING, *seats, SPECTATOR] if opened else [*(seat for seat in seats if seat in ctx.held), SPECTATOR]
    usual = EVERYTHING if opened else ctx.seat or SPECTATOR
    asked = (wanted or request.args.get("as", "")).strip().lower() or usual
    if asked not in (known := (*seats, SPECTATOR, EVERYTHING)):
        abort(400, f'This game cannot be seen as "{asked[:40]}". Choose from: {", ".join(known)}.')
    viewpoint = asked if asked in choices else usual
    if viewpoint == EVERYTHING:
        timeline = history.with_everything(ctx.info.id)
    else:
        timeline = history.as_seen_by(ctx.info.id, None if viewpoint == SPECTATOR else viewpoint)
    return _ReplayView(
        replace(ctx, seat=viewpoint) if viewpoint in ctx.held else ctx, viewpoint, choices, viewpoint != asked, timeline
    )


def own_viewing(game: str, viewpoint: str = "") -> _ReplayView:
    """From that viewpoint or the address's, which must be one that this visitor may use."""
    viewing = _viewing(game, viewpoint)
    if viewing.denied:
        abort(403, str(StillSecret()))
    return viewing


def _show(template: str, viewing: _ReplayView, **more: object) -> str:
    index, timeline = viewing.wanted(), viewing.timeline
    shown = timeline.frame(index)
    since = max(timeline.step(index, Stride.ACTIVATION, -1), index - _MOMENTS_OF_CONTEXT)
    source, ancestor = _source(viewing, shown.moment)
    return render_template(
        template,
        ctx=viewing.ctx,
        viewing=viewing,
        index=index,
        frame=shown,
        source=source,
        ancestor=ancestor,
        may_fork=source and shown.can_fork and (source.open or (viewing.ctx.seat and not source.result)),
        cause=shown.entries[0] if shown.entries else None,
        rolls=[entry for entry in shown.entries if isinstance(entry, Rolled)],
        earlier=[moment for moment in timeline.moments[since:index] if moment.lines],
        Stride=Stride,
        **more,
    )


def _source(viewing: _ReplayView, moment: Moment) -> tuple[GameInfo | None, str | None]:
    """The game in which to fork a moment, and the id of its ancestor if that is where the moment was played.

    It is the moment's own game, if that is here for the visitor to see, and else the first open one that inherited it.
    """
    host, info = current_host(), viewing.ctx.info
    if moment.game == viewing.timeline.game:
        return info, None
    ids = host.history.stored_ids(info.id)
    own, *later = (ids[logged] for logged in dropwhile(moment.game.__ne__, ids))
    if own and (found := known_among(host.games([own]))):
        return found[0], None
    heirs = {each.id: each for each in known_among(host.games(list(filter(None, later)))) if each.open}
    return next((heirs[each] for each in later if each in heirs), None), moment.game
