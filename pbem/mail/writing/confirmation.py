"""The mail that asks whether an address is the player's."""

from datetime import UTC

from pbem.host import Confirmation
from pbem.mail.writing.parts import Heading, MailContent, OrderLines, Part, Prose, link


def write_confirmation(mail: Confirmation) -> MailContent:
    parts: list[Part] = [
        Prose('If so, reply to this mail with the one word "confirm".', "asked"),
        *link("Or say yes on the site", mail.url),
    ]
    if mail.purpose == "move":
        subject = "Confirm your address"
        lead = f"Do you want the mail of your game to come to {mail.claimed}?"
        parts.append(Prose("If you did not ask for this, do nothing, and nothing will change."))
    else:
        subject = f"[{mail.title} {mail.game}] Confirm an address ({mail.seat})"
        lead = f"A mail for your {mail.seat_name} seat came from {mail.claimed}. Is that address yours?"
        parts.append(Prose("If not, do nothing, and tell the host: somebody else has seen one of your mails."))
        if mail.held:
            parts += [Heading("Held until you say yes"), OrderLines.of(*mail.held)]
    parts.append(Prose(f"This request lapses on {mail.expires_at.astimezone(UTC):%d %B %Y at %H:%M} UTC.", "small"))
    return MailContent(subject, lead, tuple(parts))
