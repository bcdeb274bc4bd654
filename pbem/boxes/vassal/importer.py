"""The steps of an import, in order."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from io import BytesIO
from pathlib import Path
from typing import IO
from xml.etree.ElementTree import Element

from msgspec.structs import replace

from pbem.boxes.vassal import build_file
from pbem.boxes.vassal.archive import open_module
from pbem.boxes.vassal.catalogue import Catalogue, unique_names
from pbem.boxes.vassal.dropped import Dropped, Loss
from pbem.boxes.vassal.images import Images
from pbem.boxes.vassal.layouts import Atlas
from pbem.boxes.vassal.saves import SavedGame, read_save
from pbem.boxes.vassal.sequences import Fields
from pbem.boxes.vassal.setups import SetupBuilder
from pbem.boxes.vassal.sides import Sides
from pbem.boxes.vassal.tracks import Tracks, special_dice
from pbem.boxes.vassal.traits import Piece, PieceReader
from pbem.engine.box import MOST_SETUPS, BoxContents, BoxSetup, Components, Placement
from pbem.engine.box_art import BoxArt
from pbem.engine.box_data import checked_box
from pbem.engine.box_fields import box_name, box_text
from pbem.engine.errors import SetupError
from pbem.engine.made_up import name_key

Progress = Callable[[str, int, int], None]
"""Is told what is being done, how much of that is done, and how much there is: ("Reading the pieces", 10, 250)."""

MOST_SLOTS = 30_000
MOST_BOARD_CHOICES = 20
"""New games that are offered, each on another of the main map's boards."""


def read_module(
    module: Path, folder: Path, save: Path | None = None, progress: Progress = lambda *_: None
) -> BoxContents:
    """The checked contents of a box for a `.vmod`. A `.vsav` or `.vlog` of it becomes the first set-up.

    Each of `art.files()` is written into `folder` under its hash. It is no SVG and has passed `pictures.picture_size`,
    but its pixels may be damaged. Raises `SetupError`, which names the cause.
    """
    with module.open("rb") as file, save.open("rb") if save else nullcontext() as saved:
        return _Importer(file, folder, progress).box(saved)


class _Importer:
    def __init__(self, module: IO[bytes], folder: Path, progress: Progress) -> None:
        self.progress, self.dropped = progress, Dropped()
        progress("Opening the module", 0, 1)
        self.archive, entry = open_module(module)
        self.root = build_file.read_build_file(self.archive.read(entry), self.dropped)
        self.slots = sorted(build_file.slots(self.root), key=lambda slot: slot.holder is not None)
        if len(self.slots) > MOST_SLOTS:
            raise SetupError(f"The module lists {len(self.slots):,} pieces and cards, and the limit is {MOST_SLOTS:,}.")
        if not self.slots and not build_file.maps(self.root):
            raise SetupError("The module has no maps and no pieces.")
        self.images = Images(self.archive, folder, self.dropped)
        self.sides = Sides(self.root, self.dropped)
        self.reader = PieceReader(self.root, self.dropped)
        self.tracks = Tracks(self.root)
        self.catalogue = Catalogue(self.root, len(self.slots), self.images, self.sides, self.dropped)
        self.stock: dict[Element, list[tuple[Piece, Placement]]] = defaultdict(list)
        progress("Reading the boards", 0, 1)
        self.atlas = Atlas(self.root, self.images, self.sides, self.dropped)

    def box(self, save: IO[bytes] | None) -> BoxContents:
        game = save and self._players_game(save)
        self._read_slots()
        setups = list(self._predefined())
        if game:
            setups.insert(0, self._from_save("Saved game", game, running=True))
        self.progress("Checking the box", 0, 1)
        box = checked_box(self._contents(setups))
        self.images.remove_all_but(box.art.files())
        return box

    def _players_game(self, file: IO[bytes]) -> SavedGame:
        self.progress("Reading the saved game", 0, 1)
        game = read_save(file, self.reader, self.archive.allowance)
        title = self.root.get("name", "")
        known = {id for each in self.atlas.maps for id in each.ids}
        renamed = game.module and name_key(game.module) != name_key(title)
        used = {stack.at.map for stack in game.stacks.values() if stack.ids} - {"null"}
        if renamed or (used and not used & known):
            other = f'"{box_text(game.module)}"' if renamed else "a module with other maps"
            raise SetupError(f'The saved game is of {other}, and this module is "{box_text(title)}".')
        if game.version not in ("", self.root.get("version")):
            self.dropped.name(Loss.OTHER_VERSION, game.version)
        return game

    def _read_slots(self) -> None:
        for done, slot in enumerate(self.slots):
            if done % 25 == 0:
                self.progress("Reading the pieces", done, len(self.slots))
            if (piece := self.reader.defined(slot.element.text or "")) is None:
                self.dropped.count([Loss.BAD_PIECE])
                continue
            slot.element.text = None
            placed = self.catalogue.add_slot(slot, piece)
            if placed and slot.holder is not None:
                self.stock[slot.holder].append((piece, placed))

    def _predefined(self) -> Iterator[BoxSetup]:
        """The module's saved set-ups, and then a new game if it offers one or has no other."""
        listed = [each for each in self.root.iter("PredefinedSetup") if not build_file.flag(each, "isMenu")]
        saved = [each for each in listed if build_file.flag(each, "useFile", True) and each.get("file")]
        count = 0
        for done, each in enumerate(saved):
            self.progress("Reading the set-ups", done, len(saved))
            name = box_name(each.get("name", ""), "Set-up")
            if count >= MOST_SETUPS - MOST_BOARD_CHOICES - 1:
                self.dropped.name(Loss.SETUP, name, "A box has room for no more")
            elif (entry := self.archive.find(each.attrib["file"])) is None:
                self.dropped.name(Loss.SETUP, name, "Its file is not in the module")
            else:
                data = BytesIO(self.archive.read(entry))
                try:
                    game = read_save(data, self.reader, self.archive.allowance)
                except SetupError as error:
                    self.dropped.name(Loss.SETUP, name, str(error))
                else:
                    count += 1
                    yield self._from_save(name, game, running=False)
        fresh = [each.get("name", "") for each in listed if each not in saved]
        if fresh or not count:
            yield from self._new_games(box_name(fresh[0] if fresh else "", "New game"))

    def _builder(self, boards: Mapping[str, Fields]) -> SetupBuilder:
        return SetupBuilder(self.atlas, self.catalogue, self.sides, self.dropped, boards)

    def _from_save(self, name: str, game: SavedGame, running: bool) -> BoxSetup:
        builder = self._builder(game.boards)
        builder.add_saved_game(game, running)
        return builder.finished(name, self.tracks.saved(game))

    def _new_games(self, name: str) -> Iterator[BoxSetup]:
        """Where VASSAL would ask for the main map's board, there is one for each."""
        choices: dict[str, dict[str, Fields]] = {name: {}}
        for map_ in (each for each in self.atlas.maps if len(each.boards) > 1):
            self.dropped.name(Loss.BOARD_CHOICE, map_.name)
            if map_ is self.atlas.maps[0] and not map_.usual_boards:
                for board in list(map_.boards)[1:MOST_BOARD_CHOICES]:
                    choices[box_name(f"{name} on {board}")] = {map_.ids[0]: Fields([board.replace("/", "\\/")])}
        for title, boards in choices.items():
            builder = self._builder(boards)
            builder.add_new_game(self.stock)
            yield builder.finished(title)

    def _contents(self, setups: list[BoxSetup]) -> BoxContents:
        catalogue, size = self.catalogue, self.catalogue.piece_size()
        decks, deck_art = catalogue.decks()
        components = Components(
            title=box_name(self.root.get("name", ""), "VASSAL module"),
            sides=tuple(self.sides.seats.values()),
            boards=tuple(self.atlas.boards),
            piece_size=size,
            kinds=tuple(replace(kind, size=None) if kind.size == size else kind for kind in catalogue.kinds),
            layers=tuple(catalogue.layers),
            decks=decks,
            tables=special_dice(self.root),
            tracks=self.tracks.tracks,
        )
        art = BoxArt(tuple(self.atlas.pictures), tuple(catalogue.sprites), deck_art, catalogue.backs())
        names = unique_names([setup.public.name for setup in setups])
        named = (replace(s, public=replace(s.public, name=name)) for s, name in zip(setups, names, strict=True))
        return BoxContents(components, tuple(named), art, self.dropped.sentences(), len(self.slots))
