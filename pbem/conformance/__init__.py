"""Checks that a game module keeps the contract. Call `check` from the module's own tests."""

from pbem.conformance.checking import check
from pbem.conformance.probing import Disguise, Nonconforming

__all__ = ["Disguise", "Nonconforming", "check"]
