"""Wording that the platform shares. The games have their own, so that this need not be public."""


def counted(number: int, one: str, several: str = "") -> str:
    return f"{number:,} {one if number == 1 else several or one + 's'}"
