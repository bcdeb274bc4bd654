"""Two players, who have only their mail and the API, play Somaliland to its end on a real server."""

import json
import mailbox
import random
import re

import pytest

from tests.support.hosting import ANN, BOB, parsed, sql, topic
from tests.support.serving import PATIENCE, run, serving
from tests.support.smtp import smtp_server

pytestmark = pytest.mark.long

SEATS = {ANN: "italian", BOB: "british"}
HANDOFFS_BEFORE_THE_CRASH = 8


class Players:
    """Plays seeded choices among the suggestions, and at each hand-off waits for the mail that announces it."""

    def __init__(self, game, inbox):
        self.game, self.inbox = game, inbox
        self.chance = random.Random(1940)
        self.mails, self.tokens, self.due = [], {}, set()
        self.handoffs = 0

    def expect_mail(self, seats, about):
        mails = {}
        for _ in seats:
            mail = parsed(self.inbox.arrivals.get(timeout=PATIENCE).content)
            seat = SEATS[mail["To"]]
            assert topic(mail) == about
            mails[seat] = mail
            self.tokens[seat] = re.search(r"/play/(\w+)", mail.get_body(("plain",)).get_content())[1]
        assert mails.keys() == set(seats)
        self.mails += mails.values()
        return mails

    def join(self, server):
        self.expect_mail(SEATS.values(), "invited")
        for seat, token in self.tokens.items():
            view = server.order(self.game, token, f"join the phrase of the {seat} player")
        self.read_notices(server, view)

    def read_notices(self, server, view):
        due = {each["seat"] for each in view["due"]}
        for seat, mail in self.expect_mail(due - self.due, "your turn").items():
            own = server.view(self.game, self.tokens[seat])
            words = " ".join(mail.get_body(("plain",)).get_content().replace("\n| ", "\n").replace("\r", "").split())
            prompt = next(each["prompt"] for each in own["due"] if each["seat"] == seat)
            for told in (prompt, own["receipt"], *(line["text"] for line in own["report"])):
                assert " ".join(told.split()) in words
            self.handoffs += 1
        self.due = due

    def play(self, server, until_handoff=None):
        view = {"seat": None}
        while self.due and self.handoffs != until_handoff:
            seat = min(self.due)
            if view["seat"] != seat:
                view = server.view(self.game, self.tokens[seat])
            view = server.order(self.game, self.tokens[seat], self.chance.choice(view["suggestions"]), view["stamp"])
            self.read_notices(server, view)

    def views(self, server):
        return {seat: server.view(self.game, token) for seat, token in self.tokens.items()}


def test_a_whole_game_over_http_with_mail_and_restarts(home, tmp_path, monkeypatch):
    with smtp_server() as inbox:
        monkeypatch.setenv("PBEM_SMTP_URL", f"smtp://127.0.0.1:{inbox.port}")
        monkeypatch.setenv("PBEM_MAIL_PICTURES", "no")
        monkeypatch.setenv("PBEM_BASE_URL", "http://turns.example.org")  # only so that mails have links; none is opened
        with serving() as server:
            seats = [word for address, seat in SEATS.items() for word in ("--seat", f"{seat}={address}")]
            players = Players(json.loads(run("new", "somaliland", *seats, "--json"))["game"], inbox)
            players.join(server)
            players.play(server, until_handoff=HANDOFFS_BEFORE_THE_CRASH)
            midway = players.views(server)
        # Leaving the block killed the server without warning.
        assert midway["italian"]["status"] == "playing"
        assert midway["italian"]["blocks"] != midway["british"]["blocks"]
        sql(home, "DELETE FROM snapshots")

        with serving() as server:
            assert players.views(server) == midway
            players.play(server)
            assert players.handoffs > HANDOFFS_BEFORE_THE_CRASH
            last_mails = players.expect_mail(SEATS.values(), "is over")
            final = players.views(server)
            log = server.get(f"/api/v1/games/{players.game}/log", players.tokens["british"])
            server.process.terminate()
            assert server.process.wait(PATIENCE) == 0

        assert sql(home, "SELECT count(*) FROM snapshots") == [(1,)]
        sql(home, "DELETE FROM snapshots")
        sql(home, "DELETE FROM summaries")
        with serving() as server:
            assert players.views(server) == final

    # Two invitations, one notice a hand-off and two last mails were owed; all came, and no other.
    assert sql(home, "SELECT count(*) FROM outbox") == [(2 + players.handoffs + 2,)]
    assert len({mail["Message-ID"] for mail in players.mails}) == len(inbox.envelopes) == 2 + players.handoffs + 2

    ended = json.loads(log.splitlines()[-1])
    assert ended["body"] == final["italian"]["result"] and ended["body"]["reason"] == "rules"
    assert {mail["PBEM-Receipt"].split()[-1] for mail in last_mails.values()} == {ended["sig"]}

    box = mailbox.mbox(tmp_path / "mails.mbox")
    for envelope in inbox.envelopes:
        box.add(envelope.content)
    box.close()
    (tmp_path / "game.jsonl").write_bytes(log)
    verdict = json.loads(run("verify", tmp_path / "game.jsonl", "--receipts", tmp_path / "mails.mbox", "--json"))
    assert (verdict["ok"], verdict["complete"], verdict["sealed"], verdict["not_checked"]) == (True, True, 0, [])
    assert verdict["events"] == final["british"]["seq"] + 1
