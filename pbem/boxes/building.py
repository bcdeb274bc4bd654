"""Builds a box in a folder. Other people's files may be made to hang or swamp it, so `child.py` runs it apart.

The folder holds a VASSAL `MODULE` and perhaps a `SAVE`, or else a `DRAFT` or the `CONTENTS` with their pictures in
`FILES`.
"""

from collections.abc import Callable, Mapping
from pathlib import Path

import msgspec
from msgspec.structs import replace

from pbem.boxes import CONTENTS, DRAFT, FILES, MODULE, SAVE
from pbem.boxes.picture_checks import BadPicture
from pbem.boxes.pictures import keep_picture, open_picture
from pbem.boxes.tiles import cut, lowest_zoom, pictured_boards, tile_name, tile_places
from pbem.engine.box import BoxContents
from pbem.engine.box_data import checked_box
from pbem.engine.errors import SetupError

MOST_BOARD_PIXELS = 2_000_000_000
"""In all of a box's boards that have pictures."""

_CUTTING = "Cutting the boards into tiles"


def build(folder: Path, known: Mapping[str, str], progress: Callable[[str, int, int], None]) -> dict[str, str]:
    """Gives the hash of each of the box's files, by its name. One is named `CONTENTS`. Raises `SetupError`.

    Each is in `FILES`, or else is one of the `known`, which are stored already: tiles among those are not cut again.
    """
    names: dict[str, str] = {}
    files = folder / FILES
    if (folder / MODULE).exists():
        from pbem.boxes.vassal.importer import read_module
        from pbem.boxes.vassal.unpacking import unpacked

        box = read_module(folder / MODULE, files, folder / SAVE if (folder / SAVE).exists() else None, progress)
        progress("Keeping the module", 0, 1)
        names = unpacked(folder / MODULE, files)
    elif (folder / DRAFT).exists():
        from pbem.boxes.making.assembly import assembled
        from pbem.boxes.making.draft import Draft

        draft = msgspec.json.decode((folder / DRAFT).read_bytes(), type=Draft)
        box = assembled(draft, files, progress)
        names = {file: file for file in (box.draft, *draft.files())}
    else:
        box = checked_box((folder / CONTENTS).read_bytes())
    boards = [each for each in pictured_boards(box) if tile_name(*each, lowest_zoom(each[1]), 0, 0) not in known]
    if (total := sum(width * height for _, (width, height) in boards)) > MOST_BOARD_PIXELS:
        raise SetupError(f"The boards have {total:,} pixels in all, and the limit is {MOST_BOARD_PIXELS:,}.")
    done, tiles_in_all = 0, sum(len(tile_places(size)) for _, size in boards)
    for picture, size in boards:
        progress(_CUTTING, done, tiles_in_all)
        try:
            tiles = cut(open_picture((files / picture).read_bytes()), size)
        except BadPicture as error:
            box = _without_board_picture(box, picture, str(error))
            continue
        for place, tile in tiles:
            names[tile_name(picture, size, *place)] = keep_picture(files, tile)
            progress(_CUTTING, done := done + 1, tiles_in_all)
    for picture, size in set(pictured_boards(box)) - set(boards):
        names |= {name: known[name] for name in (tile_name(picture, size, *place) for place in tile_places(size))}
    names[CONTENTS] = keep_picture(files, msgspec.json.encode(box, order="deterministic"))
    return names | {picture: picture for picture in box.art.files()}


def _without_board_picture(box: BoxContents, picture: str, why: str) -> BoxContents:
    boards = zip(box.art.boards, box.components.boards, strict=False)
    notes = [f'The board "{board.name}" is drawn plainly. {why}' for file, board in boards if file == picture]
    art = replace(box.art, boards=tuple("" if file == picture else file for file in box.art.boards))
    return replace(box, art=art, dropped=(*notes, *box.dropped)[:1000])
