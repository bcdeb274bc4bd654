import random
from io import BytesIO

import pytest
from msgspec.structs import replace
from PIL import Image, ImageChops

from pbem.engine.blocks import Cell, Counter, Marker, Stack
from pbem.engine.play.report import ReportLine
from pbem.render import png
from pbem.render.hex_crops import action_window, hq_insets
from pbem.render.hexmap import map_svg
from pbem.render.layout import Layout, Window, midway
from pbem.render.png import action_png, map_png
from tests.render.sample import BOARD, GUARDS, guards, hexmap
from tests.support.memory import memory_cap

pytestmark = pytest.mark.long


def drawn(block, *news):
    return Image.open(BytesIO(map_png(block, news, "red"))).convert("RGB")


def test_lettering_leaves_pixels():
    stack = guards("0202")
    renamed = replace(stack, counters=(replace(stack.counters[0], id="WWW"),))
    assert ImageChops.difference(drawn(hexmap(stack)), drawn(hexmap(renamed))).getbbox()


def test_the_enemys_moves_are_arrows_and_ones_own_are_not_marked():
    block = hexmap()
    places = Layout(block.board).places
    theirs = ReportLine(1, "A move.", ("0201", "0202", "0203"), mover="blue")
    red, green, blue = drawn(block, theirs).getpixel(tuple(map(round, midway(places["0201"], places["0202"]))))
    assert blue > red > green + 50
    assert drawn(block, replace(theirs, mover="red")) == drawn(block)


def test_other_places_are_ringed_and_unknown_ones_passed_over():
    block = hexmap()
    x, y = Layout(block.board).places["0202"]
    assert drawn(block, ReportLine(1, "Bombs.", ("0202",))).getpixel((round(x), round(y + 29)))[2] < 60
    assert drawn(block, ReportLine(1, "Far away.", ("nowhere", "else"), mover="blue")) == drawn(block)


def test_a_huge_map_is_drawn_smaller():
    block = hexmap()
    corner = Cell("9999", 99, 99, block.board.cells[0].terrain)
    picture = drawn(replace(block, board=replace(block.board, cells=(*block.board.cells, corner))))
    assert 2_990_000 < picture.width * picture.height < 3_010_000


def country(side, *stacks, markers=()):
    """A square map of so many hexes a side, with every kind of ground strewn over it."""
    chance, numbers = random.Random(side), range(1, side + 1)
    cells = (Cell(f"{c:02}{r:02}", c, r, chance.choice(BOARD.terrain).key) for c in numbers for r in numbers)
    return hexmap(*stacks, markers=markers, board=replace(BOARD, cells=tuple(cells)))


def led(place, side="red"):
    return Stack(place, side, (GUARDS, Counter("SMITH", "hq")))


def test_a_notices_picture_of_the_largest_map_takes_little_memory():
    block, news = country(99, led("0505"), led("9090")), [ReportLine(1, "Bombs.", ("5050",))]
    with memory_cap(40):
        assert Image.open(BytesIO(action_png(block, news, "red"))).size == (720, 540 + 225)


def test_the_whole_of_the_largest_map_takes_little_memory():
    block = country(99, led("0505"))
    with memory_cap(90):
        assert map_png(block).startswith(b"\x89PNG")


def test_a_map_pasted_from_tiles_and_figures_is_the_map_drawn_at_once():
    crowded = Stack("0404", "red", (replace(GUARDS, badges=("2 CH", "1 BH", "down"), spent=True), GUARDS))
    markers = [Marker("0404", kind, kind) for kind in ("fort", "battle", "objective", "depot")]
    block = country(12, crowded, led("0404", "blue"), guards("0504"), markers=markers)
    news = [ReportLine(1, "", ("0201", "0909", "0210"), mover="blue"), ReportLine(2, "", ("0606",))]
    drawing = png._Drawing(block, news, "red")
    pasted = drawing.of(drawing.whole, 1)
    contents = map_svg(block, news, "red").partition(">")[2].removesuffix("</svg>")
    at_once = Image.open(BytesIO(png._raster(contents, Window(0, 0, *pasted.size), 1))).convert("RGB")
    assert sum(ImageChops.difference(at_once, pasted).convert("L").histogram()[48:]) < 50


def test_a_second_picture_draws_only_what_has_changed(monkeypatch):
    action_png(hexmap(guards("0202"), guards("0203")), (), "red")
    calls, draw = [], png.resvg_py.svg_to_bytes
    monkeypatch.setattr(png.resvg_py, "svg_to_bytes", lambda **given: calls.append(given) or draw(**given))
    action_png(hexmap(guards("0202"), Stack("0203", "red", (replace(GUARDS, id="NEW"),))), (), "red")
    assert ["NEW" in each["svg_string"] for each in calls] == [True]


@pytest.mark.parametrize("seed", range(40))
def test_the_crop_fits_a_phone_and_shows_the_battle_and_every_own_hq(seed):
    chance, layout = random.Random(seed), Layout(country(30).board)
    battle, enemy, *own = chance.sample(sorted(layout.places), 6)
    block = country(30, *map(led, own), led(enemy, "blue"), markers=[Marker(battle, "battle", "")])
    news = [ReportLine(1, "", (place,)) for place in chance.sample(sorted(layout.places), 8)]
    sheet = Window(0, 0, layout.width, layout.height)
    window = action_window(block, sheet, layout, news, "red", ())
    insets = hq_insets(block, sheet, layout, "red", window)
    assert window.width <= 660 and window.height <= 780 and window.grown(-30).holds(layout.places[battle])
    assert len(insets) <= len(own)
    for place in own:
        assert any(each.grown(-30).holds(layout.places[place]) for each in (window, *insets))


def test_the_crop_goes_where_most_has_happened():
    block = country(30)
    layout = Layout(block.board)
    news = [ReportLine(1, "", ("0303", "0304", "0305"), mover="blue"), ReportLine(2, "", ("2828",))]
    window = action_window(block, Window(0, 0, layout.width, layout.height), layout, news, "red", ())
    assert [window.holds(layout.places[place]) for place in ("0303", "0305", "2828")] == [True, True, False]


def test_a_crop_at_the_first_column_of_hexes_leaves_out_the_legend():
    block = country(30)
    layout, news = Layout(block.board), [ReportLine(1, "", ("0110",))]
    window = action_window(block, Window(0, 0, layout.width, layout.height), layout, news, "red", ())
    assert layout.frame[0] - 5 < window.left < layout.frame[0]


def test_only_ones_own_hqs_are_named_under_their_stacks():
    def shown(side, name):
        block = hexmap(Stack("0202", side, (GUARDS, Counter(name, "hq"))))
        return action_png(block, (), "red")

    assert shown("red", "SMITH") != shown("red", "JONES") and shown("blue", "SMITH") == shown("blue", "JONES")
