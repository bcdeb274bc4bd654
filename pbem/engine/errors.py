"""What can go wrong, by whose fault it is."""


class Refusal(Exception):
    """An order that is not played. The message is for the player, and says only what their side knows."""


class Malformed(Refusal):
    """The line is not in the order language."""


class Ambiguous(Refusal):
    """A name in the line could mean several things."""


class Illegal(Refusal):
    """The rules forbid the order now. `try` skips such a line."""


class OutOfTurn(Refusal):
    """The game is waiting for somebody else, or for the answer to another question. `try` stops here."""


class OutOfDice(Refusal):
    """Raised by a source of dice that has none left. Dice drawn earlier in the order were never shown."""


class SetupError(Exception):
    """A game cannot be built from this module, revision, options or data."""


class RulesBug(Exception):
    """The rules crashed, or refused an order after rolling for it. The order was rolled back."""


class DiceNotReady(Exception):
    """Raised by a source of dice that must wait for somebody else, such as a notary."""


class ReplayError(Exception):
    """A log that the rules could not have produced."""

    def __init__(self, seq: int, message: str) -> None:
        super().__init__(message)
        self.seq = seq
