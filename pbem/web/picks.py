"""Groups a step's picks and a seat's offers for the game's page."""

from collections import Counter as Tally
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import blake2s

from pbem.engine.blocks import Block, Counter, HexMap, cards_in
from pbem.engine.pointing import Offer, Pick, Step
from pbem.render.counters import SideStyle, side_style

_MOST_PLACES_LISTED = 6
_OFFERS_UNFOLDED = 3


@dataclass(frozen=True)
class PickButton:
    pick: Pick
    id: str
    """The same from step to step, so that it keeps the keyboard's focus."""
    face: tuple[Counter, SideStyle] | None


@dataclass
class PickGroup:
    title: str
    choices: list[PickButton] = field(default_factory=list)

    @property
    def folded(self) -> bool:
        """Whether the list starts closed, since many places are easier to find on the map."""
        return sum(bool(each.pick.place) and not each.pick.counter for each in self.choices) > _MOST_PLACES_LISTED

    @property
    def on_the_map(self) -> bool:
        return any(each.face or each.pick.place for each in self.choices)


def pick_groups(step: Step, blocks: Iterable[Block]) -> list[PickGroup]:
    faces = {
        counter.id: (counter, side_style(block.board, stack.side))
        for block in blocks
        if isinstance(block, HexMap)
        for stack in block.stacks
        for counter in stack.counters
        if counter.id
    }
    groups: dict[str, PickGroup] = {}
    seen: Tally[str] = Tally()
    for pick in step.picks:
        name = element_id(pick.counter or pick.label, pick.place)
        seen[name] += 1
        choice = PickButton(pick, f"pick-{name}-{seen[name]}", faces.get(pick.counter))
        groups.setdefault(pick.group, PickGroup(pick.group)).choices.append(choice)
    return list(groups.values())


def by_verb(offers: Sequence[Offer]) -> dict[str, list[Offer]]:
    """Groups offers by their first word, in the module's order."""
    groups: dict[str, list[Offer]] = {}
    for offer in offers:
        groups.setdefault(offer.line.split()[0], []).append(offer)
    return groups


def split_offers(offers: Sequence[Offer], shown: Iterable[Block]) -> tuple[list[Offer], list[Offer]]:
    """The first few offers that no card has a button for, and all the others."""
    offers = list({offer.form or offer.line: offer for offer in offers}.values())  # one link to each form
    buttons = {action.form or action.line for card in cards_in(shown) for action in card.actions}
    first = [offer for offer in offers if (offer.form or offer.line) not in buttons][:_OFFERS_UNFOLDED]
    return first, [offer for offer in offers if offer not in first]


def element_id(*words: object) -> str:
    """A short digest that is safe in an HTML id, and the same in every process."""
    return blake2s(repr(words).encode(), digest_size=5).hexdigest()
