"""Reads text as people's editors and shells save it."""

import codecs


def saved_text(raw: bytes) -> str:
    """UTF-8, with or without a BOM, or the UTF-16 that Notepad and PowerShell write. Raises `UnicodeDecodeError`."""
    return raw.decode("utf-16" if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
