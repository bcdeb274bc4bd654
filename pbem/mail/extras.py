"""What a mail brings beyond its notice: a finished game's log, and whatever the player asked for with `mail ...`.

All of it is fetched as the mail is written, with no lock held, and only as the mail's seat may know it.
"""

import dataclasses
import re
from collections.abc import Iterable, Iterator
from importlib.resources import files as package_files
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from msgspec.structs import replace

from pbem.errors import BadRequest, HostError
from pbem.host import (
    CLOSED,
    ENDED,
    LINES_SHOWN,
    MB,
    AccountMail,
    Digest,
    Farewell,
    Host,
    Notice,
    OutgoingMail,
    Timeline,
    WantChat,
    WantFile,
    WantFiles,
    WantLog,
    WantNotes,
    WantPosition,
    WantReport,
    WantTurn,
    WantVerifier,
    read_mail_line,
)
from pbem.mail.writing import position
from pbem.mail.writing.attached import FILE_ID_LENGTH
from pbem.mail.writing.formatting import as_text
from pbem.mail.writing.parts import Bullets, Extras, File, Heading, MailContent, Part, Prose, TextTable, Verbatim
from pbem.render.text import is_reference

LARGEST_PLAIN_LOG = 5 * MB
"""A larger one is zipped. Encoded, this stays below the 10 MB that Postfix takes by default."""
MOST_ENCLOSED = 14 * MB
"""In one mail. Encoded, it stays below the 20 MB that the strictest of the large providers take."""

_MOST_FILES_LISTED = 100
_SECOND_HALF = " part 2"
_MOMENT = re.compile(r"(?:([a-z0-9]+)-)?([0-9]{1,9})")
_READ_AS_MAIL = re.compile(r"(?i)\.(?:txt|eml|mbox|html?)\Z")
"""Another player's file of these kinds is zipped, or its lines could pass for a reply's orders or for receipts."""
_REFUSED = "The mail server would not take it. Ask the host for a copy."


def extras_for(host: Host, mail: OutgoingMail, *, pictures: bool, with_files: bool = True) -> Extras:
    """Without files, it says that the mail server refused them."""
    gathering = _Gathering(host, pictures, with_files)
    first: list[Part] = []
    last: list[Part] = []
    if isinstance(mail, Notice) and mail.answered:
        for line in mail.answered.wanted:
            first += [Heading(f'You asked "{line}"'), *_or_why_not(gathering.requested(mail, line))]
    if isinstance(mail, AccountMail) and mail.answered and mail.answered.download:
        first += _or_why_not(gathering.tournament(mail.answered.download))
    if isinstance(mail, Farewell) and mail.kind == CLOSED:
        last += [Heading("The log"), *_or_why_not(gathering.log(mail.game, mail.seat))]
    for notice in mail.notices if isinstance(mail, Digest) else [mail] if isinstance(mail, Notice) else []:
        if _tells_of_the_end(notice) and (game := notice.seat_view.game) not in gathering.logs:
            last += [Heading(f"Check game {game}"), *_or_why_not(gathering.log(game, notice.seat))]
    return Extras(tuple(first), tuple(last), tuple(gathering.files))


def _tells_of_the_end(notice: Notice) -> bool:
    """Whoever ends a game by mail gets the answer after the ending, so either may be their last mail."""
    view = notice.seat_view
    ended_it = notice.answered is not None and 0 < notice.answered.since < view.seq
    return view.result is not None and not view.replaced_by and (notice.kind == ENDED or ended_it)


def _zipped(name: str, content: bytes) -> tuple[str, bytes]:
    """It has no date, so parts that are asked for on different days fit together."""
    with ZipFile(packed := BytesIO(), "w") as archive:
        (entry := ZipInfo(name)).external_attr = 0o644 << 16
        archive.writestr(entry, content, ZIP_DEFLATED)
    return f"{name}.zip", packed.getvalue()


def _or_why_not(parts: Iterable[Part]) -> list[Part]:
    try:
        return list(parts)
    except HostError as error:
        return [Prose(str(error), "warning")]


@dataclasses.dataclass
class _Gathering:
    """Gives the parts for each request, and collects the files that they speak of."""

    host: Host
    pictures: bool
    with_files: bool
    files: list[File] = dataclasses.field(default_factory=list)
    logs: set[str] = dataclasses.field(default_factory=set)

    def requested(self, notice: Notice, line: str) -> Iterator[Part]:
        host, game, seat = self.host, notice.seat_view.game, notice.seat
        match request := read_mail_line(line):
            case WantLog():
                yield from self.log(game, seat)
            case WantVerifier():
                yield self._enclose("verifier.html", package_files("pbem.audit").joinpath("verifier.html").read_bytes())
                yield from () if game in self.logs else self.log(game, seat, with_advice=False)
                yield Prose(
                    "Save both, open the verifier in a browser, and give it the log and your saved mails. It needs no "
                    "network. It comes from the host, so if you doubt the host, use a copy from somewhere else."
                )
            case WantReport():
                lines = tuple(f"[{each.seq}] {each.text}" for each in host.whole_report(game, seat))
                yield self._text_file(f"{game}-report.txt", f"The report of game {game}, by event.", lines)
                yield Prose('For the position after an event, send "mail position" and its number.')
            case WantChat():
                pages = (host.chat(game, start) for start in range(0, host.chat_length(game), LINES_SHOWN))
                said = (each for page in pages for each in page)
                lines = tuple(f"{x.time:%Y-%m-%d} {x.speaker(notice.seat_view)}: {x.text}" for x in said)
                yield self._text_file(f"{game}-chat.txt", f"The messages of game {game}.", lines)
            case WantNotes():
                notes = tuple(filter(str.strip, host.seating.notes(game, seat).splitlines()))
                yield (
                    Bullets(notes) if notes else Prose('You have no notes. To make one, send "notes add" and its text.')
                )
            case WantFiles():
                yield from self._file_list(game, seat)
            case WantFile():
                yield from self._attached_file(game, seat, request.file)
            case WantPosition() | WantTurn():
                yield from self._position(notice, request)

    def log(self, game: str, seat: str, *, with_advice: bool = True) -> Iterator[Part]:
        self.logs.add(game)
        name, content = f"{game}.jsonl", self.host.export(game, seat)
        if len(content) > LARGEST_PLAIN_LOG:
            yield from (self._enclose(*_zipped(name, content)), Prose("Unpack it first."))
        else:
            yield self._enclose(name, content)
        if not self.host.game(game).open:
            yield Prose(
                "It holds your side's secrets, so show it to nobody. Others' are sealed until the game is over."
            )
        if with_advice:
            yield Prose("To check every order and every die, save it and all this game's mails, and run:")
            notary = self.host.game(game).notary
            url = notary and notary.url and (notary.url if self.host.public_url else "ADDRESS")
            source = url or (notary and self.host.dial_outs.command(game, seat) and "mine")
            yield Verbatim(f"pbem verify {name} --receipts MAIL" + (f" --notary {source}" if source else ""))
            yield from [Prose("Ask the notary's owner for its address.")] * (source == "ADDRESS")
            yield Prose('To check the signatures and the dice with only a browser, send "mail verifier".')

    def tournament(self, id: str) -> Iterator[Part]:
        self.host.tournaments.write_download(id, packed := BytesIO())
        yield self._enclose(name := f"tournament-{id}.zip", packed.getvalue())
        yield Prose("To check every log and the standings, save it and your games' mails, and run:")
        yield Verbatim(f"pbem tournament verify {name} --receipts MAIL")

    def _enclose(self, name: str, content: bytes) -> Prose:
        if File(name, content) not in self.files:
            if not self.with_files:
                raise BadRequest(f"{name} is not attached. {_REFUSED}")
            if len(content) > MOST_ENCLOSED:
                raise BadRequest(f"{name} is over the {MOST_ENCLOSED // MB} MB that a mail can carry. Ask the host.")
            if len(content) + sum(len(each.content) for each in self.files) > MOST_ENCLOSED:
                raise BadRequest(f"This mail has no room for {name}. Ask for it by itself.")
            self.files.append(File(name, content))
        return Prose(f"The file {name} is attached.")

    def _text_file(self, name: str, title: str, lines: tuple[str, ...]) -> Prose:
        """It is written as a mail's text is, since some mail programs quote such a file in a reply."""
        if not lines:
            return Prose("There is nothing in it yet.")
        return self._enclose(name, as_text(MailContent("", title, (Bullets(lines),)), ()).encode())

    def _file_list(self, game: str, seat: str) -> Iterator[Part]:
        lines = [line for line in self.host.whole_report(game, seat) if line.file]
        rows = tuple((line.file[:FILE_ID_LENGTH], line.text) for line in lines[-_MOST_FILES_LISTED:])
        yield TextTable(rows, ("Id", "File")) if rows else Prose("Nobody has attached a file.")
        if rows:
            earlier = " Earlier files are in the report, and can be asked for by name." * (len(lines) > len(rows))
            yield Prose(f'To get one, send "mail file" and its id or name.{earlier}')

    def _attached_file(self, game: str, seat: str, typed: str) -> Iterable[Part]:
        """Of several with one name, the latest."""
        key = typed.strip('"“”. ').casefold()
        key, second = key.removesuffix(_SECOND_HALF).strip('"“” '), key.endswith(_SECOND_HALF)
        for path in reversed([line.file for line in self.host.whole_report(game, seat) if line.file]):
            name = path.partition("/")[2]
            if key == name.casefold() or (len(key) >= FILE_ID_LENGTH and path.startswith(key)):
                if (content := self.host.attachments.read(game, path)) is None:
                    raise BadRequest(f"{name} is no longer kept.")
                name, content = _zipped(name, content) if _READ_AS_MAIL.search(name) else (name, content)
                if len(content) > MOST_ENCLOSED:
                    return self._half(name, content, path[:FILE_ID_LENGTH], second=second)
                return [self._enclose(name, content)]
        raise BadRequest('This game has no such file. For a list, send "mail files".')

    def _half(self, name: str, content: bytes, file_id: str, *, second: bool) -> Iterator[Part]:
        """Half of the largest attachment fits in a mail."""
        middle = len(content) // 2
        yield self._enclose(f"{name}.00{1 + second}", content[middle:] if second else content[:middle])
        other = f"mail file {file_id}{_SECOND_HALF * (not second)}"
        yield Prose(
            f'It is half of {name}, which is too large for one mail. For the other half, send "{other}". '
            'Join the two with 7-Zip, with "copy /b" on Windows, or with "cat".'
        )

    def _position(self, notice: Notice, request: WantPosition | WantTurn) -> Iterator[Part]:
        timeline = self._timeline(notice, request.viewpoint)
        at = _moment(timeline, request)
        frame, moments = timeline.frame(at), timeline.moments
        keys = [
            str(x.seq) if x.game == timeline.game else f"{x.game}-{x.seq}" for x in moments[max(at - 1, 0) : at + 2]
        ]
        here = min(at, 1)
        around = [*(f"{key} is before it" for key in keys[:here]), *(f"{key} is next" for key in keys[here + 1 :])]
        turn = f", in turn {frame.moment.turn}" if frame.moment.turn else ""
        yield Prose(f"This was the position after event {keys[here]}{turn}.", "asked")
        yield from [Prose(f"Event {', and '.join(around)}.")] if around else ()
        yield from position.report("What had just happened", position.latest(frame.moment.lines))
        blocks = [block for block in frame.blocks if not is_reference(block)]
        if self.pictures:
            then = replace(notice.seat_view, report=frame.moment.lines, side=timeline.side)
            yield from position.whole_maps(blocks, dataclasses.replace(notice, seat_view=then))
        yield from position.block_parts(blocks, timeline.side)
        yield Heading("Back to the present")

    def _timeline(self, notice: Notice, viewpoint: str) -> Timeline:
        history, game = self.host.history, notice.seat_view.game
        if viewpoint in ("", notice.seat):
            return history.as_seen_by(game, notice.seat)
        everything = history.with_everything(game)  # it refuses until the game's secrets are open
        return everything if viewpoint == "all" else history.as_seen_by(game, viewpoint)


def _moment(timeline: Timeline, request: WantPosition | WantTurn) -> int:
    if isinstance(request, WantTurn):
        for at, moment in enumerate(timeline.moments):
            if moment.turn.lower() == request.turn:
                return at
        raise BadRequest(f"This game has had no turn {request.turn[:40]}.")
    if not (found := _MOMENT.fullmatch(request.event)):
        raise BadRequest('Give the number of an event. For the report with those numbers, send "mail report".')
    game, seq, ends = found[1] or timeline.game, int(found[2]), timeline.last_seqs
    if game not in ends:
        raise BadRequest(f"This game is not a fork of game {game[:40]}.")
    if seq > ends[game]:
        raise BadRequest(f"There is no event {seq}: game {game} stops at event {ends[game]}.")
    return timeline.find(game, seq)
