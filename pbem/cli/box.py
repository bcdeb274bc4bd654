"""`pbem box`: the host's boxes, which hold a game's boards, pieces and cards."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click

from pbem.cli.opening import open_host, open_host_to_read
from pbem.cli.output import CommandError, json_option, print_json, progress_bar, say, say_json, wants_json
from pbem.engine.box import BoxContents
from pbem.engine.maps import BoardGeometry
from pbem.host import HOST, MB, SAMPLE, SAMPLE_TITLE, ImportProgress, Upload, piece_count
from pbem.words import counted

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.group()
def box() -> None:
    """Add, list and remove boxes. BOX is a box's title, the start of its hash, or "sample"."""


@box.command()
@click.argument("file", type=_FILE)
@click.argument("save", type=_FILE, required=False)
@click.option("--box", default="", help="If FILE is a saved game: the box that was made from its module.")
@json_option
def add(file: Path, save: Path | None, box: str) -> None:
    """Import a VASSAL module (.vmod). With a saved game of it (.vsav), that becomes the first set-up."""
    if box and save:
        raise click.UsageError("With --box, give only the saved game.")
    if not (box or save) and file.suffix.lower() in (".vsav", ".vlog"):
        raise click.UsageError("A saved game needs its module: give the .vmod file too, or its box with --box.")
    if save and save.suffix.lower() == ".vmod":
        file, save = save, file
    with open_host() as host, ExitStack() as opened:
        streams = [opened.enter_context(each.open("rb")) for each in (file, save) if each]
        upload = Upload(file.name, host.boxes.find(HOST, box), *streams) if box else Upload(file.name, *streams)
        with _progress_bars() as progress:
            added = host.box_imports.add(HOST, upload, progress)
        contents = host.boxes.contents(added)
    described = _described(added, contents)
    say_json(described)
    say(f'Added "{described["title"]}" as box {added[:12]}.')
    say(f"  Sides: {', '.join(described['sides']) or 'the players name them'}")
    say(f"  Set-ups: {', '.join(described['setups'])}")
    counts = {"board": len(described["boards"]), "piece": described["pieces"], "deck": described["decks"]}
    say(f"  {', '.join(counted(count, what) for what, count in counts.items())}")
    if contents.dropped:
        say("\n  ".join(("What the box cannot do:", *contents.dropped)))
    sides = described["sides"] if described["sides"][1:] else ("red", "blue")
    say(f"To play: pbem new tabletop --box {added[:12]} {' '.join(f'--seat {side}=ADDRESS' for side in sides)}")


@box.command("list")
@json_option
def list_() -> None:
    """List the host's boxes, newest first."""
    with open_host_to_read() as host:
        owned = [each for each in host.boxes.owned(HOST) if not each.removed]
        if wants_json():
            print_json({"boxes": [_described(o.box, host.boxes.contents(o.box)) | {"bytes": o.size} for o in owned]})
            return
    for each in owned:
        say(f"{each.box[:12]}  {each.size / MB:7,.1f} MB  {each.title}")
    if not owned:
        say('You have added no boxes yet. Add one with "pbem box add FILE.vmod".')
    say(f'"{SAMPLE_TITLE}" comes with pbem: pbem new tabletop --box {SAMPLE} --seat red=host --seat blue=host')


@box.command(context_settings={"ignore_unknown_options": True})  # a hex may be called -0102
@click.argument("box")
@click.argument("place")
@click.option("--board", default="", metavar="NAME", help="Which board. By default, the one that has the place.")
@json_option
def locate(box: str, place: str, board: str) -> None:
    """Give a place's centre, in its board's pixels."""
    with open_host() as host:  # the sample may have to be built
        boards = host.boxes.contents(host.boxes.find(HOST, box)).components.boards
    named = [each for each in boards if each.name == board]
    named = named or [each for each in boards if board.strip().casefold() in ("", each.name.casefold())]
    if not named:
        raise CommandError(f'The box has no board "{board[:80]}". It has: {", ".join(each.name for each in boards)}.')
    found = {point: each.name for each in named for point in BoardGeometry(each).find(place.strip())}
    if not found:
        raise CommandError(f'There is no place "{place[:80]}" on {f"the board {board}" if board else "any board"}.')
    if len(found) > 1:
        places = "; ".join(f"{point} on {name}" for point, name in list(found.items())[:10])
        raise CommandError(f'Several places are called "{place[:80]}": {places}.{" Give --board." * (not board)}')
    (((x, y), name),) = found.items()
    say_json({"x": x, "y": y})
    say(f"({x}, {y}) on {name}")


@box.command()
@click.argument("box")
@json_option
def remove(box: str) -> None:
    """Remove a box. Running games keep it until they end, and finished ones are then drawn plainly."""
    with open_host() as host:
        gone = host.boxes.remove(HOST, found := host.boxes.newest(HOST, host.boxes.find(HOST, box)))
        host.files.prune()
    say_json({"box": found, "kept_for_games": not gone})
    say(f"Removed box {found[:12]}.{'' if gone else ' Its files stay until its games have ended.'}")


@box.command("save-setup")
@click.argument("game")
@click.argument("name")
@click.option("--as", "seat", metavar="SEAT", help="Include what only this seat sees. By default, a spectator's view.")
@json_option
def save_setup(game: str, name: str, seat: str | None) -> None:
    """Save a game's present position as a set-up of its box."""
    with open_host() as host:
        saved, notes = host.box_imports.save_setup(HOST, host.seat_view(game, seat), name)
    say_json(_described(saved.box, saved.contents) | {"notes": notes})
    say(" ".join((f"Saved as set-up {saved.setup + 1} of box {saved.box[:12]}.", *notes)))


def _described(box: str, contents: BoxContents) -> dict[str, Any]:
    parts = contents.components
    return {
        "box": box,
        "title": parts.title,
        "sides": parts.sides,
        "setups": [setup.public.name for setup in contents.setups],
        "boards": [{"name": board.name, "pixels": board.size} for board in parts.boards],
        "pieces": piece_count(contents),
        "decks": len(parts.decks),
        "dropped": contents.dropped,
    }


@contextmanager
def _progress_bars() -> Iterator[ImportProgress]:
    """A bar for each step."""
    with ExitStack() as current:
        bars: dict[str, Callable[[float], None]] = {}

        def progress(step: str, share: float) -> None:
            if step not in bars:
                current.close()
                bars.clear()
                bars[step] = current.enter_context(progress_bar(f"{step:30}"))
            bars[step](share)

        yield progress
