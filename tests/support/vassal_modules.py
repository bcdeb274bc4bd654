"""Builds small VASSAL modules and saved games. `skirmish()` is a whole module, and the rest are its parts.

A trait is a pair of its type and its state. A piece is a list of traits, the outermost first.
"""

from io import BytesIO
from xml.sax.saxutils import escape, quoteattr
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from PIL import Image

from pbem.boxes.vassal.importer import read_module


def joined(delimiter, *items):
    """One level of VASSAL's nested lists."""

    def written(item):
        needs_quotes = item.startswith("\\") or (item.startswith("'") and item.endswith("'"))
        return (f"'{item}'" if needs_quotes else item).replace(delimiter, "\\" + delimiter)

    return delimiter.join(written(str(item)) for item in items)


def chained(links):
    text = links[-1]
    for link in reversed(links[:-1]):
        text = joined("\t", link, text)
    return text


def picture(colour="red", size=(50, 50), format="PNG"):
    file = BytesIO()
    Image.new("RGB", size, colour).save(file, format)
    return file.getvalue()


def zipped(files, compression=ZIP_DEFLATED):
    file = BytesIO()
    with ZipFile(file, "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(ZipInfo(name), data, compression)  # With no date, so that the bytes are always the same.
    return file.getvalue()


def basic(name, image="", at=("null", 0, 0), gpid=""):
    return joined(";", "piece", "", "", image, name), joined(";", *at, gpid, 0)


def layer(name, images, names=(), level=1, optional=False, follows="", first=1, offset=(0, 0)):
    fields = ["emb2", name * optional, 2, "", name * (not optional), 2, "", "", 2, "", "", "", 1, "false", *offset]
    fields += [joined(",", *images), joined(",", *names), "true", name, "", "", str(bool(follows)).lower(), follows]
    return joined(";", *fields, first, 1, str(not optional).lower()), str(level)


def mask(image, by="null", access="player:"):
    return joined(";", "obs", "70,130", image, "Mask", "I", "?", access), joined(";", by, "")


def invisible(by="null"):
    return "hide;73,130;Invisible;0,0,0;player:", by


def label(text, editable=False):
    return f"label;{'76,130;Label' if editable else ';'};10;255,255,255;0,0,255;b;0;c;0;t;c", text


def prototype(name, parameters=""):
    return joined(";", "prototype", name, parameters), ""


def added(traits, id="null"):
    return joined("/", "+", id, chained([type for type, _ in traits]), chained([state for _, state in traits]))


def part(tag, *children, **attributes):
    """An element of the build file. A tag with no dots is one of VASSAL's own classes."""
    tag = tag if "." in tag or tag in ("entry", "setup") else f"VASSAL.build.module.{tag}"
    given = "".join(
        f" {k}={quoteattr(str(v).lower() if isinstance(v, bool) else str(v))}" for k, v in attributes.items()
    )
    return f"<{tag}{given}>{''.join(children)}</{tag}>"


def slot(*traits, tag="PieceSlot", **attributes):
    return part(tag, escape(added(traits)), **attributes)


def definition(name, *traits):
    return part("PrototypeDefinition", escape(added([*traits, basic("")])), name=name)


def board_map(name, *children, boards=None, tag="Map", **attributes):
    boards = boards or [part("Board", name=name, width=800, height=600)]
    return part(tag, part("BoardPicker", *boards), *children, mapName=name, **attributes)


def build_file(*components, name="Skirmish", sides=("Red Army", "Blue", "Solitaire")):
    roster = part("PlayerRoster", *(part("entry", escape(side)) for side in sides))
    return part("VASSAL.build.GameModule", roster, *components, name=name, version="1.0")


def module(*components, images=None, files=None, **about):
    pictures = {f"images/{name}": data for name, data in (images or {}).items()}
    return zipped({"buildFile.xml": build_file(*components, **about), **pictures, **(files or {})})


def stack(id, at, *ids):
    return joined("/", "+", id, "stack", joined(";", *at, *ids))


def saved_deck(id, name, at, *ids, face_down=True):
    state = joined(";", *at, str(face_down).lower(), joined(",", *ids))
    return joined("/", "+", id, joined(";", "deck", *[""] * 12, name), state)


def player(id, side):
    return joined("\t", "PLAYER", id, "A name", side)


def save_text(*commands, log=()):
    steps = (f"LOG\t{step}" for step in log)
    text = joined("\x1b", "begin_save", joined("\x1b", "", joined("\x1b", "", *commands)), "end_save", *steps)
    return b"!VCSK5a" + text.encode().translate(bytes(byte ^ 0x5A for byte in range(256))).hex().encode()


def saved_game(*commands, log=(), name="Skirmish", version="1.0"):
    about = f"<data><version>{version}</version><name>{escape(name)}</name></data>"
    return zipped({"savedGame": save_text(*commands, log=log), "moduledata": about})


def unit(name, colour, at=("null", 0, 0), level=1, masked="null", hidden="null", gpid=""):
    """One of the skirmish's counters."""
    faces = layer("Flip", [f"{colour}.png", "reduced.png"], ["", "+ Reduced"], level)
    return [invisible(hidden), mask(f"{colour}-back.png", masked), faces, basic(name, "", at, gpid)]


def card(name):
    return [mask("card-back.png"), basic(name, "card.png")]


def skirmish(*more, files=None):
    """Sides `red-army` and `blue`, an 800 by 600 hex map, four counters of which two start on it, a deck and hands."""
    grid = part("HexGrid", part("HexGridNumbering", hOff=0, vOff=0, stagger=False), dx=52.0, dy=60.0, x0=0, y0=0)
    cards = (slot(*card(name), tag="CardSlot") for name in ("Ambush", "Rally", "Rally", "Storm"))
    main = board_map(
        "Main Map",
        part("SetupStack", slot(*unit("Militia", "red")), useGridLocation=True, location="0202"),
        part("SetupStack", slot(*unit("Guard", "blue")), x=312, y=240),
        part("DrawPile", *cards, name="Events", faceDown="Always", x=700, y=100),
        part("DrawPile", name="Discards", faceDown="Never", x=700, y=300),
        boards=[part("Board", grid, name="Valley", image="map.jpg")],
    )
    palette = part(
        "PieceWindow",
        part("ListWidget", slot(*unit("Militia", "red")), slot(*unit("Tank", "red")), entryName="Red Army"),
        part("ListWidget", slot(*unit("Guard", "blue")), slot(*unit("Spy", "blue")), entryName="Blue"),
    )
    hands = (board_map(f"{side} Hand", tag="PlayerHand", side=f"{side},Solitaire") for side in ("Red Army", "Blue"))
    colours = {"red": "red", "blue": "blue", "reduced": "grey", "red-back": "maroon", "blue-back": "navy"}
    images = {f"{name}.png": picture(colour) for name, colour in colours.items()}
    images |= {"card.png": picture("white", (90, 120)), "card-back.png": picture("black", (90, 120))}
    images["map.jpg"] = picture("tan", (800, 600), "JPEG")
    return module(main, palette, *hands, *more, images=images, files=files)


def imported(folder, data, save=None, **options):
    """The box for a module's bytes. Its pictures are in `folder / "pictures"`."""
    (folder / "pictures").mkdir(exist_ok=True)
    (folder / "module").write_bytes(data)
    (folder / "save").write_bytes(save or b"")
    return read_module(folder / "module", folder / "pictures", None if save is None else folder / "save", **options)


def told(box, words):
    """Whether `dropped` has these words."""
    return any(words in sentence for sentence in box.dropped)
