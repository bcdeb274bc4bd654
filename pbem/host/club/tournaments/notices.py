"""Mail about a tournament, and not one of its games. A reply to it can use the lines of account mail."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from pbem.host.club.members import mail_address_of
from pbem.host.club.tournaments.tournament import Tournament
from pbem.host.messaging.notices import MailAnswer
from pbem.store.database import Transaction


@dataclass(frozen=True)
class TournamentNotices:
    send_news: Callable[[Transaction, str, MailAnswer], None]
    public_url: Callable[[], str | None]

    def tell(self, tx: Transaction, tournament: Tournament, members: Iterable[str], text: str) -> None:
        """To each of these members who has an address, and wants mail."""
        site = self.public_url()
        where = f"See {site}{tournament.path} or reply" if site else "For more, reply"
        more = f'{where} with "tournament show {tournament.id}".'
        news = MailAnswer(subject=f"Tournament: {tournament.title}", remarks=(text, more))
        for member in dict.fromkeys(members):
            if address := mail_address_of(tx, member):
                self.send_news(tx, address, news)

    def send_logs(self, tx: Transaction, tournament: Tournament, address: str) -> None:
        self.send_news(tx, address, MailAnswer(subject=f"The logs of {tournament.title}", download=tournament.id))
