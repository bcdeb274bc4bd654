"""Every route, walked by everybody who must not have Ann's seat. A new route fails here until it is classified."""

import io
import re
from dataclasses import dataclass
from itertools import product

import pytest

from pbem.host import Host, Settings
from pbem.web import create_app
from tests.support import forking
from tests.support.hosting import ANN, BOB, play, without_bookkeeping
from tests.web import tabletop
from tests.web.furnished import MODULES
from tests.web.visitor import Visitor, link_in, mail_to

EVE, SAM = "eve@example.org", "sam@example.org"

ANYBODY, WATCHERS, SEAT, ACCOUNT, HOST, TOKEN = "anybody", "watchers", "seat", "account", "host", "token"
PRIVATE = "private"
"""Uploads and boards, which these games do not have. test_pictures.py and test_board.py ask for ones that exist."""
ACCESS = {
    ANYBODY: "static lobby.home sign_in.ask sign_in.code audit.verifier api.openapi api.health sign_in.sign_out "
    "club.records.statistics api.notary",
    WATCHERS: "game.page game.report game.log game_page.changes audit.page replay.page replay.frame replay.recap "
    "forks.new forks.onward api.view api.log sketches.page",
    SEAT: "game.chat game.submit notes.keep seat_mail.mail lobby.decline lobby.give_name "
    "sketches.page:POST sketches.drawing sketch_orders.page "
    "plans.page api.plan new_game.rematch attachments.page api.send_file api.orders forks.new:POST",
    ACCOUNT: "webhooks.page "
    "club.challenges.page club.challenges.new club.challenges.show "
    "club.front.page club.records.members club.records.profile club.records.ratings "
    "club.tournaments.listing club.tournaments.new club.tournaments.page club.tournaments.download "
    "club.records.show_page "
    "new_game.form account_settings.page account_settings.delete imports.upload imports.manage "
    "boxes.page boxes.show boxes.progress drafts.new drafts.page drafts.board drafts.picture",
    PRIVATE: "boxes.save_setup "
    "pictures.of_game pictures.of_box api.picture board.components board.names "
    "attachments.fetch api.fetch_file board_picture.picture replay.board_picture",
    HOST: "host_page.page mail_setup.page lobby.substitute",
    TOKEN: "sign_in.link sign_in.take_seat mail_links.unsubscribe mail_links.confirm",
}
KINDS = {endpoint: kind for kind, endpoints in ACCESS.items() for endpoint in endpoints.split()}
WITHOUT_CSRF = {"api.orders", "api.send_file", "api.notary", "mail_links.unsubscribe", "mail_links.confirm"}
"""They read no cookie."""


@dataclass
class World:
    host: object
    app: object
    private: str
    public: str
    people: dict
    old_tokens: dict
    """By endpoint: what the replaced player was mailed while the private game's seat was hers."""
    secrets: dict
    seat: str = "red"
    """Ann's."""


@pytest.fixture
def world(open_host):
    """In two games Ann has taken over the Red seat from Eve, and plays Bob. Sam has an account and no seat."""
    host = open_host(MODULES, mail_pictures=False)
    app = create_app(host)
    people = {name: Visitor(app) for name in ("stranger", "spectator", "opponent", "replaced", "host", "ann")}
    games = [host.create("race", {"red": EVE, "blue": BOB}, public=public) for public in (False, True)]
    unsubscribe = next(
        letter
        for letter in iter(host.outbox.lease_next, None)
        if (letter.seat_view.game, letter.seat) == (games[0], "red")
    ).unsubscribe_url
    host.contacts.move(games[0], "red", "eve@example.net")
    old = {"mail_links.confirm": link_in(mail_to(host, "eve@example.net")), "mail_links.unsubscribe": unsubscribe}
    old["sign_in.take_seat"] = host.all_links(games[0])["red"].url
    host.accounts.invite(SAM)
    people["host"].sign_in(host)
    for name, address in (("spectator", SAM), ("opponent", BOB), ("replaced", EVE)):
        people[name].sign_in(host, address)
    for visitor in people.values():
        visitor.tokens = {}
    secrets = {"order": "ambush-at-dawn", "die": "You peek at", "notes": "feint-north", "address": ANN}
    for game in games:
        for name, seat in (("replaced", "red"), ("opponent", "blue")):
            people[name].take_seat(host, game, seat)
            people[name].tokens[game] = host.all_links(game)[seat].token
            play(host, game, seat, "join a phrase")
        host.substitute(game, "red", ANN)
        play(host, game, "red", "note ambush-at-dawn\npeek\nstep\nsay between-us")
        host.seating.keep_notes(game, "red", "feint-north")
        host.submit(game, "red", "plan: note feint-north", via="api")
        people["ann"].tokens[game] = secrets[f"token of {game}"] = host.all_links(game)["red"].token
        with host.repository.reading(game) as live:
            secrets[f"seed of {game}"] = live.writer.chains.seed.hex()
    people["ann"].sign_in(host, ANN)
    return World(host, app, *games, people, {key: url.rpartition("/")[2] for key, url in old.items()}, secrets)


def calls(world, games=None):
    """Each route with each method, for each game and query. Signing out comes last."""
    hers = {"seat": world.seat, "as": world.seat, "at": "3"}
    queries = ({}, hers, {"as": "everything", "since": "0", "pick": "0202"})
    for rule in sorted(world.app.url_map.iter_rules(), key=lambda rule: rule.endpoint == "sign_in.sign_out"):
        of_game = "game" in rule.arguments and KINDS[rule.endpoint] != TOKEN
        methods = sorted(rule.methods - {"HEAD", "OPTIONS"})
        for method, game in product(methods, games or (world.private, world.public)[: 1 + of_game]):
            for query in queries if of_game else queries[:1]:
                yield rule, method, game, query


def call(world, visitor, rule, method, game, query, *, csrf=True):
    """With every field that any form has. Gives the first answer, and all that came with it and after it."""
    token = world.old_tokens.get(rule.endpoint, "a" * 32)
    values = {"game": game, "seat": world.seat, "token": token, "name": "race", "filename": "site.css"}
    values |= {"box": "a" * 64, "sha256": "a" * 64, "picture": "pieces/0", "id": "none"}
    url = rule.build({name: values[name] for name in rule.arguments}, append_unknown=False)[1]
    fields = {
        "text": "done",
        "notes": "theirs now",
        "cadence": "none",
        "steps": "done",
        "seat": world.seat,
        "holder": SAM,
        "name": "Mal",
    }
    fields |= {"remove": ANN, "end": game, "holder-red": "me", "holder-blue": "me", "at": "3"}
    fields |= {"csrf_token": visitor.csrf} if csrf else {}
    sent = {"query_string": query, "headers": {"Page-Part": "step"} if "pick" in query else {}}
    if rule.endpoint.startswith("api."):
        sent["headers"] = {"Authorization": f"Bearer {visitor.tokens[game]}"} if game in visitor.tokens else {}
        sent |= {"json": {"text": "done"}} if method == "POST" else {}
    elif method == "POST":
        sent["data"] = fields | {"log": (io.BytesIO(b"{}"), "game.jsonl")}
    last = visitor.client.open(url, method=method, follow_redirects=True, **sent)
    answers = (*last.history, last)
    return answers[0], last, "".join(f"{each.headers}{each.text}" for each in answers)


def with_csrf(visitor):
    visitor.csrf = re.search(r'name="csrf_token" value="([^"]+)"', visitor.get("/").html)[1]
    return visitor


def of_ann(world, home):
    """All that is stored about her and her games."""
    marks = (world.private, world.public, ANN)
    return {
        name: [row for row in rows if any(mark in row for mark in marks)]
        for name, rows in without_bookkeeping(home).items()
    }


def test_every_route_is_classified(app):
    assert {rule.endpoint for rule in app.url_map.iter_rules()} == {name.partition(":")[0] for name in KINDS}


@pytest.mark.long
def test_nobody_else_gets_anns_secrets_or_changes_her_games(world, home):
    before = of_ann(world, home)
    for role in ("stranger", "spectator", "opponent", "replaced", "host"):
        walk(world, role)
        assert of_ann(world, home) == before, role


def walk(world, role):
    visitor = with_csrf(world.people[role])
    secrets = world.secrets | ({} if role == "opponent" else {"chat": "between-us", "other address": BOB})
    for rule, method, game, query in calls(world):
        kind = KINDS.get(f"{rule.endpoint}:{method}", KINDS[rule.endpoint])
        where = (role, rule.endpoint, method, game == world.public, query)
        api = rule.endpoint.startswith("api.")
        if role == "opponent" and kind == SEAT and not api and "seat" not in query:
            continue  # that is his own seat
        if role == "host" and kind == HOST and method == "POST":
            continue  # that is the host's job, and every player is told
        first, last, shown = call(world, visitor, rule, method, game, query)
        assert last.status_code < 500, where
        for name, secret in secrets.items():
            assert secret not in shown or (role == "host" and kind == HOST and "address" in name), (name, where)
        admitted = role == "opponent" or (game == world.public and not (api and role == "replaced"))
        admitted |= role == "host" and not api
        if kind == WATCHERS and not query:
            assert (last.status_code == 200) == admitted, where
        elif kind == WATCHERS and not admitted:
            assert first.status_code in (401, 404), where
        elif rule.endpoint == "api.plan" and role == "opponent":
            assert first.json["steps"] == [], where  # his own
        elif kind == SEAT and role == "opponent" and method == "GET":
            assert first.status_code == 303 and "seat=" not in first.location, where
        elif kind == SEAT:
            refused = 400 if rule.endpoint == "api.send_file" else 422  # his own seat, and neither is a valid request
            assert last.status_code in ((refused,) if api and role == "opponent" else (401, 403, 404)), where
        elif kind == PRIVATE:
            assert last.status_code in (401, 403, 404), where
        elif kind == ACCOUNT:
            assert (last.request.path == "/signin") == (role == "stranger"), where
        elif kind == HOST:
            assert first.status_code == (200 if role == "host" else 403), where
        elif kind == TOKEN:
            assert first.status_code == 403 or (rule.endpoint, first.location) == ("sign_in.link", "/"), where


def test_the_same_walk_shows_ann_her_secrets_and_reading_changes_nothing(world, home):
    ann, before = with_csrf(world.people["ann"]), without_bookkeeping(home)
    shown = "".join(call(world, ann, *each)[2] for each in calls(world, [world.private]) if each[1] == "GET")
    assert {name for name, secret in world.secrets.items() if secret in shown} == {"order", "die", "notes", "address"}
    assert "between-us" in shown
    assert without_bookkeeping(home) == before


def test_no_form_is_taken_without_its_token_and_a_private_game_looks_like_none(world, home):
    before = without_bookkeeping(home)
    for rule, method, game, query in calls(world, [world.private]):
        if method == "POST" and rule.endpoint not in WITHOUT_CSRF:
            visitor = world.people["host" if KINDS[rule.endpoint] == HOST else "ann"]
            assert call(world, visitor, rule, method, game, query, csrf=False)[0].status_code == 400, rule
        if "game" in rule.arguments and not query:
            sam = with_csrf(world.people["spectator"])
            hidden, missing = (call(world, sam, rule, method, each, query)[0] for each in (game, "nosuchgame"))
            assert (hidden.status, hidden.text.replace(game, "nosuchgame")) == (missing.status, missing.text), rule
    assert without_bookkeeping(home) == before


@pytest.fixture
def relations(open_host, tmp_path, clock):
    """Ann's games of every other kind. Gives the world, and by kind each game with the secrets that it still keeps."""
    host = open_host(forking.MODULES | tabletop.modules(), mail_pictures=False)
    app, seats = create_app(host), forking.SEATS
    replaced, ended = forking.under_way(host, public=True), forking.finished(host, public=False)
    fork = forking.join(host, host.fork(forking.finished(host), 6, seats, public=True))
    play(host, fork, "red", "note scarlet plan")
    with Host(Settings(tmp_path / "other"), forking.MODULES, clock) as other:
        log = other.export(forking.finished(other), None)
    hidden = ('data-counter="FIAT"', "defend take 3")  # a counter within a stack, and a standing order
    games = {
        "ended": (ended, ()),
        "replaced": (replaced, ("crimson plan", "You peek at")),
        "replacing": (forking.taken_back(host, replaced, 7), ("crimson plan", "You peek at")),
        "fork of an ended game": (fork, ("scarlet plan",)),
        "imported": (host.import_log(log, owner=ANN, public=False).game, ()),
        "somaliland": (tabletop.seeded_game(host, *tabletop.ACTIVATED, "set defend take 3"), hidden),
    }
    people = {name: Visitor(app) for name in ("stranger", "spectator", "opponent", "ann")}
    host.accounts.invite(SAM)
    for name, address in (("spectator", SAM), ("opponent", BOB), ("ann", ANN)):
        people[name].sign_in(host, address)
    for visitor in people.values():
        with_csrf(visitor).tokens = {}
    for game, _ in games.values():
        hers, his = (seat.seat for seat in sorted(host.game(game).seats, key=lambda seat: seat.address != ANN))
        host.seating.keep_notes(game, hers, "feint-north")
        if not host.game(game).imported:
            people["opponent"].tokens[game] = host.all_links(game)[his].token
    return World(host, app, "", "", people, {}, {}), games


@pytest.mark.long
def test_ended_forked_and_imported_games_and_somaliland_keep_what_is_still_secret(relations, home):
    world, games = relations
    before = without_bookkeeping(home)
    for name, (game, secrets) in games.items():
        info, world.seat = world.host.game(game), "italian" if name == "somaliland" else "red"
        its = [each for each in calls(world, [game]) if "game" in each[0].arguments]
        hers = "".join(call(world, world.people["ann"], *each)[2] for each in its if each[1] == "GET" and not each[3])
        assert [secret for secret in secrets if secret not in hers] == [], name
        for role, (rule, method, _, query) in product(("stranger", "spectator", "opponent"), its):
            kind, where = KINDS.get(f"{rule.endpoint}:{method}", KINDS[rule.endpoint]), (name, role, rule, query)
            playing = role == "opponent" and not info.imported
            if playing and method == "POST" and ("seat" not in query or rule.endpoint.startswith("api.")):
                continue  # that is his own seat
            _, last, shown = call(world, world.people[role], rule, method, game, query)
            assert last.status_code < 500, where
            assert [secret for secret in (*secrets, "feint-north", ANN) if secret in shown] == [], where
            if method == "POST" or kind in (HOST, TOKEN) or not (playing or (info.public and kind == WATCHERS)):
                too_soon = (name, rule.endpoint, last.status_code) == ("replaced", "forks.new", 422)
                assert last.status_code in (401, 403, 404) or last.request.path == "/signin" or too_soon, where
    assert without_bookkeeping(home) == before
