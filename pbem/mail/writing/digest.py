"""One mail for all the games that wait for a player, or for as many of them as a digest holds."""

import quopri
from collections.abc import Iterator
from urllib.parse import quote

from pbem.host import Digest, Notice, seat_name, tokens_in
from pbem.mail.writing import position
from pbem.mail.writing.attached import attached_files
from pbem.mail.writing.examples import MOST_EXAMPLES, example_lines, varied
from pbem.mail.writing.formatting import as_html
from pbem.mail.writing.notice import chat, digest_entry, subject_of
from pbem.mail.writing.order_list import host_warning, logged_orders
from pbem.mail.writing.parts import Button, Heading, MailContent, Part, Prose, Verbatim, link

MOST_HTML_BYTES = 90_000
"""As encoded, and before the pictures' tags. Gmail hides what follows the first 102 KB."""
_REPORT_LINES = (position.MOST_REPORT_LINES, 40, 20, 10, 5, 2, 0)


def write_digest(digest: Digest, *, pictures: bool) -> MailContent:
    """Writes a digest, shortening reports and examples until it fits. Links, logged orders and receipts always stay."""
    for lines in _REPORT_LINES:
        html = as_html(_shortened(digest, lines, pictures=False), digest.verbs, {})
        if len(quopri.encodestring(html.encode())) <= MOST_HTML_BYTES:
            return _shortened(digest, lines, pictures=pictures)
    return _shortened(digest, None, pictures=False)


def _shortened(digest: Digest, lines: int | None, *, pictures: bool) -> MailContent:
    """The digest with so many lines of each report. With None, it has only what always stays."""
    parts: list[Part] = [
        Prose("A reply to this mail plays nothing. Each game has a link that starts a mail to it.", "warning"),
        Prose('Write your orders there, or "status" to get the whole position.'),
    ]
    for notice in digest.notices:
        parts.append(Heading(_name(notice)))
        parts += [Prose(warning, "warning")] if (warning := host_warning(notice.logged)) else []
        parts += [*(() if lines is None else digest_entry(notice)), Button("Write to this game", _mailto(notice))]
    for notice in digest.notices:
        parts += [Heading(f"In full: {_name(notice)}"), *map(_as_minor_heading, _game_section(notice, lines, pictures))]
    parts += [
        Prose("Keep this mail. Its signed lines prove later that no game up to here was rewritten.", "small"),
        Prose('For other mail, send "mail immediate" or "mail none" to any of these games.', "small"),
        Prose("Anybody who has this mail can play your seats, so do not forward it.", "small"),
    ]
    over = sum(notice.seat_view.result is not None for notice in digest.notices)
    counts = {"waiting for you": len(digest.notices) - over, "over": over}
    lead = ", and ".join(f"{n} game{'s are' if n > 1 else ' is'} {state}" for state, n in counts.items() if n)
    return MailContent("Your games today", f"{lead}.", tuple(parts))


def _game_section(notice: Notice, lines: int | None, pictures: bool) -> Iterator[Part]:
    view = notice.seat_view
    if lines:
        yield from chat(notice)
    elif notice.chat:
        yield Prose('New messages wait. For those, send "mail chat" to the game.')
    news = position.latest(view.report, lines or 0)
    examples = varied(notice.examples, min(MOST_EXAMPLES, (lines or 0) // 4))
    yield from position.report("What happened", news)
    yield from position.full_report_link(notice, view.report, news)
    yield from attached_files(notice, pictures=False) if lines else ()
    yield from position.cropped_maps(notice, view.report, examples, most=1) if pictures else ()
    if examples:
        yield from (Heading("Your orders, for example"), example_lines(examples))
    yield from link("Open the game on the site", notice.url())
    yield from logged_orders(notice.logged, view.game)
    yield Verbatim(notice.receipt)


def _name(notice: Notice) -> str:
    return f"{notice.title} {notice.seat_view.game} ({seat_name(notice.seat_view, notice.seat)})"


def _as_minor_heading(part: Part) -> Part:
    return Heading(part.text, minor=True) if isinstance(part, Heading) else part


def _mailto(notice: Notice) -> str:
    """A link to write to the game. Its token is in the address or the subject: most programs drop other headers."""
    subject = subject_of(notice) + ("" if tokens_in([notice.reply_to]) else f" {notice.message_id}")
    return f"mailto:{quote(notice.reply_to, safe='@+')}?subject={quote(subject, safe='')}"
