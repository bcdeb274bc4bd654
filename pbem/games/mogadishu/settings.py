"""What the players agree before they write their lists."""

import dataclasses
from typing import Any

from msgspec.structs import replace

from pbem.engine.errors import Malformed
from pbem.games.mogadishu.sides import NAMES
from pbem.games.umpire.settings import TWELVE, YES_OR_NO, AgreedSettings, Setting, ValueType, choice, number


def _description(text: str) -> str:
    if not 0 < len(text.strip()) <= 300:
        raise Malformed('Describe them in at most 300 characters, or write "none".')
    return text


EDITION = Setting("edition", "Edition of your rulebook", choice("coldwar", "ww2"))
SUPPORT = {
    side: Setting(f"{side}-support", f"{name} support points", number(0, 60), ours=True, amendable=False)
    for side, name in NAMES.items()
}
SQUADS = Setting("squads", "Squads in a full Ranger platoon", number(2, 4), ours=True, amendable=False)
CIVILIANS = Setting("civilians", "Crowds of civilians", number(0, 12), ours=True, amendable=False)
ZONES = Setting("zones", "No-fire, restricted and free-fire zones", ValueType(_description))
FREE_FIRE = Setting("free-fire", "The whole table is a free-fire zone", YES_OR_NO)
MOTIVATION = Setting("motivation", "Motivation at the start", number(1, 6), amendable=False)
KHAT = Setting("khat", "Added to an irregular test for khat", number(0, 5), ours=True)
RATING_BONUS = Setting("rating-bonus", "Added to it for 5 or more command dice", number(0, 5), ours=True)
NATURAL_ONE = Setting("natural-one", "A natural 1 in that test is always Broken", YES_OR_NO, ours=True)
REGULAR_WHEN = Setting(
    "regular-when",
    "Men who must be Regular for their group to be",
    choice("most", "all", "any"),
    ours=True,
    amendable=False,
)
PRESS_TEST = Setting(
    "press-test",
    "Morale test for a press casualty",
    choice("support-killed", "support-routs", "junior-leader-killed", "junior-leader-wounded"),
    ours=True,
)
IMPACT = Setting("impact", "Radius of the attack helicopter's fire, in inches", number(1, 24), ours=True)

ALL: tuple[Setting[Any], ...] = (
    EDITION, *SUPPORT.values(), SQUADS, CIVILIANS, ZONES, FREE_FIRE, MOTIVATION,
    KHAT, RATING_BONUS, NATURAL_ONE, REGULAR_WHEN, PRESS_TEST, IMPACT, TWELVE,
)  # fmt: skip

_WEAPONS = ("heavy AA", "light AA", "RPG")
TABLES = {
    **dict.fromkeys(("irregular-small", "irregular-medium", "irregular-large"), ("broken", "pinned", "pass")),
    **dict.fromkeys(("retire-jop", "retire-edge"), ("away", "dispersed")),
    **dict.fromkeys(("sniper", "sniper-heli", "aa-heli", "aa-gunship"), ("miss", "hit")),
    "rally": ("same", "better"),
    "react": ("missed", "seen"),
    "search": ("dispersed", "arrested"),
    "close-combat": ("nothing", "shock", "casualty"),
    "specialist": ("other", "picked"),
    "spotting": ("unseen", "spotted"),
    "aa-effect": ("driven-off", "damaged", "down"),
    "crash": ("off", "on"),
    "deviation": ("four", "three", "two", "one", "true"),
    "civilian-reaction": ("halt", "stray", "bolt", "shelter", "flee", "gone"),
    "collateral": ("none", "damage"),
    "press": ("present", "absent"),
    "press-casualty": ("leader", "press"),
    "blame": ("us", "sna"),
}
"""The tables that the rules roll on, with the outcomes that they understand."""
_MODIFIERS = {
    "aa-heli": (*_WEAPONS, "stationary", "a point of shock"),
    "aa-gunship": (*_WEAPONS, "overloaded", "door gun", "a point of shock"),
    "aa-effect": _WEAPONS,
    "crash": ("helicopter",),
}


def table_fault(loaded: AgreedSettings) -> str:
    """Finds a fault in a host's own dice tables that would otherwise come to light in the middle of a battle."""
    for key, table in loaded.tables.items():
        if missing := [name for name in _MODIFIERS.get(key, ()) if name not in table.modifiers]:
            return f'"{key}" needs the modifier "{missing[0]}".'
        if key in ("rally", "close-combat", "collateral") and table.dice != "1d6":
            return f'"{key}" is read for each die of a handful, so its dice must be 1d6.'
    return ""


def in_force(agreed: AgreedSettings) -> AgreedSettings:
    """The settings without our rule for a natural 1, if players who own the true irregular table turned it off."""
    if agreed[NATURAL_ONE]:
        return agreed
    plain = {key: replace(table, natural={}) for key, table in agreed.tables.items() if key.startswith("irregular-")}
    return dataclasses.replace(agreed, tables={**agreed.tables, **plain})
