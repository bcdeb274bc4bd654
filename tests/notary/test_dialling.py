"""The dial-out notary against a site that it cannot trust, and its command."""

import json
import shutil
import sqlite3
import sys
import threading
from contextlib import closing
from types import SimpleNamespace

import msgspec
import pytest
from flask import Flask, redirect, request
from werkzeug.serving import make_server

from pbem.audit.keys import SigningKey
from pbem.http_client import NoAnswer
from pbem.notary import dialling
from pbem.notary import ledger as ledger_module
from pbem.notary.dialling import Dialler
from pbem.notary.ledger import Invitation, Ledger, LedgerUnusable
from pbem.notary.polls import MAX_POLL_ANSWER, POLL_PATH
from pbem.notary.protocol import LinkRequest, Registration
from tests.audit.kit import KEY, command_line
from tests.support.hosting import started, stored

CODE = f"somegame-{'a' * 32}-{KEY.public[:32]}"


class Site:
    """It gives `answer` to every poll, and keeps what it was sent."""

    def __init__(self, folder):
        self.app, self.answer, self.polls, self.said = Flask(__name__), "", [], []
        self.app.before_request(lambda: self.polls.append((request.path, request.get_json(silent=True))) or self.answer)
        self.server = make_server("127.0.0.1", 0, self.app)
        threading.Thread(target=self.server.serve_forever, args=[0.005]).start()
        self.url, self.ledger = f"http://127.0.0.1:{self.server.port}", Ledger(folder)
        self.dialler = Dialler(self.ledger, self.url, self.said.append)

    def answers_to(self, *requests, key=KEY, code=CODE, **standing):
        self.ledger.keep(Invitation(code, self.url))
        sent = []
        for number, each in enumerate(requests):
            body = msgspec.to_builtins(each) | {"sig": key.sign(each.text(self.ledger.key.public))}
            path = "/v1/games" if isinstance(each, Registration) else "/v1/links"
            sent.append({"id": f"{number:064x}", "path": path, "body": json.dumps(body)})
        self.answer = {"invitations": {code: {"state": "serving", "requests": sent} | standing}}
        self.dialler.poll()
        self.dialler.poll()
        return [json.loads(text) for text in self.polls[-1][1]["answers"].values()]


@pytest.fixture
def site(home):
    site = Site(home / "notary")
    yield site
    site.server.shutdown()


def test_a_link_is_given_once_for_one_order(site):
    asks = [LinkRequest("somegame", KEY.public, "all", n, cause * 64) for n, cause in ((1, "a"), (1, "b"), (3, "a"))]
    _, first, second, ahead = site.answers_to(Registration("somegame", KEY.public, ("red",)), *asks)
    assert "link" in first and (second["reason"], ahead["reason"]) == ("bound", "order")


def test_only_the_host_who_invited_is_served_and_only_so_often(site, monkeypatch):
    other = SigningKey(bytes(range(32))[::-1])
    assert site.answers_to(Registration("somegame", other.public, ("red",)), key=other) == []
    assert site.answers_to(Registration("somegame", KEY.public, ("red",)), key=other) == []
    monkeypatch.setattr(ledger_module, "DIALLED_GAMES_AN_HOUR", 2)
    assert len(site.answers_to(*(Registration(f"number{n}", KEY.public, ("red",)) for n in "123"))) == 2


@pytest.mark.parametrize(
    "answer",
    [
        lambda: redirect("/elsewhere", 307),
        lambda: " " * MAX_POLL_ANSWER + '{"invitations": {}}',
        lambda: ("\x1b[2J", 500),
        lambda: '{"x":' + "[" * 100_000,
        lambda: {"invitations": {CODE: {"state": "over", "game": "\x1b[2J"}}},
    ],
)
def test_a_strange_answer_is_neither_followed_nor_shown(site, answer):
    site.ledger.keep(Invitation(CODE, site.url))
    site.answer = answer()
    with pytest.raises(NoAnswer) as raised:
        site.dialler.poll()
    assert str(raised.value).isprintable() and [path for path, _ in site.polls] == [POLL_PATH]
    assert site.ledger.invitations() and not site.said


def test_a_site_is_sent_only_its_own_codes(site):
    site.ledger.keep(Invitation(CODE.replace("somegame", "another"), "http://127.0.0.1:1"))
    site.answers_to()
    assert site.polls[-1][1]["codes"] == [CODE]


def test_the_player_is_warned_of_a_log_without_their_notary(site, host, home):
    created = stored(home, game := started(host))[0]
    site.answers_to(game=game, created=created.line.decode(), code=CODE[:-32] + created.body["key"][:32])
    site.answers_to(game="somegame", created="\x1b[2J")
    assert [line.split(":")[1] for line in site.said[1:] if "NOT this one" in line] == [" WARNING"] * 2


def test_the_command_explains_what_is_wrong_with_an_invitation(site, monkeypatch, capsys):
    pbem = command_line(monkeypatch, capsys)
    assert "not whole" in pbem("notary", site.url, CODE[:-1])[2]
    assert "must look like" in pbem("notary", "file:///etc", CODE)[2]
    site.answer = {"invitations": {}}
    status, words, _ = pbem("notary", f"<{site.url}/>", CODE[:40].upper(), CODE[40:])
    assert status == 1 and "no invitation with this code" in words and site.polls[0][1]["codes"] == [CODE]
    site.ledger.keep(Invitation(CODE, site.url))
    assert pbem("notary", "--forget", site.url)[0] == 0
    assert "No game needs this notary" in pbem("notary")[1]


def test_the_bare_command_says_which_games_it_does_not_serve(site, monkeypatch, capsys):
    pbem = command_line(monkeypatch, capsys)
    monkeypatch.setattr("pbem.cli.notary._serve", lambda *where: print("Listening"))
    assert "run the command in its mail.\nListening" in pbem("notary")[1]
    site.ledger.register(Registration("somegame", KEY.public, ("red",)))
    assert pbem("notary")[1].endswith("notary\nListening\n")
    site.answers_to(state="over")
    assert "to be running as well" in pbem("notary")[1]


@pytest.mark.parametrize("platform", ["darwin", "win32"])
def test_away_from_linux_a_touched_mark_locks_nobody_out_and_a_copy_is_still_noticed(tmp_path, monkeypatch, platform):
    ledger = Ledger(tmp_path / "notary")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        patch.setattr("pbem.notary.marks.sync", lambda file: None)
        patch.setattr("pbem.notary.marks.sync_folder", lambda folder: None)
        ledger.register(Registration("somegame", KEY.public, ("red",)))  # under a mark that holds the ctime
        (tmp_path / "notary" / "mark-1").chmod(0o600)
        shutil.copytree(tmp_path / "notary", tmp_path / "copy")
        ledger.check()
        with pytest.raises(LedgerUnusable, match="copied"):
            Ledger(tmp_path / "copy").check()


def test_a_ledger_of_the_first_release_goes_on_and_lists_its_rolls(tmp_path):
    ledger, ask = Ledger(tmp_path), LinkRequest("somegame", KEY.public, "all", 1, "a" * 64)
    ledger.register(Registration("somegame", KEY.public, ("red",)))
    share = ledger.give(ask)
    with closing(sqlite3.connect(tmp_path / "notary.db")) as db:
        db.executescript(
            "ALTER TABLE games DROP dialled; ALTER TABLE causes DROP asked; DROP TABLE invitations;"
            "PRAGMA user_version = 1"
        )
    assert Ledger(tmp_path).give(ask) == share
    assert [roll.cause for roll in ledger.list_given("somegame", "0" * 32).given["all"]] == [ask.cause]


@pytest.mark.parametrize(("state", "polls"), [("unknown", 2), ("taken", 2), ("serving", 60)])
def test_a_site_that_has_lost_its_games_is_asked_seldom_but_a_new_invitation_at_once(site, monkeypatch, state, polls):
    monkeypatch.setattr(dialling, "POLL_SECONDS", 2)
    monkeypatch.setattr(dialling, "_BUSY_SECONDS", 2)
    monkeypatch.setattr(dialling, "monotonic", lambda: sum(pauses))
    site.answer, pauses = {"invitations": {CODE: {"state": state}}}, []

    def run_until(seconds):
        site.dialler.run(SimpleNamespace(wait=lambda pause: pauses.append(pause) or sum(pauses) >= seconds))

    site.ledger.keep(Invitation(CODE, site.url, used=True))
    run_until(120)
    assert len(site.polls) == polls
    run_until(124)
    site.ledger.keep(Invitation(new := CODE.replace("somegame", "another"), site.url))
    run_until(126)
    assert new in site.polls[-1][1]["codes"]
