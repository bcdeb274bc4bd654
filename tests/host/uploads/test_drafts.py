"""Drafts, the sample box, and saved set-ups."""

from io import BytesIO

import pytest
from msgspec.structs import replace

from pbem.boxes.making.draft import Mark, digest
from pbem.engine.free_board import FreeBoard
from pbem.engine.maps import BoardGeometry
from pbem.errors import BadRequest, NoSuchDraft
from pbem.host import HOST, SAMPLE, SAMPLE_TITLE, DraftChanges
from tests.support import pictured_box, scans
from tests.support.hosting import play


@pytest.fixture
def host(open_host):
    return open_host(pictured_box.MODULES, quota_mb=1)


def typed(loaded="", **texts):
    return {name: (text, digest(loaded)) for name, text in texts.items()}


def pieces(host, game, seat):
    boards = [block for block in host.seat_view(game, seat).blocks if isinstance(block, FreeBoard)]
    shown = (piece for board in boards for piece in (*board.pieces, *board.off_map))
    in_order = sorted(shown, key=lambda piece: (piece.place, piece.secrecy))  # secret pieces start on top
    return [replace(piece, id=piece.id.partition(" [")[0]) for piece in in_order]


def test_a_draft_keeps_what_it_can_and_becomes_a_box_with_a_straight_board(host):
    drafts, id = host.drafts, host.drafts.start("ann")
    tank = pictured_box.PICTURES[pictured_box.png((200, 200), "red")]
    changes = DraftChanges(
        typed(title="Askew", sides="Red, Blue"),
        {"counters": ("c.csv", BytesIO("name;side;place;secret\r\nSpy;Blue;604;hidden".encode("utf-16")))},
        ("map.jpg", BytesIO(scans.scan(3))),
        [("rules.pdf", BytesIO(b"%PDF")), ("Tank.png", BytesIO(tank))],
    )
    (refused,) = drafts.save("ann", id, changes).refused
    assert refused.startswith('"rules.pdf" was not added. The picture is not')
    with pytest.raises(NoSuchDraft):
        drafts.get("bob", id)
    with pytest.raises(BadRequest, match="You have marked 0"):
        drafts.finish("ann", id)
    marks = tuple(Mark(each, *scans.centre(each, 3)) for each in scans.MARKED)
    draft = drafts.change("ann", id, lambda draft: replace(draft, scans=(replace(draft.scans[0], marks=marks),)))
    box = drafts.finish("ann", id)
    contents, pictures = host.boxes.contents(box), host.pictures.of(box)
    for number in ("0604", "1105"):
        ((x, y),) = BoardGeometry(contents.components.boards[0]).find(number)
        assert max(pictures.region(0, (x, y, x + 1, y + 1), 1).getpixel((0, 0))[:3]) < 60
    assert len(contents.setups[0].secrets[0].hidden) == 1 and not contents.setups[0].public.pieces
    assert (pictures.piece("1").size, pictures.piece("1").getpixel((1, 1))) == ((62, 62), (255, 0, 0, 255))
    assert drafts.of("ann") == {}
    again = drafts.start("ann", box)
    host.boxes.remove("ann", box)
    host.prune()
    assert drafts.get("ann", again) == replace(draft, refused=())
    assert drafts.webp("ann", again, f"tiles/{draft.scans[0].file}/0/1/1")
    drafts.delete("ann", again)
    assert host.files.used("ann") == 0


def test_two_devices_lose_nothing_of_each_others(host):
    id = host.drafts.start(HOST)
    host.drafts.save(HOST, id, DraftChanges(typed(title="Desk", rules="Long rules")))
    draft = host.drafts.save(HOST, id, DraftChanges(typed(title="Phone", rules="")))
    assert (draft.title, draft.rules, draft.displaced) == ("Phone", "Long rules", {"title": "Desk"})


def test_everybody_can_play_the_sample(host):
    game = pictured_box.new_game(host, SAMPLE, owner="ann")
    box = host.boxes.find("bob", SAMPLE_TITLE)
    assert (host.boxes.of_game(game), host.files.used("ann"), host.boxes.owned("ann")) == (box, 0, [])
    assert host.boxes.contents(box).components.title == SAMPLE_TITLE
    assert [piece.side for piece in pieces(host, game, "red")].count("blue") == 12
    play(host, game, "red", "draw 1 from Events\nmove Guards to 0605\nroll on CRT 2:1 -1\npass")
    play(host, game, "blue", "track Hour by +1")
    saved, _ = host.box_imports.save_setup("ann", host.seat_view(game, "red"), "Turn 2")
    assert saved.contents.setups[1].public.tracks == ((0, 1), (1, 0))
    assert (host.boxes.find("ann", SAMPLE), host.boxes.find("bob", SAMPLE)) == (saved.box, box)
    host.boxes.remove("ann", saved.box)
    assert host.boxes.find("ann", SAMPLE) == box


def test_a_saved_set_up_has_what_its_viewer_saw_and_no_more(host):
    game = pictured_box.new_game(host, box := pictured_box.keep(host), "Ambush")
    play(host, game, "red", "flip 3/15P\nlabel 3/15P as tired\nmake Wood at 0303 neutral\neliminate Militia in 0202")
    for seat in ("red", "blue"):
        saved, notes = host.box_imports.save_setup(HOST, host.seat_view(game, seat), f"As {seat}")
        again = pictured_box.new_game(host, saved.box, f"As {seat}")
        assert pieces(host, again, seat) == [piece for piece in pieces(host, game, seat) if piece.id]
        assert any("cannot see" in note for note in notes) == (seat == "red")
    assert not saved.contents.setups[-2].secrets
    assert pieces(host, again, "red") == pieces(host, game, "red")
    assert [each.box for each in host.boxes.owned(HOST)] == [saved.box]
    title = saved.contents.components.title
    assert [host.boxes.find(HOST, each) for each in (box, box[:8], title)] == [box, box, saved.box]
    assert host.boxes.of_game(game) == host.boxes.of_game(pictured_box.new_game(host, box, "Ambush")) == box
    with pytest.raises(BadRequest, match=f"saved since are in box {saved.box[:12]}"):
        host.boxes.choose(HOST, box, "As red")
    for owner, name, cause in (("ann", "Hers", "your own boxes"), (HOST, "as RED", "already")):
        with pytest.raises(BadRequest, match=cause):
            host.box_imports.save_setup(owner, host.seat_view(game, "red"), name)
