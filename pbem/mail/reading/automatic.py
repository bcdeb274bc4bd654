"""Tells mail that a program sent from mail that a person wrote (RFC 3834), and reads bounces (RFC 3464)."""

import re

import msgspec

from pbem.mail.reading.mime import Part, open_mail

_AUTOMATIC_HEADERS = (
    "list-id", "list-post", "list-unsubscribe", "mailing-list", "x-autoreply", "x-autorespond", "x-autoresponder",
    "x-auto-reply", "x-autoreply-from", "x-mail-autoreply", "x-vacation", "x-ms-exchange-generated-message-source",
)  # fmt: skip
_AUTOMATIC_TYPES = (
    "multipart/report", "message/disposition-notification", "text/vnd.google.email-reaction+json",
)  # fmt: skip
_TAGS = r"(?:\[[^\]]{0,40}\]\s*){0,3}"
_AUTOMATIC_SUBJECT = re.compile(
    _TAGS + r"\W{0,3}(?:"
    r"auto(?:matic|mated)?[ -]?(?:reply|response|answer)|out of (?:the )?office|away from (?:my|the)"
    r"|(?:on )?vacation (?:reply|response|notice)|automatische? (?:antwort|antwoord)|abwesenheit|afwezig"
    r"|réponse automatique|absente? du bureau|respuesta automática|fuera de (?:la )?oficina|resposta automática"
    r"|risposta automatica|fuori (?:sede|ufficio)|automatisk?t? svar|autosvar|frånvaro|automaattinen vastaus"
    r"|odpowiedź automatyczna|automatyczna odpowiedź|autoodpowiedź|automatická odpověď|automatikus válasz"
    r"|otomatik yanıt|автоматический ответ|автоответ|自動応答|自動返信|自动回复|自动答复|自動回覆|자동 회신"
    r"|(?:auto|ooo|(?:not )?read|delivered|gelesen|lu|letto|leído|lida|gelezen|läst|przeczytano|прочитано|開封|已读)"
    r"\s?[:：])",
    re.IGNORECASE,
)
_FAILURE_SUBJECT = re.compile(
    r"undeliver|returned mail|failure|failed|not be delivered|unzustellbar|non remis|non recapitabile|onbestelbaar"
    r"|no se puede entregar|não é possível entregar|не ?доставлен|配信不能|退信",
    re.IGNORECASE,
)
_DELAY_SUBJECT = re.compile(r"delay|warning|still being retried", re.IGNORECASE)
_NO_PERSON = re.compile(r"(?:mailer-daemon|no-?reply|do-?not-?reply)[@+]")
_DAEMON = re.compile(r"mailer-daemon|mail delivery", re.IGNORECASE)

_SEARCHED = 50_000
_STATUS = re.compile(r"(?<![\d.])[45]\.\d{1,3}\.\d{1,3}(?!\.?\d)")
_SMTP_REPLY = re.compile(r"\b[45]\d\d[ -][^\n]{1,300}")
_NAMED = re.compile(r"^[ \t]{0,8}<?([^\s<>@]{1,64}@[\w.-]{1,255})>?(?::|[ \t]*$)", re.MULTILINE)
_ORIGINAL_ID = re.compile(r"^message-id:\s{0,9}(<[!-;=?-~]{1,250}>)", re.MULTILINE | re.IGNORECASE)


class Bounce(msgspec.Struct, frozen=True):
    """What the report does not say is empty."""

    recipient: str
    status: str
    """Such as `5.1.1`."""
    reason: str
    """The refusing server's own words."""
    message_id: str
    """That of the mail which did not arrive."""


def is_automatic(mail: Part) -> bool:
    return bool(
        re.split(r"[\s;(]", mail.header("auto-submitted").lower())[0] not in ("", "no")
        or any(mail.has(name) for name in _AUTOMATIC_HEADERS)
        or {mail.header(name).lower() for name in ("precedence", "x-precedence")}
        & {"bulk", "list", "junk", "auto_reply"}
        or _has_no_return_path(mail)
        or any(part.type in _AUTOMATIC_TYPES for part in mail.walk())
        or any(_NO_PERSON.match(address) for address in mail.addresses("from"))
        or _AUTOMATIC_SUBJECT.match(mail.words("subject"))
    )


def bounce_in(mail: Part) -> Bounce | None:
    """None for a warning of delay or a report of success: such mail is merely automatic."""
    report = next((part for part in mail.walk() if part.type.endswith("delivery-status")), None)
    if report:
        groups = [open_mail(group.encode(errors="replace")) for group in report.text()[:_SEARCHED].split("\n\n")[:50]]
        failed = next((group for group in groups if group.header("action").lower().startswith("fail")), None)
        if failed is None:
            return None
        recipients = failed.addresses("original-recipient", "final-recipient")
        reason = failed.header("diagnostic-code").split(";", 1)[-1]
        return _bounce(mail, recipients, failed.header("status"), reason)
    if not _fails_in_words(mail):
        return None
    text = next((part.text()[:_SEARCHED] for part in mail.walk() if part.type == "text/plain"), "")
    reply = _SMTP_REPLY.search(text)
    return _bounce(mail, tuple(_NAMED.findall(text)), text, reply[0] if reply else "")


def _has_no_return_path(mail: Part) -> bool:
    return mail.header("return-path").replace(" ", "").lower() in ("<>", "<mailer-daemon>")


def _fails_in_words(mail: Part) -> bool:
    subject, sender = mail.words("subject"), mail.words("from").lower()
    if mail.has("x-failed-recipients"):
        return True
    if _DAEMON.search(sender):
        return not _DELAY_SUBJECT.search(subject)
    return ("postmaster@" in sender or _has_no_return_path(mail)) and bool(_FAILURE_SUBJECT.search(subject))


def _bounce(mail: Part, recipients: tuple[str, ...], status: str, reason: str) -> Bounce:
    returned = (part.text()[:_SEARCHED] for part in mail.walk() if part.type.startswith(("message/", "text/")))
    original = next((found[1] for text in returned if (found := _ORIGINAL_ID.search(text))), None)
    code = _STATUS.search(status)
    return Bounce(
        recipient=_printable(next(iter((*mail.addresses("x-failed-recipients"), *recipients)), "").lower()),
        status=code[0] if code else "",
        reason=_printable(reason)[:300],
        message_id=original or next(iter(mail.ids("in-reply-to")), ""),
    )


def _printable(text: str) -> str:
    return "".join(letter for letter in " ".join(text.split()) if letter.isprintable())
