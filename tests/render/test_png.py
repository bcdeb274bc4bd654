from io import BytesIO

from msgspec.structs import replace
from PIL import Image, ImageChops

from pbem.engine.blocks import Cell
from pbem.engine.table import ReportLine
from pbem.render.hexmap import layers
from pbem.render.layout import Layout, midway
from pbem.render.png import map_png
from tests.render.sample import guards, hexmap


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
    assert layers(block, [replace(theirs, mover="red")], "red") == layers(block)


def test_other_places_are_ringed_and_unknown_ones_passed_over():
    block = hexmap()
    x, y = Layout(block.board).places["0202"]
    assert drawn(block, ReportLine(1, "Bombs.", ("0202",))).getpixel((round(x), round(y + 29)))[2] < 60
    assert layers(block, [ReportLine(1, "Far away.", ("nowhere", "else"), mover="blue")]) == layers(block)


def test_a_huge_map_is_drawn_smaller():
    block = hexmap()
    corner = Cell("9999", 99, 99, block.board.cells[0].terrain)
    picture = drawn(replace(block, board=replace(block.board, cells=(*block.board.cells, corner))))
    assert 2_990_000 < picture.width * picture.height < 3_010_000
