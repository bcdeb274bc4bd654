"""Mail about a tournament, and not one of its games. A reply to it can use the lines of account mail."""

from collections.abc import Iterable

from pbem.host.club.members import mail_address_of
from pbem.host.club.tournaments.tournament import Tournament
from pbem.host.commands.account_inbox import AccountInbox
from pbem.host.messaging.notices import MailAnswer
from pbem.store.database import Transaction


def tell(inbox: AccountInbox, tx: Transaction, tournament: Tournament, members: Iterable[str], text: str) -> None:
    """To each of these members who has an address, and wants mail."""
    where = f"See {url} or reply" if (url := inbox.link(tournament.path)) else "For more, reply"
    more = f'{where} with "tournament show {tournament.id}".'
    news = MailAnswer(subject=f"Tournament: {tournament.title}", remarks=(text, more))
    for member in dict.fromkeys(members):
        if address := mail_address_of(tx, member):
            inbox.send_news(tx, address, news)
