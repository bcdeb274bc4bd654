"""The kit passes our modules, and catches planted faults."""

from dataclasses import replace
from typing import Annotated

import msgspec
import pytest

from pbem.conformance import Nonconforming, check
from pbem.engine.blanks import Blank
from pbem.engine.blocks import Notes
from pbem.engine.contract import Offer, View
from pbem.engine.errors import Illegal
from pbem.engine.grammar import Grammar
from pbem.engine.orders import Order, Term, Text
from pbem.engine.pointing import Overlay
from pbem.games import compass, somaliland, tabletop
from pbem.games.tabletop.rules import TabletopRules
from pbem.games.umpire.state import Secret
from tests.support.cards import disguise_cards
from tests.support.toy import RACE, Note, Peek, RaceRules, Step

pytestmark = pytest.mark.long


def scramble_notes(state, side, chance):
    for owner, secrets in state.kit.secrets.items():
        for secret in secrets if owner != side else ():
            secret.text = secret.text if secret.shown else str(chance.random())


def scramble_cards(state, side, chance):
    scramble_notes(state, side, chance)
    for owner, lines in state.kit.drafts.items():
        lines[:] = lines if owner == side else lines[:1] * chance.randrange(3)
    disguise_cards(state, side, chance)


def add_notes(state, side, chance):
    """Notes are Compass's only secrets, and its own suggestions never make one."""
    for owner in sorted({"british", "italian"} - {side}):
        state.kit.secrets.setdefault(owner, []).append(Secret(str(chance.random()), (0, 1), "game 1"))


def test_compass_conforms():
    verbs = check(compass.MODULE, games=2, seats=["umpire", "british-2"], disguise=add_notes)
    assert {"going", "pins", "hit", "under", "dispute", "rule", "diceoff"} <= set(verbs)


def test_tabletop_conforms():
    verbs = check(tabletop.MODULE, options={"sides": "a b c"}, seats=["umpire"], disguise=scramble_cards, every=10)
    assert {"draw", "discard", "seal", "pass", "note"} <= set(verbs)


def test_somaliland_conforms():
    # Which counter lies on top of a stack is there for all to see.
    assert check(somaliland.MODULE, games=1, visible=["top", "ready"], every=100)["move"]


class Sound(RaceRules):
    def blanks(self, state, seat):
        return [Blank(Note, "Note")]

    def apply(self, state, seat, order, table):
        super().apply(state, seat, order, table)
        if isinstance(order, Peek):
            state.notes[seat].append(str(table.roll("peek", 1, 100, seat)))


class DeadEnd(Sound):
    def offers(self, state, seat):
        return super().offers(state, seat) * (state.at["red"] < 3)


class IllegalOffer(Sound):
    def offers(self, state, seat):
        return [*super().offers(state, seat), Offer("step 9", "Leap")]


class RefusesLate(Sound):
    def apply(self, state, seat, order, table):
        if seat != state.turn and not isinstance(order, Note) and table.roll("dash"):
            raise Illegal("Not now.")
        super().apply(state, seat, order, table)


class KeepsStateOutside(Sound):
    tried = 0

    def apply(self, state, seat, order, table):
        self.tried += isinstance(order, Note)
        super().apply(state, seat, order, table)

    def view(self, state, side):
        return View(
            (
                *super().view(state, side).blocks,
                Notes("Tried", (str(self.tried),) * (side == "umpire" or side == state.turn)),
            )
        )


class HoldsAFloat(Sound):
    def apply(self, state, seat, order, table):
        super().apply(state, seat, order, table)
        state.walked = 0.5 if isinstance(order, Step) else state.walked


class ShowsNotes(Sound):
    def view(self, state, side):
        return super().view(state, "umpire")


class CountsNotes(Sound):
    def view(self, state, side):
        count = sum(note.startswith("canary") for notes in state.notes.values() for note in notes)
        return View((Notes("Notes", (str(count),)),))


class ShowsSecretDice(Sound):
    def view(self, state, side):
        return View((Notes("Dice", tuple(n for notes in state.notes.values() for n in notes if n.startswith("["))),))


class RefusalTells(Sound):
    def apply(self, state, seat, order, table):
        if isinstance(order, Note) and any("disguised" in notes for notes in state.notes.values()):
            raise Illegal("The enemy has thought of that.")
        super().apply(state, seat, order, table)


class IllegalTimeout(Sound):
    def due(self, state):
        return [msgspec.structs.replace(prompt, timeout="step 9") for prompt in super().due(state)]


class ShadesTooMuch(Sound):
    def overlays(self, view):
        return [Overlay(f"ring-{n}", f"Ring {n}", ()) for n in range(7)]


class BarsSubstitutes(Sound):
    def substitute(self, state, seat):
        raise KeyError(seat)


class Shout(Order, frozen=True):
    syntax = "shout [{loudly}] that {text}"
    text: Text
    loudly: bool = False


class Label(Order, frozen=True):
    syntax = "note {word}"
    word: Annotated[str, Term("WORD", "a word")]


class NoteNothing(Order, frozen=True):
    syntax = "note nothing"


class FormOfAnotherOrder(Sound):
    """Choosing "nothing" would give the other order."""

    grammar = Grammar([NoteNothing, Label, *RaceRules.grammar.orders])

    def blanks(self, state, seat):
        return [Blank(Label, "Label", choices={"word": {"nothing": "Nothing"}})]


class FormSpills(Sound):
    """It looks for the flag in the text."""

    grammar = Grammar([Shout, *RaceRules.grammar.orders])

    def blanks(self, state, seat):
        return [Blank(Shout, "Shout")]

    def expand(self, state, seat, order):
        return [Shout(order.text, "loudly" in order.text or order.loudly) if isinstance(order, Shout) else order]

    def apply(self, state, seat, order, table):
        super().apply(state, seat, Note("shout") if isinstance(order, Shout) else order, table)


class SendsSampleText(Sound):
    def offers(self, state, seat):
        return [*super().offers(state, seat), Offer("note my reserve is behind the hill", "Keep a note")]


class OpensNoForm(Sound):
    def offers(self, state, seat):
        return [*super().offers(state, seat), Offer("note my plan", "Keep a note", form="Notes")]


def disguise(state, side, chance):
    for owner in state.notes:
        state.notes[owner] += ["disguised"] * (owner != side)


class Undock(Step, frozen=True):
    syntax = "undock"


class Sails(Sound):
    grammar = Grammar([*RaceRules.grammar.orders, Undock])

    def offers(self, state, seat):
        return [Offer(offer.line.replace("step", "undock"), offer.label) for offer in super().offers(state, seat)]


def test_a_verb_may_begin_as_one_of_the_platforms_does():
    assert check(replace(RACE, build=Sails), every=1)["undock"]


class WaitsForTheResigned(TabletopRules):
    def drop_out(self, state, seat, table):
        pass


def test_a_game_that_waits_for_a_side_that_has_resigned_is_caught():
    with pytest.raises(Nonconforming, match="has resigned, the game waits for its side"):
        check(replace(tabletop.MODULE, build=WaitsForTheResigned), options={"sides": "a b c"}, every=1)


def test_a_sound_game_passes():
    assert check(replace(RACE, build=Sound), every=1, disguise=disguise)["dash"]


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        (DeadEnd, "dead end"),
        (IllegalOffer, "step 9"),
        (RefusesLate, "refused it after a die"),
        (KeepsStateOutside, "not all is in the state|changed something|yet changes"),
        (HoldsAFloat, "float"),
        (ShowsNotes, "private order"),
        (CountsNotes, "tells .* nothing, and yet changes"),
        (ShowsSecretDice, "secret die"),
        (RefusalTells, "turns on a secret"),
        (IllegalTimeout, "the clock would play"),
        (ShadesTooMuch, "7 overlays, and a map can show 6"),
        (BarsSubstitutes, "failed on a substitute"),
        (SendsSampleText, 'the button "Keep a note" would send the sample text'),
        (OpensNoForm, 'opens the form "Notes"'),
        (FormOfAnotherOrder, 'the form "Label" is refused for what it offers itself'),
        (FormSpills, 'describes "shout that .*", and "shout loudly that .*" would be played'),
    ],
)
def test_a_planted_fault_is_caught(rules, said):
    with pytest.raises(Nonconforming, match=said):
        check(replace(RACE, build=rules), every=1, disguise=disguise)
