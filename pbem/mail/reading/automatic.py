"""Tells mail that a program sent from mail that a person wrote (RFC 3834), and reads bounces (RFC 3464)."""

import re
from itertools import islice

import msgspec

from pbem.mail.reading.mime import MESSAGE_ID, MimePart
from pbem.words import on_one_line

_LIST_HEADERS = ("list-id", "list-post", "list-unsubscribe", "mailing-list")
_AUTOMATIC_HEADERS = (
    "x-autoreply", "x-autorespond", "x-autoresponder", "x-auto-reply", "x-autoreply-from", "x-mail-autoreply",
    "x-vacation", "x-ms-exchange-generated-message-source",
)  # fmt: skip
_AUTOMATIC_TYPES = ("multipart/report", "message/disposition-notification", "text/vnd.google.email-reaction+json")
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
_REPLY_SUBJECT = re.compile(_TAGS + r"\w{1,12}\s?[:：]")
_FAILURE_SUBJECT = re.compile(r"undeliver|returned mail|delivery fail", re.IGNORECASE)
_DELAY_SUBJECT = re.compile(r"delay|warning|still being retried", re.IGNORECASE)
_NO_PERSON = re.compile(r"(?:mailer-daemon|no-?reply|do-?not-?reply)[@+]")
_DAEMON = re.compile(r"mailer.daemon|mail delivery", re.IGNORECASE)
_POSTMASTER = re.compile(r"post_?master@", re.IGNORECASE)
_NO_FAILURE = frozenset(("delayed", "delivered", "deliverable", "relayed", "expanded"))
"""Values of a report's Action. Servers write many things for a failure, or nothing."""

_SEARCHED = 50_000
_STATUS = re.compile(r"(?<![\d.])[45]\.\d{1,3}\.\d{1,3}(?!\.?\d)")
_SMTP_REPLY = re.compile(r"\b[45]\d\d[ -][^\n]{1,300}")
_NAMED = re.compile(r"^[ \t]{0,8}<?([^\s<>@]{1,64}@[\w.-]{1,255})>?(?::|[ \t]*$)", re.MULTILINE)
_ADDRESS = re.compile(r"[^\s<>;@]{1,128}@[\w.-]{1,255}")


class BounceReport(msgspec.Struct, frozen=True):
    """What a bounce says of a mail that did not arrive. What it does not say is empty."""

    recipient: str
    status: str
    """Such as `5.1.1`."""
    reason: str
    """The refusing server's own words."""
    message_id: str
    """That of the mail which did not arrive."""


def is_reply_through_group(mail: MimePart) -> bool:
    """Whether a list passed on a reply. Our address may be a group; but a list may also pass on our own mail."""
    return (mail.has("list-id") or mail.has("list-post")) and bool(_REPLY_SUBJECT.match(mail.words("subject")))


def is_automatic(mail: MimePart, by_our_group: bool) -> bool:
    precedence = {mail.header(name).lower() for name in ("precedence", "x-precedence")}
    from_list = any(map(mail.has, _LIST_HEADERS)) or precedence & {"bulk", "list"}
    return bool(
        re.split(r"[\s;(]", mail.header("auto-submitted").lower())[0] not in ("", "no")
        or any(map(mail.has, _AUTOMATIC_HEADERS))
        or precedence & {"junk", "auto_reply"}
        or (from_list and not by_our_group)
        or _is_from_no_person(mail)
        or any(part.type in _AUTOMATIC_TYPES for part in mail.walk())
        or _AUTOMATIC_SUBJECT.match(mail.words("subject"))
    )


def bounce_in(mail: MimePart) -> tuple[BounceReport, list[str]] | None:
    """A bounce's report, and the returned headers that may hold our token. A delay or a success is no bounce."""
    parts = (x for x in mail.walk() if not x.parts and x.type.startswith(("text/", "message/", "multipart/")))
    text = "\n\n".join(part.text()[:_SEARCHED] for part in islice(parts, 10))
    actions = {action.lower().partition(" ")[0] for action in _fields(text, "action")}
    no_failure = actions <= _NO_FAILURE if actions else _DELAY_SUBJECT.search(mail.words("subject"))
    if no_failure or not _is_delivery_report(mail, text):
        return None
    # A report on several recipients has a paragraph for each.
    groups = (each for each in text.split("\n\n") if _fields(each, "final-recipient"))
    failed = next((each for each in groups if _NO_FAILURE.isdisjoint(_fields(each.lower(), "action"))), text)
    named = _ADDRESS.findall(" ".join(_fields(failed, "original-recipient") + _fields(failed, "final-recipient")))
    recipients = (*mail.addresses("x-failed-recipients"), *named, *_NAMED.findall(text), "")
    reasons = (*(code.split(";", 1)[-1] for code in _fields(failed, "diagnostic-code")), *_SMTP_REPLY.findall(text), "")
    statuses = (*_STATUS.findall(" ".join((*_fields(failed, "status"), text))), "")
    ids = (*MESSAGE_ID.findall(" ".join(_fields(text, "message-id"))), *mail.ids("in-reply-to"), "")
    report = BounceReport(on_one_line(recipients[0].lower()), statuses[0], on_one_line(reasons[0])[:300], ids[0])
    return report, _fields(text, "reply-to|references")


def _is_from_no_person(mail: MimePart) -> bool:
    no_return_path = mail.header("return-path").replace(" ", "").lower() in ("<>", "<mailer-daemon>")
    return no_return_path or any(map(_NO_PERSON.match, mail.addresses("from")))


def _is_delivery_report(mail: MimePart, text: str) -> bool:
    """Whether it says so, or a mail server sent it and it returns another mail or tells of a failure."""
    sender, subject = mail.words("from"), mail.words("subject")
    kinds = (mail.parameter("report-type").lower(), *(part.type for part in mail.walk()))
    if mail.has("x-failed-recipients") or _DAEMON.search(sender) or any("delivery-status" in kind for kind in kinds):
        return True
    if "disposition-notification" in kinds or "feedback-report" in kinds:
        return False
    if not (_POSTMASTER.search(sender) or _is_from_no_person(mail)) or _AUTOMATIC_SUBJECT.match(subject):
        return False
    returns_mail = "message/rfc822" in kinds or _fields(text, "message-id|received")
    return bool(returns_mail or _STATUS.search(text) or _FAILURE_SUBJECT.search(subject))


def _fields(text: str, name: str) -> list[str]:
    """The values of the lines that begin `name:`, with their folded continuations."""
    return [value.strip() for value in re.findall(rf"(?im)^(?:{name}) ?:(.*(?:\n[ \t].*)*)", text)]
