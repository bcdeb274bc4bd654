"""The kinds of word in umpired games' orders (names, distances, times, dice), and helpers for wording."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated

from pbem.engine.grammar import Reader
from pbem.engine.made_up import PLAIN_NAME, in_order
from pbem.engine.orders import Order, Term
from pbem.engine.shorthand import Shorthand

NAME = Term("NAME", 'a name such as tank1 or "Rolls Royce"', made_up=True)
SEAT = Term("SEAT", "a seat")
INCHES = Term("INCHES", "a distance such as 10.5", "decimal")
TIME = Term("TIME", "a time of day such as 07:30", "time")
SIGNED = Term("+N|-N", "a number with its sign, such as +1")
DICE = Term("DICE", "dice such as 3d6 or 2d6+1")

Name = Annotated[str, NAME]
Inches = Annotated[str, INCHES]


def hundredths(inches: str) -> int:
    """Converts a distance to whole hundredths of an inch, since rules hold no floats."""
    whole, _, part = inches.partition(".")
    return int(whole) * 100 + int(part.ljust(2, "0"))


def inches_text(distance: int) -> str:
    whole, part = divmod(abs(distance), 100)
    return f"{'-' * (distance < 0)}{whole}.{part:02}".rstrip("0").rstrip(".")


def minutes(time: str) -> int:
    hour, minute = time.split(":")
    return int(hour) * 60 + int(minute)


def time_text(since_midnight: int) -> str:
    return f"{since_midnight // 60:02}:{since_midnight % 60:02}"


def dice_of(dice: str) -> tuple[int, int, int]:
    """Splits text such as `2d6+1` into the count, the sides and the amount added."""
    count, sides, *added = re.findall("[+-]?[0-9]+", dice)
    return int(count), int(sides), sum(map(int, added))


def dice_text(dice: Sequence[int]) -> str:
    return f"die {dice[0]}" if len(dice) == 1 else f"dice {', '.join(map(str, dice))}"


def sum_text(dice: Sequence[int], added: int = 0) -> str:
    """As in `dice 3, 4, +1 = 8`. A single die with nothing added has no total."""
    total = f"{f', {added:+}' if added else ''} = {sum(dice) + added}" if dice[1:] or added else ""
    return dice_text(dice) + total


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count} {one if count == 1 else many or one + 's'}"


def upper_first(text: str) -> str:
    return text[:1].upper() + text[1:]


def as_written(words: Iterable[str]) -> dict[str, str]:
    """A form's choices, where each word is its own label."""
    return {word: word for word in words}


def by_name(names: Iterable[str]) -> dict[str, str]:
    """A form's choices among names that the players made up."""
    return {in_order(name): name for name in names}


def labels_for(order: type[Order], labels: Mapping[str, str]) -> dict[str, str]:
    """Of the labels that several forms share, those for the fields of this order."""
    return {field: label for field, label in labels.items() if field in order.__struct_fields__}


def listed(words: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def read_name(word: str) -> str | None:
    return word if PLAIN_NAME.fullmatch(word) else None


def read_inches(word: str) -> str | None:
    found = re.fullmatch(r"([0-9]{1,4}(?:\.[0-9]{1,2})?)(?:″|′′| ?in| ?inch| ?inches)?", word)
    return inches_text(hundredths(found[1])) if found else None


def read_time(word: str) -> str | None:
    found = re.fullmatch("([01]?[0-9]|2[0-3])[:.h]?([0-5][0-9])", word)
    return time_text(int(found[1]) * 60 + int(found[2])) if found else None


def read_dice(word: str) -> str | None:
    found = re.fullmatch("([0-9]{0,4})d([0-9]{1,5})(?: ?([+-][0-9]{1,4}))?", word)
    if found is None:
        return None
    added = int(found[3] or 0)
    return f"{int(found[1] or 1)}d{int(found[2])}" + (f"{added:+}" if added else "")


def _read_spaced_dice(words: str) -> str | None:
    """Reads dice that may have spaces beside the "d" or the sign: `2 d6 + 1`."""
    return read_dice(re.sub(" ?([d+-]) ?", r"\1", re.sub("[−–]", "-", words)))


def _read_signed(word: str) -> str | None:
    word = word.replace("−", "-")
    return f"{int(word):+}" if re.fullmatch("[+-]?[0-9]{1,4}", word) else None


VOCABULARY: dict[Term, Reader] = {
    NAME: read_name,
    SEAT: read_name,
    INCHES: read_inches,
    TIME: read_time,
    SIGNED: _read_signed,
    DICE: read_dice,
}
SHORTHAND = Shorthand(vocabulary={DICE: _read_spaced_dice})
