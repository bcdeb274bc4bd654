"""The people of the club, as others know them."""

import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Select, bindparam, func, update
from sqlmodel import Field, SQLModel, col, select

from pbem.store.database import Transaction
from pbem.store.tables import table_of


class MemberRow(SQLModel, table=True):
    """A member, or with no name, somebody whom results must still tell from others. A row is never deleted."""

    __tablename__ = "members"

    id: str = Field(primary_key=True)
    """Random, and public."""
    person: str | None = Field(unique=True)
    """An address in lower case, or `host` for the host's account. None once the site has forgotten them."""
    name: str = ""
    """A copy of their account's."""
    name_key: str = Field(default="", index=True)
    """The same for names that look the same."""
    public: bool = False
    """Whether anybody may see their page."""
    joined_at: datetime


@dataclass(frozen=True)
class Member:
    """A member as others may know them. It holds no address, so all of it may be shown."""

    id: str
    name: str
    """Empty for a guest, who has played but has no account with a name, and for a former member."""
    shares_name: bool
    former: bool
    public: bool
    """Whether anybody may see their page, and not only members."""

    @property
    def label(self) -> str:
        """What to call them. The start of the id tells apart those whom a name does not."""
        if self.name and not self.shares_name:
            return self.name
        return f"{self.name or ('Former member' if self.former else 'Guest')} #{self.id[:4]}"


_MEMBERS = table_of(MemberRow)
_OTHER = _MEMBERS.alias()
_NAMESAKE = select(_OTHER.c.id).where(_OTHER.c.name_key == _MEMBERS.c.name_key, _OTHER.c.id != _MEMBERS.c.id).exists()
_SHOWN: Select[str, str, bool, bool, bool] = select(  # type: ignore[call-overload]
    _MEMBERS.c.id, _MEMBERS.c.name, _NAMESAKE, _MEMBERS.c.person.is_(None), _MEMBERS.c.public
)
_AMONG = _SHOWN.where(_MEMBERS.c.id.in_(bindparam("ids")))
_OF_PERSON = _SHOWN.where(_MEMBERS.c.person == bindparam("person"))
_NAMED = _MEMBERS.c.name_key > ""
_BY_NAME = _SHOWN.where(_NAMED).order_by(_MEMBERS.c.name_key, _MEMBERS.c.id)


def name_key(name: str) -> str:
    """The same for names that differ only in case, accents, spaces or characters that cannot be seen."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return "".join(each for each in letters if unicodedata.category(each) not in ("Mn", "Cf", "Zs"))


def of_person(tx: Transaction, person: str) -> MemberRow | None:
    return tx.session.exec(select(MemberRow).where(MemberRow.person == person)).first()


def members_among(tx: Transaction, ids: Collection[str | None]) -> dict[str, Member]:
    """Guests and former members too."""
    return {row.id: Member(*row) for row in tx.execute(_AMONG, {"ids": list(set(filter(None, ids)))})}


def shown_of(tx: Transaction, person: str) -> Member | None:
    return Member(*row) if (row := tx.execute(_OF_PERSON, {"person": person}).first()) else None


def by_name(tx: Transaction, skip: int, limit: int) -> list[Member]:
    return [Member(*row) for row in tx.execute(_BY_NAME.offset(skip).limit(limit))]


def called(tx: Transaction, name: str) -> list[Member]:
    return [Member(*row) for row in tx.execute(_BY_NAME.where(_MEMBERS.c.name_key == name_key(name)))]


def count_named(tx: Transaction) -> int:
    return tx.session.exec(select(func.count()).where(_NAMED)).one()


def named_ids(tx: Transaction) -> Sequence[str]:
    return tx.session.exec(select(MemberRow.id).where(_NAMED)).all()


def forget(tx: Transaction, address: str) -> None:
    """The host's row has no address, and stays."""
    former = update(MemberRow).where(col(MemberRow.person) == address, col(MemberRow.person).contains("@"))
    tx.session.exec(former.values(person=None, name="", name_key="", public=False))
