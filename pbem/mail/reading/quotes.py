"""Separates what the sender wrote from what their mail program copied or added."""

import re
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import NamedTuple

from pbem.mail.reading.rows import Row

OUR_MARK = "[pbem]"
"""The first word of every mail of ours. Whatever a program does to a quotation, nothing after this word runs."""

_LONGEST_ATTRIBUTION = 400
_NARROWEST_WRAP = 60

_QUOTED = re.compile(r"[>＞]|[A-Z]{1,4}> ")
_OURS = re.compile(r"\W{0,9}" + re.escape(OUR_MARK))
_SIGNATURE = re.compile(r"--|—|__")
_ADDRESS = re.compile(r"\w@[\w-]+\.\w|\w@localhost")
_TIME = re.compile(r"(?<!\d)\d\d?[:.h]\d\d(?!\d)")
_DATE = re.compile(r"(?<!\d)(?:20\d\d|\d\d?[/.-]\d\d?[/.-]\d\d)(?!\d)")
_WROTE = re.compile(
    r"\b(?:wrote|writes|schrieb|écrit|scritto|escribió|escreveu|escriure|schreef|skrev|kirjoitti|napisał|pisze|napsal"
    r"|írta|scris|yazdı|έγραψε|написала?|пишет|пише|כתב|كتب|menulis|viết)\b|書きました|のメール|メッセージ|写道|寫道|작성",
    re.IGNORECASE,
)
_OPENS_QUOTE = re.compile(r"(?:quoting|citando|zitat von|citeren) ", re.IGNORECASE)
_EARLIER_MAIL = re.compile(
    r"original|forward|reply message|ursprüngliche|weitergeleitet|origine|transféré|réexpédié|inoltrato|reenviado"
    r"|encaminhada|oorspronkelijk|doorgestuurd|ursprunglig|vidarebefordrat|oprindelig|opprinnelig|alkuperäinen"
    r"|oryginaln|przekazan|původní|исходное|пересылаемое|пересланное|元のメッセージ|転送|原始邮件|原始郵件|转发|원본",
    re.IGNORECASE,
)
_RULED = re.compile(r"[-_=—]{2,}.{3,80}[-_=—]{2}|begin forwarded message:", re.IGNORECASE)
_LABEL = re.compile(r"\*?([^\W\d][^\d:：*]{0,24})\*?[:：]")
_FROM = frozenset(
    ("from", "von", "de", "da", "van", "från", "fra", "od", "lähettäjä", "feladó", "kimden", "από", "от", "откого",
     "від", "差出人", "送信者", "发件人", "寄件者", "보낸사람", "מאת", "من")
)  # fmt: skip


class Own(NamedTuple):
    """A line that carries no mark of quotation. An empty one parts paragraphs."""

    text: str
    width: int = 0
    spilt: bool = False
    """Whether it may be the end of the quoted line above, which a mail program broke without marking the rest."""


def own_lines(rows: list[Row], begins_order: Callable[[str], bool]) -> Iterator[Own]:
    """Ends at a signature, and wherever an unmarked copy of another mail begins."""
    barred = any(row.text.startswith("|") and _OURS.match(row.text) for row in rows)
    quoted = [bool(_QUOTED.match(row.text)) or (barred and row.text.startswith("|")) for row in rows]
    margin = _margin([row for row, marked in zip(rows, quoted, strict=True) if marked])
    filled = [at for at, row in enumerate(rows) if row.text or row.last]
    skip, in_quote = 0, False
    for index, at in enumerate(filled):
        row = rows[at]
        attached = index > 0 and filled[index - 1] == at - 1
        if at < skip:
            continue
        if quoted[at]:
            in_quote = True
            continue
        if not attached or in_quote:
            yield Own("")
        in_quote = in_quote and attached and rows[at - 1].width + 1 + len(row.text.partition(" ")[0]) > margin
        if in_quote:
            margin = 0  # a program that broke one quoted line may have broken any
            yield Own(row.text, spilt=True)
            continue
        ahead = filled[index : index + 6]
        if row.last or _OURS.match(row.text) or _SIGNATURE.fullmatch(row.text):
            return
        if not begins_order(row.text):
            texts = [rows[each].text[:_LONGEST_ATTRIBUTION] for each in ahead if not quoted[each]]
            if count := _attribution([row.text for row in rows[at : at + 4]], begins_order):
                if not all(quoted[each] for each in ahead[count : count + 1]):
                    return
                skip = at + count
                continue
            if _is_header_block(texts):
                return
        yield Own(row.text, row.width)


def _margin(quotation: list[Row]) -> int:
    """The least width at which the quotation can have been wrapped."""
    widest = max((row.width for row in quotation if row.text.count(" ") > 1), default=0)
    return widest if widest and any(_OURS.match(row.text) for row in quotation) else max(widest, _NARROWEST_WRAP)


def _attribution(lines: list[str], begins_order: Callable[[str], bool]) -> int:
    """How many of these lines announce a quotation, as "On Monday, somebody wrote:" does."""
    first, *others = lines
    wrapped = [first]
    if _ADDRESS.search(first) or _OPENS_QUOTE.match(first) or (_DATE.search(first) and _TIME.search(first)):
        wrapped += takewhile(lambda line: line and not _QUOTED.match(line) and not begins_order(line), others)
    counts = [count for count in range(1, len(wrapped) + 1) if _announces(" ".join(wrapped[:count]))]
    return next((count for count in counts if wrapped[count - 1].endswith((":", "："))), min(counts, default=0))


def _announces(text: str) -> bool:
    if len(text) > _LONGEST_ATTRIBUTION:
        return False
    if _RULED.fullmatch(text) and _EARLIER_MAIL.search(text):
        return True
    address, wrote = _ADDRESS.search(text), _WROTE.search(text) or _OPENS_QUOTE.match(text)
    dated = _DATE.search(text) and _TIME.search(text)
    if text.endswith((":", "：")):
        return bool(address or dated or (wrote and (_DATE.search(text) or len(text) - wrote.end() < 6)))
    return bool((wrote and (address or dated)) or (dated and address and text.endswith(">")))


def _is_header_block(lines: list[str]) -> bool:
    """From, Sent, To and Subject: in a language that we know, or three labels in a row and an address."""
    labels = [_LABEL.match(line) for line in lines]
    if not labels or not labels[0]:
        return False
    if labels[0][1].replace(" ", "").lower() in _FROM:
        return bool(_ADDRESS.search(lines[0])) or any(labels[1:3])
    return len(labels) > 2 and all(labels[:3]) and any(_ADDRESS.search(line) for line in lines[:4])
