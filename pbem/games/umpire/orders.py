"""The three kinds of order that an umpired game declares, and the orders that all such games have."""

import re
from typing import Annotated, ClassVar

from msgspec.structs import asdict

from pbem.engine.errors import BadField
from pbem.engine.made_up import hyphenated
from pbem.engine.orders import Order, Question, Term, Text
from pbem.games.umpire.words import DICE, SEAT

_KEY = Term("SETTING", "the name of a setting")
_NAMES_A_DISPUTE = re.compile(
    r"(.*?\S)[\s,;]+\(?(?:settles|settling|to settle) (?:number |no\.? ?|#)?([0-9]{1,9})[).]*", re.IGNORECASE
)
_ENDS_IN_SECRET = re.compile(r"(.*?\S)[\s,;]+[(\[]?(?:in )?secret(?:ly)?[)\].!]*", re.IGNORECASE)


class Fact(Order, frozen=True):
    """Something that happened on the table. Its handler runs, as its author, once the other side has confirmed it.

    Its syntax begins with `report`, and it must mean the same whichever side sends it.
    """

    public = True
    owned: ClassVar[bool] = False
    """Whether only its owner may report it. An objector's fresh report is then played in the owner's name.

    Its handler must refuse nothing for a secret that the disputed report has not given away.
    """
    subject_format: ClassVar[str] = ""
    """What it is about, as in `loss {formation}`. A fresh report replaces a disputed one on the same subject."""

    @property
    def subject(self) -> str:
        return self.subject_format.format_map(asdict(self)) or type(self).__name__


class Declaration(Order, frozen=True):
    """An order that applies at once, and gets a number by which it can be disputed."""

    public = True
    event_format: ClassVar[str] = ""
    """For what more than one player may declare: a key that is the same in two accounts of one event."""
    declares_format: ClassVar[tuple[str, ...]] = ()
    """The keys of the figures that it changes, as in `{unit}-men`. Amending one back takes the declaration back."""

    @property
    def event(self) -> str:
        return self.event_format.format_map(asdict(self))

    def declares(self, side: str) -> tuple[str, ...]:
        names = {field: hyphenated(value) for field, value in asdict(self).items() if isinstance(value, str)}
        return tuple(key.format_map(names | {"side": side}) for key in self.declares_format)


class Sealed(Order, frozen=True):
    """A line of a side's private draft."""

    slot_format: ClassVar[str] = ""
    """A key such as `place {unit}`. Unless it is empty, a later line with the same key replaces this one."""

    @property
    def slot(self) -> str:
        return self.slot_format.format_map(asdict(self))


class _Answer(Order, frozen=True):
    """An answer to a numbered claim. Numbers are never reused, so it is valid in reply to any mail."""

    public = True
    standing = True
    number: int


class Confirm(_Answer, frozen=True):
    """Agree to the other side's report, which then takes effect."""

    syntax = "confirm {number}"


class Dispute(_Answer, frozen=True):
    """Object to the other side's report or declaration, and say why."""

    syntax = "dispute {number} {why}"
    why: Text


class Withdraw(_Answer, frozen=True):
    """Take back your side's report, or your objection to a declaration."""

    syntax = "withdraw {number}"


class Concede(_Answer, frozen=True):
    """Give way in a dispute. Your own declaration then falls, with all that came of it."""

    syntax = "concede {number}"


class DiceOff(_Answer, frozen=True):
    """Let a die settle a dispute, once both sides ask: on 1-3 the report stands, on 4-6 it falls."""

    syntax = "diceoff {number}"


class Rule(_Answer, frozen=True):
    """For the umpire: settle a report with "stands", "falls" or the true fact, as it would follow "report"."""

    syntax = "rule {number} {ruling}"
    ruling: Text


class Amend(Fact, frozen=True):
    """Correct a setting or a figure, once the other side confirms. No die is taken back."""

    syntax = "report amend {field} {value}"
    subject_format = "amend {field}"
    field: Annotated[str, _KEY]
    value: Text

    def as_meant(self) -> "Amend":
        """Reads `report amend turn 4 settles 7`, which names the dispute last, as a `Settle`."""
        found = None if isinstance(self, Settle) else _NAMES_A_DISPUTE.fullmatch(self.value)
        return Settle(self.field, found[1], int(found[2])) if found else self


class Settle(Amend, frozen=True):
    """End the dispute over a declaration by an amendment, once the other side confirms."""

    syntax = "report settle {number} amend {field} {value}"
    number: int


class Retract(Fact, frozen=True):
    """Have a declaration fall, with all that came of it, once the other side confirms."""

    syntax = "report retract {number}"
    subject_format = "retract {number}"
    number: int


class End(Fact, frozen=True):
    """End the whole game, once the other side confirms. Name the winner or "draw", or leave it to the score."""

    syntax = "report end [{result}]"
    result: Annotated[str, Term("SIDE|draw", 'a side, or "draw"')] = ""


class ChangeSetting(Order, frozen=True):
    """Change a setting or a dice table during set-up. Both sides must then accept again."""

    syntax = "set {key} {value}"
    public = True
    key: Annotated[str, _KEY]
    value: Text


class Accept(Order, frozen=True):
    """Agree to the settings. Play begins when every side has."""

    syntax = "accept"
    public = True


class Seal(Order, frozen=True):
    """Check your draft and commit to it. With "default", which all can see, seal what a silent side would."""

    syntax = "seal [{default}]"
    public = True
    default: bool = False


class Unseal(Order, frozen=True):
    """Open your draft again, until the last side has sealed."""

    syntax = "unseal"
    public = True
    standing = True


class Clear(Order, frozen=True):
    """Empty your draft."""

    syntax = "clear"


class Drop(Order, frozen=True):
    """Take one line out of your draft, by its number."""

    syntax = "drop {line}"
    line: int


class Note(Order, frozen=True):
    """File a dated secret, such as where the mines lie, to prove it later."""

    syntax = "note {text}"
    standing = True
    text: Text


class Reveal(Order, frozen=True):
    """Show everybody one of your side's secrets, with the proof of when it was filed."""

    syntax = "reveal {number}"
    public = True
    standing = True
    number: int


class Roll(Order, frozen=True):
    """Roll 1 to 100 dice of 2 to 100 sides. The purpose is logged first. A secret roll can be revealed later."""

    syntax = "roll {dice} [{secret}] for {purpose}"
    standing = True
    dice: Annotated[str, DICE]
    purpose: Text
    secret: bool = False

    def as_meant(self) -> "Roll":
        """Makes the roll secret if its purpose ends in "secret", since that player does not expect open dice."""
        found = None if self.secret else _ENDS_IN_SECRET.fullmatch(self.purpose)
        return Roll(self.dice, found[1], secret=True) if found else self

    def check_form(self) -> None:
        if self.as_meant() != self:
            advice = "Tick it for a secret roll. For an open one, end with another word."
            raise BadField("purpose", f'It ends in "secret", but Secret is not ticked. {advice}')


class Reach(Question, frozen=True):
    """Show what this game knows of how far a unit can go."""

    syntax = "reach {unit}"
    unit: Annotated[str, Term("UNIT", "a unit's name", as_typed=True)]


class ActFor(Order, frozen=True):
    """For the umpire: give an order in the place of an absent player."""

    syntax = "proxy {seat} {order}"
    seat: Annotated[str, SEAT]
    order: Order


def is_public(order: Order) -> bool:
    if isinstance(order, ActFor):
        return is_public(order.order)
    return not order.secret if isinstance(order, Roll) else order.public
