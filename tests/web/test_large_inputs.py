"""Every field that any route reads, given a value far past its limit. The fields are found by watching the routes."""

import re
from itertools import product

import pytest
from flask import Request
from werkzeug.datastructures import ImmutableMultiDict

from pbem.web import create_app
from tests.support.hosting import BOB, database_bytes, play, started
from tests.support.memory import memory_cap
from tests.support.tournaments import THE_HOST, begun
from tests.web.visitor import Visitor

LARGE = {
    "digits": "7" * 30_000,
    "words": "qq " * 20_000,
    "address": "q" * 30_000 + "@" + "q." * 15_000 + "org",
    "brackets": "<q(" * 20_000,
}
USUAL = {"holder-red": "me", "holder-blue": "invite", "address-blue": BOB, "at": "2", "seat": "red", "zone": "UTC"}
USUAL |= {"pairing": "1.1", "result": "draw", "player": BOB, "successor": "cat@example.org"}
HEADERS = ("Authorization", "Idempotency-Key", "Cookie", "Accept", "Accept-Encoding", "Page-Part", "Referer")


@pytest.fixture
def fields_read(monkeypatch):
    names = set()

    class Recording(ImmutableMultiDict):
        def __getitem__(self, name):
            names.add(name)
            return super().__getitem__(name)

        def __contains__(self, name):
            names.add(name)
            return super().__contains__(name)

        def getlist(self, name, type=None):
            names.add(name)
            return super().getlist(name, type)

    monkeypatch.setattr(Request, "parameter_storage_class", Recording)
    return names


@pytest.mark.long
@pytest.mark.parametrize("value", LARGE.values(), ids=LARGE)
def test_no_large_value_crashes_a_route_or_is_stored(host, home, clock, fields_read, value):
    app = create_app(host)
    visitor, running, over = Visitor(app), started(host, red="host"), started(host, red="host")
    play(host, over, "red", "resign confirm")
    visitor.sign_in(host)
    csrf = re.search(r'name="csrf_token" value="([^"]+)"', visitor.get("/settings").html)[1]
    token, tried, tournament = host.all_links(running)["red"].token, set(), begun(host)

    def send(rule, method, game, field=None, do=""):
        parts = {"game": game, "seat": "red", "token": "a" * 32, "name": "race", "filename": "site.css"}
        parts |= {"box": "a" * 64, "sha256": "a" * 64, "picture": "pieces/0", "id": "none"}
        parts |= {"id": tournament} if rule.endpoint.startswith("club.tournaments.") else {}
        url = rule.build({name: value if field == f"<{name}>" else parts[name] for name in rule.arguments})[1]
        fields = USUAL | {"csrf_token": csrf, "do": do} | ({field: value} if field else {})
        headers = {"Authorization": f"Bearer {token}"} | ({field: value} if field in HEADERS else {})
        sent = {"query_string": fields} if method == "GET" else {"data": fields}
        if rule.endpoint == "api.orders":
            sent = {"json": {"text": "status"} | ({field: value} if field in ("text", "stamp", "name") else {})}
        response = visitor.client.open(url, method=method, headers=headers, **sent)
        where = (rule.rule, method, field)
        assert response.status_code < 500 or field == "strict", where  # no worker runs here
        assert len(response.headers.get("Set-Cookie", "")) < 4096, where
        assert len(response.data) < 100_000 + 8 * len(value), where

    def walk(rule, method, game, do=""):
        if rule.endpoint.startswith("club."):  # another form may have emptied it, and only a member gets in
            host.accounts.rename(THE_HOST, "Host")
        fields_read.clear()
        send(rule, method, game, do=do)
        fields_read.update(f"<{name}>" for name in rule.arguments)
        fields_read.update((*HEADERS, "text", "stamp", "name") if rule.endpoint == "api.orders" else ())
        fields_read.update(HEADERS if rule.endpoint == "game.page" else ())
        done = set()
        while untried := sorted(fields_read - done):
            done.add(untried[0])
            send(rule, method, game, untried[0], do)
        return done

    with memory_cap(150):
        for rule in app.url_map.iter_rules():
            if rule.endpoint not in ("sign_in.sign_out", "account_settings.delete"):
                games = (running, over) if rule.endpoint.startswith(("forks.", "new_game.rematch")) else (running,)
                for method, game in product(sorted(rule.methods - {"HEAD", "OPTIONS"}), games):
                    tried |= walk(rule, method, game)
        (page,) = app.url_map.iter_rules("club.tournaments.page")
        for do in ("invite", "remove", "substitute", "rule", "cancel"):
            tried |= walk(page, "POST", running, do)
    assert {"successor", "pairing", "reason", "names", "join-days"} <= tried
    assert {"say", "notes", "invite", "holidays", "option-first", "next", "reminders", "page"} <= tried
    assert value[:2500].encode() not in database_bytes(home)
