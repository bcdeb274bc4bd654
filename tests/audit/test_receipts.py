import random
import textwrap
from email import policy
from email.message import EmailMessage

import pytest

from pbem.audit.receipts import Receipt
from pbem.audit.saved_mail import read_receipts
from pbem.audit.verify import verify
from tests.audit.kit import Game, failure_of, opening
from tests.support.toy import MODULES

EVENT = opening().events[-1]
TEXT = EVENT.receipt
RECEIPT = Receipt("racegame", 10, EVENT.hash, EVENT.sig)
FOLDED = textwrap.wrap(TEXT, 40, break_on_hyphens=False)
HTML = f"<p>Réçu:<br><b>pbem-event/1</b>&nbsp;racegame<br>10 {EVENT.hash}<br>&gt; {'<wbr>'.join(EVENT.sig)}</p>"


def mail(body="Your turn.", header=None, **content):
    message = EmailMessage(policy.SMTP)
    message["Subject"] = "Your turn"
    if header:
        message["PBEM-Receipt"] = header
    message.set_content(body, **content)
    return message


def with_attachment(content, **kind):
    message = mail()
    message.add_attachment(content, **kind)
    return message


ENCODED = mail(f"Voilà:\n{TEXT}\n", cte="base64")
SAVED = {
    "text": f"My receipt: {TEXT}. Keep it.".encode(),
    "upper case": TEXT.upper().encode(),
    "folded and quoted": "".join(f"> > {line}\r\n" for line in FOLDED).encode(),
    "hard spaces in Windows-1252": TEXT.replace(" ", "\xa0").encode("cp1252"),
    "invisible breaks": (TEXT[:50] + "\u200b" + TEXT[50:99] + "\xad" + TEXT[99:]).encode(),
    "BOM": TEXT.encode("utf-8-sig"),
    "Notepad's Unicode": "\r\n".join(FOLDED).encode("utf-16"),
    "UTF-16 with no BOM": TEXT.encode("utf-16-be"),
    "a saved page": HTML.encode(),
    "pasted quoted-printable": "=\r\n".join(TEXT[at : at + 9] for at in range(0, len(TEXT), 9)).encode(),
    "quoted-printable": bytes(mail(f"é {TEXT.replace(' ', chr(0xA0))}", cte="quoted-printable")),
    "padded, with CR alone": bytes(mail(f"é {TEXT}", cte="quoted-printable")).replace(b"=\r\n", b"= \r"),
    "base64": bytes(ENCODED),
    "a mail saved by Notepad": bytes(ENCODED).decode().encode("utf-16"),
    "a mail in UTF-16": bytes(mail(TEXT, charset="utf-16", cte="base64")),
    "HTML": bytes(mail(HTML, subtype="html", cte="base64")),
    "the header, in encoded words": bytes(mail(header=TEXT)),
    "the header, folded": ("PBEM-Receipt: " + "\r\n ".join(FOLDED) + "\r\n\r\nHello").encode(),
    "forwarded": bytes(with_attachment(ENCODED)),
    "attached": bytes(with_attachment(bytes(ENCODED), maintype="application", subtype="x", filename="turn.EML")),
    "mbox": b"".join(b"From a@localhost Mon Aug  3 2026\n" + bytes(m) + b"\n" for m in (mail(), ENCODED, ENCODED)),
}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_a_receipt_is_read_however_it_was_saved(saved):
    found = read_receipts([saved])
    assert (found.receipts, found.broken) == ({RECEIPT}, ())


def test_a_receipt_that_is_not_whole_is_reported():
    found = read_receipts([f"{TEXT[:-9]}\nThanks".encode()])
    assert (found.receipts, found.broken) == (set(), (("racegame", 10),))


def test_no_file_crashes_the_reader():
    chance = random.Random(3)
    scraps = [b"", b"\n", b"\n\n", b"=?x?b?", b"\xff", b"&#" + b"9" * 5000 + b";", b"<", b"; charset*=a'b'%ff", b"--"]
    whole = 0
    for _ in range(600):
        saved = chance.choice(list(SAVED.values()))
        at = chance.randrange(len(saved))
        whole += RECEIPT in read_receipts([saved[:at] + chance.choice(scraps) + saved[at + 1 :]]).receipts
    assert whole > 50
    nested = b"Content-Type: message/rfc822\n\n" * 3000 + TEXT.encode()
    assert read_receipts([nested]).receipts == {RECEIPT}


def test_a_forged_receipt_fails_rather_than_blame_the_host():
    for forged in (Receipt("racegame", 10, "0" * 64, EVENT.sig), Receipt("racegame", 10, EVENT.hash, "0" * 128)):
        check, seq, message = failure_of(opening().log(), receipts=[forged])
        assert (check, seq) == ("receipts", 10) and "or the receipt is damaged" in message


def test_a_rewritten_or_shortened_log_is_told_apart():
    assert "cut short" in failure_of(Game().join().log(), receipts=[RECEIPT])[2]
    assert "rewritten" in failure_of(Game().join().play("red", "note x\n" * 9).log(), receipts=[RECEIPT])[2]


def test_an_ancestors_receipt_binds_only_up_to_the_fork():
    early = Game("forkgame", parent=Game().join())
    assert verify(early.log(), MODULES, receipts=[RECEIPT, RECEIPT]).receipts.passed_over == 1
    late = Game("forkgame", parent=Game().join().play("red", "note x\n" * 9))
    assert failure_of(late.log(), receipts=[RECEIPT])[:2] == ("receipts", 10)
