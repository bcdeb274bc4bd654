"""Turns a queued mail's contents into a MIME message. Of players' text, headers hold only titles and file names."""

import re
from email import policy
from email.message import EmailMessage
from hashlib import sha256
from urllib.parse import quote

from msgspec.structs import replace

from pbem.host import AccountMail, Digest, Farewell, Notice, OutgoingMail, SingleMail, picture_type
from pbem.mail.headers import LONGEST_LINE, new_mail
from pbem.mail.writing.account import write_account_mail
from pbem.mail.writing.confirmation import write_confirmation
from pbem.mail.writing.digest import write_digest
from pbem.mail.writing.farewell import write_farewell
from pbem.mail.writing.formatting import as_html, as_text
from pbem.mail.writing.notice import write_notice
from pbem.mail.writing.parts import Extras, File, MailContent, Picture, Prose

_NO_EXTRAS = Extras()
_NOTARYS_ADDRESS = re.compile(r"(?<=notary) at https?://\S+")


def compose(
    mail: SingleMail | Digest, sender: tuple[str, str], *, pictures: bool = True, extras: Extras = _NO_EXTRAS
) -> EmailMessage:
    """The message in plain text and HTML. Without `pictures` it has no map, which saves over half of the work."""
    written = _written(mail, pictures=pictures)
    written = replace(written, parts=(*extras.first, *written.parts, *extras.last))
    written = written if _has_links(mail) else _without_notarys_address(written)
    notice = mail if isinstance(mail, Notice) else None
    answer = mail if isinstance(mail, Notice | AccountMail) and mail.answered else None
    message = new_mail(
        sender,
        mail.address,
        written.subject,
        reply_to=mail.reply_to,
        date=mail.date,
        message_id=mail.message_id,
        earlier=tuple(filter(None, (notice.thread if notice else None, answer.in_reply_to if answer else None))),
        is_answer=bool(answer and (notice or answer.in_reply_to)),
    )
    if notice:
        _add_unsubscribe(message, notice, sender[1])
        message["PBEM-Receipt"] = notice.receipt
    elif isinstance(mail, Digest):
        _add_unsubscribe(message, mail.notices[0], sender[1])
    message["MIME-Version"] = "1.0"
    message.make_alternative()
    message.attach(_text_part(as_text(written, mail.verbs), "plain"))
    message.attach(_html_part(written, mail, sender[1].rpartition("@")[2]))
    if extras.files:
        message.make_mixed()
        for file in extras.files:
            message.attach(_file_part(file))
    return message


def _written(mail: SingleMail | Digest, *, pictures: bool) -> MailContent:
    match mail:
        case Notice():
            return write_notice(mail, pictures=pictures)
        case Digest():
            return write_digest(mail, pictures=pictures)
        case AccountMail():
            return write_account_mail(mail)
        case Farewell():
            return write_farewell(mail)
    return write_confirmation(mail)


def _has_links(mail: SingleMail | Digest) -> bool:
    first = mail.notices[0] if isinstance(mail, Digest) else mail
    return bool(first.link if isinstance(first, Notice) else isinstance(first, AccountMail) and first.site)


def _without_notarys_address(written: MailContent) -> MailContent:
    """The reason why dice or a new game have not come may name it, and a mail program would make it a link."""
    parts = (replace(x, text=_NOTARYS_ADDRESS.sub("", x.text)) if isinstance(x, Prose) else x for x in written.parts)
    return MailContent(written.subject, _NOTARYS_ADDRESS.sub("", written.lead), tuple(parts))


def _add_unsubscribe(message: EmailMessage, notice: Notice, our_address: str) -> None:
    url, subject = notice.unsubscribe_url, notice.unsubscribe_subject
    mailto = subject and f"mailto:{quote(our_address, safe='@')}?subject={quote(subject)}"
    message["List-Unsubscribe"] = ", ".join(f"<{way}>" for way in (url, mailto) if way)
    if url and url.startswith("https:"):  # RFC 8058 allows one-click on no other
        message["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"


def _file_part(file: File) -> EmailMessage:
    """Only a picture has a type, so that no mail program shows another file as text, or changes its line ends."""
    part = EmailMessage(policy.SMTP.clone(max_line_length=76))
    kind, _, subtype = (picture_type(file.name) or "application/octet-stream").partition("/")
    part.set_content(file.content, kind, subtype, disposition="attachment", filename=file.name)
    del part["MIME-Version"]
    return part


def _text_part(text: str, subtype: str) -> EmailMessage:
    # A part has the usual policy, whose line length is also that of quoted-printable and base64.
    part = EmailMessage(policy.SMTP.clone(max_line_length=76))
    readable = text.isascii() and max(map(len, text.splitlines())) <= LONGEST_LINE
    part.set_content(text, subtype=subtype, cte="7bit" if readable else "quoted-printable")
    del part["MIME-Version"]
    return part


def _html_part(written: MailContent, mail: OutgoingMail, domain: str) -> EmailMessage:
    # A picture is named for its content: programs that cache by name must not show last turn's map.
    contents = (each.content for each in written.parts if isinstance(each, Picture))
    pictures = {content: f"{sha256(content).hexdigest()[:20]}@{domain}" for content in contents}
    part = _text_part(
        as_html(written, mail.verbs, {content: f"cid:{cid}" for content, cid in pictures.items()}), "html"
    )
    for content, cid in pictures.items():
        subtype, name = ("png", "map.png") if content.startswith(b"\x89PNG") else ("jpeg", "picture.jpg")
        part.add_related(content, "image", subtype, cid=f"<{cid}>", disposition="inline", filename=name)
    if pictures:
        part.set_param("type", "text/html")
    return part
