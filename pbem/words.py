"""Wording that the platform shares. The games have their own, so that this need not be public."""


def counted(number: int, one: str, several: str = "") -> str:
    return f"{number:,} {one if number == 1 else several or one + 's'}"


def on_one_line(text: str) -> str:
    """Somebody else's words, with single spaces and only printable characters."""
    return "".join(char for char in " ".join(text.split()) if char.isprintable())
