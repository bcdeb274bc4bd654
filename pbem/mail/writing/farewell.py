"""The last mail to a player whose seat has passed to somebody else, or whose game cannot go on."""

from pbem.host import CLOSED, Farewell
from pbem.mail.writing.order_list import logged_orders
from pbem.mail.writing.parts import MailContent, Prose


def write_farewell(mail: Farewell) -> MailContent:
    if mail.kind == CLOSED:
        kept = Prose("Its log is whole, and its secrets are now open.")
        return MailContent(f"[{mail.title} {mail.game}] Your game has been ended ({mail.seat})", mail.news, (kept,))
    return MailContent(
        f"[{mail.title} {mail.game}] Your seat has passed on ({mail.seat})",
        mail.news,
        (
            Prose("You no longer have a way into the game, and replies to its mails are no longer read."),
            Prose("The other players have been told. If this is a mistake, ask the host to pass the seat back."),
            *logged_orders(mail.logged, mail.game),
        ),
    )
