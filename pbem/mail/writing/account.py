"""The mails about an account."""

from collections.abc import Iterator

from pbem.host import MOVED, NEW_ADDRESS, SIGN_IN, AccountMail, MailAnswer
from pbem.mail.writing.outcome import outcome
from pbem.mail.writing.parts import Heading, MailContent, Part, Prose, link
from pbem.mail.writing.position import block_parts

ACCOUNT_SUBJECT = "[pbem] Your account"
_KEEP_IT = "Do not forward this mail: whoever has it can act for you in all your games."


def write_account_mail(mail: AccountMail) -> MailContent:
    site = mail.site.partition("://")[2] if mail.site else "a pbem site"
    code = f"{mail.code[:4]}-{mail.code[4:]}"
    if mail.answered and mail.answered.subject:
        return MailContent(
            f"[pbem] {mail.answered.subject}", f"{mail.answered.subject}.", (*_answer(mail, mail.answered),)
        )
    if mail.answered:
        lead = "A line of your mail was refused." if mail.answered.refused else "This is about your account."
        return MailContent("Re: " * bool(mail.in_reply_to) + ACCOUNT_SUBJECT, lead, tuple(_answer(mail, mail.answered)))
    if mail.kind == SIGN_IN:
        how, which = ("Or type", "Either works") if mail.site else ("Type", "It works")
        return MailContent(
            f"Sign in to {site}",
            f"Here is your way in to {site}.",
            (
                *link("Sign in", mail.site and f"{mail.site}/signin/{mail.token}"),
                Prose(f"{how} this code where you asked for it: {code}", "asked"),
                Prose(
                    f"{which} once, within an hour. Give {'neither to any' if mail.site else 'it to no'}body.", "small"
                ),
                Prose("If you did not ask for this, do nothing.", "small"),
            ),
        )
    if mail.kind == NEW_ADDRESS:
        return MailContent(
            f"Your new address on {site}",
            f"An account on {site} has asked to move to this address.",
            (
                Prose(f"If it is yours, give this code where you asked for it, within an hour: {code}", "asked"),
                Prose("If not, do nothing. Give the code to nobody: they could play your games.", "warning"),
            ),
        )
    if mail.kind == MOVED:
        return MailContent(
            f"Your address on {site} has changed",
            f"Your account on {site} has moved to another address, with all its games.",
            (Prose("Our earlier mails no longer work. If you did not do this, tell the host at once."),),
        )
    return MailContent(
        f"An invitation to {site}",
        f"The host of {site} invites you to play wargames {'there, on the site or ' * bool(mail.site)}by mail.",
        (
            *[Prose("There is no password. Give this address, and you get a link that signs you in.")]
            * bool(mail.site),
            *link("Go to the site", mail.site and f"{mail.site}/signin"),
            Prose('To start a game by mail, reply with the one word "help".'),
            Prose(_KEEP_IT, "small"),
        ),
    )


def _answer(mail: AccountMail, answered: MailAnswer) -> Iterator[Part]:
    yield from outcome(answered)
    for answer in answered.answers:
        yield from [Heading(f'You sent "{answer.line}"')] if answer.line else ()
        yield from block_parts(answer.blocks, None)
    if mail.takes_replies:
        yield Prose('Reply to this mail with your lines, one on each line. For a list of them, send "help".')
        yield Prose(_KEEP_IT, "small")
