"""What came of a player's message: as it is stored (`SubmitResult`), and with their view (`Reply`)."""

from collections.abc import Iterable
from hashlib import sha256

import msgspec
from msgspec.structs import replace

from pbem.engine.blocks import HexMap, Notes
from pbem.engine.free_board import FreeBoard
from pbem.engine.play.message import PLAN, Answer, MessageResult, RefusedLine, RestOfMessage
from pbem.engine.play.preview import Preview
from pbem.engine.play.seat_view import SeatView
from pbem.engine.play.surprises import WrittenFrom
from pbem.host.model.records import Via

MAX_ANSWERS = 256 * 2**10
"""Bytes of JSON. The first answer is given whatever its size, and so is any short one."""
MAX_MAPS = 3
"""Each is drawn as a picture."""

_SHORT = 1000
_LEFT_OUT = "The answers to this message were too many or too long. Ask this again by itself."


class Reply(msgspec.Struct, frozen=True):
    """The answer to a player's message. Encoded as JSON, it is what the API and `pbem order --json` give."""

    accepted: tuple[str, ...]
    refused: RefusedLine | None
    skipped: tuple[RefusedLine, ...]
    """The `try` lines that were not legal, and the `if` and `else` lines that did not apply."""
    unplayed: tuple[str, ...]
    """The lines after the refused one."""
    answers: tuple[Answer, ...]
    view: SeatView
    preview: Preview | None = None
    """Only for a message that asked for one. Nothing was then accepted or logged, and `view` is the real position."""

    @property
    def did_something(self) -> bool:
        """Whether a line was accepted, or all were conditions that did not apply."""
        only_false = not self.refused and bool(self.skipped) and all(each.is_branch_not_taken for each in self.skipped)
        return bool(self.accepted) or only_false


class Unfinished(msgspec.Struct, frozen=True):
    """What is needed to resume a message once the dice for its latest order have come."""

    rest: RestOfMessage
    seat: str
    via: Via
    name: str
    outdated: bool
    seq: int
    """That order's."""
    written_from: WrittenFrom | None = None


class SubmitResult(msgspec.Struct, frozen=True):
    """Which lines of a message were played. It is stored, to answer a repeat or to be mailed."""

    accepted: tuple[str, ...] = ()
    refused: RefusedLine | None = None
    """Its line is empty when the message was refused whole."""
    skipped: tuple[RefusedLine, ...] = ()
    unplayed: tuple[str, ...] = ()
    answers: tuple[Answer, ...] = ()
    unfinished: Unfinished | None = None
    """Set while the message waits for dice. The rest is true as they stand, so a crash leaves a sound answer behind."""
    preview: Preview | None = None

    @classmethod
    def of(cls, outcome: MessageResult, unfinished: Unfinished | None) -> "SubmitResult":
        skipped, unplayed = tuple(outcome.skipped), tuple(outcome.unplayed)
        answers = within_limits(outcome.answers)
        return cls(tuple(outcome.accepted), outcome.refused, skipped, unplayed, answers, unfinished)

    @property
    def has_chat(self) -> bool:
        """Or a `plan` line: like chat it changes no log, and must never be done twice."""
        return any(line.startswith("say ") or line == PLAN for line in self.accepted)

    def final(self) -> "SubmitResult":
        return replace(self, unfinished=None)

    def then(self, more: "SubmitResult") -> "SubmitResult":
        """Adds the result of the lines that had waited for dice."""
        accepted, skipped = self.accepted + more.accepted, self.skipped + more.skipped
        return replace(more, accepted=accepted, skipped=skipped, answers=within_limits(self.answers + more.answers))

    def with_view(self, view: SeatView) -> Reply:
        return Reply(self.accepted, self.refused, self.skipped, self.unplayed, self.answers, view, self.preview)


FAILED = SubmitResult(
    refused=RefusedLine("", "The server failed on this message, so none was played. Please tell the host.")
)


def within_limits(answers: Iterable[Answer]) -> tuple[Answer, ...]:
    """Keeps one message's answers to a size that a page, a mail or a program can take. A repeated one is given once."""
    kept: list[Answer] = []
    seen: set[bytes] = set()
    total = maps = 0
    for answer in answers:
        encoded = msgspec.json.encode(answer)
        if (digest := sha256(encoded).digest()) in seen:
            continue
        seen.add(digest)
        size, drawn = len(encoded), sum(isinstance(block, HexMap | FreeBoard) for block in answer.blocks)
        if kept and ((size > _SHORT and total + size > MAX_ANSWERS) or (drawn and maps + drawn > MAX_MAPS)):
            kept.append(withheld(answer, _LEFT_OUT))
        else:
            kept.append(answer)
            total, maps = total + size, maps + drawn
    return tuple(kept)


def withheld(answer: Answer, why: str) -> Answer:
    return Answer(answer.line, (Notes("Not answered", (why,)),))
