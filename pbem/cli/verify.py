"""`pbem verify`: checks a log, with no server or database."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import click

from pbem.audit.order_lists import MailedLists
from pbem.audit.reader import MAX_FILE
from pbem.audit.receipts import Receipt
from pbem.audit.saved_mail import read_receipts
from pbem.audit.verdict_words import verdict_text
from pbem.audit.verify import verify as verify_log
from pbem.cli import output
from pbem.cli.output import progress_bar
from pbem.engine import registry

_MAX_MAILBOX = 256 * 2**20


def _key(context: click.Context, option: click.Parameter, typed: str | None) -> str | None:
    if typed is None:
        return None
    key = re.sub(r"[\s:\"']", "", typed).lower()
    if not re.fullmatch("[0-9a-f]{64}", key):
        raise click.BadParameter("a key is 64 characters, each 0 to 9 or a to f.")
    return key


receipts_option = click.option(
    "--receipts",
    "saved",
    multiple=True,
    metavar="FILE",
    type=click.Path(exists=True, path_type=Path),
    help="Text, a saved mail (.eml), an mbox or a folder that holds receipts. Can be repeated.",
)
key_option = click.option("--key", metavar="HEX", callback=_key, help="The key that the host is known to sign with.")


@click.command()
@click.argument("log", type=click.File("rb"))
@receipts_option
@key_option
@click.option(
    "--notary",
    "notaries",
    multiple=True,
    metavar="URL|FILE|mine",
    help='The notary\'s address, its saved list, or "mine" for the one on this computer. Can be repeated.',
)
@click.option("--rolls", is_flag=True, help="List every roll, with its derivation.")
@output.json_option
def verify(log: BinaryIO, saved: tuple[Path, ...], key: str | None, notaries: tuple[str, ...], rolls: bool) -> None:
    """Check a game's log: signatures, dice and rules.

    With the receipts in your mail, it also shows that the host did not rewrite the game or cut it short,
    and names any order of your seat that those mails do not list. With the notary's list, it names
    any die that the host asked for and never showed.
    """
    receipts, listed, unread = read_saved(saved)
    content, sources = log.read(MAX_FILE + 1), None
    if notaries:
        from pbem.cli.notary_lists import ListSources

        sources = ListSources(notaries)
    with progress_bar("Checking") as progress:
        verdict = verify_log(
            content,
            registry.installed(),
            receipts=receipts,
            listed=listed,
            key=key,
            ask_notaries=sources.lists_for if sources else None,
            progress=progress,
            list_rolls=rolls,
        )
    verdict.not_checked += unread + (sources.remarks if sources else [])
    if output.wants_json():
        output.print_json(verdict)
    elif verdict.failure and not verdict.readable:
        raise output.CommandError(verdict.failure.message)
    else:
        output.say(verdict_text(verdict))
    if not verdict.ok:
        raise SystemExit(output.REFUSED if verdict.readable else output.BAD_USAGE)


def read_saved(saved: tuple[Path, ...]) -> tuple[set[Receipt], MailedLists, list[str]]:
    """The receipts and the lists of orders that --receipts names, and warnings of what could not be read."""
    receipts: set[Receipt] = set()
    unread: list[str] = []
    listed = MailedLists()
    for path in saved:
        found = read_receipts(_files_at(path))
        receipts |= found.receipts
        listed.add(found.listed)
        unread += (
            f"The receipt for event {seq} of game {game} in {path}: it is not whole." for game, seq in found.broken
        )
        if not found.receipts and not found.broken:
            unread.append(
                f'No receipt was found in {path}. A receipt is the line of a mail that starts "pbem-event/1".'
            )
    return receipts, listed, unread


def _files_at(path: Path) -> Iterator[bytes]:
    """The content of a file, or of each file below a folder."""
    for file in (each for each in path.rglob("*") if each.is_file()) if path.is_dir() else [path]:
        with file.open("rb") as stream:
            content = stream.read(_MAX_MAILBOX + 1)
        if len(content) > _MAX_MAILBOX:
            raise output.CommandError(f"{file} is larger than {_MAX_MAILBOX // 2**20} MB. Save only the game's mails.")
        yield content
