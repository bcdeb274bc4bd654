"""What each revision changed in the rules that the five umpired games share. They raise their revisions together."""

from functools import cache
from typing import Protocol, Self

from pbem.engine import errata
from pbem.engine.errata import Erratum

REVISION = 2


class _HasErrata(Protocol):
    errata: "Errata"


class Errata(errata.Errata):
    """The changes common to all five games, whose players are all told of them. Read as `ctx.rules.errata.NAME`.

    Each game subclasses this for its own changes, and reads those as `Errata.of(ctx.rules).NAME`.
    """

    names_as_written = Erratum(
        2, "A name that you make up is kept as you write it, with its spaces, capitals and accents."
    )

    @classmethod
    def of(cls, rules: _HasErrata) -> Self:
        return cls._at(rules.errata.revision)

    @classmethod
    @cache
    def _at(cls, revision: int) -> Self:
        """Building one is slow, and a page asks for each card."""
        return cls(revision)


class DeclarationErrata(Errata):
    """The changes common to the games that have declarations."""

    settling = Erratum(
        2, 'An amendment settles only the dispute that it is about, or names as in "report settle 7 amend turn 4".'
    )
    conceding = Erratum(2, "A declarer can concede a dispute, and the sides can agree to retract a declaration.")
    consequences = Erratum(
        2, "A declaration that falls takes its consequences with it, or you are asked for the exact corrections."
    )
