"""Finds, without a browser, a position for every order form of every module, and entries that the rules accept there.

Every order of a module and every `Blank(...)` in the source of pbem/games is looked for, so a new one needs no entry
here. The search plays the kept games under the newest rules, and then seeded games, until it has them all.
"""

import ast
import random
import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain, takewhile, zip_longest
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from pbem import games
from pbem.conformance.forms import sent
from pbem.engine import registry
from pbem.engine.blanks import Blank
from pbem.engine.errors import Refusal
from pbem.engine.forms import write
from pbem.engine.play.entries import Ordered
from pbem.engine.play.match import Match
from pbem.engine.play.message import play_message
from pbem.engine.play.replay import replay
from pbem.games.tabletop import card_orders
from pbem.games.umpire.board.page import FORMS as BOARD_FORMS
from pbem.games.umpire.miniatures.wiring import FORMS as TABLE_FORMS
from pbem.web.order_forms import OrderForm, forms_by_group
from tests.games.kept import players
from tests.games.kept.transcripts import FOLDER, Transcript
from tests.games.somaliland.chaos import SeededDice
from tests.support import small_box

_GAMES = Path(games.__file__).parent
_SEEDED_GAMES = 6
_FILLS_AT_A_POSITION = 8

_BUTTON = "it is a button"
_MAP = "it is pointed at on the map or is a button, or it is a shorter way to type one that is"
_AGREEING, _DRAFTS = "Accept Concede Confirm DiceOff Reveal Withdraw", "Clear Drop Seal Unseal"
WITHOUT_A_FORM = {
    "compass": {_BUTTON: f"{_AGREEING} DumpHit Repair Turn"},
    "desert-1942": {_BUTTON: f"{_AGREEING} {_DRAFTS} Attack Barrage Pass Rebuild"},
    "keren": {_BUTTON: f"{_AGREEING} {_DRAFTS} Arrived Cancel Destroyed Done NoFlak NoneEligible NoTargets Resupply"},
    "mogadishu": {_BUTTON: f"{_AGREEING} {_DRAFTS}"},
    "somaliland": {
        _MAP: """AbandonAirfields Activate Advance Air Assign AssignColumn Attack Bombard BuyAir BuySp Column Done
            Embark EmbarkNone Evacuate Fire FireAll FormCoastal Go Hold LandGun Lose Move MoveTo NoCoastal NoEvacuation
            NoFire Pass PlaceUnits Rally Ready Recon Repair Replace Retreat SetupDefault Split Stay Stop Top
            Transfer""",
        "the standing orders' own forms show its answer": "Standing",
    },
    "tabletop": {
        _BUTTON: f"{_AGREEING} {_DRAFTS} Allow Deny Discard Pass PlayCard Ready Return Shuffle",
        "it is another word for an order that has one": "RevealPieces",
        "only the server gives it": "Prepare",
        "the module has no settings": "ChangeSetting",
    },
}
"""By module and reason, the names of the order classes that have no form."""
for _module in WITHOUT_A_FORM.keys() - {"somaliland"}:
    WITHOUT_A_FORM[_module]["the game knows no move allowances, so a form would lead nowhere"] = "Reach"

_BOARD_ENTRIES = {
    "MoveBy": {"pieces": "Tank", "step": "2 north"},
    "Restack": {"end": "bottom"},
    "Rotate": {"facing": "60"},
    "Restore": {"pieces": "3/15P"},
    "Expose": {"pieces": "Tank"},
    "SetTrack": {"name": '"Victory Points"', "value": "3"},
    "RollOn": {"table": '"CRT"', "column": "3:1"},
}
"""What the board's forms need in the position of `_on_a_board`, beside `_REQUIRED_ON_A_BOARD`."""
_REQUIRED_ON_A_BOARD = {"pieces": "Militia", "kind": "Militia", "place": "0303", "start": "0101", "end": "0303"}
_ON_A_TABLE = ("make Smoke at (400,400) px", "terrain hill at (900,900) px size 99 px")
_ON_A_TABLE += ("terrain minefield at (99,99) px size 99 px hidden",)
_TABLE_ENTRIES = {
    "Lay": {"kind": "wood", "points": "(9, 9)"},
    "Arc": {"reach": "12"},
    "Shift": {"name": "Hill", "step": "2 north"},
    "Scatter": {"dice": "2d6"},
    "Rename": {"name": "Hill"},
    "Uncover": {"name": "Minefield"},
    "Erase": {"name": "Hill"},
    "Resize": {"size": "2x1"},
    "Sight": {"end": "Hill"},
    "Within": {"reach": "6"},
}
"""What a measured table's forms need in Compass, in the position of `_on_a_board`. Any other name is Smoke."""
_WITH_CARDS = ("deck cup 9x Smoke", "draw 2 from cup", "give blue cup Smoke", "peek 2 at cup")
_WITH_CARDS += ("draw from cup onto 0303", "draw from cup open", "deck late 2x Smoke", "pass")
_CARD_ENTRIES = {"deck": "cup", "other": "cup", "side": "blue", "source": "held", "pieces": "Smoke", "place": "0303"}


class Kind(NamedTuple):
    """Forms that agree in these are tried once. Somaliland's standing orders, for one, differ only in their words."""

    order: type
    place: tuple[str, int]
    """The file and line of its `Blank(...)`."""
    controls: frozenset[str]


@dataclass(frozen=True)
class Found:
    """A form, a position that shows it, and a way to fill it in."""

    setup: dict
    log: tuple
    seat: str
    blank: Blank
    sheet: OrderForm
    entries: dict
    line: str
    """The order that `entries` describe."""
    logged: list[str]
    """The orders that the log then gains. A question adds none."""

    def on(self, host):
        """A new game at this position. Its dice are not the host's own, so its log would fail an audit."""
        setup = self.setup
        seats = {seat: address_of(seat) for seat in setup["seats"]}
        game = host.create(setup["module"], seats, options=setup["options"], data=setup["data"], mailed=False)
        with host.repository.writing(game) as (tx, live):
            replay(live.match, enumerate(self.log, 1))
            host.repository.append(tx, live, self.log, host.clock())
        return game


def address_of(seat):
    return f"{seat}@example.org"


def orders_with_a_form(module):
    data = small_box.DATA if module.id == "tabletop" else module.load_data(None)
    rules = registry.build(module, module.revision, {}, data)
    listed = {name for names in WITHOUT_A_FORM.get(module.id, {}).values() for name in names.split()}
    on_tables = TABLE_FORMS if module.id == "compass" else ()
    return {*on_tables, *(order for order in rules.grammar.orders if order.__name__ not in listed)}


def places_in_the_source():
    return {
        (str(path), node.lineno)
        for path in _GAMES.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "Blank"
    }


@cache
def found_forms():
    """By module and `Kind`. A form that was seen, but that the rules never accepted, has None."""
    modules, init = registry.installed(), Blank.__init__
    found, places = {name: {} for name in modules}, places_in_the_source()
    searches = {name: _search(module, found[name]) for name, module in modules.items()}

    def noting_the_place(blank, *fields, **named):
        init(blank, *fields, **named)
        caller = sys._getframe(1)
        vars(blank)["place"] = caller.f_code.co_filename, caller.f_lineno

    def missing():
        return places - {kind.place for forms in found.values() for kind, form in forms.items() if form}

    with mock.patch.object(Blank, "__init__", noting_the_place):
        for name, module in modules.items():
            wanted, forms = orders_with_a_form(module), found[name]
            for _ in searches[name]:
                own = any(Path(file).is_relative_to(_GAMES / name.replace("-", "_")) for file, _ in missing())
                if not own and all(forms.values()) and wanted <= {kind.order for kind in forms}:
                    break
        rest = zip_longest(*searches.values())  # any module may be the one to show a form that several share
        while missing() and next(rest, False):
            pass
    return found


def forms_to_try(module):
    """A form that several modules share, with the same order, place and controls, is left to the first of them."""
    found = found_forms()
    earlier = {kind for name in takewhile(lambda name: name != module, found) for kind in found[name]}
    return {kind: form for kind, form in found[module].items() if kind not in earlier}


def _search(module, forms):
    """Adds to `forms`, and yields after each game."""
    kept = sorted(FOLDER.glob(f"{module.id}-*/*.xz"), key=lambda path: (path.stat().st_size, path))
    seeded = (players.game(module, seed) for seed in range(_SEEDED_GAMES))
    chance, settled = random.Random(module.id), set()
    for transcript in chain(_on_a_board(module), filter(_is_plain, map(Transcript.read, kept)), seeded):
        setup = transcript.setup | {"revision": module.revision, "clock": None}
        for match, log, next_line in _positions(Transcript(setup, transcript.steps)):
            for seat in match.rules.seats:
                blanks = match.rules.blanks(match.state, seat)
                for blank in blanks:
                    if setup["options"].get("board") == "on" and blank.order not in TABLE_FORMS:
                        continue
                    if (name := (blank.order, blank.place, blank.label)) in settled:
                        continue
                    sheet = _sheet_of(blank, blanks)
                    kind = Kind(blank.order, blank.place, frozenset(each.control for each in sheet.shown))
                    if forms.setdefault(kind, None):
                        settled.add(name)
                    elif accepted := _accepted(match, seat, blank, sheet, next_line, chance):
                        forms[kind] = Found(
                            setup | {"seats": list(match.rules.seats)}, tuple(log), seat, blank, sheet, *accepted
                        )
        yield


def _is_plain(transcript):
    """The entries for a board's forms suit only the games of `_on_a_board`, and bids come before any position."""
    return "box" not in transcript.setup["data"] and not {"board", "sides-by"} & set(transcript.setup["options"])


def _on_a_board(module):
    if module.id == "compass":
        setup = {"module": module.id, "options": {"board": "on"}, "data": module.load_data(None), "seats": []}
        joins = [[0, "join", seat, seat, "phrase"] for seat in module.seats]
        lines = [("italian", "accept"), *(("british", line) for line in ("accept", *_ON_A_TABLE, "remark Ready"))]
        yield Transcript(setup, [*joins, *([0, "order", seat, seat, line] for seat, line in lines)])
    if module.id == "tabletop":
        setup = {"module": module.id, "options": module.settle({}), "data": small_box.DATA, "seats": []}
        lines = ('mark "Militia" as "Dug in"', "eliminate 3/15P", 'conceal "Tank"', "pass")
        joins = [[0, "join", seat, seat, "phrase"] for seat in module.seats]
        yield Transcript(setup, [*joins, *([0, "order", "red", "red", line] for line in lines)])
        yield Transcript(setup, [*joins, *([0, "order", "red", "red", line] for line in _WITH_CARDS)])


def _board_entries(order, inputs):
    given = _BOARD_ENTRIES.get(order.__name__, {})
    for each in (each for each in inputs if each.name.startswith("field.")):
        name = each.name.removeprefix("field.")
        usual = _REQUIRED_ON_A_BOARD.get(name, "Smoke") if each.required else each.value
        yield name, [] if each.control == "flag" else [given.get(name, usual)]


def _table_entries(order, inputs):
    given = _TABLE_ENTRIES.get(order.__name__, {})
    for each in (each for each in inputs if each.name.startswith("field.")):
        name = each.name.removeprefix("field.")
        if each.control == "flag":
            yield name, [name] * (name == "off")
        else:
            yield name, [given.get(name, "Smoke" if each.required else each.value)]


def _card_entries(order, inputs):
    given = _CARD_ENTRIES | ({"deck": "late"} if order is card_orders.ShuffleInto else {})
    for each in (each for each in inputs if each.name.startswith("field.")):
        name = each.name.removeprefix("field.")
        yield name, [] if each.control == "flag" else [given.get(name, "Smoke" if each.required else each.value)]


def _positions(transcript):
    """Each with its log and the line that is played next. An order that newer rules refuse is passed over."""
    match, log = transcript.new_match(), []
    rolls = {(step[2], step[3], step[5], len(step[6])): step[6] for step in transcript.steps if step[1] == "roll"}

    def dice(draw):
        return rolls.get((draw.audience, draw.n, draw.sides, draw.count)) or SeededDice(0)(draw)

    for _, kind, seat, *fields in transcript.steps:
        with suppress(Refusal):
            if kind == "join":
                log += match.join(seat, *fields, dice)
            elif kind == "undo":
                log += match.undo(seat)
            elif kind == "order" and match.status == "playing":
                yield match, log, fields[1]
                log += match.play(seat, match.grammar.parse(fields[1]), "api", dice)


def _sheet_of(blank, blanks):
    in_its_group = [each for each in blanks if each.group == blank.group]
    (listed,) = forms_by_group(in_its_group).values()
    return listed[in_its_group.index(blank)]


def _accepted(match, seat, blank, sheet, next_line, chance):
    """Entries that the rules accept here, with their line and the orders logged, or None."""
    copy = Match.restore(match.rules, match.snapshot())
    for _ in range(_FILLS_AT_A_POSITION):
        entries = dict(_entries(sheet.inputs, next_line.split(), chance))
        if blank.order in BOARD_FORMS:
            entries = dict(_board_entries(blank.order, sheet.inputs))
        elif blank.order in TABLE_FORMS:
            entries = dict(_table_entries(blank.order, sheet.inputs))
        elif blank.order.__module__ == card_orders.__name__:
            entries = dict(_card_entries(blank.order, sheet.inputs))
        if order := sent(match.grammar, blank, entries):
            outcome = play_message(copy, seat, write(order), via="web", dice=SeededDice(0))
            if outcome.refused is None:
                return entries, write(order), [each.text for each in outcome.entries if isinstance(each, Ordered)]
    return None


def _entries(inputs, words, chance):
    """What each control could hold. A text box gets its preset or hint, one of `words`, or an order."""
    for each in (each for each in inputs if each.name.startswith("field.")):
        name, choices = each.name.removeprefix("field."), list(each.choices or ())
        if each.control == "pairs":
            yield from _entries(each.parts, words, chance)
        elif each.control == "hidden":
            yield name, [each.value]
        elif each.control in ("checks", "flag"):
            ticked = chance.sample(choices, min(len(choices), chance.choice((0, 1, 1, 2))))
            yield name, [choice for choice in choices if choice in ticked]
        elif not each.required and chance.random() < 0.5:
            yield name, [each.value]
        elif each.control == "select":
            yield name, [chance.choice(choices)]
        elif each.control == "number":
            yield name, [str(chance.choice((0, 1, 1, 2, 3, 6)))]
        elif each.control == "time":
            yield name, [f"{chance.randint(6, 17):02}:{chance.choice((0, 30)):02}"]
        else:
            sample = each.value or each.hint
            yield name, [chance.choice((sample, _altered(sample, chance), chance.choice(words), "note this"))]


def _altered(text, chance):
    """With one of its words in place of another, since a setting must change."""
    words = re.findall(r"\w+", text) or [""]
    return text.replace(chance.choice(words), chance.choice(words), 1)
