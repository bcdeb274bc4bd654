"""A game's terms: all that is chosen for it but its players. Every door reads and describes them here."""

from collections.abc import Mapping

import msgspec

from pbem.engine.contract import BY_CHOICE, SIDES_BY, Module
from pbem.engine.errors import SetupError
from pbem.engine.play.clock import ClockSettings
from pbem.errors import BadRequest
from pbem.host.creation.clock_choice import CLOCK_FIELDS, clock_from
from pbem.host.creation.setup import box_options
from pbem.host.uploads.boxes import Boxes
from pbem.host.wording.clocks import terms_text

TERMS_FIELDS = ("box", "setup", *CLOCK_FIELDS, "access", "rated", SIDES_BY)
"""The names of the form's fields and of the settings in a mail, beside the module's options."""
RATED = (
    "This game is rated. By joining you agree that its result counts towards your rating, "
    "which the members of this site can see under the title of the game, even if the game is private."
)


class ChosenBox(msgspec.Struct, frozen=True):
    hash: str
    setup: int
    title: str
    setup_name: str
    options: dict[str, str]
    """Those that seat all its sides. A game whose seats are named may have fewer."""


class Terms(msgspec.Struct, frozen=True):
    """It holds no secret, and can be stored as JSON."""

    module: str
    options: dict[str, str] = {}
    """Those that were chosen. The others take their defaults."""
    box: ChosenBox | None = None
    clock: ClockSettings | None = None
    public: bool = False
    rated: bool = False

    @property
    def all_options(self) -> dict[str, str]:
        """With those that seat all of a box's sides. `Module.seats_for` takes them."""
        return (self.box.options if self.box else {}) | self.options

    @property
    def box_title(self) -> str:
        return self.box.title if self.box else ""

    @property
    def sides_by(self) -> str:
        """`choice`, `lot` or `bid`. It is among the options, as in a log."""
        return self.options.get(SIDES_BY, BY_CHOICE)

    def stored(self) -> str:
        return msgspec.json.encode(self).decode()

    @classmethod
    def from_stored(cls, text: str) -> "Terms":
        return msgspec.json.decode(text, type=cls)


def read_terms(
    boxes: Boxes, module: Module, owner: str, options: Mapping[str, str], fields: Mapping[str, str]
) -> Terms:
    """Reads the `TERMS_FIELDS` as they were typed. `owner` is the account whose box it may be. Raises `BadRequest`."""
    typed, setup, chosen = fields.get("box", ""), fields.get("setup", ""), None
    if typed and not module.takes_box:
        raise BadRequest(f"{module.title} cannot be played with a box. The module tabletop can.")
    if setup and not typed:
        raise BadRequest("A set-up is one of a box's, so give the box too.")
    if typed:
        box = boxes.choose(owner, typed, setup)
        names = box.contents.components.title, box.contents.setups[box.setup].public.name
        chosen = ChosenBox(box.box, box.setup, *names, box_options(module, box))
    own = {key: value for key, value in options.items() if key.strip().lower() != SIDES_BY}
    try:
        settled = module.settle({**options, SIDES_BY: fields[SIDES_BY]} if fields.get(SIDES_BY) else options)
        module.seats_for(settled)
    except SetupError as error:
        raise BadRequest(str(error)) from None
    own |= {SIDES_BY: settled[SIDES_BY]} if SIDES_BY in settled else {}
    return Terms(module.id, own, chosen, clock_from(fields), is_public(fields), _is_rated(fields))


def is_public(fields: Mapping[str, str]) -> bool:
    if (access := fields.get("access", "").strip().lower()) not in ("", "private", "public"):
        raise BadRequest('The access must be "private" or "public".')
    return access == "public"


def _is_rated(fields: Mapping[str, str]) -> bool:
    if (rated := fields.get("rated", "").strip().lower()) not in ("", "no", "yes"):
        raise BadRequest('Whether the game is rated must be "yes" or "no".')
    return rated == "yes"


def describe_terms(terms: Terms, module: Module) -> str:
    """A few sentences for somebody who may take a seat."""
    settled, box = module.settle(terms.all_options), terms.box
    said = [f"{box.title}, with the set-up {box.setup_name}" if box else module.title]
    for option in (*module.options, module.sides_option):
        if value := settled.get(option.key):
            said.append(f"{option.label}: {option.choices.get(value, value)}")
    said.append(f"{'Rated' if terms.rated else 'Unrated'} and {'public' if terms.public else 'private'}")
    return " ".join((*(f"{each}." for each in said), terms_text(terms.clock) if terms.clock else "There is no clock."))
