"""Two players, who have nothing but a mail program, play Somaliland to its end through Postfix and Dovecot."""

import json
import mailbox
import random
import re
from contextlib import closing
from dataclasses import replace

import pytest

from pbem.cli import jobs, main
from pbem.host import Host, load_settings
from tests.support.home_computer import computer, flags  # noqa: F401
from tests.support.hosting import ANN, BOB, parsed, sql, topic
from tests.support.post_office import PASSWORD, TURNS, post_office
from tests.support.replies import written
from tests.support.serving import run

pytestmark = pytest.mark.long

ADVENTURES = 6
"""How many of a player's replies take any example. After those they pass where they can, to keep the game short."""
MOST_ROUNDS = 400


class Player:
    """Reads by IMAP, and replies by SMTP with one of the mail's own examples above the whole mail, quoted."""

    def __init__(self, office, address, box, *, uses_reply_to):
        self.office, self.address, self.box, self.uses_reply_to = office, address, box, uses_reply_to
        self.chance = random.Random(address)
        self.received, self.replies = [], 0

    def read_and_reply(self):
        self.box.noop()
        new = [self.box.fetch(number, "(RFC822)")[1][0][1] for number in self.box.search(None, "UNSEEN")[1][0].split()]
        self.received += new
        for mail in map(parsed, new):
            text = mail.get_body(("plain",)).get_content().replace("\r\n", "\n")
            assert "== Refused ==" not in text, text
            if order := self._order(text):
                quoted = "".join(f"> {line}\n" for line in text.splitlines())
                to = mail["Reply-To" if self.uses_reply_to else "From"].addresses[0].addr_spec
                answered = None if self.uses_reply_to else mail["Message-ID"]
                body = f"Hello,\n\n{order}\n\nOn Monday, pbem <{TURNS}> wrote:\n{quoted}"
                self.office.send(self.address, to, written(body, self.address, to, answered))
                self.replies += 1

    def _order(self, text):
        if "You are invited to play the" in text:
            return f"join the phrase of {self.address[:3]}"
        if "For example" not in " ".join(text.split()):
            return None
        block = re.search(r"\n== Your orders ==\n.*?\n\n(\|.*?)\n\n", text, re.DOTALL)[1]
        examples = re.findall(r"(?m)^\| (?!set all)(\S.*)", block)
        passes = [line for line in examples if line in ("done", "pass", "hold", "setup default")]
        return self.chance.choice(passes if passes and self.replies > ADVENTURES else examples)


def test_a_whole_game_by_mail_alone(home, tmp_path, monkeypatch):
    with post_office() as office, office.mailbox(ANN) as anns, office.mailbox(BOB) as bobs:
        monkeypatch.setenv("SSL_CERT_FILE", str(office.authority))
        monkeypatch.setenv("PBEM_MAIL_FROM", TURNS)
        monkeypatch.setenv("PBEM_MAIL_PICTURES", "no")
        monkeypatch.setenv("PBEM_SMTP_URL", f"smtp://127.0.0.1:{office.ports['smtp']}")
        monkeypatch.setenv("PBEM_IMAP_URL", f"imaps://turns:{PASSWORD}@127.0.0.1:{office.ports['imaps']}")
        players = [Player(office, ANN, anns, uses_reply_to=True), Player(office, BOB, bobs, uses_reply_to=False)]
        with Host(load_settings()) as host:
            game = host.create("somaliland", {"italian": ANN, "british": BOB})
            for turn in range(MOST_ROUNDS):
                if turn == 1:
                    assert office.count(TURNS) == 2
                    with jobs.running(host):  # the scheduler takes the joins, and its jobs are called directly after
                        office.wait(lambda: sql(home, "SELECT count(*) FROM received") == [(2,)])
                jobs.run_once(host)
                sent = host.mail_queue().sent
                office.wait(lambda sent=sent: office.count(ANN) + office.count(BOB) == sent)
                for player in players:
                    player.read_and_reply()
                if host.game(game).result:
                    break
            queue, log = host.mail_queue(), host.export(game, None)

    assert (queue.waiting, queue.troubles, queue.bounces, queue.incoming) == (0, (), (), None)
    box = mailbox.mbox(tmp_path / "mails.mbox")
    for player in players:
        mails = [parsed(raw) for raw in player.received]
        assert sum(mail["Auto-Submitted"] == "auto-replied" for mail in mails) == player.replies > 1
        assert topic(mails[-1]) == "is over" and len({mail["Subject"].removeprefix("Re: ") for mail in mails}) == 1
        for raw in player.received:
            box.add(raw)
    box.close()
    events = [json.loads(line) for line in log.splitlines()]
    assert {event["body"]["via"] for event in events if event["head"]["type"] == "order"} == {"mail"}
    assert events[-1]["body"]["reason"] == "rules"
    (tmp_path / "game.jsonl").write_bytes(log)
    verdict = json.loads(run("verify", tmp_path / "game.jsonl", "--receipts", tmp_path / "mails.mbox", "--json"))
    assert (verdict["ok"], verdict["complete"], verdict["not_checked"]) == (True, True, []) and verdict["rolls"]


def test_from_an_empty_folder_through_setup_to_a_verified_game(home, tmp_path, computer, monkeypatch):
    """The host types three commands. The players get no link, and check the game by the log in their last mail."""
    home.mkdir()
    with post_office() as office, office.mailbox(ANN) as anns, office.mailbox(BOB) as bobs:
        monkeypatch.setenv("SSL_CERT_FILE", str(office.authority))
        office.send(BOB, TURNS, written("Lunch on Friday?", BOB, TURNS, None))
        assert json.loads(run("setup", *flags(office), "--backups", "--json", input=PASSWORD.encode()))["ok"]
        seats = ("--seat", f"italian={ANN}", "--seat", f"british={BOB}")
        assert main(["new", "somaliland", "--option", "scenario=tug-argan", *seats]) == 0  # here, for seeded dice
        assert main(["worker", "--once"]) == 0
        players = [Player(office, ANN, anns, uses_reply_to=True), Player(office, BOB, bobs, uses_reply_to=False)]
        with Host(replace(load_settings(), mail_pictures=False)) as host:  # the pictures are most of the time
            for _ in range(MOST_ROUNDS):
                sent = host.mail_queue().sent
                office.wait(lambda sent=sent: office.count(ANN) + office.count(BOB) == sent)
                for player in players:
                    player.read_and_reply()
                if not any(jobs.run_once(host)):
                    break
        with office.mailbox(TURNS) as own:
            assert own.search(None, "UNSEEN", "BODY", "Lunch")[1] == [b"1"]

    assert len(list(computer.user_folder.glob("pbem-backups/*.zip"))) in (1, 2)  # midnight may have passed
    for player in players:
        mails = [parsed(raw) for raw in player.received]
        words = [part.get_content() for mail in mails for part in mail.walk() if part.get_content_maintype() == "text"]
        assert player.replies > 1 and not any(re.search(r"https?://|127\.0\.0\.1", text) for text in words)
        (log,) = (part for part in mails[-1].walk() if (part.get_filename() or "").endswith(".jsonl"))
        (file := tmp_path / log.get_filename()).write_bytes(log.get_payload(decode=True))
        with closing(mailbox.mbox(receipts := tmp_path / f"{player.address}.mbox")) as box:
            for raw in player.received:
                box.add(raw)
        verdict = json.loads(run("verify", file, "--receipts", receipts, "--json"))
        assert (verdict["ok"], verdict["complete"], verdict["not_checked"]) == (True, True, []) and verdict["rolls"]
    events = [json.loads(line) for line in file.read_bytes().splitlines()]
    assert {event["body"]["via"] for event in events if event["head"]["type"] == "order"} == {"mail"}
    assert events[-1]["body"]["reason"] == "rules"
