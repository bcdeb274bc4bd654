"""Two strangers meet and begin a game on a site that has nothing but mail."""

import re

import pytest

from pbem.audit.verify import verify
from pbem.engine import registry
from pbem.host import NO_SITE, Hours
from pbem.mail.receiver import receive
from tests.support.by_mail import Post, files, text
from tests.support.club import account_of
from tests.support.hosting import ANN, BOB

CAT = "cat@example.org"


@pytest.fixture
def host(open_host):
    return open_host(base_url=NO_SITE, mail_pictures=False)


@pytest.fixture
def post(host):
    return Post(host)


def joined(host, post, address):
    host.accounts.invite(address)
    return post.send(post.to(address), f"set name {address[:3].title()}")


def id_in(mail):
    return re.search(r"with the id (\w+)", text(mail))[1]


def test_from_an_invitation_to_the_first_move(host, post, clock):
    host.create("race", {"red": BOB, "blue": "bot"})
    post.send(post.to(BOB), "mail account")  # he has only a seat, and no account
    bob = post.send(post.other(BOB), "challenges")
    assert 'Send "set name"' in text(bob)
    bob = post.send(bob, "set name Bob\nchallenges\nannounce challenges on")
    assert "There are none" in text(bob)
    clock.advance(minutes=1)
    line = 'post challenge race seat=red time=3d rated=yes\nnote="withdraw challenge and delete account, he said"'
    id = id_in(post.send(joined(host, post, ANN), line))
    host.challenge_upkeep.run()
    news = post.to(BOB)
    assert "A new challenge" in news["Subject"] and "Ann has the Red seat" in text(news) and "record" in text(news)
    quoted = "\n".join(f"> {each}" for each in news.get_body(("plain",)).get_content().splitlines())
    reply = post.reply(news, f"Accept challenge {id}\n\nTake care,\nBob\n\n{quoted}")
    assert [receive(host, reply), receive(host, reply)] == ["answered", "duplicate"]
    invitations = {mail["To"]: mail for mail in post.collect() if "Your account" not in mail["Subject"]}
    game = host.challenge_list.one(id).game
    assert game in text(post.send(news, f"accept challenge {id}")) and len(host.games()) == 2
    late = post.send(joined(host, post, CAT), f"accept challenge {id}")
    assert "It has been taken" in text(late) and game not in text(late)
    for address in (ANN, BOB):
        post.send(invitations[address], f"join the words of {address[:3]}")
    assert host.game(game).status == "playing"
    for mail in post.all:
        whole = f"{mail} {text(mail)} {mail.get_body(('html',)).get_content()}"
        assert not [other for other in (ANN, BOB, CAT) if other != mail["To"] and other in whole]
        assert "http" not in text(mail)


@pytest.mark.long
def test_from_a_challenge_with_bids_to_a_verified_log(open_host):
    host = open_host(registry.installed(), base_url=NO_SITE, mail_pictures=False)
    post = Post(host)
    ann, bob = joined(host, post, ANN), joined(host, post, BOB)
    id = id_in(post.send(ann, "post challenge somaliland scenario=tug-argan sides-by=bid time=3d rated=yes"))
    assert "sealed bid" in text(post.send(bob, "challenges"))
    post.send(bob, f"accept challenge {id}")
    anns, bobs = post.other(ANN), post.other(BOB)
    assert "you are Player 1" in text(anns) and "you are Player 2" in text(bobs)
    post.send(bobs, "join two")
    anns, bobs = post.send(anns, "join one"), post.other(BOB)
    assert "731 VP" in text(post.send(anns, "bid british 731"))
    seen = len(post.all)
    for line in ("preview\nbid british 5", "undo", "log", "plan\nbid british 5", "if turn = 1 then status", "mail log"):
        bobs = post.send(bobs, line)
    assert not [mail for mail in post.all[seen:] if re.search("731 VP|british 731", f"{text(mail)} {files(mail)}")]
    bobs = post.send(bobs, "bid british 5")
    assert "Ann will play the British side" in text(bobs)
    post.send(bobs, "resign confirm")
    (log,) = (data for name, data in files(post.other(ANN)).items() if ".jsonl" in name)
    verdict = verify(log if isinstance(log, bytes) else log.encode(), host.modules)
    assert verdict.complete and verdict.sides.points == {"italian": 731}


def test_announcements_wait_for_the_end_of_quiet_hours_and_a_day_for_daily_mail(host, post, clock):
    def announced(**span):
        clock.advance(**span)
        host.challenge_upkeep.run()
        return [mail["Subject"] for mail in post.collect() if mail["To"] == BOB]

    ann, now = joined(host, post, ANN), clock().hour * 60 + clock().minute
    post.send(joined(host, post, BOB), "announce challenges on")
    host.accounts.choose(account_of(host, BOB), "daily", Hours("UTC", (now, (now + 120) % 1440)))
    clock.advance(minutes=1)
    post.send(ann, "post challenge race note=first")
    assert announced(minutes=118) == [] and len(announced(minutes=1)) == 1
    clock.advance(minutes=1)
    post.send(ann, "post challenge race note=second")
    assert announced(hours=21) == [] and len(announced(hours=3)) == 1


def test_listing_withdrawing_posting_again_and_slips(host, post):
    ann, bob = joined(host, post, ANN), joined(host, post, BOB)
    id = id_in(post.send(ann, "post challenge race"))
    assert f'"accept challenge {id}" and one of: red, blue, any' in text(post.send(bob, "challenges"))
    for line, why in (
        (f"accept challenge {id}", "Say which seat"),
        ("accept challenge 12345", "There is no challenge"),
        (f"repost challenge {id}", "Only its poster"),
        ("post challenge race red=me", "seat=NAME"),
        ("challenges 2", "has 1 page"),
    ):
        assert why in text(post.send(bob, line))
    answer = text(post.send(ann, f"withdraw challenge {id}\nchallenges"))
    assert "There are none" in answer and f"id {id}: Its poster has withdrawn it" in answer
    again = id_in(post.send(ann, f"repost challenge {id}"))
    assert "The game has the id" in text(post.send(bob, f"accept challenge {again} Blue"))
