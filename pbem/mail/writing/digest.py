"""One mail for all the games that wait for a player."""

from urllib.parse import quote

from pbem.host.post.notices import Digest, Notice
from pbem.host.post.tokens import tokens_in
from pbem.mail.writing.notice import at_length, in_brief, subject_of
from pbem.mail.writing.parts import Draft, Heading, Link, Part, Verbatim, Words


def draft_digest(digest: Digest, *, pictures: bool) -> Draft:
    """Every link comes before the first report, since some programs cut a long mail short."""
    parts: list[Part] = [
        Words("A reply to this mail plays nothing. Each game has a link that starts a mail to it.", "warning"),
        Words('Write your orders there, or "status" to get the whole notice with your units.'),
    ]
    for notice in digest.notices:
        parts += [Heading(_name(notice)), *in_brief(notice), Link("Write to this game", _mailto(notice))]
    for notice in digest.notices:
        parts += [Heading(f"In full: {_name(notice)}"), *map(_lowered, at_length(notice, pictures=pictures))]
        parts += [Link("Open the game on the site", notice.link.url), Verbatim(notice.receipt)]
    parts += [
        Words("Keep this mail. Its signed lines prove later that no game up to here was rewritten.", "small"),
        Words('For other mail, send "mail immediate" or "mail none" to any of these games.', "small"),
        Words("Anybody who has this mail can play your seats, so do not forward it.", "small"),
    ]
    over = sum(notice.outlook.result is not None for notice in digest.notices)
    counts = {"waiting for you": len(digest.notices) - over, "over": over}
    lead = ", and ".join(f"{n} game{'s are' if n > 1 else ' is'} {state}" for state, n in counts.items() if n)
    return Draft("Your games today", f"{lead}.", tuple(parts))


def _name(notice: Notice) -> str:
    return f"{notice.module.title} {notice.outlook.game} ({notice.seat})"


def _lowered(part: Part) -> Part:
    return Heading(part.text, minor=True) if isinstance(part, Heading) else part


def _mailto(notice: Notice) -> str:
    """Where the address cannot carry the token the subject does, since most programs drop a link's other headers."""
    subject = subject_of(notice) + ("" if tokens_in([notice.reply_to]) else f" {notice.message_id}")
    return f"mailto:{quote(notice.reply_to, safe='@+')}?subject={quote(subject, safe='')}"
