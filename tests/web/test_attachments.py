"""Files and pictures of the board on the site and in the API: who gets them, and as what."""

from io import BytesIO

import pytest
from PIL import Image

from pbem.host import attaching
from pbem.store import accounts
from pbem.web import create_app
from tests.support import forking, pictured_box
from tests.support.hosting import BOB, play, started, stored
from tests.support.photographs import phone_photograph
from tests.web.visitor import Visitor

pytestmark = pytest.mark.long

PAGE = b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'


@pytest.fixture
def game(host, ann, bob):
    game = started(host, public=True)
    ann.take_seat(host, game, "red")
    bob.take_seat(host, game, "blue")
    return game


def send(visitor, form, text="", **files):
    return visitor.post(form, text=text, file=[(BytesIO(content), name) for name, content in files.items()])


def form_of(visitor, game):
    return next(form for form in visitor.get(f"/games/{game}/files").forms if "file" in form["names"])


def file_links(page):
    return list(dict.fromkeys(link for link in page.links if "/files/" in link))


def test_a_photograph_goes_with_a_move_once_and_only_players_get_it(app, host, home, game, ann, bob):
    form, photo = form_of(ann, game), phone_photograph() + bytes(2_000_000)
    for _ in range(2):
        assert send(ann, form, "step\ndone", table=photo).status == 200
    assert [event.body["text"].split()[0] for event in stored(home, game)[3:]] == ["step", "done", "attachment"]
    (link,) = file_links(bob.get(f"/games/{game}"))
    assert file_links(bob.get(f"/games/{game}/report")) == file_links(bob.get(f"/games/{game}/replay")) == [link]
    for address in (link, f"{link}?preview"):
        got = bob.client.get(address)
        assert got.mimetype == "image/jpeg" and Image.open(BytesIO(got.data)).size == (480, 640)
    spectator, the_host = Visitor(app), Visitor(app)
    the_host.sign_in(host)
    for other in (spectator, the_host):
        assert "attaches table.jpg" in (page := other.get(f"/games/{game}")).text and not file_links(page)
        assert (other.client.get(link).status_code, other.get(f"/games/{game}/files").status) == (404, 403)
    mailed = f"/play/{host.all_links(game)['blue'].token}?file={link.partition('/files/')[2]}"
    assert bob.client.get(mailed).location == link


@pytest.mark.parametrize("name", ["map.svg", "map.html", "map.js"])
def test_no_file_is_served_as_a_page(game, ann, name):
    (link,) = file_links(send(ann, form_of(ann, game), **{name: PAGE}))
    got = ann.client.get(f"{link}?preview")
    assert (got.data, got.mimetype, got.headers["Content-Disposition"]) == (
        PAGE,
        "application/octet-stream",
        "attachment",
    )
    assert "sandbox" in got.headers["Content-Security-Policy"] and got.headers["X-Content-Type-Options"] == "nosniff"
    assert ann.client.get(link.replace(name, "map.png")).status_code == 404


def test_a_bad_file_plays_nothing_and_a_refused_move_keeps_its_file(host, game, ann):
    page = send(ann, form_of(ann, game), "step", **{"map.png": PAGE})
    assert (page.status, page.box) == (422, "step") and "named as a picture" in page.text
    page = send(ann, form_of(ann, game), "step 99", notes=b"x")
    assert not file_links(page)
    assert file_links(ann.send(page, text=page.boxes["text"].replace("99", "1")))


def test_the_api_stores_a_file_and_gives_the_line_that_attaches_it(app, host, game):
    client, base = app.test_client(), f"/api/v1/games/{game}"
    red, blue = ({"Authorization": f"Bearer {host.all_links(game)[seat].token}"} for seat in ("red", "blue"))
    content = b"x" * 3_000_000
    sent = client.post(f"{base}/files?name=turn 3.vlog", data=content, headers=red, content_type="text/plain").json
    address = f"{base}/files/{sent['sha256']}/{sent['name']}"
    assert client.get(address, headers=blue).status_code == 404
    view = client.post(f"{base}/orders", json={"text": f"done\n{sent['line']}"}, headers=red).json["view"]
    assert address.endswith(view["report"][-1]["file"]) and client.get(address, headers=blue).data == content
    assert client.get(address).status_code == 404
    assert client.post(f"{base}/files?name=a", data=b"x").status_code == 401
    assert client.post(f"{base}/files", data=b"x", headers=red).status_code == 400
    assert client.post(f"{base}/files?name=a", data=bytes(23_000_000), headers=red).status_code == 413


def test_a_fork_that_replaces_the_game_keeps_its_files(host, game):
    order = host.attachments.receive(game, "red", "a.txt", b"a")
    seq = play(host, game, "red", attaching(order)).view.seq
    play(host, game, "red", f"offer fork {seq}")
    fork = play(host, game, "blue", f"accept fork {seq}").view.replaced_by
    assert host.attachments.read(fork, order.path) == b"a"


def test_owning_the_same_box_gives_a_spectators_fork_its_pictures_but_not_the_players_files(open_host):
    host = open_host(pictured_box.MODULES)
    app, game = create_app(host), pictured_box.new_game(host, pictured_box.keep(host), public=True)
    play(host, game, "red", attaching(sent := host.attachments.receive(game, "red", "plan.txt", b"plan")))
    play(host, game, "red", "resign confirm")
    for address, status in (("sam@example.org", 404), (BOB, 200)):
        host.accounts.invite(address)
        (visitor := Visitor(app)).sign_in(host, address)
        with host.storage.read() as tx:
            owner = accounts.account_at(tx, address).id
        pictured_box.keep(host, owner)
        form = {"at": str(host.fork_points(game)[-1]), "holder-red": "me", "holder-blue": "me"}
        fork = visitor.send(visitor.get(f"/games/{game}/fork"), **form).response.request.path.split("/")[2]
        assert visitor.client.get(f"/games/{fork}/pictures/tiles/0/0/0/0").status_code == 200
        assert visitor.client.get(f"/games/{fork}/files/{sent.path}").status_code == status


def test_a_page_without_scripts_has_the_boards_picture_which_is_plain_for_a_spectator(open_host):
    host = open_host(pictured_box.MODULES)
    app, game = create_app(host), pictured_box.new_game(host, pictured_box.keep(host), public=True)
    player, spectator = Visitor(app), Visitor(app)
    player.take_seat(host, game, "red")

    def ground(visitor, address):
        return Image.open(BytesIO(visitor.client.get(address).data)).resize((1, 1)).getpixel((0, 0))

    for page in (f"/games/{game}?seat=red", f"/games/{game}/replay"):
        address = next(link for link in player.get(page).links if "board.jpg" in link)
        assert ground(player, address)[0] < 80 < 150 < ground(spectator, address.replace("seat=red", ""))[0]
    assert player.client.get(f"/games/{game}/board.jpg?map=2").status_code == 404
    assert "part=0,0,500,500" in player.send(player.get(f"/games/{game}"), text="map 0202").html


def test_a_file_that_was_taken_back_can_be_sent_again_once(host, game):
    for _ in range(3):
        before, order = host.seat_view(game, "red").seq, host.attachments.receive(game, "red", "a.txt", b"a")
        first, second = (play(host, game, "red", attaching(order)) for _ in range(2))
        assert (first.view.seq, second.view.seq, first.view.report[-1].file) == (before + 1, before + 1, order.path)
        assert host.attachments.read(game, order.path) == b"a"
        game = forking.taken_back(host, game, before)
