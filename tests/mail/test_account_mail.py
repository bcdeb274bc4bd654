"""Mail about an account: who is answered, what proves the sender, and each line."""

import re

import pytest

from pbem.errors import WrongToken
from pbem.host import NO_SITE, tokens_in
from pbem.host.accounts import limits
from pbem.host.commands.account_inbox import AccountInbox
from pbem.host.messaging.tokens import ACCOUNT_TOKEN_LIFETIME
from pbem.mail.receiver import receive
from tests.mail.no_site import game, host, post  # noqa: F401
from tests.support.by_mail import Post, text
from tests.support.hosting import ANN, BOB, play, started
from tests.support.replies import written

pytestmark = pytest.mark.long

CAT = "cat@example.org"
NEW = f"new race red=me blue={CAT}"


@pytest.fixture
def menu(post, game):
    post.send(post.to(ANN), "mail account")
    return post.other(ANN)


def fresh(host, sender, subject="pbem", lines=NEW):
    return receive(host, written(lines, sender, "turns@localhost", Subject=subject))


def code_in(mail):
    return re.search(r"\b[A-Z0-9]{4}-[A-Z0-9]{4}\b", text(mail))[0]


def newest(host, game):
    (info,) = (info for info in host.games() if info.id != game)
    return info


def test_only_a_player_is_answered_and_only_under_our_subject(open_host, post, game):
    host = open_host(base_url=NO_SITE, open_registration=True)
    host.seating.remove(BOB)
    post.collect()
    assert {fresh(host, CAT), fresh(host, BOB), fresh(host, ANN, "pbem tonight?")} == {"ignored"}
    assert post.collect() == []
    for _ in range(limits.ACCOUNT_MENUS.most + 2):
        fresh(host, ANN, "PBEM")
    menus = post.collect()
    assert [mail["To"] for mail in menus] == [ANN] * limits.ACCOUNT_MENUS.most
    assert "nothing in it was done" in text(menus[0]) and len(host.games()) == 1


def test_neither_a_games_token_nor_an_old_one_nor_a_forwarded_mail_proves_an_account(host, post, clock, game, menu):
    post.send(post.all[0], NEW)
    answer = post.send(menu, NEW, CAT)
    assert answer["To"] == ANN and f"came from {CAT}" in text(answer)
    with pytest.raises(WrongToken):
        host.sign_ins.by_link(tokens_in([menu["Message-ID"]])[0])
    clock.advance(seconds=ACCOUNT_TOKEN_LIFETIME.total_seconds())
    receive(host, written(NEW, ANN, menu["Reply-To"], Subject=f"Re: {menu['Subject']}"))
    assert "nothing in it was done" in text(post.to(ANN)) and len(host.games()) == 1


@pytest.mark.both_databases
@pytest.mark.parametrize(
    "lines",
    [
        f"{NEW} first=blue time=3d",
        f"Hello,\n\nNew race Red=me\nblue={CAT}<mailto:{CAT}> time=“3 days”\n\nfirst=blue\n\nThanks,\nAnn",
    ],
)
def test_a_game_is_started_once_and_joined_by_mail(host, post, game, menu, lines):
    raw = post.reply(menu, lines)
    assert [receive(host, raw) for _ in range(2)] == ["answered", "duplicate"]
    info = newest(host, game)
    assert (info.options, info.clock.hours, info.public) == ({"first": "blue"}, 72, False)
    for invitation in [mail for mail in post.collect() if info.id in mail["Subject"]]:
        assert invitation["To"] == ANN or ANN not in invitation.as_string()
        post.send(invitation, "join a phrase")
    assert host.game(info.id).status == "playing"


@pytest.mark.parametrize(
    ("lines", "why"),
    [
        ("new race red=me", "Nobody has the seat blue"),
        (f"new race red={BOB} blue={CAT}", "Take a seat yourself"),
        ("new race red=me blue=host", "not an e-mail address"),
        (f"{NEW} tim=3d", '"tim" is no seat or setting'),
        (f"{NEW}\ntime 3d", "NAME=VALUE"),
        (f'{NEW} time="3 days', "not closed"),
        (f"{NEW} red=bot", "given twice"),
        (f"{NEW} first=green", "cannot be"),
        ("new chess", "chess"),
        ("fork nosuchgame 3 red=me blue=bot", "no game nosuchgame"),
        (f"delete account {BOB}", "Nothing is deleted yet"),
        ("games\n" * 21, "at most 20 lines"),
    ],
)
def test_a_faulty_line_says_why_and_stops_those_below_it(host, post, menu, lines, why):
    assert why in text(post.send(menu, f"{lines}\n\n{NEW}")) and len(host.games()) == 1


def test_a_quoted_answer_does_nothing(host, post, game, menu):
    answer = post.send(menu, f"modules race\nhelp\n{NEW}")
    for mark in ("> ", ""):
        post.send(answer, "".join(mark + line for line in answer.get_body(("plain",)).get_content().splitlines(True)))
    assert len(host.games()) == 2


def test_games_are_listed_and_one_is_mailed_again(host, post, game, menu):
    others = started(host, BOB, CAT)
    post.collect()
    listed = text(post.send(menu, "games"))
    assert game in listed and "Your turn" in listed and others not in listed
    assert "no seat in game" in text(post.send(menu, f"game {others}"))
    receive(host, post.reply(menu, f"game {game}"))
    (again,) = (mail for mail in post.collect() if game in mail["Subject"])
    assert "1 line was accepted" in text(post.send(again, "step"))


def test_a_finished_game_is_forked_with_other_players_unless_it_is_anothers_private_one(host, post, game, menu):
    play(host, game, "red", "step\nresign confirm")
    post.send(menu, f"fork {game} {host.fork_points(game)[0]} blue=me red={CAT}")
    assert {seat.seat: seat.address for seat in newest(host, game).seats} == {"red": CAT, "blue": ANN}
    play(host, private := started(host, BOB, CAT, public=False), "red", "step\nresign confirm")
    assert "yours or public" in text(post.send(menu, f"fork {private} {host.fork_points(private)[0]} red=me blue=bot"))


def test_an_invited_address_starts_its_first_game_with_a_box_and_saves_a_set_up(open_host):
    post = Post(host := open_host(None, base_url=NO_SITE))
    host.accounts.invite(ANN)
    answer = post.send(post.to(ANN), "set name Ann\nmodules tabletop\nnew tabletop box=sample")
    first, second = host.boxes.choose("", "sample").contents.components.sides
    assert f"Nobody has the seat {first}" in text(answer)
    answer = post.send(answer, f"new tabletop box=sample {first}=me {second}={BOB}")
    assert "started by Ann" in text(post.other(BOB))
    for invitation in post.others:
        post.send(invitation, "join a phrase")
    assert "The set-up Day two is saved" in text(post.send(answer, f"save setup {host.games()[0].id} Day two"))


@pytest.mark.both_databases
def test_an_account_moves_by_a_code_and_its_old_mails_stop_working(host, post, game, menu):
    answer = post.send(menu, f"mail daily\nset address {CAT}")
    assert post.send(answer, f"code {code_in(post.other(CAT))}")["To"] == CAT
    assert (host.contacts.of(game, "red").address, host.contacts.of(game, "red").cadence) == (CAT, "daily")
    assert receive(host, post.reply(answer, NEW)) == "ignored"


@pytest.mark.both_databases
def test_deleting_an_account_resigns_its_games_and_ends_its_mail(host, post, game, menu):
    asked = post.send(menu, "delete account")
    for mark in ("> ", ""):  # the question, quoted, is no answer to it
        post.send(asked, "".join(mark + line for line in asked.get_body(("plain",)).get_content().splitlines(True)))
    line = re.search(r'reply "(delete account \w+)"', text(asked))[1]
    last = post.send(asked, f"{line}\n{NEW}")
    assert "is deleted" in text(last) and host.game(game).result.winner == "blue" and len(host.games()) == 1
    assert {receive(host, post.reply(mail, NEW)) for mail in (menu, last)} | {fresh(host, ANN)} == {"ignored"}


def test_a_crash_among_the_lines_is_told_and_nothing_is_done_twice(host, post, clock, menu, monkeypatch):
    raw = post.reply(menu, NEW)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(AccountInbox, "_carry_out", lambda *_: 1 / 0)
        receive(host, raw)
    assert receive(host, raw) == "duplicate"
    clock.advance(minutes=10)
    assert "The server stopped" in text(post.to(ANN))


@pytest.mark.both_databases
def test_signing_out_everywhere_ends_sessions_links_and_earlier_mails_about_the_account(host, post, game, menu):
    host.sign_ins.ask(ANN, browser="b", client="c")
    session = host.sign_ins.by_code(code_in(post.to(ANN)), browser="b", client="c")
    link, turn = host.all_links(game)["red"], next(mail for mail in post.all if mail["To"] == ANN)
    answer = post.send(menu, "sign out everywhere")
    assert host.accounts.signed_in(session) is None and host.all_links(game)["red"] != link
    assert receive(host, post.reply(menu, NEW)) == "ignored" and len(host.games()) == 1
    assert "Your turn" in text(post.send(answer, "games")) and "It is your turn" in text(post.send(turn, "status"))


def test_a_forwarded_mail_and_a_forged_sender_neither_move_nor_delete_an_account(host, post, game, menu):
    for line in (f"delete account {ANN}", "delete account ABCDEFGH", "delete account"):
        assert post.send(menu, line)["To"] == ANN and host.game(game).status == "playing"
    post.send(menu, f"set address {CAT}")
    receive(host, post.reply(menu, f"code {code_in(post.other(CAT))}"))
    assert host.contacts.of(game, "red").address == ANN


def test_lines_that_bring_a_further_mail_cannot_use_up_the_providers_quota(host, post, clock, game):
    turn = post.to(ANN)
    answer = post.send(turn, "mail account\n" * 50)
    (menu,) = post.others
    for _ in range(3):
        receive(host, post.reply(menu, f"game {game}\n" * 15))
    receive(host, post.reply(answer, "mail account"))
    mails = post.collect()
    assert sum("You asked for this mail" in text(mail) for mail in mails) == limits.FURTHER_MAILS.most - 1
    assert sum("further mails an hour" in text(mail) for mail in mails) == 3


@pytest.mark.parametrize("about", ["Tournament: Cup", "The logs of Cup", "2 new challenges", "A new challenge to Race"])
def test_a_late_reply_to_a_mail_about_the_club_gets_a_new_one_to_reply_to(host, post, game, about):
    notice, subject = post.to(ANN), f"Re: [pbem] {about}"
    assert fresh(host, ANN, subject, "tournaments") == "answered"
    assert "not a reply to a recent one about your account" in text(post.to(ANN))
    receive(host, written("say still a move", ANN, notice["Reply-To"], notice["Message-ID"], Subject=subject))
    assert [line.text for line in host.chat(game, 0)] == ["still a move"]
