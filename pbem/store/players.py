"""Who has held which seat, and why a seat's old links stopped working."""

from collections.abc import Collection, Sequence

from sqlalchemy import update
from sqlmodel import col, select

from pbem.store.database import Transaction
from pbem.store.tables import ChatRow, DeadLinkRow, FormerPlayerRow, OutboxRow, ReceivedRow, RematchRow, SeatRow


def add_former(tx: Transaction, game: str, seat: str, generation: int, person: str) -> None:
    tx.session.merge(FormerPlayerRow(game=game, seat=seat, generation=generation, person=person))


def former_in(tx: Transaction, games: Collection[str]) -> Sequence[FormerPlayerRow]:
    return tx.session.exec(select(FormerPlayerRow).where(col(FormerPlayerRow.game).in_(games))).all()


def former_seats_of(tx: Transaction, person: str) -> Sequence[FormerPlayerRow]:
    return tx.session.exec(select(FormerPlayerRow).where(FormerPlayerRow.person == person)).all()


def kept_by(tx: Transaction, account: str, game: str | None) -> Sequence[SeatRow]:
    """The seats that an account holds though their mail goes elsewhere, in one game or in all."""
    query = select(SeatRow).where(SeatRow.account == account)
    return tx.session.exec(query if game is None else query.where(SeatRow.game == game)).all()


def rematches_of(tx: Transaction, games: Collection[str]) -> dict[str, str]:
    query = select(RematchRow.game, RematchRow.rematch).where(col(RematchRow.game).in_(games))
    return dict(tx.session.exec(query).all())


def replace_chat_text(tx: Transaction, games: Collection[str], seat: str, generation: int, text: str) -> None:
    """Overwrites all that one player has said. The lines stay, since their ids are how a reader knows what is new."""
    said = update(ChatRow).where(col(ChatRow.game).in_(games)).filter_by(seat=seat, generation=generation)
    tx.session.exec(said.values(text=text))


def forget_mail(tx: Transaction, games: Collection[str], seat: str, generation: int) -> None:
    """Blanks all that the records of one player's mail say of them, and drops what is unsent."""
    theirs = update(OutboxRow).where(col(OutboxRow.game).in_(games)).filter_by(seat=seat, generation=generation)
    tx.session.exec(theirs.filter_by(state="waiting").values(state="dropped"))
    tx.session.exec(theirs.values(address=None, contents=None, error=None))
    # These name no seat, and a player may have written from any address. They serve only an hour's limit on answers.
    tx.session.exec(update(ReceivedRow).where(col(ReceivedRow.game).in_(games)).values(sender=""))


def add_dead_link(tx: Transaction, row: DeadLinkRow) -> None:
    tx.lock_common()
    tx.session.merge(row)
