"""`pbem data`: writes a module's map, counters and tables out, for correcting."""

from pathlib import Path

import click

from pbem.cli.output import REFUSED, CommandError, json_option, say, say_json
from pbem.engine import registry


@click.command()
@click.argument("module")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@json_option
def data(module: str, folder: Path) -> None:
    """Write a game's data files into a folder, to correct and pass to "new --data"."""
    found = registry.find(module, registry.installed())
    if not found.data_files:
        raise CommandError(f"{found.id} has no data files.", REFUSED)
    copies = {folder / source.name: source for source in found.data_files}
    if present := [str(copy) for copy in copies if copy.exists()]:
        raise CommandError(
            f"{', '.join(present)}: already there, so nothing was written. Name another folder.", REFUSED
        )
    folder.mkdir(parents=True, exist_ok=True)
    for copy, source in copies.items():
        copy.write_bytes(source.read_bytes())
    say_json({"files": [str(copy) for copy in copies]})
    say(f"Wrote {', '.join(copy.name for copy in copies)} in {folder}.")
    say(f'Correct them, then pass the folder to "pbem new {found.id} --data", or upload them on the site.')
