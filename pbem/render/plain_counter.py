"""A counter that has no picture of its own, drawn with Pillow from its name, its values and its side's colour."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from PIL import Image, ImageColor, ImageDraw, ImageFont

from pbem.resources import font_file

NEUTRAL = "#e9e4d4"
_BY_TURN = ("#b5443a", "#3a68a8", "#4f8040", "#d9b23c", "#76509a", "#d57f32", "#70757a", "#3a9090")
_BY_NAME = dict(zip(("red", "blue", "green", "yellow", "purple", "orange", "grey", "teal"), _BY_TURN, strict=True))
_BY_NAME |= {"gray": "#70757a", "black": "#2b2b2b", "white": "#fafafa"}
_SMALLEST_TEXT = 7
_MOST_LINES = 3


def side_colour(side: str, sides: Sequence[str], chosen: Mapping[str, str] | None = None) -> str:
    """The colour that the box has `chosen`, or the one that the side is named for, or else one that no other has."""
    taken = {each: _BY_NAME[each] for each in sides if each in _BY_NAME} | dict(chosen or {})
    free = [colour for colour in _BY_TURN if colour not in taken.values()]
    return (dict(zip((each for each in sides if each not in taken), free, strict=False)) | taken).get(side, NEUTRAL)


def plain_counter(size: tuple[int, int], colour: str, name: str = "", values: str = "") -> Image.Image:
    """An RGBA picture of that size, with the name in the middle and the values along the bottom."""
    width, height = size
    picture = Image.new("RGBA", size)
    draw, edge = ImageDraw.Draw(picture), max(1, min(min(size) // 36, 4))
    draw.rounded_rectangle((0, 0, width - 1, height - 1), min(min(size) // 10, 12), colour, "#26221b", edge)
    ink, margin = ink_on(colour), 2 * edge + 1
    split = height * 2 // 3 if values else height - margin
    write_in(draw, (margin, margin, width - margin, split), name, ink, min(size) * 3 // 10)
    write_in(draw, (margin, split, width - margin, height - margin), values, ink, min(size) * 3 // 10)
    return picture


def ink_on(colour: str) -> str:
    red, green, blue = ImageColor.getrgb(colour)[:3]
    return "#111111" if 299 * red + 587 * green + 114 * blue > 140_000 else "#ffffff"


def write_in(draw: ImageDraw.ImageDraw, box: tuple[int, int, int, int], text: str, ink: str, largest: int) -> None:
    """Centres the text in the box, as large as fits on up to three lines. What fits at no size is cut short."""
    width, height, words = box[2] - box[0], box[3] - box[1], text[:200].split()
    size = min(largest, height, 96)
    if not words or size < _SMALLEST_TEXT:
        return
    while True:
        lines, most = _wrapped(words, font(size), width), min(_MOST_LINES, height // size)
        if size == _SMALLEST_TEXT or (len(lines) <= most and max(map(font(size).getlength, lines)) <= width):
            break
        size = max(_SMALLEST_TEXT, size * 7 // 8)
    lines = [*lines[: most - 1], " ".join(lines[most - 1 :])] if len(lines) > most else lines
    for at, line in enumerate(lines):
        middle = ((box[0] + box[2]) / 2, (box[1] + box[3] + (2 * at + 1 - len(lines)) * size) / 2)
        draw.text(middle, cut_to(line, font(size), width), ink, font(size), "mm")


def cut_to(text: str, face: ImageFont.FreeTypeFont, width: float) -> str:
    text = text[:200]
    while len(text) > 2 and face.getlength(text) > width:
        text = text[: -max(2, len(text) // 8)].rstrip() + "…"
    return text


def _wrapped(words: list[str], face: ImageFont.FreeTypeFont, width: int) -> list[str]:
    lines = words[:1]
    for word in words[1:]:
        lines[-1:] = [joined] if face.getlength(joined := f"{lines[-1]} {word}") <= width else [lines[-1], word]
    return lines


@lru_cache(maxsize=32)
def font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_file("Semibold"), size)
