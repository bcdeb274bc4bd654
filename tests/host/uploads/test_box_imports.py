"""An import in a child process: its limits, its progress, and that a failure leaves nothing."""

import random
import subprocess
import sys
import time
from datetime import UTC, datetime
from io import BytesIO

import pytest
from PIL import Image, ImageChops

from pbem.boxes import child
from pbem.boxes.tiles import TILE, cut, lowest_zoom
from pbem.errors import BadRequest
from pbem.host import HOST, Upload
from pbem.host.uploads import box_imports
from tests.support.hosting import sql
from tests.support.pictured_box import MODULES, finish_imports
from tests.support.serving import PATIENCE
from tests.support.vassal_modules import board_map, module, part, picture, saved_game, skirmish

sqlite = pytest.mark.only_on("sqlite")


@pytest.fixture
def host(open_host):
    return open_host(MODULES)


def add(host, data, progress=lambda *_: None):
    return host.box_imports.add(HOST, Upload("a.vmod", BytesIO(data)), progress)


def with_map(image):
    return module(board_map("Map", boards=[part("Board", name="Map", image="map.png")]), images={"map.png": image})


def left(home):
    rows = [row for table in ("file_parts", "file_links", "boxes") for row in sql(home, f"SELECT 1 FROM {table}")]
    return rows + list(home.glob("imports/*"))


@pytest.mark.parametrize(("size", "board"), [((1, 1), (1, 1)), ((513, 1025), (513, 1025)), ((300, 100), (1100, 512))])
def test_the_tiles_of_each_zoom_make_up_the_board(size, board):
    whole = Image.frombytes("L", (4, 4), random.Random(1).randbytes(16)).resize(size).convert("RGB")
    tiles = dict(cut(whole, board))
    for zoom in range(lowest_zoom(board), 1):
        wanted = whole.resize(board).reduce(1 << -zoom)
        sheet = Image.new("RGBA", (3 * TILE, 3 * TILE))
        for (z, x, y), tile in tiles.items():
            if z == zoom:
                sheet.paste(Image.open(BytesIO(tile)), (x * TILE, y * TILE))
        assert sheet.getbbox() == (0, 0, *wanted.size)
        assert ImageChops.difference(sheet.convert("L"), wanted.convert("L")).getextrema()[1] < 16
    assert max(wanted.size) == max(board) and [place for place in tiles if place[0] < lowest_zoom(board)] == []


@pytest.mark.long
def test_another_process_sees_the_progress_and_a_saved_game_needs_no_second_upload(host, open_host, home):
    other, seen = open_host(MODULES), []
    box = add(host, skirmish(), lambda *_: seen.extend(other.box_builder.imports_of(HOST)))
    assert {job.step for job in seen} > {"Starting"} and not any(job.box or job.error for job in seen)
    assert [job.box for job in other.box_builder.imports_of(HOST)] == [box] and not list(home.glob("imports/*"))
    id = host.box_imports.start(HOST, Upload("turn 3.vsav", box, BytesIO(saved_game())))
    finish_imports()
    (later,) = (job.box for job in other.box_builder.imports_of(HOST) if job.id == id)
    assert other.boxes.contents(later).setups[0].public.name == "Saved game"
    assert later == host.box_imports.add(HOST, Upload("", BytesIO(skirmish()), BytesIO(saved_game())))
    assert other.pictures.webp(later, "tiles/0/0/0/0") and other.check().ok


@sqlite
def test_a_damaged_map_is_drawn_plainly_and_said(host):
    whole = BytesIO()
    Image.effect_noise((600, 600), 50).save(whole, "PNG")
    contents = host.boxes.contents(add(host, with_map(whole.getvalue()[:20_000])))
    assert contents.art.boards == ("",) and "drawn plainly. The picture is damaged" in contents.dropped[0]


@sqlite
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (None, "damaged or cut short"),
        ((child, "MOST_MINUTES", 0), "took over 0 minutes"),
        ((box_imports, "LARGEST_UPLOAD", 100), "larger than"),
        pytest.param((child, "MOST_MEMORY", 150 * 2**20), "memory", marks=pytest.mark.long),
    ],
)
def test_a_failure_names_its_cause_and_leaves_nothing(host, home, monkeypatch, change, cause):
    if change:
        monkeypatch.setattr(*change)
    data = with_map(picture(size=(7000, 7000))) if cause == "memory" else skirmish()
    with pytest.raises(BadRequest, match=cause):
        add(host, data if change else data[:-50])
    assert left(home) == [] and cause in host.box_builder.imports_of(HOST)[0].error


def test_an_interruption_while_storing_leaves_nothing(host, home):
    def interrupt(step, share):
        if step == "Storing the box":
            assert sql(home, "SELECT 1 FROM file_parts")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        add(host, skirmish(), interrupt)
    assert left(home) == []


KILLED = """
import sys, time
from pbem.host import HOST, Host, Upload, load_settings
def hang(step, share):
    if step == "Storing the box":
        print(flush=True)
        sys.stdin.read()
Host(load_settings()).box_imports.add("ann", Upload("a.vmod", open(sys.argv[1], "rb")), hang)
"""


@pytest.mark.long
def test_a_killed_server_takes_its_child_with_it_and_pruning_removes_the_rest(host, home, clock, tmp_path):
    (file := tmp_path / "a.vmod").write_bytes(skirmish())
    with subprocess.Popen([sys.executable, "-c", KILLED, file], stdin=-1, stdout=-1) as server:
        assert server.stdout.readline()
        clock.now = datetime.now(UTC)
        with pytest.raises(BadRequest, match="still being imported"):
            host.box_builder.expect_may_start("ann")
        host.prune()
        assert list(home.glob("imports/*")) and sql(home, "SELECT 1 FROM file_parts") and host.check().ok
        server.kill()
    deadline = time.monotonic() + PATIENCE
    while list(home.glob("imports/*")):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    clock.advance(minutes=3)
    assert "The server stopped" in host.box_builder.imports_of("ann")[0].error
    host.prune()
    assert left(home) == []
