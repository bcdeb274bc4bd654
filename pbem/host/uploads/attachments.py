"""The files that players send with their orders.

A file is stored first, as one that its seat has sent. That gives the order `attachment`, which is admitted only for
such a file, and whose transaction makes it one that the game's players can fetch.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from hashlib import sha256

from pbem.engine.errors import Illegal
from pbem.engine.forms import write
from pbem.engine.grammar import Grammar
from pbem.engine.language.builtin_orders import Attachment
from pbem.engine.orders import Order
from pbem.engine.play.entries import Entry, Ordered
from pbem.errors import BadRequest
from pbem.host.keyring import text_hash
from pbem.host.model.records import HOST
from pbem.host.repository.game_repository import GameRepository, game_id
from pbem.host.storage import Storage
from pbem.host.uploads.file_store import MB, FileStore, game_holder
from pbem.store import accounts, files, games
from pbem.store.database import Transaction

LARGEST_ATTACHMENT = 20 * MB
MOST_ATTACHMENTS_AT_ONCE = 10
MOST_ATTACHMENTS = 500
"""From one seat in one game."""
LONGEST_FILE_NAME = 80
SENT_FILE_KEPT = timedelta(days=14)
"""If its order is never played."""
_PICTURE_TYPES = {"jpg": "image/jpeg", "png": "image/png", "gif": "image/gif"}
TOO_LARGE_TO_ATTACH = f"A file can be at most {LARGEST_ATTACHMENT // MB} MB."


@dataclass(frozen=True)
class Attachments:
    storage: Storage
    repository: GameRepository
    files: FileStore
    clock: Callable[[], datetime]

    def receive(self, game: str, seat: str, name: str, data: bytes) -> Attachment:
        """Stores a file, and gives the order that attaches it. The same file gives the same order again."""
        with self.repository.reading(game) as live:
            game, seat, name = live.id, live.seat(seat), _file_name(name)
        try:
            data, name = _as_served(data, name)
            order = Attachment(sha256(data).hexdigest(), len(data), name)
            self._store(game, seat, order, data)
        except BadRequest as error:
            raise BadRequest(f'"{name}" was not attached. {error}') from None
        return order

    def _store(self, game: str, seat: str, order: Attachment, data: bytes) -> None:
        with self.storage.read() as tx:
            owner = _owner(tx, game, seat)
            known = {link.name for holder in (_sent(game), game_holder(game)) for link in files.links_of(tx, holder)}
        if (name := _link_name(seat, order)) in known:
            return
        if sum(each.startswith(f"{seat} ") for each in known) >= MOST_ATTACHMENTS:
            raise BadRequest(f"A seat can send {MOST_ATTACHMENTS} files in one game.")
        self.files.put(_sent(game), name, data, owner=owner, until=self.clock() + SENT_FILE_KEPT)

    def read(self, game: str, path: str) -> bytes | None:
        """A file by its `Attachment.path`. Only for the game's players."""
        holder = game_holder(game_id(game))
        with self.storage.read() as tx:
            names = (link.name for link in files.links_of(tx, holder))
            return next((files.read(tx, holder, name) for name in names if name.partition(" ")[2] == path), None)


def attaching(order: Attachment) -> str:
    """The line to add to a message. With `try`, a file that the game has already does not stop those after it."""
    return f"try {write(order)}"


def file_names(lines: Iterable[str]) -> list[str]:
    """The names of the files that these lines attach."""
    return [found[1] for line in lines if (found := re.fullmatch("(?:try )?attachment [0-9a-f]{64} [0-9]+ (.+)", line))]


def picture_type(name: str) -> str | None:
    """The media type of an attached picture. No other file is given a name with a picture's extension."""
    return _PICTURE_TYPES.get(name.rpartition(".")[2])


def expect_sent(tx: Transaction, game: str, seat: str, order: Order, played: Sequence[Entry]) -> None:
    """Refuses an `attachment` unless this seat has sent that very file. It tells nothing of anybody else's."""
    if not isinstance(order, Attachment):
        return
    name, just_played = _link_name(seat, order), (entry.text for entry in played if isinstance(entry, Ordered))
    if write(order) in just_played or files.links_of(tx, game_holder(game), [name]):
        raise Illegal("You have attached that file in this game already.")
    tx.lock_common()
    if [link.size for link in files.links_of(tx, _sent(game), [name])] != [order.size]:
        raise Illegal("No such file has come from you, or it came too long ago. Send the file itself.")


def keep_attached(tx: Transaction, game: str, seat: str, grammar: Grammar, played: Sequence[Entry]) -> None:
    """Lets the game's players fetch the files that the entries attach."""
    texts = (entry.text for entry in played if isinstance(entry, Ordered) and entry.text.startswith("attachment "))
    if not (orders := [order for order in map(grammar.parse, texts) if isinstance(order, Attachment)]):
        return
    links = files.links_of(tx, _sent(game), names := [_link_name(seat, order) for order in orders])
    for link in links:
        link.expires_at = None
    files.add_links(tx, game_holder(game), links)
    files.drop_links(tx, _sent(game), names)


def address_owner(address: str) -> str:
    """The owner of the files that an address has sent while it had no account."""
    return f"address {text_hash(address.lower())}"


def _sent(game: str) -> str:
    return f"sent {game}"


def _link_name(seat: str, order: Attachment) -> str:
    return f"{seat} {order.path}"


def _owner(tx: Transaction, game: str, seat: str) -> str:
    """Whose quota the seat's files count towards. An address with no account has one of its own."""
    row = games.seat(tx, game, seat)
    if row.account or row.holder == HOST:
        return row.account or HOST
    account = accounts.account_at(tx, row.address.lower()) if row.address else None
    return account.id if account else address_owner(row.address or f"{game} {seat}")


def _as_served(data: bytes, name: str) -> tuple[bytes, str]:
    from pbem.host.uploads.photographs import without_metadata  # Pillow is loaded only when it is needed

    if not data or len(data) > LARGEST_ATTACHMENT:
        raise BadRequest(TOO_LARGE_TO_ATTACH if data else "The file is empty.")
    data, extension = without_metadata(data)
    if len(data) > LARGEST_ATTACHMENT:
        raise BadRequest(f"{TOO_LARGE_TO_ATTACH} This picture grows past that when it is saved without its metadata.")
    if extension:
        return data, re.sub(r"(?i)\.(?:jpe?g|png|gif|webp|heic)\Z", "", name) + f".{extension}"
    if name.rpartition(".")[2].lower() in (*_PICTURE_TYPES, "jpeg"):
        raise BadRequest("It is named as a picture, but is none, or its start is damaged.")
    return data, name


def _file_name(given: str) -> str:
    """The name without its folders, and with only such marks as are safe in an order, a header and a link."""
    name = re.split(r"[/\\]", unicodedata.normalize("NFC", given[-1000:]))[-1]
    name = re.sub(r"[^\w.()+ -]+", "_", " ".join(name.split())).strip(". ") or "file"
    return name if len(name) <= LONGEST_FILE_NAME else f"{name[: LONGEST_FILE_NAME - 11]}_{name[-10:]}"
