"""`pbem order`: plays a message for a seat."""

import sys
from collections.abc import Sequence
from itertools import filterfalse
from typing import BinaryIO

import click

from pbem.cli.opening import open_host
from pbem.cli.output import REFUSED, CommandError, json_option, print_json, say, wants_json
from pbem.engine.blocks import Block, HexMap
from pbem.engine.encoding import saved_text
from pbem.engine.free_board import FreeBoard
from pbem.engine.play.preview import Preview
from pbem.host import (
    LARGEST_ATTACHMENT,
    MOST_ATTACHMENTS_AT_ONCE,
    Reply,
    attaching,
    change_lines,
    clock_lines,
    origin_lines,
    pending_lines,
)
from pbem.render.previews import TITLE, effects, is_illustration, stop_text, why_not_sent
from pbem.render.text import block_text, seat_view_text

MAX_PIPED = 2**20


@click.command()
@click.argument("game")
@click.argument("seat")
@click.argument("text", nargs=-1)
@click.option("--attach", "files", type=click.File("rb"), multiple=True, help="Send a photograph or a file too.")
@json_option
def order(game: str, seat: str, text: tuple[str, ...], files: tuple[BinaryIO, ...]) -> None:
    """Play orders for a seat, one to a line. A TEXT of - reads them from standard input."""
    if not text and not files:
        raise click.UsageError("Missing argument 'TEXT...'.")
    if len(files) > MOST_ATTACHMENTS_AT_ONCE:
        raise CommandError(f"A message can bring {MOST_ATTACHMENTS_AT_ONCE} files.")
    orders = _read_stdin() if text == ("-",) else " ".join(text)
    with open_host() as host:
        sent = (host.attachments.receive(game, seat, file.name, file.read(LARGEST_ATTACHMENT + 1)) for file in files)
        reply = host.submit(game, seat, "\n".join((orders, *map(attaching, sent))), via="cli")
    if wants_json():
        print_json(reply)
    elif reply.preview:
        _print_preview(reply.preview, reply.view.blocks)
    else:
        _print_reply(reply)
    if reply.preview.refused if reply.preview else reply.refused or not reply.did_something:
        raise SystemExit(REFUSED)


def _read_stdin() -> str:
    raw = sys.stdin.buffer.read(MAX_PIPED + 1)
    if len(raw) > MAX_PIPED:
        raise CommandError(
            f"The orders are longer than {MAX_PIPED // 2**20} MB, so none was played. Send them in parts."
        )
    try:
        return saved_text(raw)
    except UnicodeError:
        raise CommandError("The orders are not UTF-8 text, so none was played. Save them as UTF-8.") from None


def _print_reply(reply: Reply) -> None:
    asked = [answer.line for answer in reply.answers]
    if any(line not in asked for line in reply.accepted):
        say(seat_view_text(reply.view) + "\n")
        if clock := " ".join(clock_lines(reply.view)):
            say(clock + "\n")
    offered = any(line.startswith(("offer upgrade", "accept upgrade")) for line in reply.accepted)
    for line in (*origin_lines(reply.view), *pending_lines(reply.view), *(change_lines(reply.view) if offered else ())):
        say(line + "\n")
    for answer in reply.answers:
        for block in (each for each in answer.blocks if not is_illustration(each)):
            say(block_text(block) + "\n")
    for line in reply.accepted:
        if line not in asked:
            say(f"Accepted: {line}")
    for skipped in reply.skipped:
        say(f"Skipped: {skipped.line}\n  {skipped.reason}")
    if reply.refused:
        say(f"Refused: {reply.refused.line}\n  {reply.refused.reason}", err=True)
    for line in reply.unplayed:
        say(f"Not played: {line}", err=True)


def _print_preview(preview: Preview, real: Sequence[Block]) -> None:
    say(f"{TITLE}. {preview.supposed}".strip() + "\n")
    maps = [block for block in preview.blocks if preview.played and isinstance(block, HexMap | FreeBoard)]
    answers = filterfalse(is_illustration, (block for answer in preview.answers for block in answer.blocks))
    for each in maps:
        say(f"In the preview: {block_text(each)}\n")
    for block in (*effects(preview, real), *answers, *(preview.stop.odds if preview.stop else ())):
        say(block_text(block) + "\n")
    for order in preview.played:
        say(f"Would play: {order.line}" + f" ({order.cost})" * bool(order.cost))
    for skipped in preview.skipped:
        say(f"Would skip: {skipped.line}\n  {skipped.reason}")
    if preview.stop:
        say(f"Stops before: {preview.stop.line}\n  {stop_text(preview)}")
    if preview.refused:
        say(f"Would refuse: {preview.refused.line}\n  {preview.refused.reason}", err=True)
    for line in preview.untried:
        say(f"Not tried: {line}")
    say('To play exactly these orders, send "yes".' if preview.can_send else why_not_sent(preview))
