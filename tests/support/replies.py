"""A player's end of the mail, without the wording: it takes letters from the outbox and writes replies to them."""

from email.message import EmailMessage
from email.utils import make_msgid


def letters(host):
    """Empties the outbox, and gives what it held."""
    found = []
    while letter := host.outbox.lease_next():
        host.outbox.sent(letter)
        found.append(letter)
    return found


def written(text, sender, to, in_reply_to=None, **headers):
    mail = EmailMessage()
    fields = {"From": sender, "To": to, "Subject": "Re: our game", "Message-ID": make_msgid(domain="player.test")}
    fields |= {"In-Reply-To": in_reply_to} | {name.replace("_", "-"): value for name, value in headers.items()}
    for name, value in fields.items():
        if value:
            mail[name] = value
    mail.set_content(text)
    return mail.as_bytes()


def reply(letter, text, sender=None, **headers):
    return written(text, sender or letter.address, letter.reply_to, letter.message_id, **headers)


def bounce(message_id, recipient):
    return (
        "From: MAILER-DAEMON@mail.test\nTo: turns@localhost\nSubject: Undelivered Mail\n"
        'Content-Type: multipart/report; report-type=delivery-status; boundary="b"\n\n'
        "--b\nContent-Type: message/delivery-status\n\nReporting-MTA: dns; mail.test\n\n"
        f"Final-Recipient: rfc822; {recipient}\nAction: failed\nStatus: 5.2.2\n"
        f"Diagnostic-Code: smtp; 552 <b>Mailbox full</b> for {message_id}\n\n"
        f"--b\nContent-Type: text/rfc822-headers\n\nMessage-ID: {message_id}\n\n--b--\n"
    ).encode()
