"""The checks that names, notes and reasons share."""

import re
import unicodedata

_NOT_TEXT = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e]")


def is_plain_text(text: str) -> bool:
    """False if it has a control character, half a surrogate pair, or a mark that overrides the text's direction."""
    return not _NOT_TEXT.search(text)


def as_it_reads(text: str) -> str:
    """With ordinary characters for full-width ones and the like, and without those that cannot be seen."""
    return "".join(each for each in unicodedata.normalize("NFKC", text) if unicodedata.category(each) != "Cf")


def holds_an_address(text: str) -> bool:
    """Whether it has an e-mail address in it, as a reader would see it."""
    return bool(re.search(r"\w@[\w-]+\.\w", as_it_reads(text)))
