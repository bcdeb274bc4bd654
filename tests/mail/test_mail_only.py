"""A site that players cannot reach: no mail holds a link, and a game's page has a line for all that it does."""

import io
import mailbox
import re
import zipfile
from contextlib import closing
from urllib.parse import parse_qs, urlsplit

import pytest

from pbem.host import LARGEST_ATTACHMENT, NO_SITE, Smtp, attaching
from pbem.host.commands.games_by_mail import GamesByMail
from pbem.host.model import mail_kinds
from pbem.mail import extras
from pbem.mail.notifier import send_notices
from pbem.mail.receiver import receive
from tests.audit.kit import command_line
from tests.mail.no_site import game, host, post  # noqa: F401
from tests.notary.kit import Served
from tests.support import toy
from tests.support.by_mail import Post, files, text
from tests.support.hosting import ANN, BOB, parsed, play, settings_from, started
from tests.support.people import signed_in
from tests.support.replies import letters, reply, written
from tests.support.smtp import smtp_server

pytestmark = pytest.mark.long

CAT = "cat@example.org"


@pytest.fixture
def turn(post, game):
    return post.to(ANN)


@pytest.fixture
def ending(host, post, game):
    play(host, game, "red", "note crimson plan\nstep\ndone")
    play(host, game, "blue", "note azure plan\nresign confirm")
    return post.to(ANN)


@pytest.mark.parametrize(
    ("given", "smtp", "public"),
    [
        ("None", False, None),
        ("", False, "http://127.0.0.1:8000"),
        ("", True, None),
        ("http://localhost:8000", True, None),
        ("http://[::1]", True, None),
        ("http://192.168.1.4:8000", True, "http://192.168.1.4:8000"),
        ("https://localhost.example.org", True, "https://localhost.example.org"),
    ],
)
def test_mail_has_links_only_where_they_can_be_opened(open_host, home, given, smtp, public):
    base_url = settings_from({"PBEM_HOME": str(home), "PBEM_BASE_URL": given}).base_url
    host = open_host(base_url=base_url, smtp=Smtp("smtp", "127.0.0.1", 25) if smtp else None)
    assert host.public_url == public
    assert host.sign_in_link().url.startswith("http") and host.sign_ins.by_link(host.sign_in_link().token)


def test_no_kind_of_mail_holds_a_link_or_points_to_a_page(host, post, clock, monkeypatch):
    kinds, lease_next = set(), host.outbox.lease_next

    def noting(_):
        mail = lease_next()
        kinds.add(mail and mail.kind)
        return mail

    monkeypatch.setattr(type(host.outbox), "lease_next", noting)
    game, other = (started(host) for _ in range(2))
    post.collect()
    sent = [attaching(host.attachments.receive(game, "blue", f"{n}.bin", b"file %d" % n)) for n in range(11)]
    play(host, game, "blue", "\n".join([*sent, *[f"say {'word ' * 300}"] * 30]))
    play(host, game, "red", "step")
    receive(host, written("status", ANN, "turns@localhost", Subject=post.all[0]["Subject"]))
    turn = post.send(post.to(ANN), "help\nstatus\nlog\nmail account\nmail to cat@example.org\nmail daily")
    receive(host, post.reply(turn, "step", "ann@work.example.org"))
    for each in (game, other):
        play(host, each, "red", "done")
        play(host, each, "blue", "done")
    post.collect()
    clock.advance(days=1)
    post.collect()
    host.substitute(game, "blue", CAT)
    host.seating.abandon(other)
    host.accounts.invite("dan@example.org")
    host.sign_ins.ask(ANN, browser="b", client="c")
    post.collect()
    account = signed_in(host, CAT)
    host.accounts.ask_to_move(account, "cat@new.example.org")
    host.accounts.move(account, re.search(r"\w{4}-\w{4}", text(post.to("cat@new.example.org")))[0], session="")
    post.collect()
    every_kind = {kind for name, kind in vars(mail_kinds).items() if name.isupper()} - {mail_kinds.STILL_DUE}
    # The others need a clock, a new revision, a damaged game or the like to come about, so they are queued by hand.
    for kind in sorted(every_kind - kinds):
        play(host, game, "red", "note again")
        with host.storage.write(game) as tx:
            host.outbox.queue(tx, game, kind, ["red"], news="Something happened.")
        with monkeypatch.context() as patch:
            patch.setattr("pbem.host.messaging.mail_builder._overtaken", lambda *_: False)
            post.collect()
    assert kinds - {None} == every_kind | {"digest"}
    for mail in post.all:
        bodies = [part.get_content() for part in mail.walk() if part.get_content_maintype() == "text"]
        whole = " ".join(" ".join((*bodies, *map(str, mail.values()))).split())
        assert not re.findall(r'://|127\.0\.0\.1|href="(?!mailto:)|\bpage\b|\bbutton\b|on the site\b(?!\))', whole), (
            whole
        )


def test_a_notarys_address_is_in_no_mail(open_host, tmp_path):
    notary = Served(tmp_path / "notary")
    try:
        post = Post(host := open_host(base_url=NO_SITE, notary_url=notary.client.url))
        started(host)
        last = post.send(post.to(ANN), "resign confirm")
    finally:
        notary.server.shutdown()
        notary.server.server_close()
    assert "--notary ADDRESS" in text(last)
    assert "No game was started. The notary " in text(post.send(last, "rematch"))
    post.send(last, "mail account")
    assert "No game can be started" in text(post.send(post.other(ANN), "new race red=me blue=bot"))
    assert not any("://" in mail.as_string() for mail in post.all)


def test_the_unsubscribe_header_starts_a_mail_that_does_it_and_nothing_else(host, post, game, turn):
    address = urlsplit(re.fullmatch("<(mailto:.*)>", turn["List-Unsubscribe"])[1])
    (subject,) = parse_qs(address.query)["subject"]

    def send(subject):
        return receive(
            host, written("resign confirm", CAT, address.path, Subject=subject, Auto_Submitted="auto-generated")
        )

    assert send(subject.replace("red", "blue")) == "ignored" and host.contacts.of(game, "red").cadence == "immediate"
    send(subject)
    assert [host.contacts.of(game, seat).cadence for seat in ("red", "blue")] == ["none", "immediate"]
    assert post.collect() == [] and host.game(game).status == "playing"


def test_declining_calls_off_only_a_game_that_has_not_begun(host, post, turn):
    assert "has begun" in text(post.send(turn, "decline game"))
    game = host.create("race", {"red": ANN, "blue": BOB})
    invitation = post.to(BOB)
    assert '"decline game"' in text(invitation)
    post.send(invitation, "Sorry, no time.\n\ndecline game")
    assert host.game(game).result.reason == "abandoned" and "Blue player has called off" in text(post.other(ANN))


def test_declining_a_draw_is_still_the_games(host, post, game, turn):
    play(host, game, "blue", "offer draw")
    post.send(turn, "decline draw")
    assert host.game(game).pending.draw == ()


def test_each_last_mail_has_the_whole_log_and_says_how_to_check_it(host, post, game, turn):
    play(host, game, "blue", "say hello")
    answer = post.send(turn, "note crimson plan\npeek\nresign confirm")
    for mail in (answer, *post.others):
        assert files(mail) == {f"{game}.jsonl": host.export(game, None)}
        assert f"pbem verify {game}.jsonl --receipts MAIL" in text(mail)
    assert b"crimson" in files(post.other(BOB))[f"{game}.jsonl"]
    assert files(post.send(answer, "status")) == {}


def test_a_running_games_log_report_and_past_hold_no_secret_of_the_other_side(host, post, game):
    play(host, game, "red", "note crimson plan\nstep\ndone")
    play(host, game, "blue", "note azure plan")
    answer = post.send(
        post.to(BOB), "mail log\nmail report\nmail position 4\nmail position 4 as red\nmail position 4 as all"
    )
    everything = text(answer).encode() + b"".join(files(answer).values())
    assert b"azure" in files(answer)[f"{game}.jsonl"] and b"crimson" not in everything
    assert text(answer).count("open when it has ended") == 2 and "holds your side's secrets" in text(answer)
    assert f"{game}-report.txt" in files(answer)


def test_a_finished_games_past_can_be_seen_as_anybody_saw_it(post, ending):
    assert "crimson" not in text(post.send(ending, "mail position 5 as blue")).partition("Back to the present")[0]
    assert "crimson" in text(post.send(ending, "mail position 5 as red")).partition("Back to the present")[0]
    assert "There is no event 99" in text(post.send(ending, "mail position 99"))


def test_a_past_position_of_a_game_with_a_map_is_drawn(open_host):
    post = Post(host := open_host(None, base_url=NO_SITE))
    game = host.create("somaliland", {"italian": ANN, "british": BOB})
    for seat in ("italian", "british"):
        play(host, game, seat, "join a phrase")
    answer = post.send(post.to(ANN), "mail position turn 1")
    assert "This was the position after event 2, in turn 1." in text(answer) and "Italian VP 0" in text(answer)
    assert any(part.get_content_type() == "image/png" for part in answer.walk())


def test_a_reply_that_brings_our_files_back_passes_none_on(host, post, game, turn):
    play(host, game, "blue", "say resign confirm")
    answer = post.send(turn, "mail verifier\nmail chat\nmail report")
    assert len(files(answer)) == 4
    back = parsed(post.reply(answer, "step"))
    for name, content in files(answer).items():
        back.add_attachment(content, "application", "octet-stream", filename=f"copy of {name}")
    receive(host, back.as_bytes())
    assert "a game's log" in text(post.to(ANN))
    assert b"attachment" not in host.export(game, "red") and host.game(game).status == "playing"


def test_a_long_log_is_zipped_and_one_too_long_is_left_out(host, post, game, ending, monkeypatch):
    monkeypatch.setattr(extras, "LARGEST_PLAIN_LOG", 100)
    (packed,) = files(post.send(ending, "mail log")).values()
    assert zipfile.ZipFile(io.BytesIO(packed)).read(f"{game}.jsonl") == host.export(game, None)
    monkeypatch.setattr(extras, "MOST_ENCLOSED", 100)
    answer = post.send(ending, "mail log")
    assert files(answer) == {} and "that a mail can carry" in text(answer)


def test_a_mail_that_is_too_large_for_the_server_goes_without_its_files(open_host):
    with smtp_server(data_size_limit=30_000) as inbox:
        host = open_host(smtp=Smtp("smtp", "127.0.0.1", inbox.port))
        started(host)
        receive(host, reply(letters(host)[-1], "step\nmail verifier"))
        assert send_notices(host) == 1
    mail = parsed(inbox.envelopes[-1].content)
    assert files(mail) == {} and "would not take it" in text(mail) and "1 line was accepted" in text(mail)


def test_anothers_file_comes_on_request(host, post, game, turn):
    play(host, game, "blue", attaching(host.attachments.receive(game, "blue", "Plan B.pdf", b"%PDF plan")))
    line = re.search(r"mail file \w{8}", text(post.to(ANN)))[0]
    for asked in (line, "mail file plan b.pdf"):
        assert files(post.send(turn, asked)) == {"Plan B.pdf": b"%PDF plan"}
    assert line[-8:] in text(post.send(turn, "mail files"))
    assert "no such file" in text(post.send(turn, "mail file other.pdf"))


def test_a_file_that_is_too_large_for_a_mail_comes_in_halves(host, post, game, turn, monkeypatch):
    assert LARGEST_ATTACHMENT / 2 < extras.MOST_ENCLOSED
    monkeypatch.setattr(extras, "MOST_ENCLOSED", 200)
    play(host, game, "blue", attaching(host.attachments.receive(game, "blue", "a.vlog", whole := bytes(range(255)))))
    post.collect()
    first = post.send(turn, "mail file a.vlog")
    second = post.send(first, re.search(r'other half, send "(.*?)"', text(first))[1])
    assert files(first)["a.vlog.001"] + files(second)["a.vlog.002"] == whole


def test_anothers_text_file_comes_zipped_so_that_no_reply_can_quote_it(host, post, game, turn):
    play(host, game, "blue", attaching(host.attachments.receive(game, "blue", "read.txt", b"resign confirm")))
    packed = files(post.send(turn, "mail file read.txt"))["read.txt.zip"]
    assert zipfile.ZipFile(io.BytesIO(packed)).read("read.txt") == b"resign confirm"


def test_the_last_mails_command_checks_its_log_against_the_saved_mails(post, game, turn, tmp_path, monkeypatch, capsys):
    last = post.send(post.send(turn, "peek\nmail verifier\nmail report"), "resign confirm")
    monkeypatch.chdir(tmp_path)
    (tmp_path / f"{game}.jsonl").write_bytes(files(last)[f"{game}.jsonl"])
    with closing(mailbox.mbox(tmp_path / "MAIL")) as saved:
        for mail in (mail for mail in post.all if mail["To"] == ANN):
            saved.add(mail.as_bytes())
    words = re.search(r"pbem (verify \S+ --receipts MAIL)", text(last))[1].split()
    status, told, _ = command_line(monkeypatch, capsys, toy.MODULES)(*words)
    assert status == 0 and told.startswith("VERIFIED") and "IN PART" not in told and "Your mails list" in told


def test_notes_are_added_to_read_and_cleared(host, post, game, turn):
    host.seating.keep_notes(game, "red", "From the page")
    assert "- From the page - Hold Berbera" in text(post.send(turn, "notes add Hold Berbera\nmail notes"))
    assert "Hold Berbera" in text(post.send(turn, "notes clear")) and host.seating.notes(game, "red") == ""
    assert b"Berbera" not in host.export(game, "red")


def test_a_rematch_is_made_once_whoever_asks(host, post, game, ending):
    bobs = [mail for mail in post.all if mail["To"] == BOB][-1]
    answer = post.send(ending, "rematch swapped")
    again = host.rematches.of(game)
    assert again in text(answer) and "(blue)" in post.other(ANN)["Subject"]
    assert f"already, game {again}" in text(post.send(bobs, "Rematch")) and len(host.games()) == 2


def test_a_running_game_has_no_rematch(host, post, turn):
    assert "once this game is over" in text(post.send(turn, "rematch")) and len(host.games()) == 1


def test_a_finished_game_is_forked_once_by_a_mail_that_comes_twice(host, post, game, ending):
    at = host.fork_points(game)[1]
    raw = post.reply(ending, f"offer fork {at}")
    assert [receive(host, raw) for _ in range(2)] == ["answered", "duplicate"]
    (fork,) = (info for info in host.games() if info.id != game)
    assert (fork.parent.game, fork.parent.seq) == (game, at)
    assert {seat.seat: seat.address for seat in fork.seats} == {"red": ANN, "blue": BOB}
    assert sum(fork.id in text(mail) or fork.id in mail["Subject"] for mail in post.collect()) == 3


def test_a_crash_while_a_rematch_is_made_still_leaves_an_answer(host, post, clock, ending, monkeypatch):
    monkeypatch.setattr(GamesByMail, "rematch", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        receive(host, post.reply(ending, "rematch"))
    clock.advance(minutes=1)
    assert "If no invitation comes" in text(post.to(ANN))


def test_a_players_private_mail_to_the_hosts_mailbox_is_not_answered(host, post, turn):
    assert receive(host, written("done", ANN, "turns@localhost", Subject="Did you post the parcel?")) == "ignored"
    assert post.collect() == []
