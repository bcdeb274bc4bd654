"""Changing and removing an import, forks of one, and links to a moment."""

import io
import re

import pytest
from playwright.sync_api import expect

from pbem.audit.keys import fingerprint
from pbem.engine.play.sketch import Sketch
from pbem.errors import BadRequest, NotForkable
from pbem.host import Host, Settings, origin_lines
from tests.support.forking import MODULES, SEATS, finished, join, squares, taken_back, under_way, verified
from tests.support.hosting import ANN, BOB, play
from tests.web.browsing import PHONE, assert_accessible, browser, serve, tabs  # noqa: F401
from tests.web.visitor import code_in, mail_to

pytestmark = pytest.mark.long


@pytest.fixture
def host(open_host):
    return open_host(MODULES, open_registration=True)


@pytest.fixture
def foreign(tmp_path, clock):
    """A log of three games: one taken back to event 9, its fork taken back to event 3, and the finished last."""
    with Host(Settings(tmp_path / "other"), MODULES, clock) as other:
        second = taken_back(other, under_way(other), 9)
        play(other, second, "blue", "step")
        play(other, last := taken_back(other, second, 3), "red", "resign confirm")
        return other.export(last, None)


def upload(visitor, content, access):
    return visitor.send(visitor.get("/import"), log=(io.BytesIO(content), "game.jsonl"), access=access)


def manage(visitor, game, action):
    return visitor.post(visitor.get(f"/games/{game}/import").forms[-1], do=action)


def test_importing_again_sets_who_sees_it_and_says_so(host, ann, bob, foreign):
    ann.sign_in(host, ANN)
    bob.sign_in(host, BOB)
    assert "which is private" in upload(ann, foreign, "private").text
    (info,) = host.games()
    assert "which stays private" in upload(ann, foreign, "private").text
    assert "has now been made public" in upload(ann, foreign, "public").text
    assert "which stays public" in upload(bob, foreign, "private").text  # it is not his to hide
    assert [(each.id, each.public) for each in host.games()] == [(info.id, True)]


def test_only_its_importer_or_the_host_changes_an_import(host, app, ann, bob, foreign):
    ann.sign_in(host, ANN)
    bob.sign_in(host, BOB)
    game = host.import_log(foreign, owner=ANN, public=False).game
    assert f"/games/{game}/import" in ann.get(f"/games/{game}/replay").links
    assert "The game is public now" in manage(ann, game, "public").text and host.game(game).public
    assert f"/games/{game}/import" not in bob.get(f"/games/{game}/replay").links
    form = ann.get(f"/games/{game}/import").forms[-1] | {"fields": bob.get("/import").forms[-1]["fields"]}
    assert bob.post(form, do="remove").status == 403 and manage(ann, game, "burn").status == 400
    assert ann.get(f"/games/{finished(host)}/import").status == 403

    keeper = type(ann)(app)
    keeper.sign_in(host)
    assert manage(keeper, game, "private").status == 200 and bob.get(f"/games/{game}").status == 404
    assert manage(keeper, game, "public").status == 403 and not host.game(game).public


def test_a_removed_import_is_gone_and_its_forks_go_on(host, ann, bob, foreign):
    ann.sign_in(host, ANN)
    game = host.import_log(foreign, owner=ANN).game
    fork, token = join(host, host.fork(game, 2, SEATS)), host.all_links(game)["red"].token
    assert "is removed" in manage(ann, game, "remove").text
    assert [info.id for info in host.games()] == [fork] and host.check().ok
    for visitor in (ann, bob):
        assert {visitor.get(f"/games/{game}{tail}").status for tail in ("", "/log", "/replay", "/audit")} == {404}
        assert visitor.get(f"/api/v1/games/{game}/log").status == 404
        for tail in ("", "/replay?at=0", f"/replay?at={game}-2", "/audit", "/report"):
            page = visitor.get(f"/games/{fork}{tail}")
            assert page.status == 200 and not any(f"/games/{game}" in link for link in page.links)
    assert bob.client.get(f"/api/v1/games/{game}", headers={"Authorization": f"Bearer {token}"}).status_code == 401
    play(host, fork, "red", "resign confirm")
    assert verified(host, fork).complete
    with pytest.raises(BadRequest, match="not an import"):
        host.imports.remove(fork)

    again = host.import_log(foreign, owner=BOB, public=False)
    assert (again.game, again.new) == (game, True) and ann.get(f"/games/{game}").status == 404


def test_the_next_importer_of_a_removed_import_gets_no_notes_or_sketches(host, foreign):
    game = host.import_log(foreign, owner=ANN, public=False).game
    host.seating.keep_notes(game, "red", "Bob always runs")
    host.sketches.keep(game, "red", Sketch("a1", "How to beat Bob"))
    host.imports.remove(game)
    assert host.import_log(foreign, owner=BOB).game == game
    assert (host.seating.notes(game, "red"), host.sketches.of(game, "red")) == ("", {})


def test_every_fork_of_an_import_keeps_its_warning_and_has_one_parent(host, open_host, ann, foreign):
    host.import_log(foreign, owner=BOB, public=False)
    game = host.import_log(foreign).game  # under a new id, since the first copy has the log's
    key, logged = fingerprint(host.game(game).imported.key), host.game(game).imported.game
    fork = join(host, host.fork(game, 2, SEATS))
    second = taken_back(host, fork, 2)
    for each, parent in ((fork, game), (second, fork)):
        assert host.game(each).imported_ancestor == open_host(MODULES).seat_view(each, None).imported_ancestor
        assert key in " ".join(origin_lines(host.seat_view(each, None)))
        for tail in ("", "/replay", "/audit", "/report", f"/replay?at={logged}-2"):
            text = ann.get(f"/games/{each}{tail}").text
            assert f"That part was played on another server as game {logged}, under the key {key}" in text
            assert set(re.findall(r"(?:[Ff]ork of (?:game )?|the parent )(\w{10})\b", text)) <= {parent}
    assert "Fork of an import" in ann.get("/").text


def test_any_moment_that_an_import_inherited_can_be_forked(host, open_host, ann, foreign):
    ann.sign_in(host, ANN)
    game = host.import_log(foreign).game
    first, second, _ = host.history.stored_ids(game)
    for ancestor, at, expected, depth in ((first, 4, [2, 0], 2), (second, 3, [2, 2], 3)):
        (link,) = [each for each in ann.get(f"/games/{game}/replay?at={ancestor}-{at}").links if "/fork?" in each]
        page = ann.get(link)
        assert f"in the earlier game {ancestor}" in page.text and f"up to event {at} ends" in page.text
        made = ann.send(page, at=str(at), holder_red="me", holder_blue="me")
        fork = join(host, re.search(r"/games/(\w+)", made.url)[1])
        assert f"from event {at} of its earlier game {ancestor}" in made.text
        fresh = open_host(MODULES)
        assert fresh.seat_view(fork, None).parent == host.game(fork).parent
        assert sorted(squares(fresh.seat_view(fork, None)).values(), reverse=True)[:2] == expected
        again = taken_back(host, fork, 2)
        play(host, again, "red", "resign confirm")
        verdict = verified(host, again)
        assert verdict.complete and len(verdict.games) == depth + 1
        assert (verdict.games[-3].game, verdict.games[-3].last) == (ancestor, at)
    assert host.check().ok
    with pytest.raises(NotForkable, match="between an order and the last of its dice"):
        host.fork(game, 5, SEATS, ancestor=first)
    with pytest.raises(NotForkable, match="past the last position"):
        host.fork(game, 4, SEATS, ancestor=second)
    assert ann.get(f"/games/{game}/fork?of=nosuchgame").status == 400


def test_signing_in_leads_back_to_the_shared_moment(host, ann, bob):
    def sign_in(visitor, page, address):
        (link,) = [each for each in page.links if each.startswith("/signin")]
        asked = visitor.send(visitor.get(link), address=address)
        return visitor.send(asked, code=code_in(mail_to(host, address)))

    moment = f"/games/{finished(host, public=False)}/replay?as=blue&at=8"
    assert sign_in(ann, ann.get(moment), ANN).url == moment
    assert ann.get(f"{moment}&seat=blue").url == moment  # as the other player's own address bar has it

    moment = f"/games/{under_way(host, public=True)}/replay?as=blue&at=8"
    page = sign_in(bob, bob.get(moment), BOB)
    assert page.url == moment and "azure plan" in page.text


def test_the_fork_page_previews_the_event_in_its_box_and_says_when_it_is_offline(host, serve, tabs):
    url, page, game = serve(host), tabs(PHONE), finished(host, red="host")
    page.goto(host.sign_in_link().url)
    page.locator("main button.primary").click()
    page.goto(f"{url}/games/{game}/fork?at=9")
    preview, box = page.locator("#preview"), page.get_by_label("The last event to keep")
    expect(preview).to_contain_text("up to event 9 ends")
    box.fill("5")
    expect(preview).to_contain_text("Event 6 is the nearest that can")
    expect(preview).to_contain_text("You peek")
    assert_accessible(page)

    page.context.set_offline(True)
    box.fill("4")
    expect(preview).to_have_text("Event 4 could not be looked up. Check your connection.")
    page.locator("#seat-blue").get_by_label("Me", exact=True).check()
    page.get_by_role("button", name="Start the fork").click()
    expect(page.get_by_role("alert")).to_contain_text("did not answer")
    page.context.set_offline(False)
    expect(preview).to_contain_text("up to event 4 ends")
    page.errors[:] = [error for error in page.errors if "ERR_INTERNET_DISCONNECTED" not in error]
