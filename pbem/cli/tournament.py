"""`pbem tournament`: only `verify` is here, since it must load no database. `organiser.py` has the others."""

from collections.abc import Mapping
from pathlib import Path

import click

from pbem.audit.tournaments.checking import verdict_text, verify_tournament
from pbem.audit.tournaments.download import Unreadable
from pbem.cli import output
from pbem.cli.importing import import_for_good
from pbem.cli.verify import key_option, read_saved, receipts_option
from pbem.engine import registry


class _Group(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_with_a_site(), *self.commands]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return self.commands.get(cmd_name) or _with_a_site().get(cmd_name)


def _with_a_site() -> Mapping[str, click.Command]:
    group: click.Group = import_for_good("pbem.cli.organiser").commands
    return group.commands


@click.group(cls=_Group)
def tournament() -> None:
    """Run tournaments, and check their downloads. PLAYER is an address, a member's name, or "host"."""


@tournament.command()
@click.argument("download", type=click.Path(exists=True, path_type=Path))
@receipts_option
@key_option
@output.json_option
def verify(download: Path, saved: tuple[Path, ...], key: str | None) -> None:
    """Verify every log in a download, and recompute the standings.

    DOWNLOAD is the zip file, or the folder that it was unpacked to. No data folder is needed.
    """
    receipts, listed, unread = read_saved(saved)
    try:
        with output.progress_bar("Checking") as progress:
            found = verify_tournament(
                download, registry.installed(), receipts=receipts, listed=listed, key=key, progress=progress
            )
    except Unreadable as error:
        raise output.CommandError(f"{download}: {error}") from None
    found.not_checked += unread
    output.say_json(found)
    output.say(verdict_text(found))
    if not found.ok:
        raise SystemExit(output.REFUSED)
