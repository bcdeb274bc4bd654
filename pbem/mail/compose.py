"""Writes a notice as a mail. Nothing that a player typed goes into a header."""

import re
import textwrap
from collections.abc import Collection
from email import policy
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import format_datetime
from functools import cache

import jinja2

from pbem import resources
from pbem.engine.grammar import Line
from pbem.host.outbox import ENDED, INVITATION, TURN, Notice
from pbem.render.text import WIDTH, block_text, is_reference, outlook_text, result_text

_SUBJECTS = {INVITATION: "You are invited to play", TURN: "Your turn", ENDED: "The game is over"}
_LONGEST_LINE = 998
# At the usual 78 columns, Python would turn a receipt or a long Message-ID into encoded words.
_POLICY = policy.SMTP.clone(max_line_length=_LONGEST_LINE)
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029]")


def compose(notice: Notice, sender: tuple[str, str]) -> EmailMessage:
    message = EmailMessage(_POLICY)
    message["From"] = Address(display_name=sender[0] or "pbem", addr_spec=sender[1])
    message["To"] = Address(addr_spec=notice.address)
    message["Subject"] = f"[{notice.module.title} {notice.outlook.game}] {_SUBJECTS[notice.kind]} ({notice.seat})"
    message["Date"] = format_datetime(notice.date)
    message["Message-ID"] = notice.message_id
    if notice.thread != notice.message_id:
        message["In-Reply-To"] = message["References"] = notice.thread
    message["Auto-Submitted"] = "auto-generated"
    message["X-Auto-Response-Suppress"] = "All"
    message["PBEM-Receipt"] = notice.receipt
    body = _body(notice)
    if body.isascii() and max(map(len, body.splitlines())) <= _LONGEST_LINE:
        message.set_content(body, cte="7bit")
    else:
        # The policy's line length is also quoted-printable's, which may not pass 76.
        message.policy = policy.SMTP
        message.set_content(body, cte="quoted-printable")
        message.policy = _POLICY
    return message


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(resources.folder("templates")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters.update(wrap=_wrapped, block_text=block_text, outlook_text=outlook_text, result_text=result_text)
    templates.tests.update(reference=is_reference)
    return templates


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(" ".join(text.split()), WIDTH, subsequent_indent=indent, break_on_hyphens=False)


def _body(notice: Notice) -> str:
    text = _templates().get_template(f"mail/{notice.kind}.txt").render(notice=notice, view=notice.outlook)
    paragraphs = re.split(r"\n{2,}", _CONTROL.sub(" ", text).strip())
    return "\n\n".join(_disarmed(paragraph, notice.verbs) for paragraph in paragraphs) + "\n"


def _disarmed(paragraph: str, verbs: Collection[str]) -> str:
    """Some programs quote without marks, so no line may begin as an order does. One bar for all keeps columns."""
    lines = paragraph.split("\n")
    if any(word in verbs for line in lines for word in Line(line).words[:1]):
        return "\n".join(f"| {line}" for line in lines)
    return paragraph
