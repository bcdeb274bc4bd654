"""Checks that a preview depends on no secret, changes nothing, and agrees with real play as far as it goes."""

import random
from collections.abc import Iterator, Sequence

import msgspec

from pbem.engine.blocks import Cards, HexMap
from pbem.engine.errors import Refusal
from pbem.engine.free_board import FreeBoard
from pbem.engine.play.faults import RulesBug
from pbem.engine.play.known_match import KnownMatch, no_dice
from pbem.engine.play.match import Match
from pbem.engine.play.message import play_message
from pbem.engine.play.preview import Preview, preview_message
from pbem.engine.play.seat_view import offers_of, report_of, view_of

_LONGEST = 3
"""Orders in a message that is made of suggestions."""


class PreviewFault(Exception):
    pass


def check_previews(match: Match, twin: Match | None, seat: str, tried: Sequence[str], chance: random.Random) -> None:
    """`twin` is the match in a disguise that the seat cannot see through. `tried` are lines, legal or not."""
    rules, before = match.rules, msgspec.msgpack.encode(match.state)
    if rules.known_state(match.state, rules.seats[seat]) is None:
        return
    _expect_same(f"the known state of {seat} looks different from the game", match, KnownMatch(match, seat), seat)
    for lines in (*([line] for line in chance.sample(tried, min(len(tried), 2))), *_messages(match, seat, chance)):
        preview, told = _preview(match, seat, lines), f'the preview of "{"; ".join(lines)}" for {seat}'
        if twin and (other := _preview(twin, seat, lines)) != preview:
            field = next(name for name in preview.__struct_fields__ if getattr(preview, name) != getattr(other, name))
            raise PreviewFault(f"{told} turns on a secret, in its {field}")
        if not preview.supposed:
            _expect_agreement(match, seat, preview, told)
    if msgspec.msgpack.encode(match.state) != before:
        raise PreviewFault(f"a preview for {seat} changed the game itself")


def reach_questions(match: Match, seat: str, chance: random.Random) -> list[str]:
    """Of a unit that the seat can see, and of one that somebody else can."""
    if "reach" not in match.grammar.verbs:
        return []
    viewers = (seat, chance.choice(list(match.rules.seats)))
    return [f"reach {chance.choice(names)}" for viewer in viewers if (names := list(_names(match, viewer)))]


def _names(match: Match, seat: str) -> Iterator[str]:
    for block in view_of(match, seat).blocks:
        if isinstance(block, HexMap):
            yield from (counter.id for stack in block.stacks for counter in stack.counters if counter.id)
        elif isinstance(block, FreeBoard):
            yield from (f'"{piece.id}"' for piece in block.pieces if piece.id)
        elif isinstance(block, Cards):
            yield from (card.title for card in block.cards)


def _messages(match: Match, seat: str, chance: random.Random) -> Iterator[list[str]]:
    """Suggestions that follow from each other, out of turn too, and then `reach`."""
    lines: list[str] = []
    known = KnownMatch(match, seat)
    known.suppose_turn()
    while len(lines) < _LONGEST and not known.stop and (offers := offers_of(known, seat)):
        lines.append(chance.choice(offers).line)
        known = preview_message(match, seat, lines).match
    if lines := [*lines, *reach_questions(match, seat, chance)]:
        yield lines


def _preview(match: Match, seat: str, lines: Sequence[str]) -> Preview:
    try:
        return preview_message(match, seat, lines).preview
    except (Refusal, RulesBug) as error:
        raise PreviewFault(f'the preview of "{"; ".join(lines)}" failed: {error.__cause__ or error!r}') from error


def _expect_agreement(match: Match, seat: str, preview: Preview, told: str) -> None:
    """Plays for real what the preview played, and then the line that it ended at."""
    real = match.copy()
    real.whole_report = True
    ended_at = len(preview.lines) - len(preview.untried) - bool(preview.stop or preview.refused)
    if orders := "\n".join(each.line for each in preview.played):
        result = play_message(real, seat, orders, via="bot", dice=no_dice)
        if result.refused or real.status != "playing":
            raise PreviewFault(f"{told} played what is really refused, rolls or ends the game: {result.refused}")
        _expect_same(f"{told} shows another position", real, preview_message(match, seat, preview.lines).match, seat)
        news = [line.text for line in report_of(real, seat) if line.seq > match.seq]
        if news != [line.text for line in preview.report]:
            raise PreviewFault(f"{told} reports {[line.text for line in preview.report]}, and real play {news}")
    if preview.stop and preview.stop.cause == "other":
        return
    if last := preview.stop.line if preview.stop else "".join(preview.lines[ended_at : ended_at + 1]):
        refused = play_message(real, seat, last, via="bot", dice=no_dice).refused
        if (refused and refused.reason) != (preview.refused.reason if preview.refused and not preview.stop else None):
            raise PreviewFault(f"{told} has the refusal {preview.refused}, and real play {refused}")


def _expect_same(fault: str, real: Match, known: Match, seat: str) -> None:
    blocks, others = view_of(real, seat).blocks, view_of(known, seat).blocks
    if blocks != others:
        a, b = next(((a, b) for a, b in zip(blocks, others, strict=False) if a != b), (blocks[-1], others[-1]))
        one, other = repr(a), repr(b)
        at = max(0, next((at for at, (x, y) in enumerate(zip(one, other, strict=False)) if x != y), 0) - 80)
        raise PreviewFault(f'{fault}, in "{a.title}": ...{one[at : at + 200]} against ...{other[at : at + 200]}')
