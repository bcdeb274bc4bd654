"""Files that come with a mail: which are meant, and that each is stored, logged and told of once."""

from datetime import timedelta
from hashlib import sha256
from io import BytesIO

import pytest
from PIL import Image

from pbem.errors import BadRequest
from pbem.games import somaliland
from pbem.host import attaching
from pbem.host.uploads import attachments
from pbem.mail.notifier import send_notices
from pbem.mail.reading import read
from pbem.mail.receiver import receive
from pbem.render.jpeg import jpeg_bytes
from pbem.web import create_app, visitor
from tests.mail.test_replies import answer
from tests.support.hosting import ANN, BOB, parsed, play, seated, sql, started, stored, take_mail
from tests.support.photographs import phone_photograph, picture
from tests.support.replies import letters, reply, written
from tests.web.visitor import Visitor

pytestmark = pytest.mark.long

PHOTO = phone_photograph()


@pytest.fixture
def game(host):
    return started(host)


@pytest.fixture
def turn(host, game):
    return [letter for letter in letters(host) if letter.seat == "red"][-1]


def with_files(raw, files=None):
    mail = parsed(raw)
    for name, content in (files or {"IMG_1.JPG": PHOTO}).items():
        mail.add_attachment(content, "application", "octet-stream", filename=name)
    return mail.as_bytes()


def attached(host, game):
    return [line.file for line in host.whole_report(game, None) if line.file]


def test_a_photograph_goes_with_the_move_once_and_reaches_the_opponents_notice(host, home, game, turn):
    raw = with_files(
        reply(turn, "Hello,\n\nstep\ndone\n\n[image: IMG_1.JPG]"), {"IMG_1.JPG": PHOTO, "save.vsav": b"PK"}
    )
    assert (receive(host, raw), receive(host, raw)) == ("answered", "duplicate")
    photo, save = attached(host, game)
    served = host.attachments.read(game, photo)
    assert stored(home, game)[-2].body["text"] == f"attachment {sha256(served).hexdigest()} {len(served)} IMG_1.jpg"
    assert host.attachments.read(game, save) == b"PK"
    send_notices(host)
    _, notice = take_mail(home)
    text = notice.get_body(("plain",)).get_content()
    assert notice["To"] == BOB and "Red attaches IMG_1.jpg" in text and f"?file={save}" in text
    (preview,) = (part.get_content() for part in notice.walk() if part.get_content_maintype() == "image")
    assert Image.open(BytesIO(preview)).size == (480, 640)


@pytest.mark.parametrize("text", ["I forgot this.", "help"])
def test_a_photograph_with_no_move_is_mailed_to_the_opponent_only_after_a_yes(host, game, turn, text):
    play(host, game, "red", "done")
    letters(host)
    held = answer(host, with_files(reply(turn, text)))
    assert attached(host, game) == []
    receive(host, reply(held, "yes"))
    news, told = letters(host)
    assert (news.address, told.answered.refused) == (BOB, None) and "attaches IMG_1.jpg" in news.news


@pytest.mark.parametrize(("files", "count"), [({"a.jpg": PHOTO}, 1), ({"orders.doc": b"step"}, 0)])
def test_a_say_is_enough_for_a_photograph_but_not_for_a_document(host, game, turn, files, count):
    receive(host, with_files(reply(turn, "say Here is the table."), files))
    assert len(attached(host, game)) == count


def test_what_a_program_adds_is_known_by_its_name_too_and_the_move_is_played(host, game, turn):
    added = ("winmail.dat", "Ann Lee.VCF", "smime.p7m", "smime.p7s", "signature.asc")
    mail = parsed(with_files(reply(turn, "step"), dict.fromkeys(added, b"private")))
    mail.add_attachment(picture((120, 120), "PNG"), "image", "png", filename="image001.png")
    told = answer(host, mail.as_bytes()).answered
    assert (told.accepted, told.held, len(told.remarks), attached(host, game)) == (("step",), None, 4, [])


def test_files_from_before_an_account_was_made_go_with_it(host, home, game):
    play(host, game, "red", attaching(order := host.attachments.receive(game, "red", "a.txt", b"a")))
    host.accounts.invite(ANN)
    (ann := Visitor(create_app(host))).sign_in(host, ANN)
    with ann.client:
        ann.get("/")
        account = visitor.account()
    host.seating.delete(account)
    assert host.attachments.read(game, order.path) is None


def test_a_picture_cannot_grow_past_the_limit_as_it_is_cleaned(host, game, monkeypatch):
    Image.effect_noise((200, 200), 60).save(small := BytesIO(), "WEBP", quality=1)
    monkeypatch.setattr(attachments, "LARGEST_ATTACHMENT", small.tell())
    with pytest.raises(BadRequest, match="grows past"):
        host.attachments.receive(game, "red", "a.webp", small.getvalue())


def test_a_held_mail_keeps_its_files_for_the_yes(host, game, turn):
    held = answer(host, with_files(reply(turn, "setp 2")))
    path = "{}/{}".format(*held.answered.held.lines[-1].split()[2::2])
    assert attached(host, game) == [] and host.attachments.read(game, path) is None
    told = answer(host, reply(held, "yes")).answered
    assert attached(host, game) == [path] and host.attachments.read(game, path) and not told.remarks


@pytest.mark.parametrize("instead", ["step 1", "setp 1"])
def test_a_held_file_that_other_orders_replace_is_named(host, game, turn, instead):
    held = answer(host, with_files(reply(turn, "setp 2")))
    (remark,) = answer(host, reply(held, instead)).answered.remarks
    assert '"IMG_1.jpg" was not attached' in remark and attached(host, game) == []


def test_a_mail_from_an_unknown_address_keeps_its_files_until_it_is_confirmed(host, game, turn):
    assert receive(host, with_files(reply(turn, "step", "work@example.com"))) == "held"
    (question,) = letters(host)
    assert "IMG_1.jpg" in question.held[-1] and attached(host, game) == []
    answer(host, reply(question, "confirm"))
    assert len(attached(host, game)) == 1


def test_a_file_after_a_refused_move_waits_and_lapses(host, home, game, turn, clock):
    (line,) = answer(host, with_files(reply(turn, "step 99"))).answered.unplayed
    clock.now += attachments.SENT_FILE_KEPT + timedelta(days=1)
    host.prune()
    assert sql(home, "SELECT * FROM file_parts") == []
    assert "Send the file itself" in host.submit(game, "red", line, via="api").skipped[0].reason


def test_nothing_is_stored_for_a_mail_with_no_token(host, home, game):
    letters(host)
    told = answer(host, with_files(written("See this.", ANN, "turns@localhost"))).answered
    assert told.refused and sql(home, "SELECT * FROM file_links") == []


def test_each_file_that_cannot_be_taken_is_named_and_the_move_stands(host, game, turn, monkeypatch):
    monkeypatch.setattr("pbem.mail.receiver.MOST_ATTACHMENTS_AT_ONCE", 1)
    files = {"a.heic": b"\0\0\0\x18ftypheic", "b.jpg": PHOTO[:5000], "c.txt": b"", "d.txt": b"d", "e.txt": b"e"}
    told = answer(host, with_files(reply(turn, "step"), files)).answered
    causes = ("HEIC", "damaged", "empty", "can bring 1")
    assert all(cause in remark for cause, remark in zip(causes, told.remarks, strict=True))
    assert told.accepted[0] == "step" and len(attached(host, game)) == 1


def test_a_typed_hash_claims_nothing(host, game):
    order = host.attachments.receive(game, "red", "plan.txt", b"my plan")
    line, other = attaching(order).removeprefix("try "), started(host)
    never_sent = host.submit(game, "red", f"attachment {'0' * 64} 7 plan.txt", via="api").refused.reason
    tries = [
        (game, "blue", line),
        (other, "red", line),
        (game, "red", line + "2"),
        (game, "red", line.replace(" 7 ", " 8 ")),
    ]
    assert {host.submit(*each, via="api").refused.reason for each in tries} == {never_sent}
    assert "already" in host.submit(game, "red", f"{line}\n{line}", via="api").refused.reason
    assert host.submit(game, "blue", line, via="api").refused.reason == never_sent
    assert (host.attachments.read(game, order.path), host.attachments.read(other, order.path)) == (b"my plan", None)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_a_photograph_is_served_upright_and_without_its_position(host, game, format):
    sent = phone_photograph(format)
    play(host, game, "red", attaching(order := host.attachments.receive(game, "red", "table", sent)))
    served = host.attachments.read(game, order.path)
    assert b"Acacia" in sent and b"Acacia" not in served and b"Telltale" not in served
    assert Image.open(BytesIO(served)).size == (480, 640) and sha256(served).hexdigest() == order.sha256


@pytest.mark.parametrize("format", ["JPEG", "PNG", "GIF"])
def test_a_picture_with_no_metadata_keeps_its_hash(host, game, format):
    sent = picture(format=format)
    assert host.attachments.receive(game, "red", "table", sent).sha256 == sha256(sent).hexdigest()


@pytest.mark.parametrize(
    "name", ["../../a#1; done.txt", "C:\\x\\„Zug“ 3.pdf", "\u202egpj.exe", "..", "é" * 300 + ".txt"]
)
def test_any_name_makes_one_order(host, game, name):
    order = host.attachments.receive(game, "red", name, b"x")
    assert len(play(host, game, "red", attaching(order)).accepted) == 1 and attached(host, game) == [order.path]
    assert order.name.isprintable() and "/" not in order.name and len(order.name) <= attachments.LONGEST_FILE_NAME


def test_size_count_and_quota_have_limits(open_host, monkeypatch):
    host = open_host(quota_mb=1)
    game, second = started(host), started(host)
    monkeypatch.setattr(attachments, "MOST_ATTACHMENTS", 1)
    host.attachments.receive(game, "red", "a", b"a" * 600_000)
    for where, size, cause in ((game, 1, "can send 1"), (second, 600_000, "left of"), (second, 21_000_000, "20 MB")):
        with pytest.raises(BadRequest, match=cause):
            host.attachments.receive(where, "red", "b", b"b" * size)
    host.attachments.receive(game, "blue", "b", b"b" * 600_000)


def test_somaliland_takes_one_too_and_its_log_replays(open_host):
    host = open_host({"somaliland": somaliland.MODULE})
    game = seated(host, "somaliland", {"italian": ANN, "british": BOB})
    play(host, game, "british", attaching(host.attachments.receive(game, "british", "a.txt", b"a")))
    assert host.check().ok and len(attached(host, game)) == 1


def html_mail(html, name, content, disposition="inline"):
    mail = parsed(written("done", ANN, "turns@localhost"))
    mail.add_alternative(html, subtype="html")
    mail.get_payload()[1].add_related(content, "image", "jpeg", cid="<p@x>", filename=name, disposition=disposition)
    return read(mail.as_bytes())


IMAGE = '<img src="cid:p@x">'


@pytest.mark.parametrize(
    ("html", "content", "fate"),
    [
        (f"<p>done</p>{IMAGE}", PHOTO, "attached"),
        (f"<p>done</p><p>Ann</p>{IMAGE}", picture((120, 120)), "named"),
        (f"<p>done</p><p>Ann</p>{IMAGE}", picture((1200, 320)), "named"),
        (f'<p>done</p><div class="gmail_signature">Ann{IMAGE}</div>', PHOTO, "named"),
        (f"<p>done</p><p>--</p>{IMAGE}", PHOTO, "named"),
        (f'<p>done</p><blockquote type="cite">[pbem] {IMAGE}</blockquote>', PHOTO, "silent"),
        (f'<p>done</p><div id="divRplyFwdMsg">From: us</div>{IMAGE}', PHOTO, "silent"),
        (f'<blockquote type="cite">[pbem] Your turn</blockquote><p>done</p>{IMAGE}', PHOTO, "attached"),
        ("<p>done</p>", jpeg_bytes(Image.open(BytesIO(PHOTO))), "silent"),
    ],
    ids=range(9),
)
@pytest.mark.parametrize("disposition", ["inline", "attachment"])
def test_a_picture_in_the_text_is_meant_unless_it_is_a_logo_or_quoted(html, content, fate, disposition):
    found = html_mail(html, "image001.jpg", content, disposition)
    assert ("attached" if found.attachments else "named" if found.not_attached else "silent") == fate


def test_a_signature_and_a_card_are_not_meant_but_a_players_own_map_is():
    mail = parsed(written("done", ANN, "turns@localhost"))
    mail.add_attachment(b"0", "application", "pkcs7-signature", filename="smime.p7s")
    mail.add_attachment(b"BEGIN:VCARD", "text", "vcard", filename="ann.vcf")
    mail.add_attachment(picture((50, 50), "PNG"), "image", "png", filename="map.png")
    found = read(mail.as_bytes())
    assert (found.attachments, found.not_attached) == (("map.png",), ("ann.vcf: a visiting card",))


def test_a_saved_copy_of_our_mail_is_not_passed_on_since_it_opens_the_seat():
    found = read(with_files(written("done", ANN, "turns@localhost"), {"turn.html": b"<h1>[pbem] It is your turn"}))
    assert not found.attachments and "token" in found.not_attached[0]
