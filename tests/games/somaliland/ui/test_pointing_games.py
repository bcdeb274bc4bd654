"""Seeded games by pointing. `POINTING_GAMES=60 pytest` on this file is the long run."""

import os
import random
from functools import cache

import msgspec
import pytest

from pbem.engine.play.seat_view import offers_of, view_of
from pbem.games.somaliland import MODULE, orders
from pbem.games.somaliland.model.counters import BRITISH, ITALIAN, Mode
from pbem.games.somaliland.model.names import find
from pbem.games.somaliland.rules import supply
from tests.games.somaliland import chaos, pointer
from tests.games.somaliland.chaos import SeededDice, send
from tests.games.somaliland.disguises import twin_of
from tests.games.somaliland.pointer import Pointer

pytestmark = pytest.mark.long

GAMES = int(os.environ.get("POINTING_GAMES", 8))


@cache
def pointed_game(seed):
    """The kinds of order played, and a sample of the positions."""
    dice = SeededDice(seed)
    match = chaos.joined(chaos.rules_for(chaos.scenario_for(seed), close=seed % 6 != 4), dice)
    for seat in match.rules.seats if seed % 4 < 3 else ():
        send(match, seat, "set all ask", dice)
    kinds, positions, stages = set(), [], set()
    for played, line in enumerate(pointer.play(match, dice, seed)):
        kinds.add(type(match.grammar.parse(line)))
        if not match.ended and (played % 60 == 0 or match.state.steps[-1].stage not in stages):
            stages.add(match.state.steps[-1].stage)
            positions.append(twin_of(match))
    assert match.ended
    return kinds, positions


def positions(games=GAMES):
    return [(match, match.due[0].seat) for seed in range(games) for match in pointed_game(seed)[1]]


@pytest.mark.parametrize("seed", range(GAMES))
def test_a_whole_game_is_played_by_pointing(seed):
    assert {orders.Move, orders.Done} <= pointed_game(seed)[0]


def test_the_games_use_every_kind_of_order_that_is_not_rare():
    """`test_pointing.py` points at the rare ones, and `test_blanks.py` fills in the standing ones."""
    rare = {orders.AssignColumn, orders.Transfer, orders.Go, orders.Stop, orders.Fire, orders.FireAll, orders.Hold}
    rare |= {orders.Column, orders.EmbarkNone}
    expected = {kind for kind in chaos.KINDS if not kind.standing} - rare - {orders.MoveTo}
    assert expected - set().union(*(pointed_game(seed)[0] for seed in range(GAMES))) == set()


def test_stale_and_garbled_picks_count_as_none_or_give_a_sound_step():
    chance, known, nones = random.Random(0), [], 0
    for match, seat in positions(3):
        player = Pointer(match, seat)
        first = player.step()
        if first.picks:
            known += [
                (pick := chance.choice(first.picks)).picks,
                *(p.picks for p in player.step(*pick.picks).picks[:3]),
            ]
        words = [*(word for picks in known[-30:] for word in picks), "", "0", "-1", "ff" * 40, "é\x00", "1007", "port"]
        for stale in filter(None, chance.sample(known, min(len(known), 6))):
            garbled = (*stale[: chance.randint(1, len(stale))], *chance.sample(words, chance.randint(0, 2)))
            for picks in (stale, garbled):
                if player.step(*picks).back is None:
                    assert player.step(*picks) == first
                    nones += 1
                else:
                    player.checked(picks, chance)
    assert nones > 100


def _legal_ends(player, units):
    """Every place where the rules let the move end, by trying each step from each path that they allow."""
    board, start = player.match.rules.components.board, units[0].place
    names = " ".join(unit.counter.spelling for unit in units)
    return {place for place in board.ground if board.distance(start, place) <= 14 or units[0].is_ship
            if player.is_legal(f"move {names} to {place}")}  # fmt: skip


def _selected(player, step):
    ids = [unit for pick in step.picks if pick.chosen for unit in (pick.counter, *pick.also)]
    return find(player.view.facts.game, player.view.facts.side, ids)


def test_the_places_offered_are_exactly_those_that_the_rules_allow():
    chance, compared = random.Random(0), 0
    for match, seat in chance.sample(positions(), len(positions())):
        player = Pointer(match, seat)
        units = [pick for pick in player.step().picks if pick.group == "Your units"]
        if units and compared < 2 * GAMES:
            step = player.step(*chance.choice(units).picks)
            offered = {pick.place for pick in step.picks if pick.group == "Move to"}
            assert offered == _legal_ends(player, _selected(player, step))
            compared += bool(offered)
    assert compared >= GAMES


def _gist(order):
    """The verb and the target."""
    match order:
        case orders.Move() | orders.Go() | orders.Retreat():
            return type(order), order.path[-1:]
        case orders.MoveTo():
            return orders.Move, (order.place,)
        case orders.Assign() | orders.Fire() | orders.FireAll():
            return (orders.Fire if order.syntax.startswith("fire") else orders.PlaceUnits), None
    plain = ("place", "target", "hq", "unit", "brigade")
    return type(order), tuple(getattr(order, field, None) for field in plain)


def _reaches(player, order, budget=400):
    """Searches the steps, first those that name the order's units and places."""
    g, side = player.view.facts.game, player.view.facts.side
    wanted = {piece.id for piece in find(g, side, getattr(order, "units", ()))}
    wanted |= {*getattr(order, "path", ()), getattr(order, "place", ""), getattr(order, "target", "")} - {""}
    frontier, seen = [(0, ())], {()}
    while frontier and (budget := budget - 1):
        rank, picks = frontier.pop(frontier.index(min(frontier)))
        step = player.step(*picks)
        hinted = [pick for pick in step.picks if wanted.isdisjoint((pick.counter, pick.place)) == pick.chosen]
        sent = [*pointer.lines(step), *(pick.line for pick in hinted or step.picks if pick.line)]
        if any(_gist(player.match.grammar.parse(line)) == _gist(order) for line in sent):
            return True
        frontier += [(rank + (1 if p in hinted else 4), p.picks) for p in step.picks if p.picks not in seen]
        seen |= {pick.picks for pick in step.picks}
    return False


def test_what_the_computer_or_a_suggestion_would_play_can_be_pointed_at():
    chance, tried = random.Random(0), set()
    for match, seat in positions():
        player, offers = Pointer(match, seat), offers_of(match, seat)
        for line in (MODULE.bot(player.view, offers), *(offer.line for offer in chance.choices(offers, k=2))):
            order = match.grammar.parse(line)
            skipped = order.standing or (isinstance(order, orders.Done) and match.state.steps[-1].stage in _SYNONYMS)
            if not skipped and player.is_legal(line):
                assert _reaches(player, order), f'"{line}" cannot be pointed at'
                tried.add(type(order))
    assert len(tried) > 15


_SYNONYMS = ("evacuation", "embark")
"""Where `done` is another way to say no."""


def test_the_supply_overlay_agrees_with_the_supply_check():
    for match, _ in positions(3)[4::9]:
        for side in (BRITISH, ITALIAN):
            view = view_of(match, side.value)
            g, (shaded,) = view.facts.game, (o.places for o in match.rules.overlays(view) if o.key == "supply")
            lines, sample = supply.Lines(g, side), g.new_piece("3/15P" if side is BRITISH else "XIII-1")
            assert sample.counter.move is Mode.FOOT
            columns = g.tracks.leaders if side is ITALIAN else [""]
            probes = [msgspec.structs.replace(sample, column=column) for column in columns]
            probes = [probe for probe in probes if probe.column != "coastal" or g.tracks.coastal != "formed"]
            assert set(shaded) == {
                place
                for place in g.board.ground
                if g.board.is_land(place) and not g.holds(side.enemy, place)
                if any(lines.why_cut(probe, place) is None for probe in probes)
            }
