"""The two sides, each of which has one seat."""

from typing import Final

from pbem.engine.contract import UMPIRE

US: Final = "us"
SNA: Final = "sna"
SEATS = {US: US, SNA: SNA, UMPIRE: UMPIRE}
NAMES = {US: "US", SNA: "SNA"}
