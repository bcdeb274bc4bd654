"""A tournament's pages."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from pbem.audit.tournaments import download
from pbem.audit.tournaments.checking import verify_tournament
from pbem.host import Terms
from pbem.host.club.tournaments.catalogue import MOST_DOWNLOADS
from tests.support.club import account_of, join_club
from tests.support.hosting import play
from tests.support.tournaments import PEOPLE, THE_HOST, begun, finish, game_of, state
from tests.web.browsing import PHONE, assert_accessible, browser, serve, tabs  # noqa: F401
from tests.web.every_form import signed_in
from tests.web.visitor import Visitor, link_in, mail_to

ANN, BOB, CAT, DAN = PEOPLE[:4]


def member(app, host, address, name=None):
    join_club(host, address, name)
    (visitor := Visitor(app)).sign_in(host, address)
    return visitor


@pytest.mark.long
def test_a_private_tournament_is_hidden_from_others_and_a_public_one_shows_no_address(host, app):
    ann, dan, stranger = member(app, host, ANN, "<b>Ann</b>"), member(app, host, DAN), Visitor(app)
    private, public = (f"/club/tournaments/{begun(host, 3, Terms('race', public=each))}" for each in (False, True))
    for path in (private, f"{private}/download"):
        assert (ann.client.get(path).status_code, dan.get(path).status) == (200, 404)
        assert stranger.get(path).url.startswith("/signin")
    assert [path in dan.get("/club/tournaments").links for path in (private, public)] == [False, True]
    assert sum(link.endswith("/audit") for link in ann.get(private).links) == 2
    page = stranger.get(public)
    assert "example.org" not in page.html and "<b>Ann" not in page.html and not page.forms
    followed = [stranger.get(link).status for link in page.links if link.endswith(("/replay", "/audit"))]
    assert followed == [200] * 6
    refused = dan.post(dan.get(public).forms[0] | {"action": public}, do="cancel", reason="Why not")
    assert refused.status == 422 and "Only the tournament's organiser" in refused.text


def test_a_small_tournament_on_a_phone_as_organiser_and_as_player(host, serve, tabs, tmp_path):
    site, pages = serve(host), {}
    for address in (ANN, BOB):
        join_club(host, address)
        host.sign_ins.ask(address, browser=address, client="")
        signed_in(host, pages.setdefault(address, tabs(PHONE)), link_in(mail_to(host, address)).rpartition("/")[2])
    organiser, player = pages.values()

    def look(page, name):
        assert_accessible(page)
        page.screenshot(path=tmp_path / f"{name}.png", full_page=True)

    def press(page, name):
        with page.expect_navigation():
            page.get_by_role("button", name=name, exact=True).click()

    organiser.goto(f"{site}/club")
    organiser.get_by_role("link", name="All tournaments").click()
    organiser.get_by_role("link", name="Race").click()
    organiser.get_by_label("Title").fill("Autumn league")
    organiser.get_by_label("Public:").check()
    look(organiser, "new")
    press(organiser, "Announce the tournament")
    id = organiser.url.rpartition("/")[2]
    press(organiser, "Sign up")
    organiser.get_by_label("Their names").fill("bob")
    press(organiser, "Invite")
    look(organiser, "entering")

    player.goto(f"{site}/club")
    player.get_by_role("link", name="Autumn league").click()
    press(player, "Accept")
    for address, name in zip(PEOPLE[2:], ("Catherine Longfellow-Smythe", "Dan", "Eve", "Fay"), strict=True):
        join_club(host, address, name)
        host.organising.enter(account_of(host, address), id)
    organiser.reload()
    organiser.get_by_role("heading", name="Start").click()
    press(organiser, "Start the tournament")
    host.running_tournaments.advance()

    player.reload()
    player.get_by_role("link", name="Play 1.2", exact=True).click()
    player.locator("#phrase").fill("a phrase")
    press(player, "Join the game")
    game = game_of(host, id, "1.2")
    play(host, game, other := next(seat.seat for seat in host.game(game).seats if not seat.name), "join another")
    play(host, game, other, "resign confirm")
    finish(host, id, "1.3", None)

    organiser.reload()
    organiser.get_by_role("heading", name="Rule on a game").click()
    organiser.get_by_label("Game", exact=True).select_option("1.1")
    organiser.get_by_label("Ruling", exact=True).select_option("draw")
    organiser.locator("#rule-reason").fill("We played it face to face.")
    press(organiser, "Make the ruling")
    expect(organiser.locator("#game-1\\.1")).to_contain_text("Ann, who plays in this game, ruled a draw.")
    look(organiser, "running")
    assert organiser.locator(".standings .scroll").evaluate("each => each.scrollWidth <= each.clientWidth")

    player.goto(organiser.url)
    player.get_by_role("link", name="Game 1.2: 2").click()
    expect(player.locator("li:target")).to_contain_text("Bob won the game by resignation.")
    player.locator("summary", has_text="Withdraw").click()
    press(player, "Yes, withdraw")
    for name in ("Dan", "Eve", "Fay", "Catherine Longfellow-Smythe"):
        host.organising.remove(THE_HOST, id, name, "Moved away.")
    host.running_tournaments.advance()
    player.reload()
    expect(player.locator("main")).to_contain_text("Ann has won, with 19 points.")
    look(player, "over")
    with player.expect_download() as download:
        player.get_by_role("link", name="Download every log").click()
    found = verify_tournament(download.value.path(), host.modules)
    assert found.ok and found.standings == state(host, id).standings


def test_only_so_many_downloads_are_packed_at_once(host, app, monkeypatch):
    path = f"/club/tournaments/{begun(host, 3, Terms('race', public=True))}/download"
    write, statuses = download.write, []

    def fetch():
        with app.test_client().get(path) as response:
            statuses.append(response.status_code)

    def write_while_another_asks(to, files):
        if not statuses:
            pool.submit(fetch).result()
        write(to, files)

    monkeypatch.setattr(download, "write", write_while_another_asks)
    with ThreadPoolExecutor(MOST_DOWNLOADS + 1) as pool:
        pool.submit(fetch).result()
    fetch()
    assert statuses == [503] + [200] * (MOST_DOWNLOADS + 1)
