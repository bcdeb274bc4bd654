"""The small box with pictures, and ways to keep it on a host and play with it."""

import threading
from hashlib import sha256
from io import BytesIO

import msgspec
from msgspec.structs import replace
from PIL import Image

from pbem.boxes import CONTENTS, FILES
from pbem.engine.box import BoxCard, BoxDeck
from pbem.engine.box_art import BoxArt, DeckArt, Sprite
from pbem.games.tabletop import MODULE
from pbem.host import HOST
from tests.support.hosting import ANN, BOB
from tests.support.small_box import BOX

MODULES = {"tabletop": MODULE}
SEATS = {"red": ANN, "blue": BOB}
PICTURES = {}


def png(size, colour):
    """Gives its hash, under which `PICTURES` then has it."""
    Image.new("RGB", size, colour).save(file := BytesIO(), "PNG")
    PICTURES[name := sha256(file.getvalue()).hexdigest()] = file.getvalue()
    return name


ART = BoxArt(
    boards=(png((800, 600), "green"),),
    kinds=(
        (
            Sprite(png((50, 50), "red"), (0, 0)),
            Sprite(png((50, 50), "white"), (0, 1)),
            Sprite(png((10, 10), "black"), (1, 2), x=15, y=-15, scale=2000),
        ),
    ),
    decks=(DeckArt((png((60, 90), "yellow"),), png((60, 90), "purple")),),
    backs={"blue": png((20, 20), "blue")},
)
DECKS = (BoxDeck("Events", (BoxCard("Storm", size=(40, 60)), BoxCard("Calm"))),)
PICTURED = replace(BOX, art=ART, components=replace(BOX.components, decks=DECKS))


def keep(host, owner=HOST, box=PICTURED):
    """Gives the box's hash."""
    with host.box_builder.preparing(owner, box.components.title) as work:
        (work / CONTENTS).write_bytes(msgspec.json.encode(box))
        for name in box.art.files():
            (work / FILES / name).write_bytes(PICTURES[name])
    return host.box_builder.build(work)


def new_game(host, box, setup="", owner=HOST, *, join=True, **options):
    game = host.create("tabletop", SEATS, box=host.boxes.choose(owner, box, setup), **options)
    for seat in SEATS if join else ():
        host.submit(game, seat, "join some words", via="api")
    return game


def finish_imports():
    for thread in threading.enumerate():
        if thread.name.startswith("import "):
            thread.join()


def import_at_once(host):
    """Makes an upload's request wait for its import."""
    start = host.box_imports.start
    object.__setattr__(host.box_imports, "start", lambda *given: (start(*given), finish_imports())[0])
