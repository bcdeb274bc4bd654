"""Sealed orders reach no enemy early, by any door, and nothing turns on who sealed first."""

import dataclasses
import json
import random
import re

import msgspec
import pytest

from pbem import conformance
from pbem.audit.verify import verify
from pbem.engine.play.match import Match
from pbem.games.desert_1942 import MODULE
from pbem.games.umpire.state import DraftLine
from pbem.mail.notifier import send_notices
from pbem.mail.receiver import receive
from pbem.web import create_app
from tests.games.desert_1942.campaign import Campaign
from tests.support.hosting import ANN, BOB, take_mail
from tests.support.replies import written
from tests.web.client import Api
from tests.web.visitor import Visitor

pytestmark = pytest.mark.long

MODULES = {MODULE.id: MODULE}
PLAYERS = {"allies": ANN, "dak": BOB}


class Postal:
    """A game on the real host, played by replying to the mails that its outbox puts in a Maildir."""

    def __init__(self, host, home):
        self.host, self.home, self.mails = host, home, {seat: [] for seat in PLAYERS}
        self.game = host.create(MODULE.id, PLAYERS)
        self.app = create_app(host)
        self.api = Api(self.app, host, self.game)
        self._deliver()
        for text in ("join my own phrase", "accept"):
            for seat in PLAYERS:
                self.reply(seat, text)

    def reply(self, seat, text):
        last = self.mails[seat][-1]
        assert receive(self.host, written(text, PLAYERS[seat], last["Reply-To"], last["Message-ID"])) == "answered"
        self._deliver()
        assert "== Refused ==" not in self.letters(seat)[-1], self.letters(seat)[-1]

    def letters(self, seat):
        return [mail.get_body(("plain",)).get_content() for mail in self.mails[seat]]

    def doors(self, seat):
        """All that the seat, or with None a spectator, has been sent or can fetch."""
        parts = [part for mail in self.mails.get(seat, ()) for part in mail.walk()]
        texts = [part.get_content() for part in parts if part.get_content_maintype() == "text"]
        return {
            "mail": "\n".join([*texts, *(str(value) for part in parts for value in part.values())]),
            "view": self.api.get(seat).text,
            "export": self.api.get(seat, "/log").text,
            "pages": "".join(self._pages(seat)),
        }

    def _pages(self, seat):
        visitor = Visitor(self.app)
        if seat:
            visitor.take_seat(self.host, self.game, seat)
        for tail in ("", "/report", "/replay", "/audit"):
            response = visitor.client.get(f"/games/{self.game}{tail}", follow_redirects=True)
            assert response.status_code == 200, tail
            yield response.text

    def _deliver(self):
        send_notices(self.host)
        for mail in take_mail(self.home):
            self.mails[next(seat for seat, address in PLAYERS.items() if address in mail["To"])].append(mail)


def found(secret, doors):
    return {door for door, text in doors.items() if secret in text}


def test_sealed_orders_reach_no_enemy_view_mail_or_export_early(open_host, home):
    post = Postal(open_host(MODULES), home)
    shown, kept = ["raid gun2 with", "Zebra Seven"], ["battery=5", "place r2 main"]
    post.reply(
        "dak",
        'raid gun2 with c1,c2 cards c1="Zebra Seven"\nmen fuel 3 battery 5\nplace s3 reserve\nplace r2 main\nseal',
    )
    post.reply("allies", "raid fuel with c1\nstatus\nlog")

    own, everywhere = post.doors("dak"), {"mail", "view", "export", "pages"}
    assert [found(secret, own) for secret in (*shown, *kept)] == [everywhere] * 4
    # The Allies have a button "place r2 main" of their own, and may be suggested a raid.
    allies, spectator = post.doors("allies"), post.doors(None)
    assert "Sealed by DAK." in allies["mail"]
    assert not any(found(secret, allies) for secret in ("raid gun2 with c1 c2 cards", "Zebra Seven", "battery=5"))
    assert not any(found(secret, spectator) for secret in (*shown, *kept))
    assert "place" not in [event.split()[0] for event in orders_in(allies["export"])]

    post.reply("allies", "seal")
    allies = post.doors("allies")
    assert found("Zebra Seven", allies) == everywhere
    assert found("Extra guards from the barracks: 3.", allies) == everywhere - {"export"}
    assert not found("battery=5", allies) and not found("place r2 main", allies)
    assert not any(found(secret, post.doors(None)) for secret in kept)

    post.reply("allies", "resign confirm")
    allies = post.doors("allies")
    assert all(found(secret, allies) >= {"view", "export", "pages"} for secret in kept)


def orders_in(export):
    events = map(json.loads, export.splitlines())
    return [event["body"]["text"] for event in events if event["head"]["type"] == "order" and event.get("body")]


def test_the_enemys_mail_and_export_read_the_same_whatever_was_sealed(open_host, home):
    host, seen = open_host(MODULES), []
    for draft in ("attack day\nmen attack 8\nbarrage attack", "raid fuel with c4\nmen gun4 1\nplace mg reserve"):
        post = Postal(host, home)
        post.reply("dak", f"{draft}\nseal")
        post.reply("allies", "attack night\nstatus\nlog")
        mail = re.sub(r"\S*[0-9a-zA-Z_-]{26,}\S*", "TOKEN", "".join(post.letters("allies")).replace(post.game, "GAME"))
        seen.append((mail, orders_in(post.api.get("allies", "/log").text)))
    assert seen[0] == seen[1] and "Sealed by DAK." in seen[0][0]


def test_a_campaign_by_mail_and_api_verifies_as_complete(open_host, home):
    post = Postal(open_host(MODULES), home)
    post.reply("allies", 'Hello Bob,\n\nRaid fuel with c1, c2, c3 cards c3="Old Hand"\nMen defence 5, fuel 3\nSeal')
    post.api.send("dak", "attack day\nbarrage attack\nseal")
    post.reply("dak", "status")
    assert "== B1: the DAK attack I1 by day ==" in post.letters("allies")[-1]
    post.reply("dak", "report B1 won losses s1=4,mg=1")
    post.reply("allies", "confirm 1\nreport B2 destroyed down c1,c2")
    post.reply("dak", "confirm 2")
    post.reply("allies", "keep c3")
    for number in range(3, 6):
        for seat, text in [
            ("allies", "pass\nseal"),
            ("dak", f"attack night\nseal\nreport B{number} won"),
            ("allies", f"confirm {number}"),
        ]:
            assert post.api.send(seat, text).json["refused"] is None
    view = post.api.get(None).json
    assert (view["result"]["winner"], view["result"]["scores"]) == ("dak", {"allies": 0, "dak": 4})
    assert 'keeps the card \\"Old Hand\\"' in json.dumps(view)
    assert verify(post.api.get("allies", "/log").data, MODULES).complete


def some_draft(club, side, chance):
    """Legal lines, picked from the suggestions and buttons."""
    while True:
        trial, lines = twin(club), []
        for _ in range(chance.randint(1, 5)):
            view = trial.seat_view(side)
            buttons = [a.line for block in view.blocks for card in getattr(block, "cards", ()) for a in card.actions]
            verbs = ("attack", "raid", "rebuild", "men", "barrage", "place", "topup")
            lines.append(chance.choice([line for line in (*view.suggestions, *buttons) if line.startswith(verbs)]))
            if trial.send(side, lines[-1]).refused:
                lines.pop()
        if not trial.send(side, "seal").refused:
            return "\n".join([*lines, "seal"])


def twin(club):
    other = Campaign.__new__(Campaign)
    other.__dict__ = club.__dict__ | {"match": Match.restore(club.rules, club.match.snapshot()), "entries": []}
    return other


@pytest.mark.parametrize("seed", range(3))
def test_the_outcome_does_not_depend_on_who_sealed_first(seed):
    club, chance = Campaign("limit 8"), random.Random(seed)
    while not club.match.ended:
        drafts, other = {side: some_draft(club, side, chance) for side in PLAYERS}, twin(club)
        told = []
        for game, sides in ((club, ("allies", "dak")), (other, ("dak", "allies"))):
            game.play(sides[0], drafts[sides[0]])
            game.play(sides[1], drafts[sides[1]].removesuffix("seal"))
            seq = game.match.seq
            game.play(sides[1], "seal")
            told.append([(line.audience, line.text) for line in game.match.meta.report if line.seq > seq][1:])
        assert msgspec.json.encode(club.state) == msgspec.json.encode(other.state)
        assert told[0] == told[1] != []
        while club.state.battles:
            lines = [(side, line) for side in club.due for line in club.seat_view(side).suggestions]
            side, line = chance.choice([each for each in lines if each[1].startswith(("report", "keep"))])
            if line.startswith("keep"):
                club.play(side, line)
            else:
                club.agree(side, line.removeprefix("report "), [chance.randint(1, 8)] * ("down" in line))


def disguise(state, side, chance):
    for other, army in state.armies.items():
        if other != side:
            for unit in army.units.values():
                unit.men, unit.level, unit.battles = (
                    chance.randint(1, unit.full),
                    chance.randrange(3),
                    chance.randrange(3),
                )
                unit.reserve, unit.wiped = chance.random() < 0.3, chance.randrange(3)
            army.posts = {"battery": chance.randint(1, 8)}
            state.kit.drafts[other] = [DraftLine("attack night", (0, 1))]
            state.kit.secrets.pop(other, None)
            for day in state.diary:
                day.orders[other] = ["men fuel=8"]


def test_it_conforms():
    verbs = conformance.check(MODULE, games=1, disguise=disguise, every=60)
    data = MODULE.load_data(None)
    data["settings"] |= {"limit": 15, "repulse": "yes", "passing": "no", "dak-units": "s1 2, r1 1 reserve"}
    varied = dataclasses.replace(MODULE, load_data=lambda folder: data)
    verbs += conformance.check(varied, games=1, seats=("dak-2", "umpire"), disguise=disguise, every=30)
    assert {"attack", "raid", "rebuild", "pass", "men", "barrage", "place", "topup", "keep", "report"} <= set(verbs)
