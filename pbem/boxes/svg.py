"""Draws an SVG that somebody else made. Use it through `pictures.raster`, or keep an `SvgDrawer` for many.

The renderer is given a document that we have written again, in which every reference is to a part of that document or
holds a picture that we have checked. What it needed from the files that came with it has been copied in.
"""

import re
from base64 import b64decode, b64encode
from copy import deepcopy
from urllib.parse import unquote
from xml.etree.ElementTree import Element, SubElement, tostring

import resvg_py

from pbem.boxes.picture_checks import MOST_PICTURE_PIXELS, BadPicture, Sibling, check_size, is_svg, picture_size
from pbem.boxes.xml_files import read_xml
from pbem.engine.errors import SetupError
from pbem.resources import font_file

MOST_SVG_BYTES = 40_000_000
"""Of one drawing, with all that is copied into it."""
MOST_SVG_NESTING = 3
"""Drawings shown as pictures within each other."""

_SVG = "{http://www.w3.org/2000/svg}"
_FAMILY = "Source Sans Pro"
_PIXELS_IN = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "em": 16}
_NUMBER = r"[-+]?(?:[0-9]{1,12}\.?[0-9]{0,30}|\.[0-9]{1,30})(?:[eE][-+]?[0-9]{1,2})?"
_URL = re.compile(r"""url\(\s{0,9}['"]?([^()'"]{0,500})['"]?\s{0,9}\)""")
_ILLUSTRATOR = re.compile(rb'<!ENTITY\s+(ns_\w{1,30})\s+"(http://[\w./]{1,80})"\s*>')


class SvgDrawer:
    """Parses each file that the drawings share only once."""

    def __init__(self, sibling: Sibling, most: int = MOST_PICTURE_PIXELS) -> None:
        self._sibling, self._most = sibling, most
        self._parts: dict[str, dict[str, Element]] = {}
        self._bytes = self._pixels = 0

    def png(self, data: bytes) -> bytes:
        self._bytes = self._pixels = 0
        return self._drawn(data, 0)

    def _drawn(self, data: bytes, depth: int) -> bytes:
        if depth > MOST_SVG_NESTING:
            raise BadPicture(f"The picture has drawings within drawings more than {MOST_SVG_NESTING} deep.")
        self._spend(len(data))
        root = _parsed(data)
        width, height = _size(root)
        check_size(width, height, self._most)
        root.attrib.update(width=str(width), height=str(height))
        self._inline(root, depth)
        try:
            return resvg_py.svg_to_bytes(
                svg_string=tostring(root, "unicode"),
                dpi=96,
                skip_system_fonts=True,
                font_files=[font_file(style) for style in ("Regular", "Bold", "It")],
                font_family=_FAMILY,
                serif_family=_FAMILY,
                sans_serif_family=_FAMILY,
                monospace_family=_FAMILY,
            )
        except BaseException as error:
            if not isinstance(error, ValueError) and type(error).__name__ != "PanicException":
                raise
            raise BadPicture("The picture is an SVG that cannot be drawn.") from None

    def _inline(self, root: Element, depth: int) -> None:
        """Copies in the parts of other files that the drawing uses, and those that they use, each under a new id."""
        copies = Element(f"{_SVG}defs")
        ids: dict[tuple[str, str], str] = {}
        waiting = [("", root)]

        def local(reference: str, within: str) -> str:
            file, _, part = reference.strip().partition("#")
            if not (file := unquote(file) or within):
                return f"#{part}"
            if (file, part) not in ids:
                ids[file, part] = f"copied-{len(ids)}"
                if (found := self._parts_of(file).get(part)) is not None:
                    self._spend(sum(50 + len(str(each.attrib)) + len(each.text or "") for each in found.iter()))
                    copies.append(copy := deepcopy(found))
                    for each in copy.iter():
                        each.attrib.pop("id", None)
                    copy.set("id", ids[file, part])
                    waiting.append((file, copy))
            return f"#{ids[file, part]}"

        for file, top in waiting:
            for element in top.iter():
                for name, value in element.items():
                    if name.rpartition("}")[2] == "href":
                        shows = element.tag.endswith(("}image", "}feImage")) and not value.startswith("#")
                        del element.attrib[name]
                        # The renderer would take even "#part" in an `image` for the name of a file.
                        if shows or not element.tag.endswith(("}image", "}feImage")):
                            element.set("href", self._embedded(value, depth) if shows else local(value, file))
                    elif "url(" in value:
                        element.set(name, _URL.sub(lambda url: f"url({local(url[1], file)})", value))  # noqa: B023
        SubElement(root, f"{_SVG}defs").extend(copies)

    def _parts_of(self, file: str) -> dict[str, Element]:
        if file not in self._parts:
            data = self._sibling(file)
            self._spend(len(data or b""))
            elements = _parsed(data).iter() if data else ()
            self._parts[file] = {each.attrib["id"]: each for each in elements if "id" in each.attrib}
        return self._parts[file]

    def _embedded(self, reference: str, depth: int) -> str:
        """A picture within the drawing, as a `data:` address. One that did not come with it is left empty."""
        try:
            inline = reference.startswith("data:")
            data = b64decode(unquote(reference.partition(",")[2])) if inline else self._sibling(unquote(reference))
        except ValueError:
            data = None
        if data and is_svg(data):
            data = self._drawn(data, depth + 1)
        if data:
            width, height = picture_size(data, self._most)
            self._pixels += width * height
            self._spend(0 if inline else len(data))
        # Given this type, the renderer tells the format from the bytes.
        return f"data:text/plain;base64,{b64encode(data or b'').decode()}"

    def _spend(self, size: int) -> None:
        self._bytes += size
        if self._bytes > MOST_SVG_BYTES:
            raise BadPicture(f"The picture is an SVG of more than {MOST_SVG_BYTES:,} bytes, which is the limit.")
        if self._pixels > self._most:
            raise BadPicture(f"The pictures within this SVG have more than {self._most:,} pixels, which is the limit.")


def _parsed(data: bytes) -> Element:
    # Adobe Illustrator declares its namespaces as entities, and any entity is refused. So write those out.
    for name, address in _ILLUSTRATOR.findall(data[:4000]):
        data = data.replace(b"&%s;" % name, address, 20)
    try:
        root = read_xml(_ILLUSTRATOR.sub(b"", data[:4000]) + data[4000:], "The picture")
    except SetupError as error:
        raise BadPicture(str(error)) from None
    for element in root.iter():
        if not element.tag.startswith("{"):
            element.tag = _SVG + element.tag
    if root.tag != f"{_SVG}svg":
        raise BadPicture("The picture is a web page or some other XML, and not an SVG.")
    return root


def _size(root: Element) -> tuple[int, int]:
    """By its width and height. One that is missing, or is a percentage, follows from the view box."""
    given = [re.fullmatch(rf"({_NUMBER}) ?([a-z]*)", root.get(name, "").strip()) for name in ("width", "height")]
    width, height = (float(each[1]) * _PIXELS_IN.get(each[2], 0) if each else 0 for each in given)
    view = [float(number) for number in re.findall(_NUMBER, root.get("viewBox", "")[:200])][2:]
    if len(view) == 2 and min(view) > 0:
        scale = width / view[0] or height / view[1] or 1
        width, height = width or view[0] * scale, height or view[1] * scale
    if min(width, height) <= 0:
        raise BadPicture("The picture is an SVG that gives no size.")
    return max(1, round(min(width, 1e9))), max(1, round(min(height, 1e9)))
