"""A side cannot tell two worlds apart that differ only in what it may not know. `FOG_GAMES=30` is the long run."""

import os
import random
import re

import pytest

from pbem.engine.errors import Illegal
from pbem.engine.play.recording_table import RecordingTable
from pbem.games.somaliland import module
from pbem.games.somaliland.model.counters import Side
from pbem.games.somaliland.model.state import Stage
from pbem.games.somaliland.rules import disclosure, fog, movement, sequence
from pbem.games.somaliland.ui import questions
from tests.games.somaliland import chaos, disguises
from tests.games.somaliland.disguises import DISGUISES, is_visible, twin_of
from tests.games.somaliland.scenes import Scene
from tests.games.somaliland.twins import Leak, probe, probe_by_undo

pytestmark = pytest.mark.long

GAMES = int(os.environ.get("FOG_GAMES", 3))
CHANCE_OF_A_PROBE = 0.05 if "FOG_GAMES" in os.environ else 0.005
"""For each position. The first at each question is always probed."""
VIEWERS = ("italian", "british", "italian", None)

_NAMES_ANYBODY = re.compile(
    r"^(Italian|British) in |^(Italy|Britain) attacks |^Combat at |^The defenders| takes \d CH| advances into "  # R48
    r"| gives no support: "  # R48: of a piece in a stack that the combat has opened
    r"| tests \(| reports on |^Reconnaissance | fires? on the attackers | bombards? "  # R47, R50, R51, R65
    r"| (is|are) (eliminated|overrun|lost|abandoned|out of the game|taken prisoner)| embarks? at | arrives? in "  # R46
)


def expect_no_hidden_name(match, seq, visible_before):
    """A line that names a hidden enemy unit must be of a kind that the rulings provide for."""
    state = match.state
    counters = match.rules.components.counters
    for viewer in (*Side, None):
        enemies = [piece for side, force in state.forces.items() if side is not viewer for piece in force.pieces()]
        hidden = {p.id for p in enemies if p.is_ground and not is_visible(state, p)} - visible_before
        hidden |= {unit for unit, counter in counters.items() if counter.kind == "fort" and viewer is not Side.BRITISH}
        for line in filter(None, (told.read_by(viewer) for told in match.meta.report if told.seq > seq)):
            named = hidden & set(re.findall(r"[\w/-]+", line.text.upper().replace("GDS", "GdS")))
            if line.text.startswith("Move: "):
                assert len(named) <= 1 + ("leaving" in line.text), line  # the group's top, and the one uncovered
            elif named and not line.text.startswith(("Your", "That was your")):
                assert _NAMES_ANYBODY.search(line.text), f"{viewer} reads of {named}: {line}"


@pytest.mark.parametrize("seed", range(GAMES))
def test_no_secret_shows_until_the_rules_reveal_it(seed):
    scenario = ("free", "historical", "tug-argan", "free", "as-printed")[seed % 5]
    chance, dice = random.Random(seed), chaos.SeededDice(seed)
    probes = matched = undone = seq = 0
    stages, visible = set(), set()
    for match, _, _ in chaos.wander(chaos.rules_for(scenario, close=seed % 4 < 3), seed):
        state = match.state
        expect_no_hidden_name(match, seq, visible)
        seq = match.seq
        visible = {p.id for force in state.forces.values() for p in force.pieces() if is_visible(state, p)}
        step = (state.steps[-1].stage, state.steps[-1].side)
        if step not in stages or chance.random() < CHANCE_OF_A_PROBE:
            stages.add(step)
            kinds = DISGUISES if chance.random() < 0.4 else chance.sample(DISGUISES, 2)
            matched += probe(match, VIEWERS[probes % len(VIEWERS)], kinds, chance, dice, orders=8)
            undone += probe_by_undo(match, kinds, chance, dice, tries=1)
            probes += 1
    assert matched > probes > 0 and undone > 0


def _wrapped(monkeypatch, module, name, change):
    original = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *args, **kwargs: change(original(*args, **kwargs), *args))


def _depth(g, side):
    return [len(stack.pieces) for _, stack in sorted(g.forces[side].stacks.items())]


def the_depth_of_a_stack_on_the_map(monkeypatch):
    def deep(seen, g, stack):
        seen.blank = len(stack.pieces) > 2
        return seen

    _wrapped(monkeypatch, fog, "_seen_stack", deep)


def a_fort_in_the_facts(monkeypatch):
    monkeypatch.setattr(fog, "_seen_fort", lambda fort: fort)


def a_column_in_the_facts(monkeypatch):
    def tagged(face, piece):
        face.column = piece.column
        return face

    _wrapped(monkeypatch, fog, "_face", tagged)


def stacks_in_their_owners_order(monkeypatch):
    def unsorted(seen, g, side):
        seen.stacks = {place: seen.stacks[place] for place in g.forces[side].stacks}
        return seen

    _wrapped(monkeypatch, fog, "_seen_force", unsorted)


def standing_orders_in_the_facts(monkeypatch):
    def open_book(seen, g, side):
        seen.queued = [*g.forces[side].standing, *g.forces[side].queued]
        return seen

    _wrapped(monkeypatch, fog, "_seen_force", open_book)


def op_left_in_the_public_prompt(monkeypatch):
    def telling(due, self, state):
        return [module.Prompt(prompt.seat, prompt.text, prompt.text) for prompt in due]

    _wrapped(monkeypatch, module.Somaliland, "due", telling)


def hits_in_a_refusal(monkeypatch):
    def answer(g, side, order):
        raise Illegal(f"No: {sum(piece.ch for piece in g.forces[side.enemy].land())}.")

    monkeypatch.setattr(sequence, "answer", answer)


def the_whole_game_behind_the_questions(monkeypatch):
    states, original = [], questions.answer
    _wrapped(monkeypatch, fog, "knowledge", lambda known, g, side: states.append(g) or known)
    monkeypatch.setattr(questions, "answer", lambda g, side, question: original(states[-1], side, question))


def depths_in_a_later_report(monkeypatch):
    _wrapped(monkeypatch, sequence, "run", lambda _, g: g.tell(f"All quiet. {_depth(g, Side.BRITISH)}"))


def places_of_a_later_report(monkeypatch):
    def tell(_, g):
        deep = [place for place, stack in g.forces[Side.BRITISH].stacks.items() if stack.pieces[-1].spent]
        g.tell("Resting.", *deep, to=Side.BRITISH, others="Quiet.")

    _wrapped(monkeypatch, sequence, "run", tell)


def a_secret_die(monkeypatch):
    def roll(_, g):
        for piece in g.forces[Side.BRITISH].land():
            if piece.bh:
                g.table.roll("fatigue", audience=Side.BRITISH)

    _wrapped(monkeypatch, sequence, "run", roll)


def every_kind_of_zoc(monkeypatch):
    monkeypatch.setattr(disclosure, "conceal", lambda *args: None)


def a_sides_reach_for_spectators(monkeypatch):
    conceal = disclosure.conceal
    monkeypatch.setattr(disclosure, "conceal", lambda g, viewer, owner, seen: conceal(g, owner.enemy, owner, seen))


PLANTED = [
    (every_kind_of_zoc, "italian", disguises.buried_units),
    (a_sides_reach_for_spectators, None, disguises.unfinished_business),
    (the_depth_of_a_stack_on_the_map, "italian", disguises.buried_units),
    (the_depth_of_a_stack_on_the_map, None, disguises.buried_units),
    (a_fort_in_the_facts, "italian", disguises.forts),
    (a_column_in_the_facts, "british", disguises.columns),
    (stacks_in_their_owners_order, None, disguises.orders_of_things),
    (standing_orders_in_the_facts, "british", disguises.private_orders),
    (op_left_in_the_public_prompt, "british", disguises.points_left),
    (hits_in_a_refusal, "italian", disguises.hits_and_fatigue),
    (the_whole_game_behind_the_questions, "italian", disguises.hits_and_fatigue),
    (depths_in_a_later_report, "italian", disguises.buried_units),
    (places_of_a_later_report, None, disguises.hits_and_fatigue),
    (a_secret_die, "italian", disguises.hits_and_fatigue),
]


@pytest.mark.parametrize(("plant", "viewer", "kind"), PLANTED, ids=lambda value: getattr(value, "__name__", value))
def test_a_planted_leak_is_found(monkeypatch, plant, viewer, kind):
    stacks = {"1007": "1NR 1EA SCC-A SCC-B", "1006": "3/15P ILL1", "1208": "2/2KAR TRUCK"}
    scene = Scene(stacks, "free").play("italian", "activate desimone")
    assert scene.match.state.steps[-1].stage is Stage.ACTIONS
    plant(monkeypatch)
    match = twin_of(scene.settled().match)
    with pytest.raises(Leak):
        for seed in range(20):
            probe(match, viewer, [kind], random.Random(seed), chaos.SeededDice(seed), orders=2)


def face_down_stacks(revision):
    """De Simone's column faces two companies that might be Illalos. A battalion and the truck are just out of reach."""
    places = {"0112": "SCC-A", "0312": "SCC-B", "0109": "1NR", "0714": "TRUCK", "1914": "BERTELLO 1AS DUB1 DUB2"}
    scene = Scene(places, "free", revision=revision)
    return twin_of(scene.play("italian", "activate desimone").match)


def undo_and_learn(match):
    chances = map(random.Random, range(3))
    return sum(probe_by_undo(match, [disguises.buried_units], each, chaos.SeededDice(0), tries=2) for each in chances)


@pytest.mark.parametrize("revision", [1, 2])
def test_an_order_and_its_undo_teach_nothing(revision):
    assert undo_and_learn(face_down_stacks(revision))


def test_the_rules_of_revision_1_alone_let_an_undo_find_natives(monkeypatch):
    monkeypatch.setattr(RecordingTable, "bar_undo", lambda table: None)
    with pytest.raises(Leak, match="can be undone"):
        undo_and_learn(face_down_stacks(1))


def reach_that_follows_each_move(monkeypatch):
    _wrapped(monkeypatch, movement, "_walk", lambda _, g, *args: disclosure.record_reach(g))


def a_distant_zoc_in_a_refusal(monkeypatch):
    monkeypatch.setattr(disclosure, "is_told_around", lambda *args: True)


@pytest.mark.parametrize("plant", [reach_that_follows_each_move, a_distant_zoc_in_a_refusal])
def test_a_planted_leak_is_found_by_orders_that_cost_nothing(monkeypatch, plant):
    match = face_down_stacks(2)
    plant(monkeypatch)
    with pytest.raises(Leak):
        undo_and_learn(match)
