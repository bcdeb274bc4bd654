"""A free board as one picture, for mail, terminals and pages without scripts.

The memory that it takes depends on the picture's size, and not on the map's or on the number of pieces.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from math import atan2, ceil, cos, dist, hypot, radians, sin

from PIL import Image, ImageDraw

from pbem.engine.free_board import FreeBoard, ShownPiece
from pbem.engine.grids import Bounds
from pbem.engine.play.report import ReportLine
from pbem.render.board_crops import paths_on
from pbem.render.board_ground import TEXT, Art, Frame, Ground, Spot, draw_photograph, draw_terrain
from pbem.render.news import ARROW, RING
from pbem.render.plain_counter import cut_to, font, plain_counter, side_colour
from pbem.render.svg import INK

CLOSE_UP_WIDTH = 960
WHOLE_MAP_SIDE = 1600
"""The longer side of a picture of a whole map."""
_TABLE, _TAG = "#cfc8b6", "#fff3b8"
_SHOWN_OF_A_STACK = 4
_LARGEST_COUNTER = 512
"""A larger piece is drawn at this size, and then stretched."""
_NAME_FITS = 56
_TAGS_FIT = 30
"""Beside counters with fewer pixels, text would hide the map."""
_MOST_TEXTS = 500

_Box = tuple[float, float, float, float]


def board_picture(
    board: FreeBoard, news: Sequence[ReportLine] = (), art: Art | None = None, backdrop: bytes | None = None
) -> Image.Image:
    """The board's `window`, or else all of it, with a trail for each move in the news.

    `backdrop` is the file that the block names, if the viewer may have it.
    """
    left, top, right, bottom = window = board.window or (0, 0, *board.size)
    width, height = right - left, bottom - top
    across = CLOSE_UP_WIDTH if board.window else max(CLOSE_UP_WIDTH, min(width, WHOLE_MAP_SIDE))
    zoom = min(across / width, WHOLE_MAP_SIDE / height)
    picture = Image.new("RGB", (ceil(width * zoom), ceil(height * zoom)), _TABLE)
    _Drawing(picture, Frame(window, zoom), board, art).draw(news, backdrop)
    return picture


class _Drawing:
    def __init__(self, picture: Image.Image, frame: Frame, board: FreeBoard, art: Art | None) -> None:
        self._picture, self._frame, self._board = picture, frame, board
        self._art, self._draw = art, ImageDraw.Draw(picture)
        self._usual = min(max(board.piece_size) * frame.zoom, 200)
        self._counter = lru_cache(maxsize=32)(self._new_counter)
        self._taken, self._texts = Image.new("1", picture.size), 0
        """Where a text would hide something."""

    def draw(self, news: Sequence[ReportLine], backdrop: bytes | None) -> None:
        board, names = self._board, []
        for laid, printed in zip(board.layout.boards, board.boards, strict=True):
            names += Ground(self._picture, self._frame, laid, printed).draw(self._art)
        if backdrop:
            draw_photograph(self._picture, self._frame, board, backdrop)
        names += draw_terrain(self._picture, self._frame, board)
        stacks = [list(stack) for _, stack in groupby(filter(self._is_seen, board.pieces), lambda p: (p.x, p.y))]
        stacks.sort(key=lambda stack: -min(max(self._size(piece)) for piece in stack))
        tags = [tag for stack in stacks for tag in self._stack(stack)]
        paths = dict.fromkeys(tuple(map(self._frame.spot, path)) for _, path in paths_on(board, news))
        ends = {path[-1] for path in paths if path[1:]}
        for path in paths:
            if path[1:]:
                self._arrow(path)
            elif path[0] not in ends:
                self._ring(path[0])
        for spot, text, background in tags:
            self._write(spot, text, background)
        for top in (stack[-1] for stack in stacks if max(self._size(stack[-1])) < 2 * self._usual):
            (x, y), (width, height) = self._frame.spot((top.x, top.y)), self._size(top)
            self._taken.paste(1, _whole((x - width * 0.4, y - height * 0.4, x + width * 0.4, y + height * 0.4)))
        for (x, y), text in names:
            if not self._write((x, y), text):
                self._write((x, y - TEXT * 0.7), text)

    def _size(self, piece: ShownPiece) -> Spot:
        width, height = piece.size or self._board.piece_size
        return max(width * self._frame.zoom, 4), max(height * self._frame.zoom, 4)

    def _is_seen(self, piece: ShownPiece) -> bool:
        (x, y), reach = self._frame.spot((piece.x, piece.y)), hypot(*self._size(piece)) / 2
        return -reach < x < self._picture.width + reach and -reach < y < self._picture.height + reach

    def _stack(self, stack: list[ShownPiece]) -> list[tuple[Spot, str, str]]:
        """Draws the top of a stack. Returns what to write beside it, each with its spot and background."""
        (x, y), top = self._frame.spot((stack[0].x, stack[0].y)), stack[-1]
        shown, step = stack[-_SHOWN_OF_A_STACK:], self._usual / 14
        for at, piece in enumerate(shown, 1 - len(shown)):
            self._piece(piece, (x + at * step, y - at * step))
        width, height = self._size(top)
        if self._usual < _TAGS_FIT and not self._board.window:
            return []
        unnamed = min(width, height) < _NAME_FITS and not (self._art and top.picture)
        texts = filter(None, (top.id * unnamed, top.label, *top.markers, top.id and top.secrecy))
        below = y + (height if top.angle % 180 == 0 else max(width, height)) / 2 + TEXT / 4
        tags = [((x + width / 2, y - height / 4), str(len(stack)), "white")] * (len(stack) > 1)
        return tags + [((x, below + at * TEXT), text, _TAG) for at, text in enumerate(list(texts)[:3])]

    def _piece(self, piece: ShownPiece, middle: Spot) -> None:
        width, height = self._size(piece)
        shrink = min(1, _LARGEST_COUNTER / max(width, height))
        size = (max(1, round(width * shrink)), max(1, round(height * shrink)))
        name = piece.id if piece.id or not piece.secrecy else "?"
        counter, plain = self._counter(piece.picture, size, piece.side, name, piece.text)
        angle = radians(piece.angle + 180 * (plain and 90 < piece.angle < 270))  # so that its name is not upside down
        c, s = cos(angle), sin(angle)
        across, down = (abs(width * c) + abs(height * s)) / 2, (abs(width * s) + abs(height * c)) / 2
        left, top = max(0, round(middle[0] - across)), max(0, round(middle[1] - down))
        right, bottom = min(self._picture.width, middle[0] + across), min(self._picture.height, middle[1] + down)
        if right <= left or bottom <= top:
            return
        if piece.angle or shrink < 1:  # Only the part that is in the picture is made.
            dx, dy, c, s = left - middle[0], top - middle[1], c * shrink, s * shrink
            matrix = (c, s, c * dx + s * dy + size[0] / 2, -s, c, c * dy - s * dx + size[1] / 2)
            part = (ceil(right - left), ceil(bottom - top))
            counter = counter.transform(part, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)
        else:
            left, top = round(middle[0] - across), round(middle[1] - down)
        self._picture.paste(counter, (left, top), counter)
        if piece.angle or (piece.side and piece.id and self._board.is_measured):
            ahead, length = radians(piece.angle - 90), min(max(min(width, height) / 5, 7), 18)
            tip = (middle[0] + (height / 2 + length) * cos(ahead), middle[1] + (height / 2 + length) * sin(ahead))
            self._draw.polygon(_head(tip, ahead, length), INK, "white")

    def _new_counter(
        self, key: str, size: tuple[int, int], side: str, name: str, text: str
    ) -> tuple[Image.Image, bool]:
        """The piece's picture, and whether it is a plain one."""
        if self._art and key and (printed := self._art.piece(key)):
            return printed.convert("RGBA").resize(size), False
        colour = side_colour(side, self._board.sides, self._art.contents.art.colours if self._art else None)
        return plain_counter(size, colour, *(name, text) if min(size) >= _NAME_FITS / 2 else ()), True

    def _ring(self, middle: Spot) -> None:
        (x, y), radius = middle, max(self._usual * 0.75, 12)
        self._draw.ellipse((x - radius, y - radius, x + radius, y + radius), outline=RING, width=6)

    def _arrow(self, path: Sequence[Spot]) -> None:
        """It ends at the edge of the piece that has moved, and may come in from outside the picture."""
        (x0, y0), (x1, y1), length = *path[-2:], dist(*path[-2:])
        angle, short = atan2(y1 - y0, x1 - x0), min(self._usual * 0.45, length / 3)
        head = min(max(self._usual / 3, 16), 30)
        tip, neck = ((x1 - back * cos(angle), y1 - back * sin(angle)) for back in (short, short + head * 0.8))
        for colour, width in (("white", head / 3 + 4), (ARROW, head / 3)):
            self._draw.line([*path[:-1], neck], colour, round(width), joint="curve")
        self._draw.circle(path[0], head / 3, ARROW, "white", 2)
        self._draw.polygon(_head(tip, angle, head), ARROW, "white")

    def _write(self, middle: Spot, text: str, background: str | None = None) -> bool:
        """False if the text is left out, since it would hide something or be cut by the picture's edge."""
        (x, y), (width, height) = middle, self._picture.size
        if self._texts >= _MOST_TEXTS or not (0 < x < width and TEXT / 3 < y < height - TEXT / 3):
            return False
        text = cut_to(text, font(TEXT), 9 * TEXT)
        half = font(TEXT).getlength(text) / 2 + 3
        x = min(max(x, half), width - half) if background or half > 2 * TEXT else x
        box = (x - half, y - TEXT / 2 + 1, x + half, y + TEXT / 2 - 1)
        if box[0] < 0 or box[2] > width or self._taken.crop(_whole(box)).getbbox():
            return False
        self._taken.paste(1, _whole(box))
        self._texts += 1
        if background:
            self._draw.rounded_rectangle(box, 5, background, INK)
        self._draw.text((x, y), text, INK, font(TEXT), "mm", stroke_width=0 if background else 2, stroke_fill="white")
        return True


def _head(tip: Spot, angle: float, length: float) -> list[Spot]:
    wings = (angle - 0.55, angle + 0.55)
    return [tip, *((tip[0] - 1.2 * length * cos(each), tip[1] - 1.2 * length * sin(each)) for each in wings)]


def _whole(box: _Box) -> Bounds:
    return round(box[0]), round(box[1]), round(box[2]), round(box[3])
